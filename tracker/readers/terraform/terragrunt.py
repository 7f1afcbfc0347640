"""Terragrunt units: the module that each one runs, its inputs and the files it generates."""

import os
import re
from collections.abc import Callable, Container, Iterator
from functools import cached_property
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.literals import plain
from tracker.readers.source import EmbeddedSource, Place, Source
from tracker.readers.terraform.file_functions import file_functions
from tracker.readers.terraform.files import CODE, Files, parse
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.functions import merge
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.memo import Memo
from tracker.readers.terraform.hcl.operations import (
    FAILED,
    Deferred,
    across,
    either,
    entries,
    object_of,
    truth,
)
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.sources import UNKNOWN_SOURCE, Missing, Sources
from tracker.readers.tree import repository_of
from tracker.readers.values import HOLE, UNKNOWN, Array, Object, PartialString, Value

UNIT_FILE = "terragrunt.hcl"
_LINE_WITH_HOLE = re.compile(f"^.*{HOLE}.*", re.MULTILINE)


class Unit:
    def __init__(self, files: Files, folder: Path) -> None:
        self.files = files
        self.folder = folder
        self.limits = Limits()
        self.broken: dict[Path, BadFile] = {}
        self.unclear_blocks: list[Place] = []
        self.configs: dict[tuple[Path, Path], _Config] = {}
        self._own = self.config(folder / UNIT_FILE, folder)

    def config(self, path: Path, folder: Path) -> "_Config":
        """An included file is worked out as if it were in the `folder` of the one that includes it."""
        path = Path(os.path.normpath(path))
        if (path, folder) not in self.configs:
            file = self.files.parsed(path)
            if isinstance(file, BadFile):
                self.broken[path] = file
                file = Block("", [], Place(Source("", self.files.tree.name(path)), 0, 0))
            self.configs[path, folder] = _Config(self, path, file, folder)
        return self.configs[path, folder]

    def included(self) -> list[Path]:
        return [config.path for config, _ in self._own.includes.values()]

    def code(self) -> tuple[Path | Missing, Place]:
        """The folder of the module that it runs, and where the unit names it."""
        for config, _ in reversed(self._own.layers()):
            for block in config.file.children("terraform"):
                if source := block.attributes.get("source"):
                    place = source.place if config is self._own else self._own.file.place
                    return self._find(config.scope.value(source)), place
        return self.folder, self._own.file.place

    def _find(self, source: Value) -> Path | Missing:
        if not isinstance(source, str):
            return UNKNOWN_SOURCE
        # Unlike Terraform, Terragrunt takes a path with no leading dot as local if it is there.
        if self.files.code(self.folder / source):
            source = f"./{_relative(self.folder / source, self.folder)}"
        return Sources(self.files, self.folder).find(self.folder, None, plain(source), "")

    def inputs(self) -> Value:
        try:
            inputs = self._own.inputs()
        except BadFile as error:
            self.limits.refuse(self._own.file.place, error)
            return UNKNOWN
        return either([inputs, UNKNOWN]) if self.broken or self.unclear_blocks else inputs

    def variable_files(self) -> Iterator[Path]:
        """The variable files that `extra_arguments` passes to Terraform."""
        for config, _ in self._own.layers():
            for terraform in config.file.children("terraform"):
                for extra in terraform.children("extra_arguments"):
                    for name in ("required_var_files", "optional_var_files", "arguments"):
                        for _, item in entries(config.scope.value(extra.attributes.get(name))):
                            path = self.folder / str(item).removeprefix("-var-file=")
                            if isinstance(item, str) and self.exists(path):
                                yield Path(os.path.normpath(path))

    def generated(self, present: Container[str]) -> dict[str, Block]:
        """The code that `generate` blocks write, by file name."""
        blocks = {
            tuple(block.labels): (config, block)
            for config, _ in self._own.layers()
            for block in config.file.children("generate")
        }
        generated: dict[str, Block] = {}
        for config, block in blocks.values():
            name, text, disabled, if_exists = (
                config.scope.value(block.attributes.get(key))
                for key in ("path", "contents", "disable", "if_exists")
            )
            if not isinstance(name, str) or not name.endswith(CODE) or truth(disabled):
                continue
            if if_exists == "skip" and name in present:
                continue
            if file := _generated_file(name, text, block):
                generated[name] = file
            else:
                self.unclear_blocks.append(block.place)
        return generated

    def exists(self, path: Path) -> bool:
        return path.name in self.files.names(path.parent)


