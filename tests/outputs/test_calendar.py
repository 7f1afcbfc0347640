from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.sample_report import TODAY, finding, team
from tracker.model.report import Report
from tracker.model.teams import TeamReport
from tracker.outputs.calendar import calendar
from tracker.outputs.deadlines import EndOfLife


def events(text):
    blocks = text.replace("\r\n ", "").split("\r\nBEGIN:VEVENT\r\n")[1:]
    return [dict(line.split(":", 1) for line in block.split("\r\n") if line) for block in blocks]


def calendar_of(*findings):
    return calendar("Deadlines", [TeamReport("a", Report(TODAY, findings))])


def test_estimates_and_months_are_not_passed_off_as_days_announced():
    retired, estimated, month = events(calendar("Deadlines", [team("a", 3), team("b", 3)]))
    assert (retired["STATUS"], retired["DTSTART;VALUE=DATE"]) == ("CONFIRMED", "20260129")
    assert "a: azurerm_kubernetes_cluster" in retired["DESCRIPTION"]
    assert "b: azurerm_kubernetes_cluster" in retired["DESCRIPTION"]
    assert estimated["STATUS"] == "TENTATIVE"
    assert estimated["SUMMARY"].startswith("Estimated end: ")
    assert month["SUMMARY"].endswith(r"(in June 2027\, day not given)")


def test_a_moved_date_keeps_its_event_and_two_dates_get_two():
    first, second = (finding(n, retires_on=date(2027, n, 1)) for n in (1, 2))
    assert events(calendar_of(first))[0]["UID"] == events(calendar_of(second))[0]["UID"]
    assert len({event["UID"] for event in events(calendar_of(first, second))}) == 2


def test_versions_that_end_together_are_one_event():
    versions = [finding(n, retires_on=TODAY, api_version=f"202{n}-01-01") for n in range(3)]
    [event] = events(calendar_of(*versions))
    assert event["SUMMARY"].endswith(r"managedClusters 3 API versions\, 2020-01-01 to 2022-01-01")


def test_without_deadlines_it_still_has_a_component():
    assert "BEGIN:VTIMEZONE" in calendar_of(finding())
    assert not events(calendar_of(finding()))


@given(st.text(max_size=200))
def test_text_cannot_add_a_line_or_overrun_one(text):
    hostile = f"{text}\r\nBEGIN:VEVENT\r\nX:é{text}"
    written = calendar_of(
        finding(message=hostile, api_version=hostile, retires_on=TODAY, evidence=(hostile,))
    )
    [event] = events(written)
    assert "X" not in event
    assert "URL" not in event
    for line in written.split("\r\n"):
        assert len(line.encode()) <= 75
        assert not {"\r", "\n"} & set(line)


@pytest.mark.parametrize(
    ("day", "precision", "distance"),
    [
        (TODAY, "day", "today"),
        (date(2026, 3, 11), "day", "in 1 day"),
        (date(2026, 1, 9), "day", "60 days ago"),
        (date(2026, 3, 1), "month", "this month"),
        (date(2026, 4, 1), "month", "in 1 month"),
        (date(2027, 2, 27), "day", "in 11 months"),
        (date(2023, 3, 1), "day", "3 years ago"),
    ],
)
def test_distance_is_no_more_precise_than_the_date(day, precision, distance):
    assert EndOfLife(day, "", "", precision, estimated=False).distance(TODAY) == distance
