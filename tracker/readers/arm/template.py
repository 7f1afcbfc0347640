"""Reading the structure of an ARM template, or of a policy that holds one, from its JSON."""

import re
from collections.abc import Iterator
from functools import partial

from tracker.readers.arm.expression_parser import is_expression
from tracker.readers.arm.expressions import parse_expression
from tracker.readers.arm.operations import dig, elements, member, truth
from tracker.readers.arm.syntax import (
    Access,
    Builtin,
    Invoke,
    Lambda,
    Lookup,
    Node,
    Quoted,
    Repeat,
    Resource,
    Template,
    is_lookup,
)
from tracker.readers.literals import plain, written
from tracker.readers.source import Place, Source
from tracker.readers.values import UNKNOWN, Array, Field, Object, Value, either, options

# What tells ARM how to deploy a resource, as opposed to what is sent to its provider.
_ENVELOPE = frozenset(
    ("type", "apiversion", "condition", "copy", "resources", "comments", "existing", "metadata")
)
_MAY_LOOK_UP = re.compile(r"\b(?:reference|list\w*)\s*\(", re.IGNORECASE)
_NOT_EVALUATED_HERE = frozenset(("resources", "template", "policyrule", "maintemplate"))


def is_template(json: Object) -> bool:
    if "deploymenttemplate.json" in str(member(json, "$schema")).lower():
        return True
    resources = member(json, "resources")
    return resources is not None and (
        "contentversion" in json.fields
        or any({"type", "apiversion"} <= _fields(one).keys() for one in elements(resources))
    )


def read_template(json: Object, source: Source | None) -> Template:
    template = Template("arm", source, _defaults(json))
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
    if outputs := json.fields.get("outputs"):
        template.lookups += _lookups(outputs, set())
    return template


def read_policy(json: Value, source: Source | None) -> Template | None:
    """Read a `deployIfNotExists` policy as a template that holds its deployment. None for other JSON."""
    for holder in (member(json, "properties"), json):
        rule = member(holder, "policyRule") or holder
        field = _fields(dig(rule, "then", "details")).get("deployment")
        if field and isinstance(field.value, Object):
            nested = dig(field.value, "properties", "template")
            deployment = Resource(
                symbol="deployment",
                place=_key_place(field),
                body=Quoted(field.value),
                type=None,
                version=None,
                nested=nested if isinstance(nested, Object) else None,
                implied=True,
            )
            return Template(
                "arm", source, _defaults(holder), declarations=[deployment], nests_inner=True
            )
    return None


def _key_place(field: Field) -> Place | None:
    return field.place and Place(
        field.place.source, field.place.start, field.place.start + len(field.name) + 2
    )


def _fields(value: Value) -> dict[str, Field]:
    return value.fields if isinstance(value, Object) else {}


def _defaults(json: Value) -> dict[str, Node]:
    return {
        name: Quoted(member(field.value, "defaultValue"))
        if "defaultvalue" in _fields(field.value)
        else None
        for name, field in _fields(member(json, "parameters")).items()
    }


def _resources(holder: Object) -> Iterator[Resource]:
    listing = holder.fields.get("resources")
    if listing is None:
        return
    if isinstance(listing.value, Object):
        entries = [(field.name, field.value) for field in listing.value.fields.values()]
    else:
        entries = [
            (_symbol(one, n), one)
            for n, item in enumerate(elements(listing.value))
            for one in options(item)
        ]
    for symbol, entry in entries:
        if not _fields(entry).keys() & {"extension", "import"}:
            yield _resource(symbol, entry if isinstance(entry, Object) else Object({}), listing)


def _symbol(resource: Value, position: int) -> str:
    name = member(resource, "name")
    is_literal = isinstance(name, str) and name and not is_expression(name)
    return str(name) if is_literal else f"resources[{position}]"


def _resource(symbol: str, json: Object, listing: Field) -> Resource:
    anchor = json.fields.get("type") or next(iter(json.fields.values()), listing)
    body = Object({key: one for key, one in json.fields.items() if key not in _ENVELOPE}, json.open)
    count = dig(json, "copy", "count")
    nested = dig(json, "properties", "template")
    seen: set[int] = set()
    return Resource(
        symbol=symbol,
        place=anchor.place,
        body=Quoted(body),
        condition=Quoted(member(json, "condition")),
        repeat=None if count is None else Repeat(Builtin("range", [UNKNOWN, Quoted(count)])),
        lookups=[found for field in body.fields.values() for found in _lookups(field, seen)],
        type=Quoted(member(json, "type")),
        version=Quoted(member(json, "apiVersion")),
        existing=truth(member(json, "existing")) is True,
        children=list(_resources(json)),
        nested=nested if isinstance(nested, Object) else None,
    )


def _lookups(field: Field, seen: set[int]) -> Iterator[Lookup]:
    pending = [] if field.name.lower() in _NOT_EVALUATED_HERE else [field.value]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            if is_expression(value) and _MAY_LOOK_UP.search(value):
                for target, version in _lookup_calls(parse_expression(plain(value))):
                    # The expression's parser keeps no positions, so look for the literal.
                    place = field.place and isinstance(version, str) and field.place.find(version)
                    yield Lookup(target, written(version, place) if place else version, field.place)
        elif isinstance(value, Array | Object) and id(value) not in seen:
            seen.add(id(value))
            pending += reversed(value.items) if isinstance(value, Array) else ()
            for inner in _fields(value).values():
                yield from _lookups(inner, seen)


def _lookup_calls(node: Node) -> Iterator[tuple[Node, Node]]:
    if isinstance(node, Access):
        yield from _lookup_calls(node.base)
    elif isinstance(node, Builtin | Invoke):
        if isinstance(node, Builtin) and is_lookup(node.name) and len(node.arguments) > 1:
            yield node.arguments[0], node.arguments[1]
        for argument in node.arguments:
            yield from _lookup_calls(argument)


def arguments_in(parameters: Value) -> Value:
    """Names to values, from ARM's `{"name": {"value": …}}`. A Key Vault reference is unknown."""

    def unwrap(field: Field) -> Value:
        return either(
            UNKNOWN if "reference" in _fields(one) else member(one, "value")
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
