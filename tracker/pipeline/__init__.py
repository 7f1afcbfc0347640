"""The steps from paths and a config to a report, which `check`, `run` and the other commands share."""
