"""Package manifests, lock files and version ranges of npm, Python, NuGet, Java and Go."""
