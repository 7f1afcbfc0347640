"""Listing the JSON keys of a class, to compare them with those of a release."""

import msgspec
from msgspec import inspect

REQUIRED = "required"


def keys_of(kind):
    """Each key's path, with its type and default. A default counts because it is not written."""
    return dict(_keys(inspect.type_info(kind), ""))


def _keys(info, prefix):
    for number, field in enumerate(getattr(info, "fields", ())):
        path = prefix + (str(number) if info.array_like else field.encode_name)
        default = (
            field.default if field.default_factory is msgspec.NODEFAULT else field.default_factory()
        )
        written = REQUIRED if field.required else msgspec.json.encode(default).decode()
        yield path, f"{type(field.type).__name__.removesuffix('Type')} = {written}"
        yield from _keys(field.type, f"{path}.")
    inner = [getattr(info, name, None) for name in ("item_type", "value_type")]
    for each in filter(None, [*inner, *getattr(info, "types", ())]):
        yield from _keys(each, prefix)


def keys_in(document, prefix=""):
    """The path and JSON type of each value in a document."""
    if isinstance(document, dict):
        return {key for name, v in document.items() for key in keys_in(v, f"{prefix}.{name}")}
    if isinstance(document, list):
        return {f"{prefix}[]"}.union(*(keys_in(item, f"{prefix}[]") for item in document))
    return {prefix} if document is None else {prefix, f"{prefix}: {type(document).__name__}"}
