"""The catalog as it could be known on one day. This is all that the rules see of it."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from datetime import date, timedelta
from difflib import get_close_matches
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar, cast

from tracker.catalog.precedence import EffectiveRetirement, by_precedence
from tracker.catalog.successors import Succession
from tracker.catalog.timelines import ReleaseLine, ResourceLine
from tracker.catalog.versions import BELIEVABLE_LAG, TypeVersions, Version, describe
from tracker.model.arm import (
    ArmType,
    PublishedVersion,
    SdkImport,
    named_date,
    namespace_of,
    version_order,
    within,
)
from tracker.model.masks import lowest, union
from tracker.model.releases import Release, release_line
from tracker.model.report import SourceState
from tracker.model.resources import Change, ResourceHistory
from tracker.model.retirements import ApiRetirement, FeatureRetirement, Lifespan, Post

if TYPE_CHECKING:
    from tracker.catalog.notices import Notices
    from tracker.catalog.store import Store

P = ParamSpec("P")
R = TypeVar("R")


def _remembered(
    method: Callable[Concatenate["CatalogView", P], R],
) -> Callable[Concatenate["CatalogView", P], R]:
    """Like `functools.cache`, but the answers go when the view does."""

    @wraps(method)
    def remembering(view: "CatalogView", /, *args: P.args, **kwargs: P.kwargs) -> R:
        key = (method, *args, *kwargs.items())
        try:
            return cast(R, view.answers[key])
        except KeyError:
            pass
        answer = view.answers[key] = method(view, *args, **kwargs)
        return answer

    return remembering


class CatalogView:
    def __init__(self, store: "Store", as_of: date, notices: "Notices") -> None:
        self.as_of = as_of
        self.answers: dict[Hashable, Any] = {}
        self._store = store
        self.notices = notices

    @cached_property
    def sources(self) -> dict[str, SourceState]:
        return self._store.states()

    # Types and versions

    @_remembered
    def arm_type(self, name: str) -> TypeVersions | None:
        found = self._store.find(ArmType, name)
        return (
            TypeVersions(found[0], self._published(namespace_of(name)), self.as_of)
            if found
            else None
        )

    def type_names(self) -> list[str]:
        """In lower case."""
        return self._store.keys(ArmType)

    def types_mentioning(self, text: str) -> list[TypeVersions]:
        found = (self.arm_type(fact.name) for fact in self._store.search(ArmType, "", text))
        return [versions for versions in found if versions]

    @_remembered
    def version(self, arm_type: str, api_version: str) -> Version:
        """Any version can be described, if only by its name."""
        versions = self.arm_type(arm_type)
        if versions and (bit := versions.bit(api_version)):
            return versions.among(bit)[0]
        return describe(api_version, self._in_specs(arm_type, api_version), "")

    @_remembered
    def never_published(self, arm_type: str, api_version: str) -> bool:
        versions = self.arm_type(arm_type)
        if (
            not versions
            or versions.bit(api_version)
            or self.newer_than_catalog(arm_type, api_version)
        ):
            return False
        if not self._in_specs(arm_type, api_version):
            return True
        # The specs have it. Unless the types know it for a neighbour, it is they that have a gap.
        prefix = f"{namespace_of(arm_type)}/"
        return any(
            api_version in t.versions for t in self._store.search(ArmType, prefix, api_version)
        )

    @_remembered
    def newer_than_catalog(self, arm_type: str, api_version: str) -> bool:
        """Whether it may have been published since the types were last read."""
        versions, named = self.arm_type(arm_type), named_date(api_version)
        if (
            not versions
            or not named
            or version_order(api_version) <= version_order(versions.all[-1].name)
        ):
            return False
        state = self.sources.get("bicep-types")
        return not state or not state.upstream_on or named > state.upstream_on - BELIEVABLE_LAG

    @_remembered
    def versions_of(self, scope: str) -> set[str]:
        """Those of a type or a namespace, and those that its service's notices name."""
        versions = self.arm_type(scope)
        names = (
            {v.name for v in versions.all}
            if versions
            else {e.version for e in self._published(namespace_of(scope))}
        )
        notices = self._api_retirements.get(namespace_of(scope), ())
        return names.union(*((*notice.versions, notice.before or "") for notice in notices)) - {""}

    def retiring_with(self, scope: str) -> list[str]:
        """A scope, and the others that the notices about it cover too."""
        notices = self._api_retirements.get(namespace_of(scope), ())
        together = (
            other for notice in notices if scope in notice.scopes for other in notice.scopes
        )
        return [scope, *(other for other in together if within(other, namespace_of(scope)))]

    def imported(self, arm_type: str, api_version: str) -> SdkImport | None:
        """When the provider's SDK took a version. One before the version was out is another service's."""
        out_on = self.version(arm_type, api_version).out_on
        imports = [
            entry
            for entry in self._store.find(SdkImport, namespace_of(arm_type))
            if entry.version == api_version and out_on <= entry.imported_on <= self.as_of
        ]
        return min(imports, key=lambda entry: entry.imported_on, default=None)

    # Ends

    def notices_about(self, arm_type: str, api_version: str) -> list[ApiRetirement]:
        notices = self._api_retirements.get(namespace_of(arm_type), ())
        return [notice for notice in notices if notice.covers(arm_type, api_version)]

    @_remembered
    def retirement(
        self, arm_type: str, api_version: str
    ) -> EffectiveRetirement[ApiRetirement] | None:
        return by_precedence(self.notices_about(arm_type, api_version), self.as_of)

    @_remembered
    def lifespan_end(self, arm_type: str, api_version: str) -> tuple[date, Lifespan] | None:
        """When a preview outlives what its own service promises, where the service says."""
        for lifespan in self._lifespans:
            covered = not lifespan.since or version_order(api_version) >= version_order(
                lifespan.since
            )
            if covered and any(within(arm_type, scope) for scope in lifespan.scopes):
                start = self._lifespan_start(arm_type, api_version, lifespan)
                if start and start.year + lifespan.years < date.max.year:
                    day = min(start.day, 28) if start.month == 2 else start.day
                    anniversary = date(start.year + lifespan.years, start.month, day)
                    return anniversary + timedelta(lifespan.days), lifespan
        return None

    @_remembered
    def features(self, arm_type: str) -> list[FeatureRetirement]:
        """Those about this type, and those that retire a type above it whole."""
        found = list(self._features.get(arm_type.lower(), ()))
        parent = arm_type.lower()
        while parent := parent.rpartition("/")[0]:
            found += (
                feature for feature in self._features.get(parent, ()) if not feature.conditions
            )
        return found

    @_remembered
    def replaced_by(self, feature: FeatureRetirement) -> list[FeatureRetirement]:
        """The scraped rows that a notice took over. They match nothing, but are still evidence."""
        ids = {
            feature.id,
            *(id_ for n in self.notices.entries if n.id == feature.id for id_ in n.covers),
        }
        return [row for row in self._scraped_features if row.id in ids and row.rank < feature.rank]

    @cached_property
    def posts(self) -> list[Post]:
        return [post for post in self._store.all(Post) if post.posted_on <= self.as_of]

    # Tools

    @_remembered
    def releases(self, tool: str, package: str = "") -> ReleaseLine:
        return ReleaseLine(self._store.find(Release, release_line(tool, package)), self.as_of)

    @_remembered
    def resource(self, tool: str, name: str, package: str = "") -> ResourceLine | None:
        found = self._store.find(ResourceHistory, f"{tool}:{name}")
        return ResourceLine(found[0], self.releases(tool, package)) if found else None

    def package_of(self, tool: str, resource: str) -> str:
        """A resource that is numbered apart from its tool is its own package."""
        return resource if self.releases(tool, resource).all else ""

    @cached_property
    def resource_names(self) -> list[tuple[str, str]]:
        """Each tool and resource, in lower case."""
        return [
            (key.partition(":")[0], key.partition(":")[2])
            for key in self._store.keys(ResourceHistory)
        ]

    def resources_mentioning(self, text: str, tool: str = "") -> list[ResourceLine]:
        return [
            ResourceLine(fact, self.releases(fact.tool, self.package_of(fact.tool, fact.resource)))
            for fact in self._store.search(ResourceHistory, tool and f"{tool}:", text)
        ]

    @_remembered
    def resources_for(self, arm_type: str, tool: str = "") -> list[ResourceLine]:
        """A tool's resources, or every tool's, that stand for this type."""
        # SQLite stops at each place that has the text's first character, and slashes are rare.
        ending = arm_type[max(arm_type.rfind("/"), 0) :]
        lines = self.resources_mentioning(f'{ending}"', tool)
        return [line for line in lines if (line.own_type or "").lower() == arm_type.lower()]

    @_remembered
    def changes(self, tool: str, resource: str, package: str = "") -> list[Change]:
        line = self.releases(tool, package)
        return [
            change
            for change in self._store.find(Change, f"{tool}:{resource}")
            if line.bit(change.release) & line.known or (change.known_on or date.max) <= self.as_of
        ]

    @_remembered
    def succession(self, resource: ResourceLine) -> Succession:
        return Succession(resource, self.changes(resource.tool, resource.name))

    @_remembered
    def resource_successors(self, resource: ResourceLine) -> list[str]:
        """Those that upstream names; else the one that came for the same ARM type as this one went."""
        known = resource.releases.known
        named = [outline.successor for outline, mask in resource.outlines if mask & known]
        named += [c.successor for c in self.changes(resource.tool, resource.name) if not c.argument]
        if successors := [name for name in dict.fromkeys(named) if name and name != resource.name]:
            return successors
        gone = resource.departure(resource.present)
        peers = (
            self.resources_for(resource.own_type, resource.tool)
            if gone and resource.own_type
            else ()
        )
        came = [
            p.name for p in peers if p.releases is resource.releases and lowest(p.present) == gone
        ]
        return get_close_matches(resource.name, came, 1)

    @_remembered
    def unannounced(self, versions: TypeVersions) -> int:
        """The type's versions that are out and have no announced end."""
        fit = (v for v in versions.all if not self.retirement(versions.name, v.name))
        return union(versions.bit(version.name) for version in fit) & versions.known

    @_remembered
    def _published(self, namespace: str) -> list[PublishedVersion]:
        return self._store.find(PublishedVersion, namespace)

    def _in_specs(self, arm_type: str, api_version: str) -> list[PublishedVersion]:
        return [
            entry
            for entry in self._published(namespace_of(arm_type))
            if entry.version == api_version
        ]

    def _lifespan_start(self, arm_type: str, api_version: str, lifespan: Lifespan) -> date | None:
        if lifespan.counted_from == "name":
            return named_date(api_version)
        versions = self.arm_type(arm_type)
        out = versions.among(versions.known) if versions else []
        order = version_order(api_version)
        return min((v.out_on for v in out if version_order(v.name) > order), default=None)

    @cached_property
    def _api_retirements(self) -> dict[str, list[ApiRetirement]]:
        by_namespace = defaultdict(list)
        for notice in (*self.notices.api, *self._store.all(ApiRetirement)):
            for namespace in {namespace_of(scope) for scope in notice.scopes}:
                by_namespace[namespace].append(notice)
        return by_namespace

    @cached_property
    def _lifespans(self) -> list[Lifespan]:
        return [
            lifespan for lifespan in self._store.all(Lifespan) if lifespan.known_on <= self.as_of
        ]

    @cached_property
    def _scraped_features(self) -> list[FeatureRetirement]:
        return self._store.all(FeatureRetirement)

    @cached_property
    def _features(self) -> dict[str, list[FeatureRetirement]]:
        by_type = defaultdict(list)
        for feature in (*self.notices.features, *self.notices.standing(self._scraped_features)):
            by_type[feature.arm_type.lower()].append(feature)
        return by_type
