"""Telling what a file is from its name, its folder or a search of its text, without parsing it."""
