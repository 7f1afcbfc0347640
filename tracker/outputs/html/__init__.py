"""The report folder: an overview, and for each team a page, its JSON and its calendar."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.errors import UsageError
from tracker.model.teams import TeamReport
from tracker.outputs.calendar import calendar
from tracker.outputs.coverage import coverage_of
from tracker.outputs.html.folder import publish
from tracker.outputs.html.pages import Pages, team_file
from tracker.outputs.json import report_document


def write_report(folder: Path, teams: Sequence[TeamReport]) -> None:
    """Write the report folder. With one team, `index.html` is that team's page."""
    names: dict[str, str] = {}
    for team in teams:
        if team.page in names:
            raise UsageError(
                f"teams {names[team.page]!r} and {team.name!r} would share {team.page}; rename one"
            )
        names[team.page] = team.name
    publish(folder, _files(teams))


def _files(teams: Sequence[TeamReport]) -> Iterator[tuple[str, str]]:
    """Yield each file's name and text. A file comes after the files that it links to."""
    pages = Pages()
    page = ""
    for team in teams:
        page = pages.team(team, alone=len(teams) == 1)
        document = report_document(team.report, coverage_of([team]))
        yield team_file(team, "json"), json.dumps(document) + "\n"
        yield team_file(team, "ics"), calendar(f"Azure deadlines: {team.name}", [team])
        yield team.page, page
    yield "deadlines.ics", calendar("Azure deadlines", teams)
    yield "index.html", page if len(teams) == 1 else pages.overview(teams)
