import pytest

from tests.helpers.world import argument, found, only, press

STABLE, PREVIEW = "2023-06-01", "2024-01-01-preview"


@pytest.fixture
def presses(world):
    stable = ["properties.size", "properties.mode=Cold"]
    world.type(
        {STABLE: stable, PREVIEW: [*stable, "properties.mode=Hot", "properties.filter.mesh"]}
    )
    return world


def test_a_block_is_reported_once_at_its_own_line(presses):
    finding = only(presses.bicep(PREVIEW, "size: 1\nfilter: {\nmesh: 2\n}"), "preview-only")
    assert (finding.property, finding.severity, finding.locations[0].line) == (
        "properties.filter",
        "warning",
        5,
    )


def test_a_value_is_named_in_the_catalogs_spelling(presses):
    assert only(presses.bicep(PREVIEW, "mode: 'hot'"), "preview-only").value == "Hot"


@pytest.mark.parametrize(
    "properties", ["mode: 'cold'", "mode: 'unlisted'", "unheard: 1", "filter: null"]
)
def test_stable_unknown_and_null_settings_raise_nothing(presses, properties):
    assert found(presses.bicep(PREVIEW, properties), "preview-only") == []


def test_a_preview_property_on_a_stable_version_is_pointed_out(presses):
    finding = only(presses.bicep(STABLE, "filter: {}"), "preview-only")
    assert f"{STABLE} does not have it" in finding.fix.summary


@pytest.mark.parametrize(("as_of", "severity"), [("2025-12-31", "warning"), ("2026-01-02", "info")])
def test_a_preview_type_is_info_once_there_is_nowhere_to_go(world, as_of, severity):
    world.type({PREVIEW: ["properties.size"]})
    finding = only(world.bicep(PREVIEW, "size: 1", as_of=as_of), "preview-only")
    assert (finding.property, finding.severity) == (None, severity)


def test_an_argument_is_judged_by_the_value_that_it_becomes(presses):
    presses.azurerm(
        {"3.0.0": press(PREVIEW, argument("heated", "properties.mode", becomes={"true": "Hot"}))}
    )
    finding = only(presses.terraform("3.0.0", "heated = true"), "preview-only")
    assert (finding.argument, finding.property, finding.value) == (
        "heated",
        "properties.mode",
        "Hot",
    )


def test_a_doubtful_mapping_raises_nothing(presses):
    presses.azurerm(
        {"3.0.0": press(PREVIEW, argument("mesh", "properties.filter.mesh", doubtful=True))}
    )
    assert found(presses.terraform("3.0.0", "mesh = 2"), "preview-only") == []
