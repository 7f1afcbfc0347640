"""The template files of a tree: parsing them once, and which of them includes which."""

import os
import re
from collections import OrderedDict
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from tracker.readers import jsonc
from tracker.readers.arm.detect import is_compiled
from tracker.readers.arm.operations import from_json
from tracker.readers.arm.syntax import Template
from tracker.readers.arm.template import is_template, read_policy, read_template
from tracker.readers.base import BadFile
from tracker.readers.bicep import parser
from tracker.readers.bicep.references import included_files
from tracker.readers.bicep.registry import Registries
from tracker.readers.source import Source
from tracker.readers.tree import Tree
from tracker.readers.values import Object, Value

_CACHED_CHARACTERS = 4_000_000
# The Bicep and ARM readers both need it, and it takes reading every file.
_INCLUDES: WeakKeyDictionary[Tree, dict[Path, list[Path]]] = WeakKeyDictionary()
_ESCAPED = re.compile(r'(?<!\\)"(\[+)\[')


class NotATemplate(BadFile):
    pass


def is_parameter_file(path: Path) -> bool:
    return path.suffix.lower() == ".bicepparam"


class TemplateFiles:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.registries = Registries(tree)
        self._parsed: OrderedDict[Path, tuple[Template, int]] = OrderedDict()
        self._characters = 0
        self._errors: dict[Path, BadFile | None] = {}

    def template(self, path: Path) -> Template:
        """Raises BadFile."""
        if path in self._parsed:
            self._parsed.move_to_end(path)
            return self._parsed[path][0]
        if error := self._errors.get(path):
            raise error.with_traceback(None)
        try:
            source = self.tree.source(path)
            template = _parse(source)
        except RecursionError:
            raise BadFile("it is nested too deeply") from None
        except BadFile as error:
            self._errors[path] = type(error)(error.cause, error.line, error.column)
            raise
        self._errors[path] = None
        text = source.text
        while self._parsed and self._characters + len(text) > _CACHED_CHARACTERS:
            self._characters -= self._parsed.popitem(last=False)[1][1]
        self._parsed[path] = template, len(text)
        self._characters += len(text)
        return template

    def parse_error(self, path: Path) -> BadFile | None:
        try:
            if path not in self._errors:
                self.template(path)
        except BadFile as error:
            return error
        return self._errors[path]

    def why_missing(self, path: Path) -> str | None:
        """Why a file that a template names is missing, or None if it is there."""
        if not self.tree.allows(path):
            return "is outside the scanned tree"
        return None if os.path.isfile(path) else "was not found"  # noqa: PTH113 - it never raises

    def json(self, path: Path) -> Value:
        """Raises BadFile."""
        return _json(self.tree.source(path))

    @cached_property
    def bicep_includes(self) -> dict[Path, list[Path]]:
        """The files that each scanned .bicep and .bicepparam file includes."""
        if self.tree not in _INCLUDES:
            files = self.tree.files(".bicep", ".bicepparam")
            _INCLUDES[self.tree] = {file: self._included_by(file) for file in files}
        return _INCLUDES[self.tree]

    def _included_by(self, file: Path) -> list[Path]:
        try:
            return included_files(file, self.tree.text(file))
        except BadFile:
            return []


def _parse(source: Source) -> Template:
    if source.path.suffix.lower() in (".bicep", ".bicepparam"):
        return parser.parse(source)
    if source.owned and is_compiled(source.text):
        source.read_only = "generated"
    json = _json(source)
    if isinstance(json, Object) and is_template(json):
        return read_template(json, source)
    policy = read_policy(json, source)
    if policy and _ESCAPED.search(source.text):
        # Policies meant to be pasted into a template are kept with their `[` doubled.
        text = _ESCAPED.sub(lambda found: " " * len(found[1]) + '"[', source.text)
        source = source.changed_to(text)
        policy = read_policy(_json(source), source)
    if policy is None:
        raise NotATemplate("it is not a deployment template")
    return policy


def _json(source: Source) -> Value:
    return from_json(jsonc.parse(source).value, source)
