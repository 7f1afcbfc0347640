"""Text, files, dates, TOML, git and HTTP. Nothing here knows about Azure."""
