"""The functions that read files, kept inside the scanned tree."""

from collections.abc import Callable
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.source import Place
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.evaluate import Scope, evaluate
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.native import parse_template
from tracker.readers.terraform.hcl.operations import member
from tracker.readers.values import UNKNOWN, Value


def file_functions(files: Files, folder: Path, limits: Limits) -> dict[str, Callable[..., Value]]:
    """Paths are relative to `folder`. A file that is not here may be there when the code runs."""

    def file(path: Value) -> Value:
        try:
            return files.text(folder / path) if isinstance(path, str) else UNKNOWN
        except BadFile:
            return UNKNOWN

    def templatefile(path: Value, names: Value) -> Value:
        if not isinstance(path, str):
            return UNKNOWN
        try:
            source = files.source(folder / path)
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
