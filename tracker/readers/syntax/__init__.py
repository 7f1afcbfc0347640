"""Parsing programs with tree-sitter, for every reader of them."""
