"""The management SDK packages that a project depends on."""

ENDINGS = (
    *(".txt", ".in", ".pip", ".lock", ".toml", "setup.py", "setup.cfg", "pipfile", ".yml", ".yaml"),
    *("proj", ".props", ".targets", "packages.config"),
    *("package.json", "pom.xml", ".gradle", ".gradle.kts", "go.mod"),
)
