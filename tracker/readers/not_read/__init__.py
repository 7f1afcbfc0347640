"""The Azure code that no reader explains, which must never be taken for clean."""
