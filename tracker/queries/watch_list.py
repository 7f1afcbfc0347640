"""Judging an API version that is on a watch list and in no file."""

from tracker.analysis.calls import resolve
from tracker.analysis.pins import Pins
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.model.findings import Finding, Thresholds
from tracker.model.teams import WATCH_LIST
from tracker.model.usage import Location, Usage
from tracker.rules.runner import judge


def judge_watched(name: str, view: CatalogView, thresholds: Thresholds) -> list[Finding]:
    """Return the findings for a `Type@version` entry. Other kinds of entry have none."""
    arm_type, _, version = name.strip().partition("@")
    if not (arm_type and version):  # An npm package starts with `@`.
        return []
    place = Location(WATCH_LIST, address=name)
    usage = Usage(
        "arm", arm_type, WATCH_LIST, place, None, "", arm_type, version.lower(), naming="properties"
    )
    subjects = [
        step for step in resolve([usage], view, Pins(view, {})) if isinstance(step, Subject)
    ]
    return judge(Scope(view, subjects, thresholds))
