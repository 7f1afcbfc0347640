"""The line with which every format ends: what was read, and what was not."""

from collections.abc import Sequence

from tracker.model.coverage import Coverage
from tracker.model.phrases import count
from tracker.model.teams import TeamReport


def coverage_of(teams: Sequence[TeamReport]) -> Coverage:
    """Add up the teams' coverage. Code that two teams list counts for each, as its findings do."""
    of_run = Coverage(
        failures=sum(len(team.failures) for team in teams),
        no_longer_checked=sum(len(team.unchecked) for team in teams),
    )
    return Coverage.total([of_run, *(team.report.coverage for team in teams)])


def coverage_line(coverage: Coverage) -> str:
    inactive = _listed({"{} optional": coverage.optional, "{} switched off": coverage.switched_off})
    read = (
        f"Coverage: read {count(coverage.files, 'file')}, with {count(coverage.declarations, 'declaration')}"
        f"{f' ({inactive})' if inactive else ''} in {count(coverage.roots, 'root')}."
    )
    missing = _listed(
        {
            "{} part{s} of the code that failed": coverage.failures,
            "{} unreadable file{s}": coverage.broken,
            "{} remote module call{s}": coverage.remote_modules,
            "{} place{s} in other files": coverage.other_files,
            "{} place{s} with an unknown type or version": coverage.unknown,
            "{} waived place{s}": coverage.waived,
            "the code of {} earlier finding{s}": coverage.no_longer_checked,
        }
    )
    if missing:
        return f"{read} Not read: {missing}."
    return f"{read} Nothing is unresolved." if coverage.complete else "Coverage: nothing was read."


def _listed(numbers: dict[str, int]) -> str:
    return ", ".join(
        phrase.format(number, s="" if number == 1 else "s")
        for phrase, number in numbers.items()
        if number
    )
