import pytest
from msgspec.structs import replace

from tests.helpers.references import NEW, OLD, RELEASES, shape
from tests.helpers.world import found, only, press

TO_4 = {"upgrade_to": {"azurerm": "4.0.0"}}


@pytest.fixture
def check(world):
    world.azurerm(RELEASES)

    def run(expression="1", body="", pin="3.0.0", **options):
        more = f'locals {{\n p = azurerm_press.one\n}}\noutput "o" {{\n value = {expression}\n}}\n'
        return world.terraform(pin, body, more, **options)

    return run


def test_a_removed_attribute_is_reported_at_the_reference(check):
    finding = only(check("azurerm_press.one.url", **TO_4), "upgrade-breaks")
    assert (finding.severity, finding.argument, finding.removed_in) == ("error", "url", "4.0.0")
    assert [(at.line, at.column, at.address) for at in finding.locations] == [(8, 10, "output.o")]
    assert "does not have url, which the code refers to" in finding.message
    assert finding.fix.summary == (
        "When you upgrade to 4.0.0, replace the reference to url with endpoint."
    )
    assert (finding.fix.argument, finding.fix.release) == ("endpoint", "4.0.0")


def test_it_is_info_until_the_upgrade_is_asked_for(check):
    assert only(check("azurerm_press.one.url"), "upgrade-breaks").severity == "info"


def test_the_pinned_release_lacks_it(check):
    removed = only(check("azurerm_press.one.url", pin="4.0.0"), "argument-unavailable")
    assert (removed.severity, removed.removed_in) == ("error", "4.0.0")
    assert removed.fix.summary == "Replace the reference to url with endpoint."
    early = only(check("azurerm_press.one.endpoint"), "argument-unavailable")
    assert (early.removed_in, early.fix.release) == (None, "4.0.0")


def test_writing_and_reading_an_argument_are_two_findings(check):
    findings = found(check("azurerm_press.one.force", "force = 1", **TO_4), "upgrade-breaks")
    assert [each.argument for each in findings] == ["force", "force"]
    assert len({each.id for each in findings}) == 2


@pytest.mark.parametrize(
    ("expression", "argument", "words"),
    [
        ("azurerm_press.one.belts[0]", "belts", "a set, and an index"),
        ("element(azurerm_press.one.belts, 0)", "belts", "a set, and an index"),
        ("concat(azurerm_press.one.belts, [])", "belts", "a set, and it is used as a list"),
        ("azurerm_press.one.rollers[0].width", "rollers", "a set, and an index"),
        ("azurerm_press.one.state[0].code", "state", "a string, and an index"),
        ("azurerm_press.one.plate[*].coat", "plate.coat", "does not have plate.coat"),
        ("azurerm_press.one.scale[0].type", "scale", "does not have scale,"),
        ("try(azurerm_press.one.serial, null)", "serial", "which the code refers to."),
        ("try(local.p.serial, null)", "serial", "try() silently gives its fallback"),
        ("try(local.p.serial, local.p.name)", "serial", "try() silently gives its fallback"),
        ("can(local.p.belts[0])", "belts", "can() silently gives false"),
        ('lookup(azurerm_press.one, "serial", "")', "serial", "lookup() silently gives"),
    ],
)
def test_what_an_upgrade_breaks(check, expression, argument, words):
    finding = only(check(expression, **TO_4), "upgrade-breaks")
    assert finding.argument == argument
    assert words in finding.message


@pytest.mark.parametrize(
    "expression",
    [
        "azurerm_press.one.belts",
        "azurerm_press.one.belts[*]",
        "tolist(azurerm_press.one.belts)[0]",
        "one(azurerm_press.one.rollers).width",
        "azurerm_press.one.rollers[*].width",
        "[for each in azurerm_press.one.rollers : each.width]",
        "azurerm_press.one.tags.anything",
        "azurerm_press.one.timeouts.create",
        "azurerm_press.one.misspelt",
        "azurerm_press.one.name[0]",
        "try(local.p.endpoint, local.p.url)",
        "try(local.p.url, local.p.endpoint)",
        "can(local.p.url) ? local.p.url : local.p.endpoint",
    ],
)
@pytest.mark.parametrize("pin", ["3.0.0", "4.0.0"])
def test_what_no_release_is_blamed_for(check, expression, pin):
    report = check(expression, pin=pin, **TO_4)
    assert not found(report, "upgrade-breaks") + found(report, "argument-unavailable")


def test_a_guard_that_is_already_at_work_is_meant(check):
    assert not found(check("try(local.p.serial, null)", pin="4.0.0"), "argument-unavailable")
    assert found(check("try(azurerm_press.one.serial, null)", pin="4.0.0"), "argument-unavailable")


def test_only_the_expression_that_takes_the_failing_step_is_reported(world):
    world.azurerm(RELEASES)
    more = "locals {\n a = azurerm_press.one.scale\n b = local.a[0].tier\n}\n"
    more += "locals {\n c = azurerm_press.one.belts\n d = local.c[0]\n}\n"
    findings = found(world.terraform("3.0.0", "", more, **TO_4), "upgrade-breaks")
    places = {each.argument: [at.address for at in each.locations] for each in findings}
    assert places == {"scale": ["local.a"], "belts": ["local.d"]}


def test_ignore_changes_in_a_resource_that_is_switched_off(check):
    body = "count = 0\nlifecycle {\n ignore_changes = [tags, force]\n}"
    finding = only(check(body=body, **TO_4), "upgrade-breaks")
    assert (finding.severity, finding.argument, finding.locations[0].line) == ("error", "force", 4)
    assert "which ignore_changes lists" in finding.message


def test_a_catalog_without_attributes_says_nothing(world):
    world.azurerm({"3.0.0": shape(*OLD, known=False), "4.0.0": shape(*NEW, known=False)})
    more = "locals {\n a = [azurerm_press.one.force, azurerm_press.one.belts[0]]\n}"
    assert not found(world.terraform("3.0.0", "", more, **TO_4), "upgrade-breaks")


def test_the_advice_to_upgrade_names_the_edits_of_references(world):
    world.azurerm(RELEASES | {"4.0.0": replace(shape(*NEW), calls=press("2025-01-01").calls)})
    world.retire("2024-01-01", "2025-06-01")
    more = "locals {\n a = [azurerm_press.one.disable_guard, azurerm_press.one.belts[0]]\n}"
    summary = only(world.terraform("3.0.0", "", more), "api-retiring").fix.summary
    assert "replace the reference to disable_guard with !guard_enabled" in summary
    assert "read tolist(belts) for belts" in summary
