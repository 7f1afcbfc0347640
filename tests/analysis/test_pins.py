import pytest

from tests.helpers.world import only, press
from tracker.model.resources import Outline, Shape

OLD = "2022-01-01"


@pytest.fixture(autouse=True)
def _releases(world):
    world.retire(OLD, "2024-01-01")
    releases = dict.fromkeys(["3.0.0", "3.1.0", "4.0.0", "4.1.0"], press(OLD))
    world.azurerm(releases, {"4.1.0": "2025-06-01"})


def constrained(version):
    return f'terraform {{\n required_providers {{\n azurerm = {{ version = "{version}" }}\n }}\n}}'


@pytest.mark.parametrize(
    ("lock", "more", "release", "assumed"),
    [
        ("3.0.0", "", "3.0.0", False),
        ("4.1.0", "", "4.1.0", False),
        ("9.0.0", "", "4.1.0", True),
        (None, "", "4.0.0", True),
        (None, constrained("~> 3.0"), "3.1.0", True),
        (None, constrained(">= 4.1"), "4.1.0", True),
        (None, constrained("~> 9.0"), "4.1.0", True),
    ],
)
def test_what_rests_on_an_assumed_pin_is_at_most_a_warning(world, lock, more, release, assumed):
    report = world.terraform(lock, more=more)
    assert [(root.release, root.assumed) for root in report.roots] == [(release, assumed)]
    assert only(report, "api-retired").severity == ("warning" if assumed else "error")
    assert bool(report.notes) == assumed


def test_pin_overrides_the_files_and_keeps_the_findings_id(world):
    overridden = only(world.terraform("3.0.0", pins={"azurerm": "4.0.0"}), "api-retired")
    assert (overridden.release, overridden.id) == (
        "4.0.0",
        only(world.terraform("3.0.0"), "api-retired").id,
    )


def test_a_pin_older_than_the_catalog_is_unresolved(world):
    [place] = world.terraform("1.44.0").unresolved
    assert place.explanation == "no release in the catalog matches the pin: azurerm 1.44.0"


def test_a_resource_whose_calls_are_not_known_is_unresolved_unless_it_makes_none(world):
    world.facts.clear()
    world.azurerm(
        {
            "3.0.0": {
                "azurerm_press": Shape(),
                "azurerm_local": Shape(outline=Outline(data_plane=True)),
            }
        }
    )
    more = 'resource "azurerm_local" "one" {}\nresource "azurerm_unheard" "one" {}'
    assert [place.detail for place in world.terraform("3.0.0", more=more).unresolved] == [
        "azurerm_press",
        "azurerm_unheard",
    ]
