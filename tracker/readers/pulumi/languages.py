"""The files that a Pulumi program can be written in."""

from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES

YAML = (".yaml", ".yml")
READ = (".py", *JAVASCRIPT_SUFFIXES, ".go", ".cs")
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
