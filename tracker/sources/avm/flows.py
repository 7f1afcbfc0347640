"""Which parameters pass unchanged into the properties of a resource."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from tracker.readers.arm.expression_parser import Expression, Function
from tracker.sources.avm.compiled import Json, members_of, parse

_BODY = ("properties", "sku", "kind", "identity", "zones", "plan", "extendedLocation")


class Flow(NamedTuple):
    parameter: str
    path: str
    always: bool
    """Whether the value is passed unconditionally, so that the parameter's default is sent too."""


def flows_into(resource: Json, template: Json) -> Iterator[Flow]:
    body = {key: resource[key] for key in _BODY if key in resource}
    return _json(body, (), True, members_of(template.get("variables", {})))


def _json(value: Any, path: tuple[str, ...], always: bool, variables: Json) -> Iterator[Flow]:
    if isinstance(value, str):
        yield from _expression(parse(value), path, always, variables)
    elif isinstance(value, dict):
        for key, item in members_of(value).items():
            if isinstance(parse(key), str):
                yield from _json(item, (*path, key), always, variables)
    elif isinstance(value, list):
        for item in value:
            yield from _json(item, path, False, variables)


def _expression(
    expression: Expression, path: tuple[str, ...], always: bool, variables: Json
) -> Iterator[Flow]:
    match expression:
        case Function("parameters", (str(name),)):
            yield Flow(name, ".".join(path), always)
        case Function("variables", (str(name),)):
            yield from _json(variables.get(name), path, always, variables)
        case Function("createobject", parts):
            for key, item in zip(parts[::2], parts[1::2], strict=True):
                if isinstance(key, str):
                    yield from _expression(item, (*path, key), always, variables)
        case Function("if", (_, *parts)) | Function(
            "coalesce" | "union" | "shallowmerge" | "createarray", (*parts,)
        ):
            for part in parts:
                yield from _expression(part, path, False, variables)