class _Config:
    def __init__(self, unit: Unit, path: Path, file: Block, folder: Path) -> None:
        self.path = path
        self.file = file
        self._unit = unit
        self._folder = folder
        self._memo = Memo(unit.limits)
        self._locals = {k: v for b in file.children("locals") for k, v in b.attributes.items()}
        functions = file_functions(unit.files, folder, unit.limits) | self._functions()
        self.scope: Scope = Scope(self._lookup, unit.limits, functions)

    @cached_property
    def includes(self) -> "dict[str, tuple[_Config, str | None]]":
        """The included files by label, each with its merge strategy. Terragrunt allows one level."""
        includes = {}
        scope = Scope(lambda _: UNKNOWN, self.scope.limits, self.scope.functions)
        for block in self.file.children("include") if self.path.parent == self._folder else ():
            path = scope.value(block.attributes.get("path"))
            if isinstance(path, str) and self._unit.exists(self._folder / path):
                config = self._unit.config(self._folder / path, self._folder)
                includes["".join(block.labels)] = config, block.literal("merge_strategy")
            else:
                self._unit.unclear_blocks.append(block.place)
        return includes

    def layers(self) -> "list[tuple[_Config, str | None]]":
        """The files that are merged into this one, lowest precedence first, and then this one."""
        return [
            *(entry for entry in self.includes.values() if entry[1] != "no_merge"),
            (self, None),
        ]

    def inputs(self) -> Value:
        merged: Value = Object({})
        for config, strategy in reversed(self.layers()):
            weaker = config.scope.value(config.file.attributes.get("inputs"), Object({}))
            merged = across(_merge_deeply if strategy == "deep" else merge, weaker, merged)
        return merged

    def _lookup(self, name: str) -> Value:
        if name == "local":
            return Deferred(lambda local: self._memo.local(local, self._locals, self.scope))
        if name != "include":
            return UNKNOWN
        exposed = {label: Deferred(config._exposed) for label, (config, _) in self.includes.items()}
        return exposed.get("") or Deferred(lambda label: exposed.get(label, UNKNOWN))

    def _exposed(self, name: str) -> Value:
        if name == "locals":
            return object_of(
                {key: self._memo.local(key, self._locals, self.scope) for key in self._locals}
            )
        return self._memo.get(("inputs",), self.inputs) if name == "inputs" else UNKNOWN

    def _functions(self) -> dict[str, Callable[..., Value]]:
        here, top = self._folder, repository_of(self._folder)
        functions: dict[str, Callable[..., Value]] = {
            "find_in_parent_folders": self._find_above,
            "read_terragrunt_config": self._read,
            "get_env": lambda _, *default: either([UNKNOWN, *default]),
            "get_terragrunt_dir": here.as_posix,
            "get_original_terragrunt_dir": self._unit.folder.as_posix,
            "get_parent_terragrunt_dir": lambda *label: self._parent(*label).as_posix(),
            "path_relative_to_include": lambda *label: _relative(here, self._parent(*label)),
            "path_relative_from_include": lambda *label: _relative(self._parent(*label), here),
        }
        if top:
            functions["get_repo_root"] = top.as_posix
            functions["get_path_to_repo_root"] = lambda: _relative(top, here)
            functions["get_path_from_repo_root"] = lambda: _relative(here, top)
        return functions

    def _parent(self, label: str | None = None) -> Path:
        if self.path.parent != self._folder or not self.includes:
            return self.path.parent
        return self.includes[label or next(iter(self.includes))][0].path.parent

    def _find_above(self, name: str = UNIT_FILE, fallback: Value = FAILED) -> Value:
        for folder in self._folder.parents:
            if self._unit.files.tree.allows(folder) and (folder / name).exists():
                return (folder / name).as_posix()
        return fallback

    def _read(self, path: Value, fallback: Value = FAILED) -> Value:
        if not isinstance(path, str):
            return UNKNOWN
        if not self._unit.exists(file := self._folder / path):
            return fallback
        return Deferred(self._unit.config(file, Path(os.path.normpath(file.parent)))._exposed)


def _generated_file(name: str, text: Value, block: Block) -> Block | None:
    if isinstance(text, PartialString):
        text = _LINE_WITH_HOLE.sub(_fill_holes, text.text)
    if not isinstance(text, str):
        return None
    contents = block.attributes["contents"]
    first_line = contents.heredoc_line() or contents.place.location().line
    try:
        return parse(EmbeddedSource(plain(text), contents.place.source, first_line), name)
    except BadFile:
        return None


def _fill_holes(line: re.Match[str]) -> str:
    """Code in which each unknown part is an undefined name, and so is unknown again."""
    if not line[0].replace(HOLE, "").strip():
        return ""
    filled, *rest = line[0].split(HOLE)
    for text in rest:
        filled += ("${unknown}" if filled.count('"') % 2 else "unknown") + text
    return filled


def _relative(path: Path, start: Path) -> str:
    return os.path.relpath(path, start).replace(os.sep, "/")


def _merge_deeply(weaker: Value, stronger: Value) -> Value:
    if isinstance(weaker, Array) and isinstance(stronger, Array):
        return Array([*weaker.items, *stronger.items], weaker.exact and stronger.exact)
    if not isinstance(weaker, Object) or not isinstance(stronger, Object):
        return either([weaker, stronger]) if UNKNOWN in (weaker, stronger) else stronger
    shared = {
        key: across(_merge_deeply, weaker.fields[key].value, field.value)
        for key, field in stronger.fields.items()
        if key in weaker.fields
    }
    return merge(weaker, stronger, object_of(shared))
