"""Reading the settable arguments off an evaluated schema."""

from msgspec.structs import replace

from tracker.model.base import as_text
from tracker.model.resources import Argument
from tracker.sources.azurerm.deprecations import says_it_does_nothing, successor_argument
from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value, is_constant

_DEEPEST = 16


class Schema:
    def __init__(self, root: Value) -> None:
        self.complete = True
        self.switches: set[str] = set()
        """The arguments that are bools."""
        self._arguments: dict[str, Argument] = {}
        self._deprecations: dict[str, str] = {}
        if type(root) is Thing and root.type.name == "Schema":
            self._add_framework(root, "")
        else:
            self._add_all(root, "")

    def arguments(self) -> dict[str, Argument]:
        arguments = dict(sorted(self._arguments.items()))
        for name, message in self._deprecations.items():
            successor = successor_argument(name, message, self._arguments)
            arguments[name] = replace(arguments[name], successor=successor)
        return arguments

    def _members(self, members: Value, prefix: str) -> list[tuple[str, Thing]]:
        if type(members) is not Thing or prefix.count(".") > _DEEPEST:
            self.complete = False
            return []
        known = [
            (f"{prefix}{name}", schema)
            for name, schema in members.fields.items()
            if type(schema) is Thing and schema.built
        ]
        self.complete &= members.complete and len(known) == len(members.fields)
        return known

    def _add_all(self, members: Value, prefix: str) -> None:
        for name, schema in self._members(members, prefix):
            if not self._is_settable(schema):
                continue
            kind, element = _name_of(schema.fields.get("Type")), schema.fields.get("Elem")
            nests = kind in ("TypeList", "TypeSet") and element is not None
            if nests and not (type(element) is Thing and element.built):
                self.complete = nests = False
            if kind == "TypeBool":
                self.switches.add(name)
            if not nests or type(element) is not Thing:
                self._add(name, schema, values=_accepted_by(schema))
            elif element.type.name == "Resource":
                self._add(name, schema, block=True)
                self._add_all(element.fields.get("Schema", Thing(built=True)), f"{name}.")
            else:
                self._add(name, schema, values=_accepted_by(element))

    def _add_framework(self, owner: Thing, prefix: str) -> None:
        for group in ("Attributes", "Blocks"):
            for name, schema in self._members(owner.fields.get(group, Thing(built=True)), prefix):
                if group == "Attributes" and not self._is_settable(schema):
                    continue
                nested = schema.fields.get("NestedObject", schema)
                block = group == "Blocks" or "Nested" in schema.type.name
                self._add(name, schema, block=block)
                if type(nested) is not Thing:
                    self.complete = False
                elif block:
                    self._add_framework(nested, f"{name}.")

    def _is_settable(self, schema: Thing) -> bool:
        flags = [schema.fields.get(flag, False) for flag in ("Required", "Optional")]
        if True not in flags and flags != [False, False]:
            self.complete = False
        return True in flags

    def _add(
        self, name: str, schema: Thing, *, block: bool = False, values: tuple[str, ...] = ()
    ) -> None:
        fields = schema.fields
        message = fields.get("Deprecated") or fields.get("DeprecationMessage")
        if type(message) is str:
            self._deprecations[name] = message
        # Version 1 of the plugin SDK lists an argument that it then refuses.
        if fields.get("Removed"):
            self._deprecations.pop(name, None)
            return
        self._arguments[name] = Argument(
            name,
            block=block,
            required=fields.get("Required") is True and "DefaultFunc" not in fields,
            deprecated=bool(message),
            computed=fields.get("Computed") is True,
            needless=("*",) if type(message) is str and says_it_does_nothing(message) else (),
            values=values,
            default=_text_of(fields.get("Default")),
        )


def _name_of(value: Value) -> str:
    return value.name if type(value) is Named else ""


def _text_of(value: Value) -> str | None:
    if not is_constant(value) or value is None:
        return None
    return as_text(int(value) if type(value) is float and value.is_integer() else value)


def _accepted_by(schema: Thing) -> tuple[str, ...]:
    validator = schema.fields.get("ValidateFunc") or schema.fields.get("ValidateDiagFunc")
    return tuple(sorted(_accepted(validator)))


def _accepted(validator: Value) -> set[str]:
    """Return the values that a validator allows, or an empty set unless they are a fully known list."""
    if type(validator) is not Applied or not validator.arguments:
        return set()
    name, listed = validator.function.name, validator.arguments[0]
    if name in ("StringInSlice", "IntInSlice") and type(listed) is Thing and listed.complete:
        texts = [_text_of(item) for item in listed.items]
        return set() if None in texts else {text for text in texts if text is not None}
    parts = [_accepted(part) for part in validator.arguments]
    if name == "Any" and all(parts):
        return set.union(*parts)
    if name in ("All", "ToDiagFunc") and any(parts):
        return set.intersection(*filter(None, parts))
    return set()
