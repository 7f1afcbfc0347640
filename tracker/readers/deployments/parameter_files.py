"""What parameter files give a root template."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from tracker.readers.arm.containers import merge
from tracker.readers.arm.operations import member
from tracker.readers.arm.syntax import Template
from tracker.readers.arm.template import arguments_in
from tracker.readers.base import MAX_MODULE_DEPTH, BadFile
from tracker.readers.cuts import cut_short
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.template_files import is_parameter_file
from tracker.readers.deployments.tokens import filled_in
from tracker.readers.values import UNKNOWN, Field, Object, Value, either

_MOST_READ_APART = 16
"""With more parameter files than this, a root is read once, with the values of all of them."""


class ParameterFile(NamedTuple):
    path: Path
    is_own: bool
    """False for a test's or an example's file, and for one that fits other templates as well.

    Such a file adds a use, and does not take the place of the template's defaults.
    """


def root_arguments(
    template: Template, files: Sequence[ParameterFile], context: RootContext, *, overridable: bool
) -> list[Value]:
    """The arguments of each way in which the root is deployed. None stands for its defaults."""
    found: list[Value] = [] if any(file.is_own for file in files) else [None]
    for path, _ in files:
        try:
            if is_parameter_file(path):
                given: Value = assigned(context.template(path), context, overridable=overridable)
            else:
                given = arguments_in(parameters_in(context.templates.parameter_json(path)))
                context.files.add(path)
        except BadFile as error:
            context.problems.append(context.templates.tree.broken(path, error))
            found.append(either([None, UNKNOWN]))
        else:
            found.append(without_tokens(given, template, overridable=overridable))
    return found if len(found) <= _MOST_READ_APART else [either(found)]


def parameters_in(json: Value) -> Value:
    """The `{name: {value: …}}` of a parameter file, which the Azure CLI also takes on its own."""
    inner = member(json, "parameters")
    return inner if isinstance(inner, Object) and not _is_one_value(inner) else json


def _is_one_value(json: Object) -> bool:
    return "value" in json.fields and not isinstance(member(json, "value"), Object)


def without_tokens(arguments: Value, template: Template | None, *, overridable: bool) -> Value:
    if not isinstance(arguments, Object):
        return arguments
    kinds = {name.lower(): kind for name, kind in template.kinds.items()} if template else {}

    def fill(key: str, field: Field) -> Value:
        return filled_in(field.value, overridable=overridable, kind=kinds.get(key, ""))

    fields = {key: one.with_value(partial(fill, key, one)) for key, one in arguments.fields.items()}
    return Object(fields, arguments.open)


def assigned(file: Template, context: RootContext, *, overridable: bool, depth: int = 0) -> Object:
    """The parameters that a .bicepparam file sets, with those of the file that it extends."""
    own = context.scope(file, overridable=overridable).evaluate(file.assignments)
    base: Value = None
    if file.extends:
        base = UNKNOWN
        if depth >= MAX_MODULE_DEPTH:
            cut_short(f"parameter files extend each other more than {MAX_MODULE_DEPTH} deep")
        elif other := context.imported(file, file.extends):
            base = assigned(other.template, context, overridable=overridable, depth=depth + 1)
    return merge([base, own], deep=False)
