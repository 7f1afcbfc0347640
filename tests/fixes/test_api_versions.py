import pytest

from tests.helpers.world import PRESS, URL, argument, day, found, only, press
from tracker.model.arm import PublishedVersion
from tracker.model.resources import Argument, Call, Shape

OLD, NEXT, LATER, STABLE = (
    "2022-01-01-preview",
    "2022-06-01-preview",
    "2023-01-01-preview",
    "2023-06-01",
)
TURBO = argument("turbo", "properties.turbo")


@pytest.fixture
def retiring(world):
    world.type({OLD: ["properties.turbo"], NEXT: [], LATER: ["properties.turbo"], STABLE: []})
    world.retire(OLD, "2025-06-01", caveat="Mind the gap.")
    return world


def test_a_fix_skips_releases_on_another_announced_retirement(retiring):
    retiring.retire(NEXT, "2030-01-01")
    retiring.azurerm(
        {"3.0.0": press(OLD), "3.1.0": press(NEXT), "3.2.0": press(LATER), "4.0.0": press(STABLE)}
    )
    report = retiring.terraform("3.0.0")
    fix = only(report, "api-retiring").fix
    assert (fix.release, fix.stable_release) == ("3.2.0", "4.0.0")
    assert fix.summary.endswith("Mind the gap.")
    assert report.roots[0].recommended == "3.2.0"


def test_a_release_that_was_not_out_yet_is_no_fix(retiring):
    retiring.azurerm({"3.0.0": press(OLD), "4.0.0": press(STABLE)}, {"4.0.0": "2025-01-02"})
    assert only(retiring.terraform("3.0.0"), "api-retiring").fix.release is None
    assert (
        only(retiring.terraform("3.0.0", as_of="2025-01-02"), "api-retiring").fix.release == "4.0.0"
    )


def test_a_fix_keeps_what_is_in_use_under_any_name_and_names_the_edits(retiring):
    renamed, needed = argument("boost", "properties.turbo"), argument("size", required=True)
    retiring.azurerm(
        {"3.0.0": press(OLD, TURBO), "4.0.0": press(STABLE), "4.1.0": press(LATER, renamed, needed)}
    )
    report = retiring.terraform("3.0.0", "turbo = true")
    fix = only(report, "api-retiring").fix
    assert (fix.release, fix.stable_release) == ("4.1.0", None)
    assert "replace turbo with boost and set size by hand (it is required" in fix.summary
    assert found(report, "stranded") == []


def test_stranded_names_the_ways_out_and_only_the_declarations_that_are_stuck(retiring):
    retiring.azurerm({"3.0.0": press(OLD, TURBO), "4.0.0": press(STABLE)})
    report = retiring.terraform("3.0.0", "turbo = true", 'resource "azurerm_press" "plain" {}')
    finding = only(report, "stranded")
    assert finding.fix.api_version == LATER
    assert "turbo is still preview-only" in finding.fix.summary
    assert f"through azapi as {PRESS}@{LATER}" in finding.fix.summary
    assert [place.address for place in finding.locations] == ["azurerm_press.one"]
    assert report.roots[0].recommended is None


def test_a_switch_that_is_off_strands_nobody(retiring):
    retiring.azurerm({"3.0.0": press(OLD, TURBO), "4.0.0": press(STABLE)})
    report = retiring.terraform("3.0.0", "turbo = false")
    assert found(report, "stranded") == []
    assert only(report, "api-retiring").fix.release == "4.0.0"
    assert only(report, "preview-only").severity == "info"
    assert "Delete turbo (nothing is lost)" in only(report, "upgrade-breaks").fix.summary


def test_with_no_release_that_leaves_nobody_is_stranded(retiring):
    retiring.azurerm({"3.0.0": press(OLD, TURBO), "3.1.0": press(OLD, TURBO)})
    report = retiring.terraform("3.0.0", "turbo = true")
    assert found(report, "stranded") == []
    assert "No release of azurerm has left" in only(report, "api-retiring").fix.summary


def test_the_recommended_release_fixes_the_whole_root_and_says_what_else_breaks(retiring):
    def release(one, other, *arguments):
        belt = Shape((Call(f"{PRESS}/belts", other, own=True),), arguments)
        return {"azurerm_press": press(one), "azurerm_belt": belt}

    retiring.azurerm(
        {
            "3.0.0": release(OLD, OLD, Argument("width")),
            "3.1.0": release(STABLE, OLD),
            "3.2.0": release(OLD, STABLE, Argument("width")),
            "3.3.0": release(STABLE, STABLE, Argument("width")),
        }
    )
    report = retiring.terraform("3.0.0", more='resource "azurerm_belt" "one" {\n width = 3\n}')
    fixes = {finding.resource: finding.fix for finding in found(report, "api-retiring")}
    assert (fixes["azurerm_press"].release, fixes["azurerm_belt"].release) == ("3.1.0", "3.2.0")
    assert "also breaks azurerm_belt (width)" in fixes["azurerm_press"].summary
    assert report.roots[0].recommended == "3.3.0"


