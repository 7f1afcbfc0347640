"""Edits to API versions, package versions and retiring values, wherever they are written."""
