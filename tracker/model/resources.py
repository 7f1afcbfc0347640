"""The ARM calls and the arguments of a tool's resources, in each of its releases."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any, Generic, Literal, Self, TypeVar

from msgspec.structs import replace

from tracker.model.base import Fact, Value
from tracker.model.releases import release_order
from tracker.model.subsets import Subset

T = TypeVar("T")

PROVIDER_BLOCK = "provider.azurerm"
"""The catalog and the readers treat azurerm's provider block as a resource of this name."""


class Call(Value, frozen=True):
    """A request to Azure Resource Manager that a resource makes: a type at an API version."""

    arm_type: str
    """The type. It is only a namespace where the type is not known, and empty where neither is."""
    api_version: str
    """Empty where a client chooses it, and it is not known."""
    side: bool = False
    """True for a call into another namespace, or an incidental one (telemetry). Its findings are info."""
    own: bool = False
    """True if `arm_type` is the type that the resource itself manages."""
    when: str | None = None
    """The call is made only where this argument is set, and not to false."""
    unless: str | None = None
    """The call is made only where this argument is absent or false."""


class Binding(Value, frozen=True):
    """The ARM property that an argument sets."""

    arm_type: str
    property: str
    method: str
    """How it was found, such as `dataflow`, `branch`, `name` or `correction`."""
    doubtful: bool = False
    """A doubtful binding never raises a warning."""
    values: tuple[tuple[str, str], ...] = ()
    """Pairs of an argument value and the property value sent for it, where they differ.

    Both are spelt as `as_text` spells them.
    """


class Limits(Value, frozen=True):
    """What a validator demands of each value of an argument. Bounds are inclusive."""

    minimum: int | float | None = None
    maximum: int | float | None = None
    min_length: int | None = None
    """In bytes of UTF-8, as Go counts."""
    max_length: int | None = None
    pattern: str | None = None
    """A regular expression that `re.search` must find, with `re.ASCII`."""


class Argument(Value, frozen=True):
    """The schema of one argument of a resource, in one release."""

    name: str
    """The dotted path, without indexes. Blocks are listed as well as their children."""
    block: bool = False
    """True if its children are listed too. Beneath any other argument, every name is accepted."""
    required: bool = False
    """True if it must be set wherever its enclosing block is."""
    deprecated: bool = False
    computed: bool = False
    """True if the tool fills it in from Azure where it is left out."""
    needless: tuple[str, ...] = ()
    """The values (`*` for any) with which it can just be deleted, once a release lacks it."""
    values: tuple[str, ...] = ()
    """Every value accepted; empty where any may be, or where the list is not fully known."""
    renamed: tuple[tuple[str, str], ...] = ()
    """Pairs of a value and the name that later releases give that value."""
    default: str | None = None
    bindings: tuple[Binding, ...] = ()
    """The ARM properties that it sets, best first."""
    successor: str | None = None
    """The replacement that its deprecation message names."""
    gate: str | None = None
    """A feature gate of the tool that must be on."""
    type: str = ""
    """As Terraform writes it, such as `bool` or `set(string)`. It is empty where it is not known.

    For a block it is how the block is read: as a `list`, a `set` or an `object`.
    """
    syntax: Literal["block", "attribute", "either"] = "block"
    """For a block, whether it is written as `name { … }`, as `name = …`, or in either way."""
    min_items: int = 0
    max_items: int = 0
    """0 where there is no limit."""
    exact_case: bool = False
    """True if `values` are accepted only in that letter case."""
    id_of: str = ""
    """The ARM type of which it takes only resource ids, if there is one."""
    conflicts_with: tuple[str, ...] = ()
    """The dotted paths of the arguments that must not be set together with it."""
    required_with: tuple[str, ...] = ()
    """The arguments that must be set if it is."""
    one_of: tuple[str, ...] = ()
    """Arguments, itself among them, of which at least one must be set."""
    forces_replacement: bool = False
    limits: Limits | None = None


class Attribute(Value, frozen=True):
    """An attribute that a resource exports in one release, and that cannot be set."""

    name: str
    """The dotted path, without indexes."""
    type: str = ""
    """See `Argument.type`."""
    block: bool = False
    """True if its children are listed too."""
    deprecated: bool = False
    successor: str | None = None


class Outline(Value, frozen=True):
    """What is true of a resource as a whole in one release."""

    deprecated: bool = False
    successor: str | None = None
    gate: str | None = None
    arguments_known: bool = True
    """False where the list may be incomplete, so that an absence proves nothing."""
    data_plane: bool = False
    """True if it is known to need no ARM call, so that having none is not a gap in the catalog."""
    attributes_known: bool = False
    """True if every exported attribute is listed, so that an absence proves something."""


class Shape(Value, frozen=True):
    """The calls and the schema of one resource in one release."""

    calls: tuple[Call, ...] = ()
    arguments: tuple[Argument, ...] = ()
    outline: Outline = Outline()
    attributes: tuple[Attribute, ...] = ()


