"""Grouping findings into tasks, each with its target, edits and blockers."""
