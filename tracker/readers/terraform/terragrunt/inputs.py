"""The ways in which Terragrunt gives values to the module that it runs."""

import os
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.source import Source
from tracker.readers.terraform.files import VARIABLES, parse
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.operations import entries, member, object_of, outcomes
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.inputs import RootInputs, automatic_files, is_automatic
from tracker.readers.terraform.terragrunt.unit import Unit
from tracker.readers.values import HOLE, UNKNOWN, PartialString, Value

_ENVIRONMENT_PREFIX = "TF_VAR_"


def unit_inputs(unit: Unit, code: Path) -> RootInputs:
    """Values are added in Terraform's order: the environment, automatic files, the command line."""
    inputs = RootInputs(unit.files, unit.limits, unit.source)
    inputs.add_layer(unit.inputs())
    extras = list(_extra_arguments(unit))
    for extra, scope in extras:
        for name, value in entries(scope.value(extra.attributes.get("env_vars"))):
            if isinstance(name, str) and name.startswith(_ENVIRONMENT_PREFIX):
                name = name.removeprefix(_ENVIRONMENT_PREFIX)
                inputs.add_layer(object_of({name: _typed(value, inputs)}))
    inputs.add_files(automatic_files(unit.files, code), ())
    inputs.add_files(automatic_files(unit.files, unit.source), ())
    for name, file in unit.generated(VARIABLES, unit.files.names(unit.source)).items():
        (inputs.add_layer if is_automatic(name) else inputs.add_choice)(inputs.values_in(file))
    for extra, scope in extras:
        for flag, value in _options(extra, scope):
            text = value.text if isinstance(value, PartialString) else value
            if not isinstance(text, str):
                continue
            if flag == "-var":
                name, _, given = text.partition("=")
                typed = UNKNOWN if HOLE in given else _typed(given, inputs)
                inputs.add_layer(object_of({name: typed}))
            elif flag == "-var-file":
                inputs.add_files((), _variable_files(unit, code, text))
    return inputs


def _extra_arguments(unit: Unit) -> Iterator[tuple[Block, Scope]]:
    for config in unit.merged_configs():
        for terraform in config.file.children("terraform"):
            yield from ((extra, config.scope) for extra in terraform.children("extra_arguments"))


def _options(extra: Block, scope: Scope) -> Iterator[tuple[Value, Value]]:
    """Each option with its value, whether it is written `-var=a=b` or `-var`, `a=b`."""

    def items(name: str) -> list[Value]:
        listed = entries(scope.value(extra.attributes.get(name)))
        return [option for _, item in listed for option in outcomes(item)]

    arguments = items("arguments")
    for argument in arguments:
        text = argument.text if isinstance(argument, PartialString) else argument
        if isinstance(text, str) and "=" in text:
            name, _, value = text.partition("=")
            yield name.replace("--", "-", 1), value
    for flag, following in pairwise(arguments):
        yield flag.replace("--", "-", 1) if isinstance(flag, str) else flag, following
    for path in (*items("required_var_files"), *items("optional_var_files")):
        yield "-var-file", path


def _variable_files(unit: Unit, code: Path, name: str) -> list[Path]:
    """The files that a name may mean. An unknown part of it, as from `get_env`, may be anything."""
    found = []
    for folder in (unit.source, code):
        path = Path(os.path.normpath(folder / name))
        first, _, rest = path.name.partition(HOLE)
        last = rest.rpartition(HOLE)[2]
        found += [
            path.parent / other
            for other in unit.files.names(path.parent)
            if other == path.name or (last and other.startswith(first) and other.endswith(last))
        ]
    return list(dict.fromkeys(found))


def _typed(value: Value, inputs: RootInputs) -> Value:
    """Terraform reads a list or a map from the command line or the environment as HCL."""
    if not isinstance(value, str) or not value.lstrip().startswith(("[", "{")):
        return value
    try:
        file = parse(Source(f"value = {value}\n"), "")
    except BadFile:
        return value
    return member(inputs.values_in(file), "value")
