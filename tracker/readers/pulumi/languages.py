"""The files that a Pulumi program can be written in."""

SCRIPTS = (".ts", ".mts", ".cts", ".tsx", ".js", ".mjs", ".cjs", ".jsx")
"""TypeScript and JavaScript, in the order in which an import tries them."""
YAML = (".yaml", ".yml")
READ = (".py", *SCRIPTS, ".go", ".cs")
MSBUILD = (".csproj", "directory.build.props")
UNREAD = {
    ".java": "Java",
    ".kt": "Kotlin",
    ".kts": "Kotlin",
    ".csx": "C# script",
    ".scala": "Scala",
    ".groovy": "Groovy",
    ".fs": "F#",
    ".fsx": "F#",
    ".vb": "Visual Basic",
    ".cue": "CUE",
    ".ipynb": "Jupyter notebook",
}
ENDINGS = (*READ, *YAML, *MSBUILD, *UNREAD)
