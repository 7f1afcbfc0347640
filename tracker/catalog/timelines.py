"""A tool's releases, and one resource through them, as known on a day.

Releases are not a line in what they contain (a fix can be in 3.117.1 and not in 4.0.0), so every
question is answered for all of them at once, as a bit mask in number order.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from functools import cached_property

from tracker.model.arm import ancestors
from tracker.model.masks import highest, lowest, union
from tracker.model.releases import Release, release_order
from tracker.model.resources import Argument, Call, Outline, ResourceHistory

Spans = tuple[tuple[str, str], ...]


class ReleaseLine:
    def __init__(self, releases: Iterable[Release], as_of: date) -> None:
        self.all = sorted(releases, key=lambda release: release_order(release.version))
        self.everything = (1 << len(self.all)) - 1
        self.known = union(1 << n for n, r in enumerate(self.all) if r.released_on <= as_of)
        self._orders = [release_order(release.version) for release in self.all]
        self._masks: dict[Spans, int] = {}

    def bit(self, release: str) -> int:
        """Zero for a release that the catalog lacks."""
        return self.mask(((release, release),))

    def mask(self, spans: Spans) -> int:
        if spans not in self._masks:
            self._masks[spans] = union(
                self.up_to(last) & ~self._below(first) for first, last in spans
            )
        return self._masks[spans]

    def up_to(self, release: str) -> int:
        return (1 << bisect_right(self._orders, release_order(release))) - 1

    def above(self, release: str) -> int:
        """Only the releases that were out on the day."""
        return self.known & ~self.up_to(release)

    def first(self, mask: int) -> Release | None:
        return self.last(lowest(mask))

    def last(self, mask: int) -> Release | None:
        return self.all[highest(mask).bit_length() - 1] if mask else None

    def first_version(self, mask: int) -> str | None:
        release = self.first(mask)
        return release.version if release else None

    def _below(self, release: str) -> int:
        return (1 << bisect_left(self._orders, release_order(release))) - 1


class ResourceLine:
    def __init__(self, history: ResourceHistory, releases: ReleaseLine) -> None:
        self.tool = history.tool
        self.name = history.resource
        self.url = history.url
        self.releases = releases
        self._history = history
        self._having: dict[str, int] = {}
        self._forms: dict[tuple[str, int], Argument | None] = {}
        self._defaults: dict[int, dict[str, Argument]] = {}
        self.outlines = [(entry.item, releases.mask(entry.spans)) for entry in history.outlines]
        calls = [(entry.item, releases.mask(entry.spans)) for entry in history.calls]
        self.calls: list[tuple[Call, int]] = [pair for pair in calls if pair[0].arm_type]
        self.untyped = [(call.api_version, mask) for call, mask in calls if not call.arm_type]
        """The versions of calls whose service is not known, which no rule can judge."""
        self.present = union(mask for _, mask in self.outlines)
        self._vague = union(mask for outline, mask in self.outlines if not outline.arguments_known)

    @cached_property
    def variants(self) -> dict[str, list[tuple[Argument, int]]]:
        """Each argument's forms, by name."""
        variants = defaultdict(list)
        for entry in self._history.arguments:
            variants[entry.item.name].append((entry.item, self.releases.mask(entry.spans)))
        return dict(variants)

    @cached_property
    def required(self) -> dict[str, int]:
        masks = {
            name: union(mask for argument, mask in forms if argument.required)
            for name, forms in self.variants.items()
        }
        return {name: mask for name, mask in masks.items() if mask}

    @cached_property
    def enumerated(self) -> set[str]:
        return {entry.item.name for entry in self._history.arguments if entry.item.values}

    @cached_property
    def gated(self) -> set[str]:
        return {entry.item.name for entry in self._history.arguments if entry.item.gate}

    def defaults(self, release: int) -> dict[str, Argument]:
        """The arguments that set a property even when they are left out."""
        if release not in self._defaults:
            self._defaults[release] = {
                name: form
                for name, forms in self.variants.items()
                for form, mask in forms
                if mask & release and form.default and form.bindings
            }
        return self._defaults[release]

    @cached_property
    def own_type(self) -> str | None:
        """The ARM type that the resource stands for in its latest release that says."""
        own = [(mask.bit_length(), call.arm_type) for call, mask in self.calls if call.own]
        return max(own)[1] if own else None

    def outline(self, release: int) -> Outline | None:
        return next((outline for outline, mask in self.outlines if mask & release), None)

    def argument(self, name: str, releases: int) -> Argument | None:
        """Its form in the latest of these releases that lists it."""
        if (key := (name, releases)) not in self._forms:
            latest = highest(self.listing(name) & releases)
            forms = (form for form, mask in self.variants.get(name, ()) if mask & latest)
            self._forms[key] = next(forms, None)
        return self._forms[key]

    @cached_property
    def listings(self) -> dict[str, int]:
        """The releases that list each argument."""
        return {name: union([mask for _, mask in forms]) for name, forms in self.variants.items()}

    def listing(self, name: str) -> int:
        return self.listings.get(name, 0)

    def departure(self, releases: int) -> int:
        """The first release, out on the day, after the last of these."""
        return lowest(self.releases.known & -(highest(releases) << 1))

    def having(self, name: str) -> int:
        """The releases that accept an argument, or that are not known to refuse it."""
        if name not in self._having:
            mask = self.listing(name) | self._vague
            for parent in ancestors(name):
                mask |= union(m for form, m in self.variants.get(parent, ()) if not form.block)
            self._having[name] = mask
        return self._having[name]

    def refusing(self, name: str, value: str) -> int:
        """The releases that have the argument and do not accept this value."""
        return union(
            mask
            for form, mask in self.variants.get(name, ())
            if form.values and value.lower() not in map(str.lower, form.values)
        )

    def spelling(self, name: str, value: str) -> str | None:
        """The value as some release lists it. One that none lists may be a secret."""
        listed = (known for form, _ in self.variants.get(name, ()) for known in form.values)
        return next((known for known in listed if known.lower() == value.lower()), None)
