"""The deprecated management packages of five languages, from Microsoft's package lists."""

from collections.abc import Iterator, Mapping
from datetime import date

from tracker.model.package_deprecations import PackageDeprecation
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.sdk_packages.history import first_days
from tracker.sources.sdk_packages.lists import Listing, read_list, statements

PARSER = 1

_LANGUAGES = ("python", "dotnet", "js", "java", "go")
_PATHS = tuple(f"_data/releases/latest/{language}-packages.csv" for language in _LANGUAGES)


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    head = repository.head()
    blobs = repository.files(head.id, *_PATHS)
    if blobs and blobs == context.cursor:
        return Harvest(None, upstream_on=head.day)
    repository.fetch([head.id], history=True)
    earlier = dict(_days(context.previous(PackageDeprecation))) if context.cursor else {}
    facts: list[PackageDeprecation] = []
    problems: list[str] = []
    for path in _PATHS:
        listings = read_list(repository.required_text(blobs[path], path)) if path in blobs else None
        if listings is None:
            raise SourceError(f"{path} is missing or has other columns")
        problems += (
            f"{each.name}: the end of support is not a date"
            for each in listings
            if each.has_bad_date
        )
        new = statements(listings) - earlier.keys()
        days = earlier | first_days(repository, head.id, path, new)
        facts += (_fact(listing, days, path) for listing in listings)
    return Harvest(facts, blobs, head.day, problems)


def _days(facts: list[PackageDeprecation]) -> Iterator[tuple[object, date]]:
    for fact in facts:
        listing = Listing(fact.name, fact.up_to, fact.support_ends)
        yield listing.deprecated, fact.known_on
        if fact.end_known_on:
            yield listing.dated, fact.end_known_on


def _fact(listing: Listing, days: Mapping[object, date], path: str) -> PackageDeprecation:
    return PackageDeprecation(
        listing.name,
        days[listing.deprecated],
        f"https://github.com/Azure/azure-sdk/blob/main/{path}",
        listing.up_to,
        listing.support_ends,
        days[listing.dated] if listing.support_ends else None,
        listing.replacement,
    )
