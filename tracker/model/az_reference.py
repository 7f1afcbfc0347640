"""The az CLI's commands and options, as its reference lists them."""

from datetime import date
from typing import Literal

from tracker.model.base import Fact, Value

Status = Literal["preview", "experimental", "deprecated"]

UP_TO_VERB = (
    r"az(?: [a-z][a-z0-9-]*(?= |$)){0,4}?"
    r" (?:add|create|delete|disable|enable|get|list|remove|resize|set|show|update|upgrade)"
    r"(?:-[a-z-]+)?(?= |$)"
)
"""A command's own words, where a common verb shows that they end. Any value comes after them."""


class Mark(Value, frozen=True):
    """The reference says that a command or an option is not generally available."""

    status: Status
    since: date
    """It has said so from this day at the latest."""
    options: tuple[str, ...] = ()
    """The spellings that it is about. There are none if it is about the whole command."""
    successor: str | None = None

    @property
    def is_deprecation(self) -> bool:
        return self.status == "deprecated"


class AzCommand(Value, frozen=True):
    name: str
    """In full, as `az keyvault update`."""
    options: tuple[str, ...] = ()
    """Each with its spellings joined by spaces, as `--name -n`. The global ones are left out."""
    marks: tuple[Mark, ...] = ()

    @property
    def group(self) -> str:
        return self.name.rpartition(" ")[0]

    @property
    def url(self) -> str:
        page = "/".join(self.group.split()[1:]) or "reference-index"
        return f"https://learn.microsoft.com/cli/azure/{page}#{self.name.replace(' ', '-')}"

    def spellings(self, option: str) -> tuple[str, ...]:
        """Return all the names of an option, or none if the command has no such option."""
        return next((names for each in self.options if option in (names := (*each.split(),))), ())


class AzGroup(Fact, frozen=True):
    """The commands directly in one group, from the CLI itself and from its extensions."""

    collection = "az_group"

    name: str
    commands: tuple[AzCommand, ...]

    @property
    def key(self) -> str:
        return self.name
