"""From paths and a config to a report. `check`, `run` and the other commands all use it."""
