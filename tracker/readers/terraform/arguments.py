"""Collecting the arguments and nested blocks of an azurerm resource."""

from typing import NamedTuple

from tracker.model.bodies import Body, Entry, Presence
from tracker.model.usage import Element, Location
from tracker.readers.settings import EMPTY_LIST, Settings
from tracker.readers.terraform.entries import Loops, attribute_entry, expressions_of, in_json
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import entries, is_exact
from tracker.readers.terraform.hcl.syntax import Attribute, Block
from tracker.readers.terraform.module import Module, configuration, written_name
from tracker.readers.terraform.repetition import iterations
from tracker.readers.values import UNKNOWN, Array, Either, Value

META_ARGUMENTS = frozenset(
    (
        "count",
        "for_each",
        "provider",
        "depends_on",
        "lifecycle",
        "provisioner",
        "connection",
        "timeouts",
    )
)


class _Where(NamedTuple):
    prefix: str
    element: Element
    scope: Scope
    loops: Loops
    in_effect: bool
    """False in code that is switched off, which has only the values that need no variable."""


class Arguments:
    """Reads one copy of a declaration into its settings and its `Body`."""

    def __init__(self, module: Module, declaration: Location, *, off: bool = False) -> None:
        """With `off`, the settings are all that Terraform validates, and not what takes effect."""
        self.settings = Settings()
        self.left_out = False
        """Whether anything is `null`, or a dynamic block that makes no block."""
        self._module = module
        self._expressions = expressions_of(module)
        self._declaration = declaration
        self._off = off

    def read(self, block: Block, scope: Scope) -> Body:
        loops = Loops()
        if "for_each" in block.attributes and not self._off:
            # Validation does not know `each`, even where `for_each` is a constant.
            loops = Loops(
                self._expressions.inside(loops, "each", block.attributes["for_each"]).types
            )
        where = _Where("", (), scope, loops, not self._off)
        return self._body(configuration(block), self._declaration, "set", where)

    def _body(self, block: Block, location: Location, exists: Presence, where: _Where) -> Body:
        found = [
            self._attribute(name, attribute, where)
            for name, attribute in block.attributes.items()
            if where.prefix or name not in META_ARGUMENTS
        ]
        by_name: dict[str, list[Block]] = {}
        for child in block.blocks:
            if where.prefix or written_name(child) not in META_ARGUMENTS:
                by_name.setdefault(written_name(child), []).append(child)
        found += (self._blocks(name, children, where) for name, children in by_name.items())
        complete = self._module.overrides_read and block.place.source.is_whole
        return Body(location, tuple(found), exists, complete)

    def _attribute(self, name: str, attribute: Attribute, where: _Where) -> Entry:
        value = self._value(attribute, where)
        if isinstance(value, (Either, Array)):
            where.scope.limits.walk(value)
        self.left_out |= value is None
        if where.in_effect or self._off:
            # In code that is off, `null` counts as a switch that is off.
            given = EMPTY_LIST if value is None and self._off else value
            self.settings.add_argument(where.prefix + name, given, attribute.place, where.element)
        static = self._expressions.static(attribute, where.loops)
        return attribute_entry(name, self._location(attribute), static, value)

    def _value(self, attribute: Attribute | None, where: _Where) -> Value:
        if where.in_effect or self._expressions.static(attribute, where.loops).constant:
            return where.scope.value(attribute, UNKNOWN)
        return UNKNOWN

    def _blocks(self, name: str, children: list[Block], where: _Where) -> Entry:
        path = where.prefix + name
        copies = [(child, *copy) for child in children for copy in self._copies(child, where)]
        made = [exists for _, _, exists, _ in copies if exists != "unset"]
        self.left_out |= any(
            all(source is not child or exists == "unset" for source, _, exists, _ in copies)
            for child in children
        )
        bodies, number = [], 0
        for child, content, exists, inner in copies:
            element = (*where.element, (path, number)) if len(made) > 1 else where.element
            number += exists != "unset"
            if inner.in_effect or self._off:
                self.settings.add_block(path, child.place, element)
            inner = inner._replace(prefix=f"{path}.", element=element)
            bodies.append(self._body(content, self._location(child), exists, inner))
        if self._off and not copies:
            self.settings.add_block(path, children[0].place, where.element)
        loops = (child.attributes.get("for_each") for child in children if child.kind == "dynamic")
        constant = all(self._expressions.static(each, where.loops).constant for each in loops)
        is_open = "maybe" in made or (not where.in_effect and not constant)
        location = self._location(children[0])
        return Entry(
            name,
            location,
            "either" if in_json(location) else "block",
            "set" if "set" in made else "maybe" if is_open else "unset",
            constant,
            items=None if is_open else len(made),
            bodies=tuple(dict.fromkeys(bodies)),
        )

    def _copies(self, block: Block, where: _Where) -> list[tuple[Block, Presence, _Where]]:
        """A nested block, or the content of a dynamic one for each element that it may be given."""
        if block.kind != "dynamic":
            return [(block, "set", where)]
        for_each = block.attributes.get("for_each")
        iterator, contents = _iterator(block), block.children("content")
        constant = self._expressions.static(for_each, where.loops).constant
        inside = where._replace(loops=self._expressions.inside(where.loops, iterator, for_each))
        if constant or where.in_effect:
            collection = self._value(for_each, where)
            scopes = iterations(list(entries(collection)), iterator, where.scope)
            exists: Presence = "set" if is_exact(collection) else "maybe"
            if scopes or constant:
                return [(c, exists, inside._replace(scope=s)) for c in contents for s in scopes]
        unmade = inside._replace(scope=where.scope.bind({iterator: UNKNOWN}), in_effect=False)
        return [(content, "unset", unmade) for content in contents]

    def _location(self, part: Attribute | Block) -> Location:
        return part.place.location(self._declaration.address)


def _iterator(dynamic: Block) -> str:
    return dynamic.literal("iterator") or written_name(dynamic)


def is_written(block: Block, scope: Scope) -> bool:
    """Whether a nested block is there, or a dynamic one may make any."""
    if block.kind != "dynamic":
        return True
    return any(entries(scope.value(block.attributes.get("for_each"), UNKNOWN)))
