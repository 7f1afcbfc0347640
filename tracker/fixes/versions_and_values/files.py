"""The files that edits are planned in. The latest are kept, since roots share modules."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from weakref import WeakKeyDictionary

from tracker.fixes.versions_and_values.objects import Member, Objects, ObjectText
from tracker.fixes.versions_and_values.prose import without_prose
from tracker.model.spans import Origin, Span
from tracker.model.tasks import Edit, Replacement
from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.readers.source import Source
from tracker.readers.tree import Tree

_MOST_KEPT = 64
_MOST_FOLDERS = 8
_READ_ONLY = {
    "computed": "it is computed, so no one place holds it",
    "not-owned": "it is written in a downloaded module",
    "generated": "it is written in a generated file, so change what that is made from",
}


class NeedsPerson(Exception):
    """An edit cannot be written for certain. Its text is a clause that says why."""

    def edit(self, at: Location, summary: str, follow_ups: tuple[str, ...] = ()) -> Edit:
        summary = f"{summary} It cannot be written for you: {self}."
        return Edit(at, "manual", summary, follow_ups=follow_ups)


class File:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.name = source.name
        self.text = source.text
        self._matches: dict[re.Pattern[str], dict[str, list[re.Match[str]]]] = {}

    @cached_property
    def code(self) -> str:
        return without_prose(self.text)

    def matches(
        self, pattern: re.Pattern[str], name: str, *, in_code: bool = False
    ) -> list[re.Match[str]]:
        """Return the matches whose first group is a name. One search serves all names."""
        fold = str.lower if pattern.flags & re.IGNORECASE else str
        if pattern not in self._matches:
            self._matches[pattern] = defaultdict(list)
            for found in pattern.finditer(self.code if in_code else self.text):
                self._matches[pattern][fold(found[1])].append(found)
        return self._matches[pattern].get(fold(name), [])

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.source)

    def start(self, at: Location) -> int:
        return self.source.offset(at.line, at.column)

    def body(self, declaration: Location) -> ObjectText | None:
        """In a template, a declaration starts at one of its members, and in `.tf.json` at its label."""
        start = self.start(declaration)
        if member := self.objects.members.get(start):
            return member.value if _is_terraform(self.name) else member.holder
        return self.objects.bodies.get(start)

    def value_of(self, member: Member) -> str:
        return self.text[member.value_start : member.end]

    def replacing(self, start: int, end: int, text: str) -> Replacement:
        return Replacement(self.name, start, end, text)


_read: WeakKeyDictionary[Tree, dict[str, File]] = WeakKeyDictionary()
_listed: WeakKeyDictionary[Tree, dict[Path, list[File]]] = WeakKeyDictionary()


def file_named(name: str, tree: Tree) -> File:
    """Raises NeedsPerson if it cannot be read."""
    files = _read.setdefault(tree, {})
    if name not in files:
        if len(files) >= _MOST_KEPT:
            del files[next(iter(files))]
        try:
            files[name] = File(tree.source(tree.path(name)))
        except BadFile as error:
            raise NeedsPerson(f"{name} cannot be read: {error.cause}") from None
    return files[name]


def files_in_scope(file: File, tree: Tree) -> list[File]:
    """Return the files that can refer to what this one declares: in Terraform, its whole folder."""
    path = file.source.path
    if not (_is_terraform(path.name) or path.name.endswith((".tfvars", ".tfvars.json"))):
        return [file]
    folders, folder = _listed.setdefault(tree, {}), path.parent
    if folder not in folders:
        if len(folders) >= _MOST_FOLDERS:
            del folders[next(iter(folders))]
        code = sorted(each for each in folder.iterdir() if _is_terraform(each.name))
        folders[folder] = [file_named(tree.name(each), tree) for each in code if each.is_file()]
    return [file, *(each for each in folders[folder] if each.name != file.name)]


def _is_terraform(name: str) -> bool:
    return name.removesuffix(".json").endswith((".tf", ".tofu"))


def editable_spans(origin: Origin | None) -> tuple[Span, ...]:
    """Raises NeedsPerson if a value is not written where the team can edit it."""
    if origin is None or not origin.editable or not origin.spans:
        raise NeedsPerson(_READ_ONLY[(origin and origin.read_only) or "computed"])
    return origin.spans
