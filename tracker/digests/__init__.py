"""Composing the digests of what has changed, and sending them by email, Slack and Microsoft Teams."""
