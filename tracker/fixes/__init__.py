"""Choosing the release or API version to move to, and describing that move."""
