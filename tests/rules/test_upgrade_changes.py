import pytest

from tests.helpers.world import argument, found, only, press, rules, state
from tracker.analysis.behaviour_changes import every_behaviour_change
from tracker.model.resources import PROVIDER_BLOCK, Argument, Shape

V = "2023-06-01"
UPGRADE = {"upgrade_to": {"azurerm": "4.0.0"}}
BLOCK = Argument("rule", block=True, type="list")


def text(name, **options):
    return Argument(name, type="string", **options)


def flag(name, **options):
    return argument(name, type="bool", **options)


def changes(world, *releases):
    """From the last release but one to the last."""
    numbers = ["2.0.0", "3.0.0", "4.0.0"][-len(releases) :]
    world.azurerm({n: press(V, *each) for n, each in zip(numbers, releases, strict=True)})
    view = world.view()
    timeline = view.resource("azurerm", "azurerm_press")
    old, new = map(timeline.releases.only, numbers[-2:])
    return [(c.kind, c.name, c.keep) for c in every_behaviour_change(timeline, old, new, view)]


def test_a_changed_default_is_a_warning_only_when_the_upgrade_is_asked_for(world):
    after = text("sku", default="Standard", forces_replacement=True)
    world.azurerm({"3.0.0": press(V, text("sku", default="Basic")), "4.0.0": press(V, after)})
    assert rules(world.terraform("3.0.0")) == []
    finding = only(world.terraform("3.0.0", **UPGRADE), "upgrade-changes")
    assert (finding.severity, finding.argument) == ("warning", "sku")
    assert 'from "Basic" to "Standard"; a change of it replaces the resource' in finding.message
    assert 'set sku = "Basic"' in finding.fix.summary


@pytest.mark.parametrize(
    ("body", "lines"),
    [
        ("", []),
        ("rule {}", [2]),
        ('rule { port = "a" }\nrule { port = null }', [3]),
        ("rule { port = var.unknown }", []),
        ('rule { range = "a" }', []),
        ("count = 0\nrule {}", []),
    ],
)
def test_it_concerns_each_block_that_leaves_the_argument_out(world, body, lines):
    def release(default):
        port = text("rule.port", default=default, conflicts_with=("rule.range",))
        return press(V, BLOCK, port, text("rule.range"))

    world.azurerm({"3.0.0": release("a"), "4.0.0": release("b")})
    findings = found(world.terraform("3.0.0", body, **UPGRADE), "upgrade-changes")
    assert [at.line for each in findings for at in each.locations] == lines


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (flag("a"), flag("a", default="true"), [("default", "a", "false")]),
        (flag("a"), flag("a", default="false"), []),
        (flag("a", default="true"), flag("a"), [("default", "a", "true")]),
        (text("a", computed=True), text("a", default="x"), [("default", "a", None)]),
        (text("a", default="x"), text("a", computed=True), []),
        (Argument("a"), Argument("a", default="false"), []),
        (Argument("a", default="x"), Argument("a"), []),
        (
            flag("enable_a", successor="a_enabled"),
            flag("a_enabled", default="true"),
            [("default", "a_enabled", "false")],
        ),
        (flag("disable_a", successor="a_enabled"), flag("a_enabled", default="true"), []),
        (
            flag("a", sets="access", becomes={"true": "On", "false": "Off"}, default="true"),
            argument("b", "access", type="string", values=("On", "Off"), default="Off"),
            [("default", "b", "On")],
        ),
        (text("a"), text("a", forces_replacement=True), [("replacement", "a", None)]),
        (Argument("a"), text("a", forces_replacement=True), []),
    ],
)
def test_what_counts_as_a_change(world, before, after, expected):
    assert changes(world, [before], [after]) == expected


@pytest.mark.parametrize(("default", "keep"), [("true", []), ("false", ["false"])])
def test_a_default_is_followed_through_the_releases_that_have_both_names(world, default, keep):
    both = [
        flag("enable_a", computed=True, deprecated=True, successor="a_enabled"),
        flag("a_enabled", computed=True),
    ]
    first, last = flag("enable_a", default=default), flag("a_enabled", default="true")
    assert [each[2] for each in changes(world, [first], both, [last])] == keep


def test_a_default_that_does_not_translate_is_the_one_that_its_successor_began_with(world):
    old = flag("skip", deprecated=True, successor="mode")
    first, last = (text("mode", values=("all", "none"), default=each) for each in ("all", "none"))
    world.azurerm({"2.0.0": press(V, old), "3.0.0": press(V, old, first), "4.0.0": press(V, last)})
    assert (
        'set mode = "all"'
        in only(world.terraform("2.0.0", **UPGRADE), "upgrade-changes").fix.summary
    )
    assert "upgrade-changes" not in rules(world.terraform("2.0.0", "skip = true", **UPGRADE))


def test_a_state_does_not_show_what_is_left_out(world):
    world.azurerm({n: press(V, text("sku", default=n)) for n in ("3.0.0", "4.0.0")})
    assert rules(world.check(state({"sku": "3.0.0"}), pins={"azurerm": "3.0.0"}, **UPGRADE)) == []


def test_an_argument_that_only_starts_to_force_replacement_is_info(world):
    after = text("kind", forces_replacement=True)
    world.azurerm({"3.0.0": press(V, text("kind")), "4.0.0": press(V, after)})
    report = world.terraform("3.0.0", 'kind = "Old"', **UPGRADE)
    assert only(report, "upgrade-changes").severity == "info"


def test_a_value_that_must_change_may_replace_the_resource(world):
    before = text("kind", values=("Old", "New"), forces_replacement=True)
    after = text("kind", values=("New",), forces_replacement=True)
    world.azurerm({"3.0.0": press(V, before), "4.0.0": press(V, after)})
    assert rules(world.terraform("3.0.0", 'kind = "New"', **UPGRADE)) == []
    report = world.terraform("3.0.0", 'kind = "Old"', **UPGRADE)
    assert rules(report) == ["upgrade-breaks", "upgrade-changes"]


@pytest.mark.parametrize(
    ("provider", "target", "arguments"),
    [
        ("", "4.0.0", ["subscription_id"]),
        ("subscription_id = var.id", "4.0.0", []),
        ("", "4.35.0", []),
        ("", "5.0.0", ["features.press.purge", "registrations"]),
        ('registrations = "all"', "5.0.0", ["features.press.purge"]),
    ],
)
def test_the_provider_block(world, provider, target, arguments):
    def release(purge, *more):
        features = [flag(f"features.{name}.purge", default=purge) for name in ("press", "mill")]
        return {"azurerm_press": press(V), PROVIDER_BLOCK: Shape(arguments=(*features, *more))}

    four = release("true", text("registrations", default="legacy"))
    five = release("false", text("registrations", default="none"))
    world.azurerm({"3.0.0": release("true"), "4.0.0": four, "4.35.0": four, "5.0.0": five})
    more = f'provider "azurerm" {{\nfeatures {{}}\n{provider}\n}}'
    report = world.terraform("3.0.0", more=more, upgrade_to={"azurerm": target})
    assert sorted(each.argument for each in found(report, "upgrade-changes")) == arguments
