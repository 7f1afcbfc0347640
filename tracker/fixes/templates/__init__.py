"""Edits for Bicep, ARM, azapi, verified modules, package pins and retiring values."""
