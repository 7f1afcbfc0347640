"""The type and the nesting of one member of a schema, in the plugin SDK and in the framework."""

import re
from typing import Literal, NamedTuple

from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value

_PRIMITIVES = {
    "String": "string",
    "Bool": "bool",
    **dict.fromkeys(("Int", "Int32", "Int64", "Float", "Float32", "Float64", "Number"), "number"),
}
_COLLECTIONS = {"List": "list", "Set": "set", "Map": "map"}
_NESTINGS = {"List": "list", "Set": "set", "Single": "object"}
_FRAMEWORK_TYPE = re.compile(r"(\w*?)(Nested)?(Attribute|Block|Schema)")


class Form(NamedTuple):
    """See `Argument` for the fields that it shares."""

    type: str
    validators: list[Value]
    """The functions that check each value."""
    children: tuple[Value, ...] | None = None
    """For a block, the maps of its members' schemas by name."""
    syntax: Literal["block", "attribute", "either"] = "block"
    min_items: int = 0
    max_items: int = 0
    forces_replacement: bool = False
    known: bool = True
    """False where it may have children that could not be evaluated."""


def sdk_form(schema: Thing) -> Form:
    fields = schema.fields
    kind, element = _name_of(fields.get("Type")).removeprefix("Type"), fields.get("Elem")
    form = Form(
        _sdk_type(schema),
        _sdk_validators(schema),
        min_items=_count(fields.get("MinItems")),
        max_items=_count(fields.get("MaxItems")),
        forces_replacement=fields.get("ForceNew") is True,
    )
    if kind not in ("List", "Set") or element is None or type(element) is Named:
        return form
    if type(element) is not Thing or not element.built:
        return form._replace(known=False)
    if element.type.name != "Resource":
        return form._replace(validators=_sdk_validators(element))
    # Terraform also takes blocks for an attribute that is a collection of objects.
    as_attribute = _name_of(fields.get("ConfigMode")) == "SchemaConfigModeAttr"
    return form._replace(
        type=_COLLECTIONS[kind],
        children=(element.fields.get("Schema", Thing(built=True)),),
        syntax="either" if as_attribute else "block",
    )


def _sdk_type(schema: Value) -> str:
    """Return the type of a schema, or of a bare `TypeString` and the like."""
    fields = schema.fields if type(schema) is Thing else {"Type": schema}
    kind, element = _name_of(fields.get("Type")).removeprefix("Type"), fields.get("Elem")
    if kind not in _COLLECTIONS:
        return _PRIMITIVES.get(kind, "")
    if type(element) is Thing and element.type.name == "Resource":
        inner = "string" if kind == "Map" else "object"  # The SDK's maps cannot hold objects.
    else:
        inner = "string" if element is None else _sdk_type(element)
    return inner and f"{_COLLECTIONS[kind]}({inner})"


def _sdk_validators(schema: Thing) -> list[Value]:
    return [schema.fields.get("ValidateFunc") or schema.fields.get("ValidateDiagFunc")]


def framework_form(schema: Thing) -> Form:
    """Return the form of an attribute or a block, or of a whole schema."""
    fields = schema.fields
    named = _FRAMEWORK_TYPE.fullmatch(schema.type.name)
    if not named:
        return Form("", [], known=False)
    kind, nested, role = named.groups()
    validators = _items(fields.get("Validators"))
    sizes = {each.function.name: each.arguments for each in validators if type(each) is Applied}
    form = Form(
        _PRIMITIVES.get(kind, ""),
        validators,
        min_items=_count((sizes.get("SizeAtLeast") or sizes.get("SizeBetween") or [0])[0]),
        max_items=_count((sizes.get("SizeAtMost") or sizes.get("SizeBetween") or [0])[-1]),
        forces_replacement=any(
            type(each) is Applied and each.function.name == "RequiresReplace"
            for each in _items(fields.get("PlanModifiers"))
        ),
    )
    if role == "Attribute" and not (nested and kind in _NESTINGS):
        inner = _PRIMITIVES.get(_name_of(fields.get("ElementType")).removesuffix("Type"))
        if inner and kind in _COLLECTIONS:
            return form._replace(type=f"{_COLLECTIONS[kind]}({inner})")
        return form
    owner = fields.get("NestedObject", schema)
    if type(owner) is not Thing:
        return form._replace(known=False)
    return form._replace(
        type=_NESTINGS.get(kind, ""),
        children=tuple(owner.fields[g] for g in ("Attributes", "Blocks") if g in owner.fields),
        syntax="attribute" if role == "Attribute" else "block",
    )


def _name_of(value: Value) -> str:
    return value.name if type(value) is Named else ""


def _count(value: Value) -> int:
    return value if type(value) is int else 0


def _items(listed: Value) -> list[Value]:
    return listed.items if type(listed) is Thing and listed.complete else []
