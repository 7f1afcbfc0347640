"""One resource of a tool, with its ARM calls and arguments, through all of the tool's releases.

A higher release need not contain a lower one (a fix can be in 3.117.1 and not in 4.0.0), so each
question is answered with the whole set of releases for which it holds.
"""

from collections import defaultdict
from functools import cached_property
from typing import Any

from tracker.catalog.tool_releases import NO_RELEASES, ReleaseSet, ToolReleases
from tracker.model.arm import ancestors
from tracker.model.resources import Argument, Attribute, Call, During, Outline, ResourceHistory


class ResourceTimeline:
    """A stored `ResourceHistory`, indexed so that it can say which releases have what."""

    def __init__(self, history: ResourceHistory, releases: ToolReleases) -> None:
        self.tool = history.tool
        self.name = history.resource
        self.url = history.url
        self.releases = releases
        self._history = history
        self._accepting: dict[str, ReleaseSet] = {}
        self._lacking: dict[str, ReleaseSet] = {}
        self._schema_in: dict[tuple[str, ReleaseSet], Argument | None] = {}
        self._defaults: dict[ReleaseSet, dict[str, Argument]] = {}
        self.outlines = [(entry.item, releases.in_spans(entry.spans)) for entry in history.outlines]
        calls = [(entry.item, releases.in_spans(entry.spans)) for entry in history.calls]
        self._typed_calls = [pair for pair in calls if pair[0].arm_type]
        self.calls = [pair for pair in self._typed_calls if pair[0].api_version]
        """Each ARM call, with the releases that make it."""
        self.client_calls = [pair for pair in self._typed_calls if not pair[0].api_version]
        """The calls through an SDK whose API version is not known."""
        self.untyped_calls = [pair for pair in calls if not pair[0].arm_type]
        """The calls whose service is not known, which no rule can judge."""
        self.present = ReleaseSet.union(during for _, during in self.outlines)
        """The releases that have the resource."""
        self._arguments_unknown = ReleaseSet.union(
            during for outline, during in self.outlines if not outline.arguments_known
        )

    @cached_property
    def schemas(self) -> dict[str, list[tuple[Argument, ReleaseSet]]]:
        """Each argument's name, with every schema that it has had and the releases that have it."""
        schemas = defaultdict(list)
        for entry in self._history.arguments:
            schemas[entry.item.name].append((entry.item, self.releases.in_spans(entry.spans)))
        return dict(schemas)

    @cached_property
    def required(self) -> dict[str, ReleaseSet]:
        """Each argument that is ever required, with the releases that require it."""
        names = {entry.item.name for entry in self._history.arguments if entry.item.required}
        requiring = {
            name: ReleaseSet.union(during for schema, during in schemas if schema.required)
            for name, schemas in self.schemas.items()
            if name in names
        }
        return {name: releases for name, releases in requiring.items() if releases}

    @cached_property
    def enumerated(self) -> set[str]:
        """The arguments for which some release accepts only a fixed list of values."""
        return {entry.item.name for entry in self._history.arguments if entry.item.values}

    @cached_property
    def validated(self) -> set[str]:
        """The arguments whose values some release checks in any way."""
        schemas = (entry.item for entry in self._history.arguments)
        return {each.name for each in schemas if each.values or each.id_of or each.limits}

    @cached_property
    def gated(self) -> set[str]:
        """The arguments that need a feature gate in some release."""
        return {entry.item.name for entry in self._history.arguments if entry.item.gate}

    @cached_property
    def own_type(self) -> str | None:
        """The ARM type that the resource manages, in the latest release for which that is known."""
        own = [
            (during.last_position, call.arm_type) for call, during in self._typed_calls if call.own
        ]
        return max(own)[1] if own else None

    def outline(self, release: ReleaseSet) -> Outline | None:
        return next(
            (outline for outline, during in self.outlines if during.overlaps(release)), None
        )

    def calls_in(self, release: ReleaseSet) -> list[Call]:
        return [call for call, during in self.calls if during.overlaps(release)]

    def schema(self, name: str, releases: ReleaseSet) -> Argument | None:
        """Return an argument's schema in the latest of these releases that lists it."""
        try:
            return self._schema_in[name, releases]
        except KeyError:
            latest = (self.listing(name) & releases).only_last()
            schemas = (
                each for each, during in self.schemas.get(name, ()) if during.overlaps(latest)
            )
            schema = self._schema_in[name, releases] = next(schemas, None)
            return schema

    def defaults(self, release: ReleaseSet) -> dict[str, Argument]:
        """Return the arguments that set an ARM property in a release even when they are left out."""
        if release not in self._defaults:
            self._defaults[release] = {
                name: schema
                for name, schemas in self.schemas.items()
                for schema, during in schemas
                if schema.default and schema.bindings and during.overlaps(release)
            }
        return self._defaults[release]

    @cached_property
    def listings(self) -> dict[str, ReleaseSet]:
        """Each argument's name, with the releases whose schema lists it."""
        listings: dict[str, ReleaseSet] = {}
        for name, schemas in self.schemas.items():
            for _, during in schemas:
                listings[name] = listings[name] | during if name in listings else during
        return listings

    def listing(self, name: str) -> ReleaseSet:
        """Return the releases whose schema lists an argument."""
        return self.listings.get(name, NO_RELEASES)

    def accepting(self, name: str) -> ReleaseSet:
        """Return the releases that list an argument, or that are not known to refuse it.

        A release may have an incomplete schema, or take any name beneath a map.
        """
        if name not in self._accepting:
            maps = [
                during
                for parent in ancestors(name)
                for schema, during in self.schemas.get(parent, ())
                if not schema.block
            ]
            self._accepting[name] = ReleaseSet.union(
                [self.listing(name), self._arguments_unknown, *maps]
            )
        return self._accepting[name]

    def lacking(self, name: str) -> ReleaseSet:
        """Return the releases that have the resource and refuse this argument."""
        if name not in self._lacking:
            self._lacking[name] = self.present - self.accepting(name)
        return self._lacking[name]

    def refusing_value(self, name: str, value: str) -> ReleaseSet:
        """Return the releases that have an argument and do not accept this value for it."""
        return ReleaseSet.union(
            during
            for schema, during in self.schemas.get(name, ())
            if schema.values and value.lower() not in map(str.lower, schema.values)
        )

    def listed_value(self, name: str, value: str) -> str | None:
        """Return a value as some release spells it. A value that none lists may be a secret."""
        listed = (known for schema, _ in self.schemas.get(name, ()) for known in schema.values)
        return next((known for known in listed if known.lower() == value.lower()), None)

    @cached_property
    def attributes(self) -> dict[str, list[tuple[Argument | Attribute, ReleaseSet]]]:
        """Each path that code can refer to, argument or exported, with its schemas by release."""
        attributes: dict[str, list[tuple[Argument | Attribute, ReleaseSet]]] = defaultdict(list)
        entries: list[During[Any]] = [*self._history.arguments, *self._history.attributes]
        for entry in entries:
            attributes[entry.item.name].append((entry.item, self.releases.in_spans(entry.spans)))
        return dict(attributes)

    def attribute(self, name: str, releases: ReleaseSet) -> Argument | Attribute | None:
        """Return what a reference to a path reads, in the latest of these releases that has it."""
        latest = (self.having_attribute(name) & releases).only_last()
        schemas = self.attributes.get(name, ())
        return next((schema for schema, during in schemas if during.overlaps(latest)), None)

    def having_attribute(self, name: str) -> ReleaseSet:
        """Return the releases that list a path, as an argument or as an exported attribute."""
        return ReleaseSet.union(during for _, during in self.attributes.get(name, ()))

    def lacking_attribute(self, name: str) -> ReleaseSet:
        """Return the releases that have the resource and are known to refuse a reference to a path.

        Any name may follow a map, and the `timeouts` block is not in the catalog.
        """
        if name.partition(".")[0] == "timeouts":
            return NO_RELEASES
        listed_in_full = ReleaseSet.union(
            during
            for outline, during in self.outlines
            if outline.arguments_known and outline.attributes_known
        )
        maps = ReleaseSet.union(
            during
            for parent in ancestors(name)
            for schema, during in self.attributes.get(parent, ())
            if not schema.block
        )
        return listed_in_full - self.having_attribute(name) - maps