@pytest.mark.parametrize(
    ("properties", "as_of", "version"),
    [
        ("", "2025-01-01", "2024-01-01"),
        ("", "2025-03-01", "2024-12-01"),
        ("mode: 'cold'", "2025-03-01", "2024-01-01"),
        ("turbo: true", "2025-01-01", "2024-12-02-preview"),
        ("typo: true", "2025-03-01", "2024-12-01"),
    ],
)
def test_a_version_fix_prefers_stable_then_settled_and_keeps_what_is_used(
    world, properties, as_of, version
):
    cold, hot, turbo = "properties.mode=Cold", "properties.mode=Hot", "properties.turbo"
    world.type(
        {
            OLD: [cold, turbo],
            "2024-01-01": [cold],
            "2024-12-01": [hot],
            "2024-12-02-preview": [turbo],
        }
    )
    world.retire(OLD, "2024-01-01")
    assert only(world.bicep(OLD, properties, as_of=as_of), "api-retired").fix.api_version == version


@pytest.mark.parametrize(
    ("entered_on", "fix"), [("2023-09-01", None), ("2024-06-01", STABLE), ("2023-01-01", STABLE)]
)
def test_a_version_counts_from_its_entry_only_where_that_is_believable(world, entered_on, fix):
    world.type({OLD: [], STABLE: []})
    world.facts.append(
        PublishedVersion("Microsoft.Orchard", "orchard", STABLE, False, URL, day(entered_on))
    )
    assert only(world.bicep(OLD, as_of="2023-08-01"), "api-preview").fix.api_version == fix


def test_a_template_is_stranded_by_a_dropped_property_and_told_what_came_instead(world):
    world.type(
        {"2020-01-01": ["properties.status"], STABLE: ["properties.state", "properties.size"]}
    )
    world.retire("2020-01-01", "2030-01-01")
    finding = only(world.bicep("2020-01-01", "status: 'on'"), "stranded")
    assert finding.severity == "warning"
    assert "perhaps renamed to state" in finding.fix.summary


@pytest.mark.parametrize(
    ("properties", "off"),
    [
        ("turbo: false", True),
        ("proxy: { enabled: false, mode: 'a' }", True),
        ("proxy: { fast: false }", True),
        ("proxy: { fast: false, mode: 'a' }", False),
        ("proxy: {}", False),
    ],
)
def test_what_is_off_is_info_and_does_not_keep_a_template_on_previews(world, properties, off):
    previews = [
        "properties.turbo",
        *(f"properties.proxy.{name}" for name in ("enabled", "fast", "mode")),
    ]
    world.type({OLD: previews, LATER: previews, STABLE: ["properties.size"]})
    report = world.bicep(OLD, properties, as_of="2023-12-01")
    fix = only(report, "api-preview").fix
    assert (fix.api_version, "which is off" in fix.summary) == (STABLE if off else LATER, off)
    assert only(report, "preview-only").severity == ("info" if off else "warning")


@pytest.mark.parametrize(
    ("options", "value", "stuck"),
    [
        ({"needless": ("true",)}, "true", False),
        ({"needless": ("*",)}, "var.any", False),
        ({"default": "v1"}, '"v1"', False),
        ({"default": "v1"}, '"v2"', True),
        ({"default": "true"}, "false", True),
        ({}, "[]", False),
    ],
)
def test_only_what_would_be_lost_strands(retiring, options, value, stuck):
    retiring.azurerm({"3.0.0": press(OLD, Argument("mode", **options)), "4.0.0": press(STABLE)})
    assert bool(found(retiring.terraform("3.0.0", f"mode = {value}"), "stranded")) == stuck


@pytest.mark.parametrize(
    "body", ['mode = "Old"', "belt {\n enabled = true\n}", "legacy {\n size = 1\n}"]
)
def test_what_lives_on_in_another_form_strands_nobody(retiring, body):
    belt, size = Argument("belt", block=True), argument("size", "properties.size")
    before = [
        Argument("mode", values=("Old",), renamed=(("Old", "New"),)),
        belt,
        Argument("belt.enabled"),
    ]
    before += [
        Argument("legacy", block=True, deprecated=True),
        argument("legacy.size", "properties.size"),
        size,
    ]
    retiring.azurerm(
        {
            "3.0.0": press(OLD, *before),
            "4.0.0": press(STABLE, Argument("mode", values=("New",)), belt, size),
        }
    )
    assert only(retiring.terraform("3.0.0", body), "api-retiring").fix.release == "4.0.0"


def test_a_resource_that_is_removed_on_its_old_version_is_told_which_to_use(retiring):
    both = {"azurerm_press": press(OLD), "azurerm_new_press": press(STABLE)}
    retiring.azurerm({"3.0.0": both, "4.0.0": {"azurerm_new_press": press(STABLE)}})
    report = retiring.terraform("3.0.0")
    for rule in ("api-retiring", "stranded"):
        assert "removes it. Move to azurerm_new_press." in only(report, rule).fix.summary
