"""The version of aztrack."""

__version__ = "1.0.0"
