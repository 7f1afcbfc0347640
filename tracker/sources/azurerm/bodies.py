"""Finding the arguments in a request's body."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.sources.azurerm.go.memory import tag_name
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import ANY, Constant, Type
from tracker.sources.azurerm.go.values import (
    Condition,
    Picked,
    Test,
    Thing,
    Value,
    is_constant,
    options,
)
from tracker.sources.azurerm.packages import is_read

Method = Literal["dataflow", "derived", "branch", "address"]

_DEEPEST = 14


class Flow(NamedTuple):
    """One way in which a Terraform argument reaches a property of a request."""

    argument: str
    property: str
    """The property's dotted path. It is empty for a part of the URL that names a parent resource."""
    method: Method
    test: Test | None = None
    """For a branch, the test under which the property gets `value`."""
    value: Constant = None
    otherwise: Constant = None
    guessed: bool = False
    """The property is made from Go's field names, since the file with their tags is missing."""


def flows_into(program: Program, body: Value, kind: Type) -> Iterator[Flow]:
    return _Walk(program).visit(body, kind, ())


class _Walk:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._seen: set[tuple[Thing, tuple[str, ...]]] = set()

    def visit(self, value: Value, declared: Type, path: tuple[str, ...]) -> Iterator[Flow]:
        alternatives = options(value)
        name = ".".join(path)
        constants = [each for each in alternatives if is_constant(each) and each not in (None, "")]
        otherwise = constants[0] if len(constants) == 1 else None
        for each in alternatives:
            if type(each) is Thing:
                yield from self._thing(each, declared, path)
            elif type(each) is Picked:
                for test in each.tests:
                    yield Flow(test.input, name, "branch", test, each.value, otherwise)
            elif type(each) is Condition:
                yield from (Flow(t.input, name, "branch", t, True) for t in each.if_true)
                yield from (Flow(t.input, name, "branch", t, False) for t in each.if_false)

    def _thing(self, thing: Thing, declared: Type, path: tuple[str, ...]) -> Iterator[Flow]:
        if (thing, path) in self._seen or len(path) > _DEEPEST:
            return
        self._seen.add((thing, path))
        name = ".".join(path)
        if thing.input:
            yield Flow(thing.input, name, "dataflow")
            return
        for source in sorted(thing.sources):
            yield Flow(source, name, "derived")
        kind = thing.type if thing.type.package or thing.type.element else declared
        for item in thing.items:
            yield from self.visit(item, kind.element or kind, path)
        for key, part in thing.fields.items():
            if thing.built or type(part) is not Thing or not _only_read(part, thing):
                yield from self._member(kind, str(key), part, path)

    def _member(self, owner: Type, key: str, part: Value, path: tuple[str, ...]) -> Iterator[Flow]:
        if route := self._program.route_to(owner, key):
            tagged = ((tag_name(field.tag, "json"), field) for field in route)
            names = [tag or field.name for tag, field in tagged if tag or not field.embedded]
            if "-" not in names:
                yield from self.visit(part, route[-1].type, (*path, *names))
        elif owner.name == "map":
            yield from self.visit(part, owner.element or owner, (*path, key))
        elif owner.package and not is_read(owner.package):
            # A wrapper such as `date.Time`, which is sent as one value.
            yield from self.visit(part, ANY, path)
        elif owner.package and not self._program.keyword(owner.package, owner.name):
            flows = self.visit(part, ANY, (*path, _conventional_name(key)))
            yield from (flow._replace(guessed=True) for flow in flows)


def _conventional_name(field: str) -> str:
    if field.endswith("TypeProperties"):
        return "typeProperties"
    if field.endswith("Properties") and field != "AdditionalProperties":
        return "properties"
    return field[0].lower() + field[1:]


def _only_read(part: Thing, owner: Thing) -> bool:
    """Return whether a field merely inherited its owner's sources, which says nothing about it."""
    return bool(owner.sources) and part.sources is owner.sources
