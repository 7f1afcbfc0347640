"""Reading the structure of an ARM template from its JSON."""

import re
from collections.abc import Iterator
from functools import partial

from tracker.readers.arm.expression_parser import MALFORMED, TOO_DEEP, is_expression
from tracker.readers.arm.expressions import parse_expression
from tracker.readers.arm.operations import dig, elements, member, truth
from tracker.readers.arm.reads import reads_in
from tracker.readers.arm.syntax import (
    Access,
    Builtin,
    Guard,
    Lambda,
    Lookup,
    Quoted,
    Read,
    Repeat,
    Resource,
    Template,
)
from tracker.readers.literals import plain, written
from tracker.readers.source import Source
from tracker.readers.values import UNKNOWN, Array, Either, Field, Object, Value, either, options

# What tells ARM how to deploy a resource, as opposed to what is sent to its provider.
_ENVELOPE = frozenset(
    ("type", "apiversion", "condition", "copy", "resources", "comments", "existing", "metadata")
)
_MAY_LOOK_UP = re.compile(r"\b(?:references?|list\w*)\s*\(", re.IGNORECASE)
_UNREADABLE = (Builtin(MALFORMED.name, []), Builtin(TOO_DEEP.name, []))
_SECURE = ("securestring", "secureobject")


def is_template(json: Object, *, wrapped: bool = False) -> bool:
    """Inside other JSON, a list of resources is not proof enough."""
    if "deploymenttemplate.json" in str(member(json, "$schema")).lower():
        return True
    if "resources" not in json.fields:
        return False
    return "contentversion" in json.fields or (
        not wrapped
        and any({"type", "apiversion"} <= _fields(one).keys() for _, one in _entries(json))
    )


def read_template(json: Object, source: Source | None) -> Template:
    template = Template("arm", source)
    declare_parameters(template, member(json, "parameters"), member(json, "definitions"))
    template.nests_inner = "languageversion" in json.fields
    variables = member(json, "variables")
    for key, field in _fields(variables).items():
        if key == "copy" and isinstance(field.value, Array):
            for name in (member(copy, "name") for copy in field.value.items):
                if isinstance(name, str):
                    template.variables[name.lower()] = Access(Quoted(Object({key: field})), name)
        else:
            template.variables[key] = Quoted(field.value)
    for group in elements(member(json, "functions")):
        for name, field in _fields(member(group, "members")).items():
            names = [
                str(member(one, "name")).lower() for one in elements(dig(field.value, "parameters"))
            ]
            body = Quoted(dig(field.value, "output", "value"))
            template.functions[f"{member(group, 'namespace')}.{name}".lower()] = Lambda(names, body)
    template.declarations += _resources(json)
    for output in _fields(member(json, "outputs")).values():
        guard = Guard(Quoted(member(output.value, "condition")), True)
        template.reads += _lookups(output, set(), (guard,))
    return template


def _fields(value: Value) -> dict[str, Field]:
    return value.fields if isinstance(value, Object) else {}


def declare_parameters(template: Template, parameters: Value, definitions: Value = None) -> None:
    declared: dict[str, list[Value]] = {}
    for alternative in options(parameters):
        for name, field in _fields(alternative).items():
            declared.setdefault(name, []).append(field.value)
    for name, alike in declared.items():
        defaults = [member(one, "defaultValue") for one in alike if "defaultvalue" in _fields(one)]
        template.defaults[name] = Quoted(either(defaults)) if defaults else None
        for one in (_definition(alike[0], definitions), alike[0]):
            if isinstance(kind := member(one, "type"), str):
                template.kinds[name] = kind.lower()
            if truth(member(one, "nullable")):
                template.nullable.add(name)
        if _has_secure_part(alike[0], definitions):
            template.secure.add(name)


def _definition(declared: Value, definitions: Value) -> Value:
    """The user-defined type that a declaration refers to."""
    reference = member(declared, "$ref")
    parts = reference.split("/") if isinstance(reference, str) else []
    return member(definitions, parts[2]) if len(parts) > 2 else None


def _has_secure_part(declared: Value, definitions: Value) -> bool:
    pending, seen = [declared], set()
    while pending:
        if isinstance(one := pending.pop(), Object) and one not in seen:
            seen.add(one)
            if str(member(one, "type")).lower() in _SECURE:
                return True
            pending.append(_definition(one, definitions))
            pending += (field.value for key, field in one.fields.items() if key != "defaultvalue")
    return False


