"""The edits for references to attributes, and for entries of `ignore_changes`."""
