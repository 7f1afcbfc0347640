"""API versions and the days they appeared, from `specs.csv` in Azure/azure-sdk."""

import csv
import io
import posixpath
from collections.abc import Iterator
from datetime import date

from tracker.model.arm import PublishedVersion
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.specs.folders import Folder, published_versions, spec_file
from tracker.support.dates import parse_date

PARSER = 1

_INDEX = "_data/releases/latest/specs.csv"
_COLUMNS = ("SpecPath", "JsonFiles", "DateCreated")


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    if repository.tip() == context.cursor.get("commit"):
        return Harvest(None)
    head = repository.head()
    blob = repository.files(head.id, _INDEX).get(_INDEX, "")
    cursor = {"commit": head.id, "blob": blob}
    if blob == context.cursor.get("blob"):
        return Harvest(None, cursor, head.day)
    context.progress(f"reading {_INDEX}")
    text = repository.text(head.id, _INDEX)
    if text is None:
        raise SourceError(f"{_INDEX} is missing")
    problems: list[str] = []
    previous = context.previous(PublishedVersion) if context.cursor else []
    facts = published_versions(_dated_folders(text, problems), previous)
    return Harvest(facts, cursor, head.day, problems)


def _dated_folders(text: str, problems: list[str]) -> Iterator[tuple[Folder, date | None]]:
    """Yield each version folder with its creation date.

    The `Version` and `VersionType` columns are sometimes wrong, so the paths decide.
    """
    rows = csv.DictReader(io.StringIO(text, newline=""), restval="")
    if lacking := [name for name in _COLUMNS if name not in (rows.fieldnames or ())]:
        raise SourceError(f"{_INDEX} has no column {', '.join(lacking)}")
    for row in rows:
        base = f"specification/{row['SpecPath']}"
        paths = (posixpath.normpath(f"{base}/{name}") for name in row["JsonFiles"].split("|"))
        folders = {found[0] for found in map(spec_file, paths) if found}
        created = parse_date(row["DateCreated"])
        if row["DateCreated"] and not created:
            problems.append(f"{_INDEX}:{rows.line_num}: DateCreated is not a date")
        # A row that gathers several versions does not say which one its date is for.
        day = created.day if created and len(folders) == 1 else None
        yield from ((folder, day) for folder in folders)
