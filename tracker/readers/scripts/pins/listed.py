"""The az CLI in a list of tools or packages."""

import re

from tracker.readers.scripts.commands import ClientPins
from tracker.readers.scripts.pins.versions import AZ, specifier_pin, version_pin
from tracker.readers.source import Place, Source
from tracker.readers.strings import literal

# A line of a requirements file, or a string in pyproject.toml's dependencies.
_REQUIREMENT = (
    r"""(?im)^[^#\n]*?(?<![^\s"'])azure[-_]cli *([=<>~!]=?=? *\d[^#;"'\\\n]*?) *(?:[#;"'\\]|$)"""
)
# `azure-cli 2.81.0` for asdf; `azure-cli = "2.81.0"` or `{ version = "2.81.0" }` for mise.
_TOOL = (
    r"""(?m)^[ \t]*["']?(?:\w+:)?azure(?:-cli)?["']?[ \t=]+(?:\{.*?version *= *|\[)?["']?([\d.]+)"""
)


def requirements_pins(source: Source) -> ClientPins:
    found = re.search(_REQUIREMENT, source.text)
    pin = specifier_pin(literal(Place(source, *found.span(1)))) if found else None
    return {AZ: pin} if pin else {}


def tool_pins(source: Source) -> ClientPins:
    found = re.search(_TOOL, source.text)
    pin = version_pin(literal(Place(source, *found.span(1)))) if found else None
    return {AZ: pin} if pin else {}
