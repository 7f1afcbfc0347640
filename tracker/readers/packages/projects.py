"""The project that a program's file is part of."""

from pathlib import Path

from tracker.readers.tree import Tree

MANIFESTS = (
    "package.json",
    "pyproject.toml",
    "requirements.txt",
    "setup.py",
    "Pipfile",
    "go.mod",
    "*.csproj",
    "*.fsproj",
    "*.vbproj",
    "pom.xml",
    "build.gradle*",
)


def project_folder(folder: Path, tree: Tree, *other_manifests: str) -> Path:
    """The nearest folder that has a manifest, or else the one that is given."""
    names = (*MANIFESTS, *other_manifests)
    allowed = (each for each in (folder, *folder.parents) if tree.allows(each))
    return next((each for each in allowed if any(any(each.glob(n)) for n in names)), folder)
