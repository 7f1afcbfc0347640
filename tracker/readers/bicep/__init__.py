"""Bicep: its scanner, its parser and references to registry modules."""