def _entries(holder: Object) -> list[tuple[str, Value]]:
    """Each resource with its symbol, however many there are."""
    entries: list[tuple[str, Value]] = []
    for listing in options(member(holder, "resources")):
        if isinstance(listing, Object):
            entries += [(field.name, field.value) for field in listing.fields.values()]
            entries += [("resources", UNKNOWN)] if listing.open else []
        elif listing is not None:
            items = listing.items if isinstance(listing, Array) else [UNKNOWN]
            entries += [
                (_symbol(one, n), one)
                for n, item in enumerate(items)
                for one in options(item)
                if one is not None
            ]
    return entries


def _resources(holder: Object, *, nested: bool = False) -> Iterator[Resource]:
    listing = holder.fields.get("resources")
    if listing is None and nested:
        return
    for symbol, entry in _entries(holder):
        if not _fields(entry).keys() & {"extension", "import"}:
            yield _resource(symbol, entry if isinstance(entry, Object) else Object({}), listing)


def _symbol(resource: Value, position: int) -> str:
    name = member(resource, "name")
    is_literal = isinstance(name, str) and name and not is_expression(name)
    return str(name) if is_literal else f"resources[{position}]"


def _resource(symbol: str, json: Object, listing: Field | None) -> Resource:
    anchor = json.fields.get("type") or next(iter(json.fields.values()), listing)
    body = Object({key: one for key, one in json.fields.items() if key not in _ENVELOPE}, json.open)
    count = dig(json, "copy", "count")
    nested = dig(json, "properties", "template")
    seen: set[int] = set()
    return Resource(
        symbol=symbol,
        place=anchor.place if anchor else None,
        body=Quoted(body),
        condition=Quoted(member(json, "condition")),
        repeat=None if count is None else Repeat(Builtin("range", [UNKNOWN, Quoted(count)])),
        reads=[found for field in body.fields.values() for found in _lookups(field, seen)],
        type=Quoted(member(json, "type")),
        version=Quoted(member(json, "apiVersion")),
        existing=truth(member(json, "existing")) is True,
        children=list(_resources(json, nested=True)),
        nested=nested if isinstance(nested, Object) else None,
    )


def _lookups(field: Field, seen: set[int], guards: tuple[Guard, ...] = ()) -> Iterator[Read]:
    pending = [] if _is_evaluated_later(field) else [field.value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            if is_expression(value) and _MAY_LOOK_UP.search(value):
                yield from _lookups_in(value, field, guards)
        elif isinstance(value, Array | Either | Object) and id(value) not in seen:
            seen.add(id(value))
            if isinstance(value, Object):
                for inner in value.fields.values():
                    yield from _lookups(inner, seen, guards)
            else:
                pending += reversed(value.items if isinstance(value, Array) else value.options)


def _is_evaluated_later(field: Field) -> bool:
    """Whether it is a template or a rule of its own. A container app has a `template` too."""
    name = field.name.lower()
    return name in ("policyrule", "maintemplate") or (
        name == "template" and "resources" in _fields(field.value)
    )


def _lookups_in(expression: str, field: Field, guards: tuple[Guard, ...]) -> Iterator[Lookup]:
    node = parse_expression(plain(expression))
    if node in _UNREADABLE:
        yield Lookup(node, node, field.place, guards)
    lookups = [found for found in reads_in(node) if isinstance(found, Lookup)]
    for found in lookups:
        version = found.version
        if field.place and isinstance(version, str):
            # The expression's parser keeps no positions, so look for the literal. Calls that
            # name the same version all get every place of it.
            places = field.place.find_all(version)
            if len(places) == sum(other.version == version for other in lookups):
                version = written(version, *places)
        yield Lookup(found.target, version, field.place, (*guards, *found.guards))


def arguments_in(parameters: Value) -> Value:
    """Names to values, from ARM's `{"name": {"value": …}}`. A Key Vault reference is unknown."""

    def unwrap(field: Field) -> Value:
        return either(
            UNKNOWN if _fields(one).keys() & {"reference", "expression"} else member(one, "value")
            for one in options(field.value)
        )

    return either(
        Object(
            {key: field.with_value(partial(unwrap, field)) for key, field in one.fields.items()},
            one.open,
        )
        if isinstance(one, Object)
        else one
        for one in options(parameters)
    )
