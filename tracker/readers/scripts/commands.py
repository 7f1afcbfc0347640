"""A script, and the commands that it runs, alike for shell and PowerShell."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from tracker.model.releases import Pin
from tracker.readers.source import Place, Source
from tracker.readers.values import Value

Language = Literal["shell", "powershell"]
ClientPins = Mapping[tuple[str, str], Pin]
"""By tool and package: `("az", "")`, and `("az-powershell", "Az.KeyVault")` or with "" for Az."""


@dataclass(frozen=True)
class Script:
    source: Source
    """`HOLE` stands for each part that its host fills in with something unknown."""
    language: Language
    environment: Mapping[str, Value] = field(default_factory=dict)
    pins: ClientPins = field(default_factory=dict)
    """The releases of the clients where it runs. What it installs itself comes first."""


class Word(NamedTuple):
    value: Value
    """With quotes removed and variables filled in. PowerShell also passes arrays and objects."""
    place: Place


class Command(NamedTuple):
    """A program, function or cmdlet that is run, without a wrapper such as `sudo` or `xargs`."""

    name: str
    arguments: tuple[Word, ...]
    """Each option and each value is a word. Splatting and shell arrays are spread out."""
    place: Place
    complete: bool = True
    """False if it may get further arguments, as from `"$@"` or an unknown splat."""


class Parsed(NamedTuple):
    commands: list[Command]
    """In the order in which they are written, with those inside functions and substitutions."""
    strings: list[Word]
    """The strings that are assigned to variables, some of which may be URLs."""
    unparsed: list[Place]
    """The parts that the grammar could not read."""
