"""Helpers for the tests of references to attributes."""

from tests.helpers.world import PRESS, argument
from tracker.model.resources import Argument, Attribute, Call, Outline, Shape


def spelt(steps):
    """`plate [0] size`, with the kind of any step that is no name and no index."""
    words = {"name": "{}", "index": "[{}]"}
    return " ".join(words.get(step.kind, step.kind).format(step.name) for step in steps)


def exported(name, kind="string", **options):
    return Attribute(name, kind, block=kind in ("list", "set", "object"), **options)


def settable(name, kind="string", sets=None, **options):
    return argument(name, sets, type=kind, block=kind in ("list", "set", "object"), **options)


def shape(*members, known=True):
    return Shape(
        (Call(PRESS, "2024-01-01", own=True),),
        tuple(each for each in members if isinstance(each, Argument)),
        Outline(attributes_known=known),
        tuple(each for each in members if isinstance(each, Attribute)),
    )


_ALWAYS = (exported("id"), settable("name"), settable("tags", "map(string)"))
OLD = (
    *_ALWAYS,
    exported("serial"),
    exported("url", successor="endpoint"),
    exported("enable_cooling", "bool"),
    settable("force", "number", "properties.force", successor="power"),
    settable(
        "disable_guard", "bool", "properties.guard", becomes={"true": "false", "false": "true"}
    ),
    settable("path", "string", "properties.paths", successor="paths"),
    settable("legacy", needless=("*",)),
    settable("colour"),
    settable("belts", "list(string)"),
    settable("plate", "list"),
    settable("plate.size", "number"),
    settable("plate.coat", successor="finish"),
    settable("scale", "list", successor="sku"),
    settable("scale.type", "string", "properties.sku.name"),
    settable("scale.tier", "string", "properties.sku.tier"),
    settable("rollers", "list"),
    settable("rollers.width", "number"),
    exported("state", "list"),
    exported("state.code"),
)
NEW = (
    *_ALWAYS,
    exported("endpoint"),
    exported("cooling_enabled", "bool"),
    settable("power", "number", "properties.force"),
    settable("guard_enabled", "bool", "properties.guard", default="true"),
    settable("paths", "list(string)", "properties.paths"),
    settable("belts", "set(string)"),
    settable("plate", "list"),
    settable("plate.size", "number"),
    settable("finish"),
    settable("sku", "list"),
    settable("sku.name", "string", "properties.sku.name"),
    settable("sku.tier", "string", "properties.sku.tier"),
    settable("rollers", "set"),
    settable("rollers.width", "number"),
    exported("state"),
)
RELEASES = {"3.0.0": shape(*OLD), "4.0.0": shape(*NEW)}
