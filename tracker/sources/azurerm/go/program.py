"""Cached queries about a Go module's declarations, and which answers change between commits.

Each question is about one declaration. It is narrow (one field, a signature) so that most edits
change few answers, and work that rests on the others need not be done again.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from tracker.sources.azurerm.go import parsing
from tracker.sources.azurerm.go.checkout import Checkout
from tracker.sources.azurerm.go.declarations import Declaration, split
from tracker.sources.azurerm.go.syntax import Field, Function, Node, Signature, Type
from tracker.sources.base import SourceError

T = TypeVar("T")

Question = tuple[Callable[[Declaration, str], Any], str, str, str]
"""A query: the function that answers it, the package, the declaration's name and a detail."""

_EMBEDDING_DEPTH = 5


@dataclass
class _Package:
    tree: str | None = None
    files: dict[tuple[str, str], dict[str, Declaration]] = field(default_factory=dict)
    declarations: dict[str, Declaration] = field(default_factory=dict)
    missing: tuple[str, ...] = ()
    questions: list[Question] = field(default_factory=list)


class Program:
    def __init__(self, checkout: Checkout, readable: Callable[[str], bool]) -> None:
        self.asked: set[Question] = set()
        """The questions asked so far. Reset it before a piece of work to learn what that depends on."""
        self._checkout = checkout
        self._readable = readable
        self._module = ""
        self._packages: dict[str, _Package] = {}
        self._answers: dict[Question, Any] = {}

    def move_to(self, commit: str) -> set[Question]:
        """Switch to a commit, and return the questions asked so far whose answers are now different."""
        self._checkout.move_to(commit)
        blob = self._checkout.folder("").files.get("go.mod")
        [manifest] = self._checkout.texts([blob]) if blob else [None]
        module = re.search(r"^module (\S+)", manifest or "", re.MULTILINE)
        if not module:
            raise SourceError("go.mod is missing or names no module")
        self._module = module[1]
        changed: set[Question] = set()
        for path, old in list(self._packages.items()):
            if old.tree != self._tree_of(path):
                self._packages[path] = new = self._load(path, old)
                changed.update(self._ask_again(old, new))
        return changed

    def ask(
        self, answer: Callable[[Declaration, str], T], package: str, name: str, detail: str = ""
    ) -> T | None:
        """Return the cached result of `answer` for a declaration, or None if it does not exist."""
        question = (answer, package, name, detail)
        self.asked.add(question)
        if question not in self._answers:
            loaded = self._package(package)
            loaded.questions.append(question)
            declaration = loaded.declarations.get(name)
            self._answers[question] = declaration and answer(declaration, detail)
        return cast("T | None", self._answers[question])

    def keyword(self, package: str, name: str) -> str | None:
        return self.ask(_keyword, package, name)

    def signature(self, package: str, name: str) -> Signature | None:
        return self.ask(_signature, package, name)

    def function(self, package: str, name: str) -> Function | None:
        return self.ask(_function, package, name)

    def initializer(self, package: str, name: str) -> Node | None:
        return self.ask(_initializer, package, name, name)

    def underlying(self, named: Type) -> Type | None:
        return self.ask(_underlying, named.package, named.name, named.name)

    def route_to(self, owner: Type, name: str, depth: int = 0) -> tuple[Field, ...] | None:
        """Return the embedded fields that lead to a member, then its own field unless it is a method."""
        if not owner.package or depth > _EMBEDDING_DEPTH:
            return None
        if found := self.ask(_field, owner.package, owner.name, f"{owner.name}.{name}"):
            return (found,)
        if self.keyword(owner.package, f"{owner.name}.{name}"):
            return ()
        for embedded in self.ask(_embedded, owner.package, owner.name, owner.name) or ():
            if (rest := self.route_to(embedded.type, name, depth + 1)) is not None:
                return (embedded, *rest)
        underlying = self.underlying(owner)
        return self.route_to(underlying, name, depth + 1) if underlying else None

    def declarer(self, owner: Type, method: str) -> Type:
        """Return the type that declares a method which `route_to` found, following any aliases."""
        if self.keyword(owner.package, f"{owner.name}.{method}"):
            return owner
        underlying = self.underlying(owner)
        return self.declarer(underlying, method) if underlying else owner

    def file_of(self, package: str, name: str) -> str:
        declaration = self._package(package).declarations.get(name)
        return f"{package}/{declaration.file}" if declaration else package

    def lacking(self) -> frozenset[str]:
        """Return the packages in which a declaration named in `asked` was not found."""
        return frozenset(
            package
            for _, package, name, _ in self.asked
            if name not in self._packages[package].declarations
        )

    def missing_files(self) -> dict[str, tuple[str, ...]]:
        """Return the files that git lists but has no content for, by package, among those read so far."""
        return {path: known.missing for path, known in self._packages.items() if known.missing}

    def _tree_of(self, path: str) -> str | None:
        return self._checkout.tree_id(path) if path and self._readable(path) else None

    def _package(self, path: str) -> _Package:
        if path not in self._packages:
            self._packages[path] = self._load(path, _Package())
        return self._packages[path]

    def _load(self, path: str, old: _Package) -> _Package:
        package = _Package(self._tree_of(path))
        files = self._checkout.folder(path).files if package.tree else {}
        unread = [blob for file, blob in files.items() if (file, blob) not in old.files]
        sources = dict(zip(unread, self._checkout.texts(unread), strict=True))
        for file, blob in files.items():
            declarations = old.files.get((file, blob))
            if declarations is None:
                source = sources[blob]
                if source is None:
                    package.missing += (f"{path}/{file}",)
                    continue
                declarations = dict(split(source, path, file, self._locate))
            package.files[file, blob] = declarations
            package.declarations.update(declarations)
        return package

    def _locate(self, import_path: str) -> str:
        if import_path.startswith(f"{self._module}/"):
            return import_path[len(self._module) + 1 :]
        return f"vendor/{import_path}" if "." in import_path.partition("/")[0] else import_path

    def _ask_again(self, old: _Package, new: _Package) -> list[Question]:
        changed = []
        for question in old.questions:
            answer, _, name, detail = question
            before, now = old.declarations.get(name), new.declarations.get(name)
            same = (
                before is now
                or (now is not None and now.same_as(before))
                or self._answers[question] == (now and answer(now, detail))
            )
            if same:
                new.questions.append(question)
            else:
                del self._answers[question]
                changed.append(question)
        return changed


def _keyword(declaration: Declaration, _: str) -> str:
    return declaration.keyword


def _signature(declaration: Declaration, _: str) -> Signature | None:
    return parsing.signature(declaration) if declaration.keyword == "func" else None


def _function(declaration: Declaration, _: str) -> Function | None:
    return parsing.function(declaration) if declaration.keyword == "func" else None


def _initializer(declaration: Declaration, name: str) -> Node | None:
    return parsing.initializers(declaration).get(name)


def _underlying(declaration: Declaration, name: str) -> Type | None:
    definition = parsing.definitions(declaration).get(name)
    return definition.underlying if definition else None


def _field(declaration: Declaration, member: str) -> Field | None:
    name, _, field_name = member.partition(".")
    definition = parsing.definitions(declaration).get(name)
    return definition.fields.get(field_name) if definition else None


def _embedded(declaration: Declaration, name: str) -> tuple[Field, ...]:
    definition = parsing.definitions(declaration).get(name)
    return tuple(f for f in definition.fields.values() if f.embedded) if definition else ()
