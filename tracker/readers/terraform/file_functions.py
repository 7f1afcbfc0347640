"""The functions that read files, kept inside the scanned tree."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.source import Place, Source
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.evaluate import Scope, evaluate
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.native import parse_template
from tracker.readers.terraform.hcl.operations import member
from tracker.readers.values import UNKNOWN, Value

_YAML = re.compile(r"\.ya?ml\b")
_JSON = re.compile(r"\s*[{[]")


def file_functions(
    files: Files, folder: Path, limits: Limits, documents: set[Path] | None = None
) -> dict[str, Callable[..., Value]]:
    """Paths are relative to `folder`. A file that is not here may be there when the code runs.

    The JSON and YAML files that are read are added to `documents`.
    """

    def read(name: str) -> Source:
        source = files.source(path := Path(os.path.normpath(folder / name)))
        if documents is not None and (_YAML.search(path.name) or _JSON.match(source.text)):
            documents.add(path)
        return source

    def file(path: Value) -> Value:
        try:
            return read(path).text if isinstance(path, str) else UNKNOWN
        except BadFile:
            return UNKNOWN

    def templatefile(path: Value, names: Value) -> Value:
        if not isinstance(path, str):
            return UNKNOWN
        try:
            source = read(path)
            template = parse_template(
                source.text, Place(source, 0, len(source.text), computed=True)
            )
        except BadFile:
            return UNKNOWN
        return evaluate(template, Scope(lambda name: member(names, name), limits, {"file": file}))

    return {
        "file": file,
        "fileexists": lambda path: isinstance(file(path), str) or UNKNOWN,
        "templatefile": templatefile,
    }
