"""Finding the day on which a package list first said something, without reading all its revisions."""

from datetime import date

from tracker.sources.sdk_packages.lists import read_list, statements
from tracker.support.git_repository import Repository


def first_days(
    repository: Repository, head: str, path: str, wanted: set[object]
) -> dict[object, date]:
    """Bisect for all statements at once. The newest revision makes every one of them."""
    revisions = [(commit.day, blob) for commit, blob in repository.revisions(head, path) if blob]
    # For each, a revision that does not make it and a later one that does.
    between = dict.fromkeys(wanted, (-1, len(revisions) - 1))
    while middles := {s: (low + high) // 2 for s, (low, high) in between.items() if high - low > 1}:
        blobs = {number: revisions[number][1] for number in middles.values()}
        repository.prefetch(blobs.values())
        said = {
            number: statements(read_list(repository.required_text(blob, path)) or ())
            for number, blob in blobs.items()
        }
        for statement, middle in middles.items():
            low, high = between[statement]
            between[statement] = (low, middle) if statement in said[middle] else (middle, high)
    return {statement: revisions[high][0] for statement, (_, high) in between.items()}
