"""The dated steps in the life of an API feature, and of the arguments that reach it."""

from collections.abc import Iterator, Sequence
from datetime import date

from tracker.catalog.timelines import ResourceLine
from tracker.catalog.versions import TypeVersions, Version, dropped_after
from tracker.catalog.view import CatalogView
from tracker.model.lifecycle import Milestone, Stage
from tracker.model.masks import union
from tracker.model.retirements import ApiRetirement, Deadline, FeatureRetirement, show_date


def in_the_api(versions: TypeVersions, having: int, view: CatalogView) -> Iterator[Milestone]:
    """For whatever these versions have: first preview, first stable, their imports, and its end."""
    having &= versions.known
    stable = versions.among(having & versions.stable)
    previews = [
        v
        for v in versions.among(having & ~versions.stable)
        if not stable or v.out_on <= stable[0].out_on
    ]
    stages: dict[Stage, list[Version]] = {"preview": previews, "stable": stable}
    for stage, among in stages.items():
        dated = [version for version in among if version.out_on > date.min]
        if first := min(dated, key=lambda version: version.out_on, default=None):
            yield Milestone(
                first.out_on, stage, f"First in a {stage} API version, {first.name}", first.url
            )
        imports = filter(None, (view.imported(versions.name, version.name) for version in among))
        if entry := min(imports, key=lambda entry: entry.imported_on, default=None):
            text = f"{entry.version} imported into the azurerm SDK by pandora"
            yield Milestone(entry.imported_on, "imported", text, entry.url)
    if gone := dropped_after(versions, having):
        after = versions.among(gone)[0]
        yield Milestone(
            after.out_on, "dropped", f"In no API version from {after.name} on", after.url
        )


def in_the_tool(line: ResourceLine, names: Sequence[str]) -> Iterator[Milestone]:
    """For one argument under all its names; with no names, for the resource."""
    known = line.releases.known
    masks = {name: line.listing(name) & known for name in names} or {
        line.name: line.present & known
    }
    family = union(masks.values())

    def step(mask: int, stage: Stage, what: str) -> Iterator[Milestone]:
        if release := line.releases.first(mask):
            yield Milestone(
                release.released_on, stage, f"{what} in {line.tool} {release.version}", release.url
            )

    for name, mask in masks.items():
        previous = had = 0
        for n in range(known.bit_length()):
            if not (bit := 1 << n) & known:
                continue
            if mask & bit and not mask & previous:
                if had and not family & previous:
                    yield from step(
                        bit, "returned", f"{name} back" if had & mask else f"Back, as {name},"
                    )
                else:
                    yield from step(bit, "added", f"{name} {'added' if previous else 'is already'}")
            elif mask & previous and not mask & bit:
                yield from step(bit, "removed", f"{name} removed")
            previous, had = bit, had | family & bit
    for name in masks:
        forms = line.variants[name] if names else line.outlines
        yield from step(
            union(m for form, m in forms if form.deprecated) & known,
            "deprecated",
            f"{name} deprecated",
        )


def announcements(
    notice: ApiRetirement | FeatureRetirement, what: str, today: date
) -> Iterator[Milestone]:
    earlier: Deadline | None = None
    for word in notice.deadlines:
        if word.known_on <= today:
            when = (
                show_date(word.retires_on, word.precision)
                if word.retires_on
                else "a date to be confirmed"
            )
            verb = (
                "withdrawn"
                if word.withdrawn
                else f"{'moved to' if earlier else 'announced for'} {when}"
            )
            yield Milestone(word.known_on, "announced", f"Retirement of {what} {verb}", notice.url)
            earlier = None if word.withdrawn else word


def the_end(word: Deadline, what: str, url: str) -> Iterator[Milestone]:
    if word.retires_on:
        yield Milestone(word.retires_on, "retires", f"Announced end of {what}", url, word.precision)
