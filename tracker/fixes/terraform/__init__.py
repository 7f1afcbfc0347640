"""Edits to the bodies of azurerm resources and of its provider block."""
