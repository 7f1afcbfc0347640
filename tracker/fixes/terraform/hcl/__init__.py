"""Turning steps into replacements in HCL files."""
