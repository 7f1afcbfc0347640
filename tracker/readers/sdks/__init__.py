"""The management SDK packages that a project depends on."""

from tracker.readers.file_kinds.code_files import JAVASCRIPT_SUFFIXES

REQUIREMENTS_FOLDER = r"(?:[^/]*[._-])?(?:requirements?|reqs)(?:\.d)?"
MANIFESTS = {
    "python:PythonProjects": (
        r"pyproject\.toml|pipfile|setup\.py|setup\.cfg"
        r"|(?:[^/]*[._-])?(?:environment|conda|env)(?:[._-][^/]*)?\.ya?ml"
        rf"|(?:{REQUIREMENTS_FOLDER}/[^/]*|[^/]*(?:requirement|reqs)[^/]*|(?:pip-)?requires)"
        r"\.(?:txt|in|pip|lock)"
    ),
    "dotnet:DotnetProjects": r"[^/]*\.(?:\w*proj|props|targets)|packages\.config",
    "javascript:JavaScriptProjects": r"package\.json",
    "maven:MavenProjects": r"pom\.xml",
    "gradle:GradleProjects": r"[^/]*\.gradle(?:\.kts)?",
    "go:GoProjects": r"go\.mod",
    "other_manifests:OtherManifests": (
        r"paket\.dependencies|[^/]*\.(?:sbt|gemspec)|ivy\.xml|deno\.jsonc?|gemfile|cargo\.toml"
        r"|pixi\.toml|tox\.ini|module\.bazel"
    ),
}
"""For each class that reads manifests, a pattern for the end of their paths, in lower case."""
MANIFEST_ENDINGS = (
    *(".txt", ".in", ".pip", ".lock", ".toml", "setup.py", "setup.cfg", "pipfile", ".yml", ".yaml"),
    *("proj", ".props", ".targets", "packages.config", "package.json", "go.mod"),
    *("pom.xml", ".gradle", ".gradle.kts", "paket.dependencies", ".sbt", ".gemspec", "ivy.xml"),
    *("deno.json", "deno.jsonc", "gemfile", "tox.ini", "module.bazel"),
)
PROGRAMS = {
    "azure-sdk-for-python": (".py",),
    "azure-sdk-for-js": JAVASCRIPT_SUFFIXES,
    "azure-sdk-for-net": (".cs", ".csx", ".fs", ".fsx"),
    "azure-sdk-for-java": (".java", ".kt", ".scala", ".groovy"),
}
ENDINGS = (*MANIFEST_ENDINGS, *(ending for endings in PROGRAMS.values() for ending in endings))
