"""The project that a program's file is part of, and whether Pulumi's reader takes that file."""

import re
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
# These are compiled only once a file has the word "pulumi" or a token's start.
PULUMI_SDK = r"(?i)pulumi[-_./]azure(?:native|(?![a-z]))"
_OTHER_PULUMI_SIGNS = (
    r"(?i)(?:pulumi[-_./]|ediri[-_./])(?:azurerm|azapi)\b|\.azure\.com/v\w*\d{8}"
    r"""|["'`]azure(?:-native\w*:\w+(?:/\w+)?|:\w+/\w+):\w"""
)


def project_folder(folder: Path, tree: Tree, *other_manifests: str) -> Path:
    """The nearest folder that has a manifest, or else the one that is given."""
    names = (*MANIFESTS, *other_manifests)
    allowed = (each for each in (folder, *folder.parents) if tree.allows(each))
    return next((each for each in allowed if any(any(each.glob(n)) for n in names)), folder)


def uses_pulumi_for_azure(text: str) -> bool:
    return "ulumi" in text and names_pulumi_sdk(text)


def names_pulumi_sdk(text: str) -> bool:
    return bool(re.search(PULUMI_SDK, text) or re.search(_OTHER_PULUMI_SIGNS, text))
