"""The functions that read files, kept inside the scanned tree."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.source import Place, Source
from tracker.readers.strings.traced import whole_text
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.evaluate import Scope, evaluate
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.native import parse_template
from tracker.readers.terraform.hcl.operations import either, member
from tracker.readers.terraform.hcl.syntax import Expression
from tracker.readers.terraform.sensitive import holds_text
from tracker.readers.values import UNKNOWN, Array, PartialString, Value

_YAML = re.compile(r"\.ya?ml\b")
_JSON_OR_HCL = re.compile(r'\s*[{[]|\s*(?:terraform|provider "\w+") {')
_GLOB_PARTS = {
    "**/": "(?:.*/)?",
    "**": ".*",
    "*": "[^/]*",
    "?": "[^/]",
    "{": "(?:",
    "}": ")",
    ",": "|",
}
_MOST_LISTED = 32
"""With more files than this, `fileset` is unknown."""


class FileFunctions:
    """Paths are relative to `folder`. A file that is not here may be there when the code runs."""

    def __init__(self, files: Files, folder: Path, limits: Limits) -> None:
        self.documents: set[Path] = set()
        """The JSON, YAML and HCL files that were read."""
        self.sensitive = False
        """A value that the code marks as sensitive is known."""
        self.documents_have_urls = False
        self._files = files
        self._folder = folder
        self._limits = limits
        self.by_name: dict[str, Callable[..., Value]] = {
            "file": self._file,
            "fileexists": lambda path: isinstance(self._file(path), str) or UNKNOWN,
            "fileset": self._fileset,
            "templatefile": self._templatefile,
            "sensitive": self.mark_sensitive,
        }

    def mark_sensitive(self, value: Value) -> Value:
        self.sensitive = self.sensitive or holds_text(value)
        return value

    def is_scanned(self, path: Value) -> bool:
        """Whether the scan reads this file where it stands."""
        return (
            isinstance(path, str) and os.path.normpath(self._folder / path) in self._files.scanned
        )

    def template(self, path: Value) -> tuple[Expression, Place] | None:
        """A file for `templatefile`, parsed, if its path is known and it can be read."""
        try:
            return (
                _template(self._files.source(self._folder / path))
                if isinstance(path, str)
                else None
            )
        except BadFile:
            return None

    def _file(self, path: Value) -> Value:
        return self._read(path, whole_text)

    def _templatefile(self, path: Value, names: Value) -> Value:
        def render(source: Source) -> Value:
            functions = {name: self.by_name[name] for name in ("file", "sensitive")}
            scope = Scope(lambda name: member(names, name), self._limits, functions)
            try:
                template, _ = _template(source)
            except BadFile:
                return UNKNOWN
            return evaluate(template, scope)

        return self._read(path, render)

    def _read(self, path: Value, convert: Callable[[Source], Value]) -> Value:
        """A path that is known only in part, as `envs/${var.env}.yaml`, may be any file that fits."""
        if isinstance(path, PartialString):
            fitting = self._files.fitting(self._folder / path.text)
            return either([*(self._read(str(each), convert) for each in fitting), UNKNOWN])
        if not isinstance(path, str):
            return UNKNOWN
        try:
            source = self._files.source(self._folder / path)
        except BadFile:
            return UNKNOWN
        if _YAML.search(source.name) or _JSON_OR_HCL.match(source.text):
            self.documents.add(Path(os.path.normpath(source.path)))
            self.documents_have_urls |= "api-version" in source.text
        return convert(source)

    def _fileset(self, folder: Value, pattern: Value) -> Value:
        """Only sets of YAML files are listed. Sets of JSON files are as a rule libraries of policies,
        which are slow to evaluate and are checked where they stand.
        """
        if not (isinstance(folder, str) and isinstance(pattern, str)):
            return UNKNOWN
        if not re.search(r"y[a*?]?ml", pattern) or "json" in pattern or pattern.count("*") > 6:
            return UNKNOWN
        parts = re.findall(r"\*\*/?|.", pattern.removeprefix("./"))
        try:
            fits = re.compile("".join(_GLOB_PARTS.get(p) or re.escape(p) for p in parts)).fullmatch
        except re.error:
            return UNKNOWN
        top = os.path.normpath(self._folder / folder) + os.sep
        inside = (file[len(top) :] for file in self._files.tree if file.startswith(top))
        names = [name for file in inside if fits(name := file.replace(os.sep, "/"))]
        return Array(names, exact=False, is_set=True) if 0 < len(names) <= _MOST_LISTED else UNKNOWN


def _template(source: Source) -> tuple[Expression, Place]:
    place = Place(source, 0, len(source.text), computed=True)
    return parse_template(source.text, place), place
