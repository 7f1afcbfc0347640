"""Parsers that several sources share."""
