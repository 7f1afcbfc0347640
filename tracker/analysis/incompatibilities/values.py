"""The values in use that some releases refuse."""

from collections import defaultdict
from collections.abc import Iterator

from tracker.analysis.incompatibilities.incompatibility import Incompatibility, Successor
from tracker.analysis.mapped_settings import MappedSetting, locations_of
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet


def refused_values(
    timeline: ResourceTimeline, name: str, settings: list[MappedSetting]
) -> Iterator[Incompatibility]:
    """Yield the values of an argument that some releases accept and others refuse."""
    by_value: dict[str, list[MappedSetting]] = defaultdict(list)
    for mapped in settings:
        for value in mapped.setting.values:
            if isinstance(value, str) and value:
                by_value[value.lower()].append(mapped)
    listing = timeline.listing(name)
    for value, holders in by_value.items():
        refusing = timeline.refusing_value(name, value)
        if refusing and listing - refusing:
            new_values = {
                new
                for schema, _ in timeline.schemas[name]
                for old, new in schema.renamed
                if old.lower() == value
            }
            successors = tuple(
                Successor(name, listing - timeline.refusing_value(name, new), f' = "{new}"')
                for new in sorted(new_values)
            )
            yield Incompatibility(
                "value",
                name,
                locations_of(holders),
                fails_on=refusing,
                lost_on=refusing - ReleaseSet.union(each.releases for each in successors),
                value=timeline.listed_value(name, value),
                successors=successors,
            )
