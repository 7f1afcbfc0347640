"""Filling the templates in templates/report. Each page is one file that loads nothing."""

import base64
import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from tracker.model.phrases import count
from tracker.model.report import InventoryItem, PreviewFeature
from tracker.model.resources import Call
from tracker.model.retirements import show_date
from tracker.model.rulebook import rule_named
from tracker.model.teams import TeamReport
from tracker.model.usage import Location
from tracker.outputs.coverage import coverage_line
from tracker.outputs.deadlines import end_of_life
from tracker.outputs.grouping import group_unresolved, own_lines
from tracker.outputs.html.strips import strip_cells
from tracker.outputs.html.team_summary import TeamSummary
from tracker.outputs.html.timeline import Scale
from tracker.outputs.links import file_url, web_url
from tracker.support.paths import packaged
from tracker.support.version import __version__

_CODE = re.compile("`([^`]+)`")
_VERSION = re.compile(r"\d{4}-\d\d-\d\d(?:-preview)?")


@cache
def _templates() -> Environment:
    """Compiling the templates takes longer than filling them, so a process does it once."""
    folder = packaged("templates") / "report"
    style, script = ((folder / name).read_text("utf-8") for name in ("style.css", "filter.js"))
    templates = Environment(
        loader=FileSystemLoader(folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"counted": count, "prose": _prose, "name": _breakable}
    templates.globals |= {
        "style": Markup(style),
        "script": Markup(script),
        "policy": (
            f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; "
            "img-src data:; base-uri 'none'; form-action 'none'"
        ),
        "version": __version__,
        "Scale": Scale,
        "team_file": team_file,
        "coverage_line": coverage_line,
        "own_lines": own_lines,
        "end_of_life": end_of_life,
        "file_url": file_url,
        "show_date": show_date,
        "strip_cells": strip_cells,
        "web_url": web_url,
    }
    return templates


class Pages:
    def __init__(self) -> None:
        self._templates = _templates()

    def overview(self, teams: Sequence[TeamReport]) -> str:
        return self._templates.get_template("overview.html").render(
            team_summary=TeamSummary(teams),
            teams=sorted((TeamSummary([team]) for team in teams), key=lambda each: each.rank),
        )

    def team(self, team: TeamReport, *, alone: bool) -> str:
        report = team.report
        return self._templates.get_template("team.html").render(
            team=team,
            report=report,
            alone=alone,
            team_summary=TeamSummary([team]),
            open_ids={finding.id for finding in report.findings},
            dated_roots={
                (finding.root, finding.tool, finding.release)
                for finding in report.findings
                if finding.retires_on and rule_named(finding.rule).family == "api"
            },
            owners=sorted({owner for finding in report.findings for owner in finding.owners}),
            features=_features(report.preview_features),
            inventory=_inventory(report.inventory),
            unresolved=group_unresolved(report.unresolved),
        )


def team_file(team: TeamReport, extension: str) -> str:
    """Return the name of a team's JSON or calendar file."""
    return team.page.removesuffix("html") + extension


class _InventoryRow(NamedTuple):
    """What the declarations in one row of the inventory share."""

    tool: str
    resource: str
    release: str | None
    calls: tuple[Call, ...]
    optional: bool


def _inventory(items: Iterable[InventoryItem]) -> list[tuple[_InventoryRow, list[Location]]]:
    places = defaultdict(list)
    for item in items:
        row = _InventoryRow(item.tool, item.resource, item.release, item.calls, item.optional)
        places[row].append(item.location)
    return sorted(places.items(), key=lambda row: (row[0].tool, row[0].resource.lower()))


def _features(features: Iterable[PreviewFeature]) -> list[list[PreviewFeature]]:
    """Group the uses of each feature, with the features that are still in preview first."""
    uses = defaultdict(list)
    for feature in features:
        uses[feature.stable, feature.lifecycle.name].append(feature)
    return [uses[key] for key in sorted(uses)]


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"


def _prose(text: str) -> Markup:
    """Escape text, show backticks as code, and keep a date or an API version on one line."""
    marked = _CODE.sub(r"<code>\1</code>", str(_breakable(text)))
    return Markup(_VERSION.sub(r'<span class="version">\g<0></span>', marked))


def _breakable(name: str) -> Markup:
    """Escape a long name, and let it wrap after its separators rather than inside a word."""
    return Markup(str(escape(name)).replace("/", "/<wbr>").replace("_", "_<wbr>"))
