"""Reading untyped, typed and plugin-framework resources into one form."""

from collections.abc import Mapping
from typing import NamedTuple

from tracker.sources.azurerm.definitions import Definer
from tracker.sources.azurerm.go.syntax import Type
from tracker.sources.azurerm.go.values import Named, Thing, Value
from tracker.sources.azurerm.registration import SERVICE_LISTS, Entry

_PHASES = ("Create", "Read", "Update", "Delete", "CustomizeDiff")


class Resource(NamedTuple):
    schema: Value
    """A map of schemas by argument name, or a framework schema."""
    handlers: Mapping[str, Value]
    """The function for each phase, such as `Create`."""
    deprecation: Value = None
    exported: Value = None
    """A typed resource's map of the attributes that cannot be set."""


def define(entry: Entry, definer: Definer) -> Resource:
    if entry.style == "provider":
        # The provider's function would otherwise build every resource too.
        definer.results |= {(entry.package, name): None for name in SERVICE_LISTS}
    if entry.style in ("untyped", "provider"):
        return _untyped(definer.call(Named(entry.package, entry.name), list(entry.arguments)))
    resource = Thing(Type(entry.package, entry.name), built=True)
    return (_typed if entry.style == "typed" else _framework)(resource, definer)


def _untyped(resource: Value) -> Resource:
    if type(resource) is not Thing:
        return Resource(None, {})
    handlers = {
        phase: handler
        for phase in _PHASES
        for suffix in ("", "Context", "WithoutTimeout")
        if (handler := resource.fields.get(phase + suffix))
    }
    fields = resource.fields
    return Resource(fields.get("Schema"), handlers, fields.get("DeprecationMessage"))


def _typed(resource: Thing, definer: Definer) -> Resource:
    def result(method: str) -> Value:
        known = definer.has_member(resource, method)
        return definer.call_method(resource, method, []) if known else None

    handlers = {
        phase: definer.memory.select(wrapper, "Func")
        for phase in _PHASES
        if (wrapper := result(phase))
    }
    replacement = result("DeprecatedInFavourOfResource")
    message = f"use `{replacement}`" if type(replacement) is str else result("DeprecationMessage")
    return Resource(result("Arguments"), handlers, message, result("Attributes"))


def _framework(resource: Thing, definer: Definer) -> Resource:
    definer.call_method(resource, "Schema", [Thing(), Thing(), response := Thing()])
    schema = response.fields.get("Schema")
    handlers = {
        "Read" if method == "Open" else method: definer.memory.select(resource, method)
        for method in (*_PHASES, "Open")
        if definer.has_member(resource, method)
    }
    message = schema.fields.get("DeprecationMessage") if type(schema) is Thing else None
    return Resource(schema, handlers, message)
