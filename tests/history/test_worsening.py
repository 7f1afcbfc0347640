from datetime import date

from msgspec.structs import replace

from tracker.history.compare_runs import compare_run
from tracker.history.team_state import RunResult
from tracker.model.findings import Finding, Fix
from tracker.model.report import Report
from tracker.model.usage import Location

ASSUMED = Finding(
    id="0", rule="api-retired", severity="warning", message="azurerm 3.97.1 (assumed) calls it.",
    root=".", tool="azurerm", release="3.97.1", resource="azurerm_x", fix=Fix("Move."),
    locations=(Location("main.tf"),),
)  # fmt: skip


def test_a_worse_event_says_why():
    pinned = replace(ASSUMED, severity="error", message="azurerm 3.97.1 calls it.")
    before, now = (RunResult(Report(date(2026, 1, 1), (found,))) for found in (ASSUMED, pinned))
    [event] = compare_run(compare_run(None, before).state, now).events
    assert "from warning to error: azurerm 3.97.1 now counts as pinned" in event.text