class During(Value, Generic[T], frozen=True, array_like=True):
    """An item and the inclusive ranges of releases, in number order, that have it."""

    item: T
    spans: tuple[tuple[str, str], ...]

    def covers(self, release: str) -> bool:
        order = release_order(release)
        return any(
            release_order(first) <= order <= release_order(last) for first, last in self.spans
        )


class ResourceHistory(Fact, frozen=True):
    """One resource through every release. A data source is named `data.azurerm_…`."""

    collection = "resource"

    tool: str
    resource: str
    url: str
    outlines: tuple[During[Outline], ...]
    calls: tuple[During[Call], ...] = ()
    arguments: tuple[During[Argument], ...] = ()
    attributes: tuple[During[Attribute], ...] = ()

    @property
    def key(self) -> str:
        return f"{self.tool}:{self.resource}"

    def at(self, release: str) -> Shape | None:
        """Return the resource as it is in a release, or None if that release lacks it."""
        outline = next((entry.item for entry in self.outlines if entry.covers(release)), None)
        if outline is None:
            return None
        return Shape(
            tuple(entry.item for entry in self.calls if entry.covers(release)),
            tuple(entry.item for entry in self.arguments if entry.covers(release)),
            outline,
            tuple(entry.item for entry in self.attributes if entry.covers(release)),
        )


_Part = Outline | Call | Argument | Attribute
_Releases = Subset[str]


class HistoryBuilder:
    """Builds a tool's `ResourceHistory` facts from each release's shapes, added in any order."""

    def __init__(self, tool: str, releases: Iterable[str]) -> None:
        self._tool = tool
        self._releases = sorted(set(releases), key=release_order)
        self._index = {release: n for n, release in enumerate(self._releases)}
        self._shapes: dict[str, dict[Shape, _Releases]] = defaultdict(lambda: defaultdict(Subset))
        self._items: dict[str, dict[_Part, _Releases]] = defaultdict(lambda: defaultdict(Subset))

    def add(self, release: str, shapes: Mapping[str, Shape]) -> None:
        this_release = self._set_of([release])
        for resource, shape in shapes.items():
            self._shapes[resource][shape] |= this_release

    def keep(self, histories: Iterable[ResourceHistory], releases: Iterable[str]) -> None:
        """Copy what earlier histories say about these releases, so that they need not be read again."""
        kept = [release for release in releases if release in self._index]
        covered: dict[tuple[tuple[str, str], ...], _Releases] = {}
        for history in histories:
            entries: list[During[Any]] = [*history.outlines, *history.calls]
            entries += [*history.arguments, *history.attributes]
            for entry in entries:
                if entry.spans not in covered:
                    covered[entry.spans] = self._set_of(filter(entry.covers, kept))
                if covered[entry.spans]:
                    self._items[history.resource][entry.item] |= covered[entry.spans]

    def histories(self, url_of: Mapping[str, str] | str) -> Iterator[ResourceHistory]:
        """Yield each resource's history. `url_of` is each resource's link, or one link for all."""
        for resource in sorted(self._shapes.keys() | self._items.keys()):
            items = self._items[resource]
            for shape, releases in self._shapes[resource].items():
                parts: list[_Part] = [shape.outline, *shape.calls, *shape.arguments]
                for item in (*parts, *shape.attributes):
                    items[item] |= releases
            url = url_of if isinstance(url_of, str) else url_of[resource]
            yield ResourceHistory(
                self._tool,
                resource,
                url,
                self._entries(items, Outline),
                self._entries(items, Call),
                self._entries(items, Argument),
                self._entries(items, Attribute),
            )

    def _set_of(self, releases: Iterable[str]) -> _Releases:
        return Subset.at(self._releases, (self._index[release] for release in releases))

    def _entries(self, items: Mapping[_Part, _Releases], kind: type[T]) -> tuple[During[T], ...]:
        entries = (
            During[T](item, tuple(releases.runs()))
            for item, releases in items.items()
            if isinstance(item, kind)
        )
        return tuple(sorted(entries, key=lambda entry: repr(entry.item)))


ChangeKind = Literal["added", "deprecated", "removed", "renamed", "fixed", "api-version", "changed"]


class Change(Fact, frozen=True):
    """A changelog or upgrade-guide entry."""

    collection = "change"

    tool: str
    release: str
    resource: str
    """The resource's name. It is empty for an entry about the whole tool or a service."""
    kind: ChangeKind
    url: str
    """The link to the entry, or to its pull request where there is one."""
    argument: str | None = None
    """The argument as upstream writes it, which may be only the last parts of the path."""
    successor: str | None = None
    known_on: date | None = None
    """The day it was published, if not with its release, as for a guide written ahead of it."""
    text: str = ""

    @property
    def key(self) -> str:
        return f"{self.tool}:{self.resource}"

    def without_prose(self) -> Self:
        return replace(self, text="")
