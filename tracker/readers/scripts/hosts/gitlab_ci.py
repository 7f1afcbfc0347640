"""GitLab CI, with the local files that it includes."""

from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Context, Include, Job, Run
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT, joined_by, substituted
from tracker.readers.scripts.hosts.variables import MOST_VARIANTS, Variables
from tracker.readers.scripts.pins.versions import image_pins
from tracker.readers.source import Place
from tracker.readers.strings import literal
from tracker.readers.yaml_nodes import Fields, Items, Node, Text, items, mappings, members

_SCRIPTS = ("before_script", "script", "after_script")
_NOT_JOBS = frozenset(("default", "include", "stages", "variables", "workflow", "spec", *_SCRIPTS))
_VARIABLE = r"\$(?:\{(\w+)\}|(\w+)|\$)"
_INPUT = r"\$\[\[\s*(?:inputs\.([\w-]+)\s*|[^\]]*)\]\]"
# GitLab's own limits
_MOST_INCLUDES = 150
_DEEPEST = 11

_MOST_REFERENCES = 500


class _Written(NamedTuple):
    file: HostFile
    node: Node


_Keys = dict[str, _Written]
"""A job's keys, and `variables.NAME` for each variable, since those are merged one by one."""


def is_gitlab_ci(file: HostFile) -> bool:
    jobs = (members(job) for job in members(file.documents[-1]).values())
    return "gitlab-ci" in file.path.name or any(key in job for job in jobs for key in _SCRIPTS)


def gitlab_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    files = _with_includes(file)
    yield [Include(each.path) for each in files if each is not file]
    yield from _Pipeline(files).jobs()


def _with_includes(main: HostFile) -> list[HostFile]:
    """Each file comes after those that it includes, since it overrides them."""
    seen, found = {main.path}, []

    def add(file: HostFile) -> None:
        for entry in items(file.documents[-1].get("include")):
            written = file.text(members(entry).get("local", entry)).text.lstrip("/")
            path = file.files.find(written, file.folders[::-1])
            if path and path not in seen and len(seen) <= _MOST_INCLUDES:
                seen.add(path)
                if file.files[path].documents:
                    add(file.files[path])
        found.append(file)

    add(main)
    return found


class _Pipeline:
    def __init__(self, files: list[HostFile]) -> None:
        self._folders = files[-1].folders[::-1]
        self._global: _Keys = {}
        self._top: _Keys = {}
        self._own: dict[str, _Keys] = {}
        self._merged: dict[str, _Keys] = {}
        self._run: set[int] = set()
        self._references = 0
        for file in files:
            top = file.documents[-1]
            self._global |= _keys(file, top) | _keys(file, top.get("default"))
            for name, node in members(top).items():
                self._top[name] = _Written(file, node)
                if name not in _NOT_JOBS and isinstance(node, Fields):
                    self._own[name] = self._own.get(name, {}) | _keys(file, node)

    def jobs(self) -> Iterator[Job]:
        """A hidden job that nothing here uses is read too, since another project may include it."""
        for name in sorted(self._own, key=lambda name: name.startswith(".")):
            keys = self._global | self._with_parents(name)
            if not name.startswith(".") or not self._is_used(name):
                for row in self._matrix(keys.get("parallel")):
                    yield list(self._steps(keys, row))

    def _is_used(self, name: str) -> bool:
        """Whether its scripts have been read for other jobs, by `extends`, an alias or a reference."""
        scripts = (self._own[name][key] for key in _SCRIPTS if key in self._own[name])
        return self._run.issuperset(id(node) for each in scripts for node in items(each.node))

    def _steps(self, keys: _Keys, row: dict[str, Place]) -> Iterator[Run]:
        written = {
            key.removeprefix("variables."): _text(file, members(node).get("value", node))
            for key, (file, node) in keys.items()
            if key.startswith("variables.")
        }
        variables = Variables(written | row, _expand)
        image = UNKNOWN_TEXT
        if named := keys.get("image"):
            image = variables.expand(_text(named.file, members(named.node).get("name", named.node)))
        context = Context(variables.all(), image_pins(literal(image)), self._folders)
        tags = items(keys["tags"].node) if "tags" in keys else []
        on_windows = any(isinstance(tag, Text) and "windows" in tag.text.lower() for tag in tags)
        for together in (_SCRIPTS[:2], _SCRIPTS[2:]):
            self._references = 0
            if lines := [n for key in together if key in keys for n in self._lines(keys[key], 0)]:
                yield Run(joined_by("\n", lines), "powershell" if on_windows else "shell", context)

    def _lines(self, written: _Written, depth: int) -> Iterator[Place]:
        file, node = written
        self._run.add(id(node))
        if isinstance(node, Text):
            file.script(node)
            yield _text(file, node)
        elif isinstance(node, Items) and depth < _DEEPEST:
            if file.source.text.startswith(
                "!reference", file.source.offset(node.line, node.column)
            ):
                inner = self._referred([file.text(item).text for item in node.items])
            else:
                inner = [_Written(file, item) for item in node.items]
            for each in inner:
                yield from self._lines(each, depth + 1)

    def _referred(self, path: list[str]) -> list[_Written]:
        self._references += 1
        if self._references > _MOST_REFERENCES:
            return []
        if len(path) < 2:
            return [self._top[name] for name in path if name in self._top]
        keys = self._global if path[0] == "default" else self._with_parents(path[0])
        found = keys.get(path[1])
        node = found.node if found else None
        for key in path[2:]:
            node = members(node).get(key)
        return [_Written(found.file, node)] if found and node else []

    def _with_parents(self, name: str, depth: int = 0) -> _Keys:
        if name not in self._merged and depth < _DEEPEST:
            own = self._merged[name] = self._own.get(name, {})
            inherited: _Keys = {}
            for parent in items(own["extends"].node) if "extends" in own else ():
                if isinstance(parent, Text):
                    inherited |= self._with_parents(parent.text, depth + 1)
            self._merged[name] = inherited | own
        return self._merged.get(name, {})

    def _matrix(self, parallel: _Written | None) -> list[dict[str, Place]]:
        rows = (
            [
                {
                    name: _text(parallel.file, v)
                    for name, v in zip(entry.entries, values, strict=True)
                }
                for entry in mappings(members(parallel.node).get("matrix"))
                for values in islice(product(*map(items, members(entry).values())), MOST_VARIANTS)
            ]
            if parallel
            else []
        )
        return rows or [{}]


def _keys(file: HostFile, node: Node | None) -> _Keys:
    found = members(node)
    found |= {f"variables.{name}": v for name, v in members(found.get("variables")).items()}
    return {key: _Written(file, value) for key, value in found.items()}


def _text(file: HostFile, node: Node) -> Place:
    """With the defaults of the file's inputs filled in."""
    inputs = members(file.documents[0].get("spec", "inputs"))
    return substituted(
        file.text(node),
        _INPUT,
        lambda found: file.text(members(inputs.get(found[1])).get("default")),
    )


def _expand(text: Place, variables: Variables) -> Place:
    return substituted(
        text,
        _VARIABLE,
        lambda found: variables.get(name) if (name := found[1] or found[2]) else "$",
    )
