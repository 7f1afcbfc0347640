import pytest

from tests.helpers.world import argument, day, found, only, press
from tracker.model.next_major import WHOLE_RESOURCE, NextMajor, SchemaChange
from tracker.model.resources import Change, During

GUIDE = "https://example.com/guide"
DATES = {"4.0.0": "2024-01-01", "4.1.0": "2024-06-01", "5.0.0": "2025-06-01"}
BEFORE, AFTER = "2025-01-01", "2025-07-01"


@pytest.fixture
def orchard(world):
    """`old` gives way to `new` in 5.0.0, which also drops `quiet` without a word."""
    old, new = argument("old", deprecated=True, successor="new"), argument("new")
    four = press("2024-01-01", old, new, argument("quiet"), argument("size"))
    five = press("2024-01-01", new, argument("size", required=True), argument("quiet_enabled"))
    world.azurerm({"4.0.0": four, "4.1.0": four, "5.0.0": five}, DATES)
    return world


def switch(world, *changes, since="4.1.0"):
    entries = tuple(During(change, ((since, "4.1.0"),)) for change in changes)
    world.facts.append(NextMajor("azurerm", "azurerm_press", entries))


def guide(world, name, known_on, **options):
    change = Change(
        "azurerm",
        "5.0.0",
        "azurerm_press",
        "removed",
        GUIDE,
        name,
        **options,
        known_on=day(known_on),
    )
    world.facts.append(change)


def constraint(text):
    provider = f'azurerm = {{ source = "hashicorp/azurerm", version = "{text}" }}'
    return f"terraform {{\n required_providers {{\n {provider}\n }}\n}}\n"


def test_a_finding_keeps_its_id_when_the_release_comes_out(orchard):
    switch(orchard, SchemaChange("old"))
    guide(orchard, "old", "2024-02-01")
    early, late = (
        only(orchard.terraform("4.0.0", "old = 1\nsize = 1", as_of=as_of), "upgrade-breaks")
        for as_of in (BEFORE, AFTER)
    )
    assert (early.id, early.severity, early.removed_in) == (late.id, "info", "5.0.0")
    assert early.message == (
        f"{late.message} That release is not out yet, and may still change: "
        "this comes from its upgrade guide and the provider's source at 4.1.0."
    )
    assert GUIDE in early.evidence
    assert (early.fix.argument, early.fix.release) == ("new", None)
    assert "needs no upgrade" in early.fix.summary


@pytest.mark.parametrize(
    ("lock", "allowed", "options", "severity"),
    [
        (None, ">= 4.0", {}, "warning"),
        (None, "~> 4.0", {}, "info"),
        ("4.1.0", ">= 4.0", {}, "info"),
        ("4.7.0", ">= 4.0", {}, "info"),
        (None, ">= 4.0", {"pins": {"azurerm": "4.1.0"}}, "info"),
    ],
)
def test_a_warning_where_nothing_holds_the_root_back(orchard, lock, allowed, options, severity):
    switch(orchard, SchemaChange("size", argument("size", required=True)))
    finding = only(orchard.terraform(lock, "", constraint(allowed), **options), "upgrade-breaks")
    assert (finding.argument, finding.severity) == ("size", severity)
    assert "this comes from the provider's source at 4.1.0." in finding.message
    assert ('"< 5.0.0"' in finding.fix.summary) == (severity == "warning")


@pytest.mark.parametrize(
    ("as_of", "arguments"),
    [("2024-05-31", []), ("2024-06-01", ["old"]), ("2024-09-01", ["old", "quiet"])],
)
def test_only_what_was_known_on_the_day_counts(orchard, as_of, arguments):
    switch(orchard, SchemaChange("old"))
    guide(orchard, "quiet", "2024-09-01")
    findings = found(
        orchard.terraform("4.0.0", "old = 1\nquiet = 1", as_of=as_of), "upgrade-breaks"
    )
    assert sorted(finding.argument for finding in findings) == arguments


def test_a_successor_that_is_not_out_yet_is_only_quoted(orchard):
    guide(orchard, "quiet", "2024-09-01", successor="quiet_enabled")
    finding = only(orchard.terraform("4.1.0", "quiet = 1"), "upgrade-breaks")
    assert finding.message.endswith("this comes from its upgrade guide.")
    assert finding.fix.argument is None
    assert finding.fix.summary.startswith("When you upgrade, use quiet_enabled in its place")


def test_the_real_release_lends_no_successor(orchard):
    guide(orchard, "quiet", "2024-09-01")
    finding = only(orchard.terraform("4.1.0", "quiet = 1"), "upgrade-breaks")
    assert "quiet_enabled" not in finding.fix.summary


def test_a_removed_resource_is_reported_once(orchard):
    switch(orchard, SchemaChange(WHOLE_RESOURCE))
    finding = only(orchard.terraform("4.1.0", "old = 1"), "upgrade-breaks")
    assert finding.message.startswith("azurerm 5.0.0 does not accept azurerm_press.")


def test_a_chosen_release_is_judged_alone(orchard):
    switch(orchard, SchemaChange("old"))
    report = orchard.terraform("4.0.0", "old = 1", upgrade_to={"azurerm": "4.1.0"})
    assert found(report, "upgrade-breaks") == []
