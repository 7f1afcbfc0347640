"""The parameters, variables and template expressions of Azure Pipelines."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Texts
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT, substituted
from tracker.readers.scripts.hosts.variables import Branches, Variables
from tracker.readers.source import Place
from tracker.readers.yaml_nodes import Fields, Items, Node, Text, items, members, scalars

_EXPRESSION = r"(?s)\$\{\{(.{0,2000}?)\}\}|\A\s*\$\[.*\]\s*\Z"
_NAME = r"(parameters|variables)(?:\.([\w.-]+)|\['([\w.-]+)'\])"
# `$(Get-AzContext)` is PowerShell's own. Any other single word is unknown either way.
_MACRO = r"\$\((?!\w+-Az\w)([\w.-]+)\)"
_MOST_TEMPLATES = 100
"""Azure Pipelines allows no more."""


def _is_directive(key: str) -> bool:
    return bool(re.match(r"\$\{\{\s*(?:if|else|elseif|each|insert)\b", key))


def fields(node: Node | None) -> dict[str, Node]:
    """The members of a mapping, with those under `${{ if … }}` and the like."""
    found: dict[str, Node] = {}
    for key, value in members(node).items():
        found |= fields(value) if _is_directive(key) else {key: value}
    return found


def sequence(node: Node | None) -> Iterator[Fields]:
    """The mappings in a sequence, with those under `${{ if … }}` and the like."""
    for item in items(node):
        if isinstance(item, Fields) and not all(map(_is_directive, item.entries)):
            yield item
        elif isinstance(item, Fields):
            for inner in members(item).values():
                yield from sequence(inner)


def macros(text: Place, variables: Variables) -> Place:
    return substituted(text, _MACRO, lambda found: variables.get(found[1].lower()))


def as_environment(variables: Texts) -> dict[str, Place]:
    values = Variables(variables, macros).all()
    return {re.sub(r"[. ]", "_", name).upper(): value for name, value in values.items()}


class Template:
    """A file with values for its parameters. Names are in lower case, since they ignore case."""

    def __init__(
        self, file: HostFile, given: Texts, branches: Branches, opened: list[Path] | None = None
    ) -> None:
        self.file = file
        self._branches = branches
        self._opened = opened
        """The templates that one `variables` key has led to so far."""
        declared = file.documents[0].get("parameters")
        defaults: Mapping[str, Node | None] = members(declared) or {
            each.text("name") or "": each.get("default") for each in sequence(declared)
        }
        replaced = {name.partition(".")[0] for name in given}
        self._parameters = {
            path.lower(): file.text(value)
            for name, default in defaults.items()
            for path, value in scalars(default, name)
            # An empty default usually stands for a value that callers must give.
            if value.text and name.lower() not in replaced
        } | dict(given)

    def text(self, node: Node | None, variables: Texts) -> Place:
        """With its template expressions filled in. Macros are left for the step that runs."""

        def value(expression: re.Match[str]) -> Place:
            named = re.fullmatch(_NAME, (expression[1] or "").strip().lower())
            if not named:
                return UNKNOWN_TEXT
            holder = self._parameters if named[1] == "parameters" else variables
            return holder.get(named[2] or named[3], UNKNOWN_TEXT)

        return substituted(self.file.text(node), _EXPRESSION, value)

    def named_by(self, holder: dict[str, Node], variables: Texts) -> Path | None:
        """The file that a `template` key names, unless it is in another repository."""
        written = self.text(holder.get("template"), variables).text.removesuffix("@self")
        folders = self.file.folders[::-1] if written.startswith("/") else self.file.folders[:1]
        return self.file.files.find(written.lstrip("/"), folders) if "template" in holder else None

    def arguments(self, holder: dict[str, Node], variables: Texts) -> dict[str, Place]:
        return {
            path.lower(): self.text(value, variables)
            for name, given in fields(holder.get("parameters")).items()
            for path, value in [(name, given), *scalars(given, name)]
        }

    def variables(self, node: Node | None, outer: Texts) -> dict[str, Place]:
        """The outer variables, and those that a `variables` key sets."""
        found = dict(outer)
        alternatives: dict[str, list[Place]] = defaultdict(list)
        for name, value, is_conditional in self._settings(node, found, is_conditional=False):
            earlier = alternatives[name] if is_conditional else []
            alternatives[name] = [*earlier, value]
            found[name] = self._branches.pick(alternatives[name])
        return found

    def _settings(
        self, node: Node | None, known: Texts, *, is_conditional: bool
    ) -> Iterator[tuple[str, Place, bool]]:
        for item in items(node):
            entry = members(item)
            is_listed = isinstance(node, Items)
            if is_listed and isinstance(name := fields(item).get("name"), Text) and "name" in entry:
                value = self._branches.pick(list(_values(item)) or [None])
                yield name.text.lower(), self.text(value, known), is_conditional
            elif is_listed and "template" in entry:
                for key, text in self._from_template(entry, known).items():
                    yield key, text, is_conditional
            else:
                for key, inner in entry.items():
                    if _is_directive(key):
                        yield from self._settings(inner, known, is_conditional=True)
                    elif not (is_listed and key == "group"):
                        yield key.lower(), self.text(inner, known), is_conditional

    def _from_template(self, entry: dict[str, Node], known: Texts) -> dict[str, Place]:
        path = self.named_by(entry, known)
        opened = [] if self._opened is None else self._opened
        if not path or len(opened) >= _MOST_TEMPLATES or not self.file.files[path].documents:
            return {}
        opened.append(path)
        file = self.file.files[path]
        inner = Template(file, self.arguments(entry, known), self._branches, opened)
        found = inner.variables(file.documents[0].get("variables"), known)
        return {name: value for name, value in found.items() if known.get(name) is not value}


def _values(variable: Node) -> Iterator[Node | None]:
    for key, value in members(variable).items():
        yield from [value] if key == "value" else _values(value) if _is_directive(key) else ()
