"""What readers find in a team's files."""

from typing import Literal

from tracker.model.base import Scalar, Value
from tracker.model.releases import Pin

REMOTE_MODULE = "remote module"
"""The reason that every reader gives for a module whose code is not at hand."""


class Location(Value, frozen=True, order=True, gc=False):
    file: str
    """As shown to the user: relative, with forward slashes."""
    line: int = 1
    column: int = 1
    address: str = ""
    """The declaration's name, through its module chain."""


class Setting(Value, frozen=True, gc=False):
    """An argument or property that is written and able to take effect.

    A block or object is a setting too, with no values. A path repeats for each place that sets it.
    """

    path: str
    """Dotted, without indexes."""
    location: Location
    values: tuple[Scalar, ...] = ()
    """Each constant that it may hold, with `""` for an empty list. These can be secrets: show one
    only if a fact names it.
    """
    unknown: bool = False
    """It may also hold something, even whole objects, that could not be worked out."""
    defaulted: bool = False
    """Filled in by the provider (plans, state), so it counts for the `feature-*` rules only."""

    @property
    def is_whole_block(self) -> bool:
        """A block whose settings are all known, so that what it lacks is really left out."""
        return not self.values and not self.unknown


Naming = Literal["arguments", "properties", "flattened"]
"""The tool's own argument names; ARM property paths; or those without their `properties` levels."""


class Usage(Value, frozen=True):
    """One declaration. What it leaves out of `arm_type` and `api_version`, its release decides."""

    tool: str
    resource: str
    """The tool's name for it, as in the catalog. In Bicep and ARM that is the ARM type."""
    root: str
    location: Location
    pin: Pin | None = None
    """None where the files say nothing and nothing may be assumed."""
    package: str = ""
    """See `Release.package`."""
    arm_type: str | None = None
    api_version: str | None = None
    """Lower case. A declaration with two possible versions is two usages."""
    settings: tuple[Setting, ...] = ()
    naming: Naming = "arguments"
    complete: bool = True
    """False where settings may be missing, so that an absence proves nothing."""
    reference: bool = False
    """It only reads a resource that is declared elsewhere: a data source, `existing`."""
    side: bool = False
    """It names a version that no deployment depends on, so its call is a side call."""
    spelling_ends: str | None = None
    """The first release of the tool in which the API version cannot be named this way."""
    tentative: bool = False
    """One reading of a bare name (C#'s `using`, a star import), dropped if the catalog lacks it."""


class Unresolved(Value, frozen=True):
    """A place where the type or API version in use could not be worked out."""

    location: Location
    reason: str
    """Worded alike for places of one kind, because outputs group by it. It holds no secret."""
    detail: str = ""
    """What is particular to this place: the parse error, the remote module's source."""
    broken: bool = False
    """The file could not be read or parsed, so the job is incomplete (exit 3)."""
    module: tuple[str, str] | None = None
    """For a remote Terraform module, its source without credentials and its version, as written."""

    @property
    def explanation(self) -> str:
        return f"{self.reason}: {self.detail}" if self.detail else self.reason


class Note(Value, frozen=True):
    """Advice that hides no call."""

    text: str


Observation = Usage | Unresolved | Note


class Reading(Value, frozen=True):
    """What was found in some whole roots."""

    usages: tuple[Usage, ...] = ()
    unresolved: tuple[Unresolved, ...] = ()
    notes: tuple[str, ...] = ()
    roots: int = 0
    """How many roots were read, whether or not they declare anything in Azure."""
    root: str = ""
    """The name of the root or file that it is about, if it is about only one."""
