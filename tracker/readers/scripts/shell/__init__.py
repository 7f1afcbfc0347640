"""Evaluating sh and bash scripts far enough to tell which commands they run."""
