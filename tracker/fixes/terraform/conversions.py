"""How a value must change to mean the same in another argument, as far as two schemas show it."""

import re

from tracker.analysis.incompatibilities.removed import are_opposites, shared_properties
from tracker.fixes.terraform.steps import Conversion
from tracker.model.base import Scalar
from tracker.model.resources import Argument

Derived = tuple[tuple[Conversion, ...], str]
"""Conversions, and why to review them if they are a guess."""

_SWITCH_WORDS = (("enabled", "disabled"), ("enable", "disable"), ("on", "off"), ("true", "false"))
_BY_NAMES = "the new value is inferred from the names alone"


def is_collection(schema: Argument) -> bool:
    return not schema.block and schema.type.startswith(("list", "set"))


def typed(text: str, schema: Argument) -> Scalar:
    """Return a value that the catalog holds as text, in the argument's own type."""
    if text in ("true", "false") and schema.type in ("bool", ""):
        return text == "true"
    if schema.type == "number" and text:
        return float(text) if "." in text else int(text)
    return text


def conversions_between(old: Argument, new: Argument) -> Derived | None:
    """Return None where the old value cannot be carried over."""
    if old.block or new.block:
        return ((), "") if old.block == new.block else None
    if old.type and new.type and is_collection(old) != is_collection(new):
        return _between_one_and_many(old, new)
    untyped = not (old.type or new.type or old.values or new.values)
    if (_is_switch(old) and _is_switch(new)) or (untyped and (_is_switch(old) or _is_switch(new))):
        if not are_opposites(old, new):
            return (), ""
        seen = any(a.translation or b.translation for a, b in shared_properties(old, new))
        return (Conversion("negate"),), "" if seen else _BY_NAMES
    if _is_switch(old) or _is_switch(new):
        return _between_switch_and_choice(old, new)
    if old.type and new.type and _element(old) != _element(new):
        convertible = {_element(old), _element(new)} == {"number", "string"}
        return ((), "its type changes, and perhaps its unit") if convertible else None
    if new.values and not (old.type or old.values):
        return None
    return _between_choices(old, new)


def _is_switch(schema: Argument) -> bool:
    """A catalog from before types were recorded leaves only hints."""
    if schema.type:
        return schema.type == "bool"
    sends_for_true = any("true" in dict(binding.values) for binding in schema.bindings)
    return sends_for_true or (not schema.values and bool(re.search("(en|dis)able", schema.name)))


def _element(schema: Argument) -> str:
    return schema.type.replace("set(", "list(")


def _between_one_and_many(old: Argument, new: Argument) -> Derived | None:
    one, many = (new, old) if is_collection(old) else (old, new)
    if not many.type.endswith(f"({one.type})"):
        return None
    if many is old:
        return (Conversion("first"),), "" if old.max_items == 1 else "only the first item is kept"
    # A name that stays as it is suggests text that held several items all along.
    several = old.name == new.name and not old.values and old.type == "string"
    return (Conversion("list"),), "the text may hold several items" if several else ""


def _between_switch_and_choice(old: Argument, new: Argument) -> Derived | None:
    switch, choice = (old, new) if _is_switch(old) else (new, old)
    spelt = {value.lower(): value for value in choice.values}
    found: dict[bool, str] = {}
    for of_switch, of_choice in shared_properties(switch, choice):
        sent = {of_choice.value_for(value).lower(): value for value in choice.values}
        pairs = {on: sent.get(of_switch.value_for(str(on).lower()).lower()) for on in (True, False)}
        if len(set(pairs.values()) - {None}) == 2:
            found = {on: value for on, value in pairs.items() if value}
    doubt = "" if found else _BY_NAMES
    for yes, no in () if found else _SWITCH_WORDS:
        if yes in spelt and no in spelt:
            disables = "disable" in switch.name.rpartition(".")[2]
            found = {not disables: spelt[yes], disables: spelt[no]}
    if not found or (choice is old and len(spelt) > 2):
        return None
    mapped = tuple((on, value) if switch is old else (value, on) for on, value in found.items())
    return (Conversion("map", mapped),), doubt


def _between_choices(old: Argument, new: Argument) -> Derived | None:
    spelt = {value.lower(): value for value in new.values}
    for before, after in shared_properties(old, new):
        sent = {after.value_for(value).lower(): value for value in new.values}
        for value in old.values:
            if same := sent.get(before.value_for(value).lower()):
                spelt.setdefault(value.lower(), same)
    if old.values and new.values and not any(value.lower() in spelt for value in old.values):
        return None
    pairs = tuple(
        (value, spelt[value.lower()])
        for value in old.values
        if value.lower() in spelt and value not in new.values
    )
    return ((Conversion("map", pairs),) if pairs else ()), ""
