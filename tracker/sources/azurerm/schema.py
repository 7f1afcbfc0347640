"""Reading the arguments and the exported attributes off an evaluated schema."""

from typing import Any

from msgspec.structs import replace

from tracker.model.resources import Argument, Attribute
from tracker.sources.azurerm.deprecations import says_it_does_nothing, successor_argument
from tracker.sources.azurerm.forms import Form, framework_form, sdk_form
from tracker.sources.azurerm.go.values import Applied, Thing, Value
from tracker.sources.azurerm.validators import Validators, text_of

_DEEPEST = 16
_INDEX = ".0."


class Schema:
    def __init__(self, root: Value, exported: Value, validators: Validators) -> None:
        """`exported` is the second map of a typed resource, whose members cannot be set."""
        self.complete = True
        """Whether every argument is known."""
        self.attributes_complete = True
        self._validators = validators
        self._arguments: dict[str, Argument] = {}
        self._attributes: dict[str, Attribute] = {}
        self._deprecations: dict[str, str] = {}
        self._framework = type(root) is Thing and root.type.name == "Schema"
        if type(root) is Thing and self._framework:
            self._add_all(framework_form(root).children or (), "", settable=True)
        else:
            self._add_all((root,), "", settable=True)
        if exported is not None:
            self._add_all((exported,), "", settable=False)

    @property
    def switches(self) -> set[str]:
        """The arguments that are bools."""
        return {name for name, argument in self._arguments.items() if argument.type == "bool"}

    def arguments(self) -> dict[str, Argument]:
        arguments = dict(sorted(self._arguments.items()))
        for name in self._deprecations.keys() & arguments.keys():
            successor = successor_argument(name, self._deprecations[name], self._arguments)
            arguments[name] = replace(arguments[name], successor=successor)
        return arguments

    def attributes(self, *, with_id: bool) -> tuple[Attribute, ...]:
        """Return the exported attributes. `with_id` adds the `id` that the plugin SDK supplies."""
        attributes = dict(self._attributes)
        paths = self._arguments.keys() | attributes.keys()
        for name in self._deprecations.keys() & attributes.keys():
            successor = successor_argument(name, self._deprecations[name], paths)
            attributes[name] = replace(attributes[name], successor=successor)
        if with_id and "id" not in paths:
            attributes["id"] = Attribute("id", "string")
        return tuple(attributes[name] for name in sorted(attributes))

    def _note_gap(self, *, settable: bool) -> None:
        self.attributes_complete = False
        self.complete &= not settable

    def _add_all(self, maps: tuple[Value, ...], prefix: str, *, settable: bool) -> None:
        for members in maps:
            if type(members) is not Thing or prefix.count(".") > _DEEPEST:
                self._note_gap(settable=settable)
                continue
            if not members.complete:
                self._note_gap(settable=settable)
            for name, schema in members.fields.items():
                if type(schema) is Thing and schema.built:
                    self._add(f"{prefix}{name}", schema, settable=settable)
                else:
                    self._note_gap(settable=settable)

    def _add(self, name: str, schema: Thing, *, settable: bool) -> None:
        # Version 1 of the plugin SDK lists an argument that it then refuses.
        if schema.fields.get("Removed"):
            return
        form = framework_form(schema) if self._framework else sdk_form(schema)
        settable = settable and self._is_settable(schema)
        if not form.known:
            self._note_gap(settable=settable)
        message = schema.fields.get("Deprecated") or schema.fields.get("DeprecationMessage")
        if type(message) is str:
            self._deprecations[name] = message
        block = form.children is not None
        if settable:
            self._arguments[name] = self._argument(name, schema, form, message)
        else:
            self._attributes[name] = Attribute(name, form.type, block, deprecated=bool(message))
        self._add_all(form.children or (), f"{name}.", settable=settable)

    def _is_settable(self, schema: Thing) -> bool:
        if self._framework and schema.type.name.endswith("Block"):
            return True
        flags = [schema.fields.get(flag, False) for flag in ("Required", "Optional")]
        if True not in flags and flags != [False, False]:
            self.complete = False
        return True in flags

    def _argument(self, name: str, schema: Thing, form: Form, message: Value) -> Argument:
        fields = schema.fields
        accepted = self._validators.accepted_by_all(form.validators)
        exactly_one = _paths(fields.get("ExactlyOneOf"))
        one_of = _all_paths(fields.get("ExactlyOneOf")) or _all_paths(fields.get("AtLeastOneOf"))
        return Argument(
            name,
            block=form.children is not None,
            required=fields.get("Required") is True and "DefaultFunc" not in fields,
            deprecated=bool(message),
            computed=fields.get("Computed") is True,
            needless=("*",) if type(message) is str and says_it_does_nothing(message) else (),
            values=tuple(sorted(accepted.values)),
            default=_default(fields),
            type=form.type,
            syntax=form.syntax,
            min_items=form.min_items,
            max_items=form.max_items,
            exact_case=accepted.exact_case,
            id_of=accepted.id_of,
            limits=accepted.limits,
            conflicts_with=tuple(
                sorted((_paths(fields.get("ConflictsWith")) | exactly_one) - {name})
            ),
            required_with=tuple(sorted(_paths(fields.get("RequiredWith")) - {name})),
            one_of=tuple(sorted(one_of | {name})) if one_of else (),
            forces_replacement=form.forces_replacement,
        )


def _default(fields: dict[Any, Value]) -> str | None:
    """Return the default, or the value that is used where an environment variable is not set."""
    default = fields.get("Default")
    if default is None:
        default = fields.get("DefaultFunc")
    if type(default) is Applied and default.arguments:
        name = default.function.name
        if name.endswith("EnvDefaultFunc"):
            return text_of(default.arguments[-1]) or None
        if name.startswith("Static"):
            return text_of(default.arguments[0])
    return text_of(default)


def _paths(listed: Value) -> set[str]:
    items = listed.items if type(listed) is Thing else ()
    return {item.replace(_INDEX, ".") for item in items if type(item) is str}


def _all_paths(listed: Value) -> set[str]:
    """Return the paths in a list, or none unless every one is known."""
    whole = type(listed) is Thing and listed.complete and all(type(i) is str for i in listed.items)
    return _paths(listed) if whole else set()
