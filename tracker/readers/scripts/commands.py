"""A script, and the commands that it runs, alike for shell and PowerShell."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal, NamedTuple

from tracker.model.releases import Pin
from tracker.readers.source import Place, Source
from tracker.readers.values import UNKNOWN, Value

Language = Literal["shell", "powershell"]
ClientPins = Mapping[tuple[str, str], Pin]
"""By tool and package: `("az", "")`, and `("az-powershell", "Az.KeyVault")` or with "" for Az."""

_NUMBER = re.compile(r"[0-9]{1,3}")
SHELLS = ("sh", "bash", "dash", "ash", "ksh", "zsh")
POWERSHELLS = ("pwsh", "powershell")

_PRINTS = (
    r"echo|print|(?<![a-z])(?:log(?:ger|warn|error|info)?|write|info|warn|warning|err|error|debug"
    r"|msg|message|say|die|fail|fatal|abort|throw|usage|help|note|hint|cat|tee)(?![a-z])"
)


@dataclass(frozen=True)
class Script:
    source: Source
    """`HOLE` stands for each part that its host fills in with something unknown."""
    language: Language
    environment: Mapping[str, Value] = field(default_factory=dict)
    pins: ClientPins = field(default_factory=dict)
    """The releases of the clients where it runs. What it installs itself comes first."""

    @property
    def arguments(self) -> list[Value]:
        """They are in its environment, by their numbers. More may follow the last that is known."""
        last = max((int(name) for name in self.environment if _NUMBER.fullmatch(name)), default=0)
        return [self.environment.get(str(number), UNKNOWN) for number in range(1, last + 1)]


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
    environment: Mapping[str, Value] = {}
    """The variables that are exported to it."""
    pins: ClientPins = {}
    """The releases of the clients in the container that it runs in."""
    stdin: Word | None = None
    """The text that a heredoc or a pipe gives it, if that is known."""


class Parsed(NamedTuple):
    commands: list[Command]
    """In the order in which they are written, with those inside functions and substitutions."""
    strings: list[Word]
    """The strings that are assigned to variables, some of which may be URLs."""
    unparsed: list[Place]
    """The parts that the grammar could not read."""
    scripts: Sequence[Script] = ()
    """Those that it passes to a shell of the other language, as with `pwsh -c`."""


@lru_cache(1024)
def program_name(name: str) -> str:
    """A command's name without its folder and the suffix that it has on Windows."""
    return re.sub(r"\.(?:cmd|exe|bat)\Z", "", re.split(r"[/\\]", name)[-1].lower())


@lru_cache(1024)
def only_prints(name: str) -> bool:
    """Whether the name of a command, or of a function from another file, says that it shows text."""
    return bool(re.search(_PRINTS, name.lower()))
