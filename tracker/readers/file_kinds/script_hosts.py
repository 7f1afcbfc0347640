"""Telling without a parser whether a file may hold scripts."""

import re
from pathlib import Path
from typing import Literal

from tracker.readers.file_kinds.code_files import (
    POWERSHELL_SUFFIXES,
    SHELL_SUFFIXES,
    TEMPLATE_SUFFIXES,
    has_code_suffix,
)

Format = Literal["script", "yaml", "dockerfile", "makefile", "dev container"]

WORD = r"[\w.-]+"

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys(SHELL_SUFFIXES + POWERSHELL_SUFFIXES, "script"),
    **dict.fromkeys((".yml", ".yaml"), "yaml"),
    **dict.fromkeys((".dockerfile", ".containerfile"), "dockerfile"),
    **dict.fromkeys((".mk", ".make"), "makefile"),
}
_KEYS = (
    "steps|jobs|stages|extends|include|hooks|(?:before_|after_)?script|(?:run|boot)cmd|write_files"
)
_WITH_VARIANT = re.compile(r"(?:(docker|container)file|(?:gnu)?makefile)(?:[._-]|$)").match


def format_of(name: str) -> Format | None:
    """A file with no suffix is a script only if its first line says so."""
    name = name.lower()
    dot = name.rfind(".")
    if found := _BY_SUFFIX.get(name[dot:]):
        return found
    if variant := _WITH_VARIANT(name):
        is_other = has_code_suffix(name) or name.endswith((".dockerignore", *TEMPLATE_SUFFIXES))
        return None if is_other else "dockerfile" if variant[1] else "makefile"
    if name in ("devcontainer.json", ".devcontainer.json"):
        return "dev container"
    return "script" if dot < 0 else None


def may_hold_scripts(kind: Format, text: str) -> bool:
    """Most YAML that mentions Azure has no script, and need not be parsed."""
    if kind != "yaml" or re.search(rf"\b(?:{_KEYS})\W? *:", text):
        return True
    return "ontainers" in text and ("command" in text or "args" in text)


def called_as(path: Path) -> str:
    """The last word of the path by which a host is run. A composite action goes by its folder."""
    name = path.parent.name if path.name in ("action.yml", "action.yaml") else path.name
    return re.split(r"[^\w.-]", name)[-1]
