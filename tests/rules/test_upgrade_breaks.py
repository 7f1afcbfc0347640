import pytest

from tests.helpers.world import URL, argument, found, only, press, rules, state
from tracker.errors import UsageError
from tracker.model.resources import Argument, Change, Outline, Shape

V = "2023-06-01"
OLD, NEW = Argument("old"), Argument("new")


def summary(finding):
    return finding.argument, finding.removed_in, finding.fix.release, finding.fix.argument


def test_an_absence_proves_nothing_where_the_list_is_incomplete(world):
    vague = Shape(press(V).calls, (), Outline(arguments_known=False))
    world.azurerm({"3.0.0": press(V, OLD), "4.0.0": vague})
    assert rules(world.terraform("3.0.0", "old = 1")) == []


@pytest.mark.parametrize("clue", ["mark", "guide", "property"])
def test_a_successor_is_found_from_each_kind_of_clue(world, clue):
    sets = "properties.size" if clue == "property" else None
    old = argument("old", sets, successor="new" if clue == "mark" else None)
    world.azurerm({"3.0.0": press(V, old), "4.0.0": press(V, argument("new", sets))})
    if clue == "guide":
        world.facts.append(
            Change("azurerm", "4.0.0", "azurerm_press", "renamed", URL, "old", "new")
        )
    assert summary(only(world.terraform("3.0.0", "old = 1"), "upgrade-breaks")) == (
        "old",
        "4.0.0",
        "4.0.0",
        "new",
    )


def test_a_name_respelt_in_the_same_release_is_the_successor(world):
    came = map(Argument, ["address_prefixes", "address_space"])
    world.azurerm({"3.0.0": press(V, Argument("address_prefix")), "4.0.0": press(V, *came)})
    assert (
        only(world.terraform("3.0.0", "address_prefix = 1"), "upgrade-breaks").fix.argument
        == "address_prefixes"
    )


def test_two_parts_of_one_property_do_not_succeed_each_other(world):
    tier, size = argument("tier", "sku.name"), argument("size", "sku.name")
    world.azurerm({"3.0.0": press(V, tier, size), "4.0.0": press(V, size)})
    assert only(world.terraform("3.0.0", "tier = 1"), "upgrade-breaks").fix.argument is None


def test_a_removed_block_is_reported_without_its_children(world):
    world.azurerm(
        {"3.0.0": press(V, Argument("belt", block=True), Argument("belt.width")), "4.0.0": press(V)}
    )
    assert (
        only(world.terraform("3.0.0", "belt {\n width = 1\n}"), "upgrade-breaks").argument == "belt"
    )


def test_a_removed_resource_names_its_successor(world):
    going = Shape(press(V).calls, (OLD,), Outline(deprecated=True, successor="azurerm_mill"))
    world.azurerm({"3.0.0": going, "4.0.0": {"azurerm_mill": press(V)}})
    assert summary(only(world.terraform("3.0.0", "old = 1"), "upgrade-breaks")) == (
        None,
        "4.0.0",
        "4.0.0",
        "azurerm_mill",
    )


def test_a_refused_value_is_shown_only_if_a_release_lists_it(world):
    modes = {"3.0.0": (), "3.1.0": ("Cold", "Hot"), "4.0.0": ("Cold",)}
    world.azurerm(
        {release: press(V, Argument("mode", values=values)) for release, values in modes.items()}
    )
    listed = only(world.terraform("3.0.0", 'mode = "hot"'), "upgrade-breaks")
    assert (listed.value, listed.removed_in) == ("Hot", "4.0.0")
    assert "hunter2" not in repr(
        only(world.terraform("3.0.0", 'mode = "hunter2"'), "upgrade-breaks")
    )


def test_a_newly_required_argument_counts_only_inside_a_block_in_use(world):
    belt = Argument("belt", block=True)
    world.azurerm(
        {"3.0.0": press(V, belt), "4.0.0": press(V, belt, Argument("belt.width", required=True))}
    )
    assert rules(world.terraform("3.0.0")) == []
    assert summary(only(world.terraform("3.0.0", "belt {}"), "upgrade-breaks"))[:2] == (
        "belt.width",
        None,
    )


def test_upgrade_to_judges_that_release_alone(world):
    world.azurerm(
        {"3.0.0": press(V, OLD), "4.0.0": press(V), "4.1.0": press(V), "4.2.0": press(V, OLD)}
    )
    broken = only(
        world.terraform("3.0.0", "old = 1", upgrade_to={"azurerm": "4.1.0"}), "upgrade-breaks"
    )
    assert (broken.severity, broken.removed_in) == ("error", "4.0.0")
    assert (
        found(
            world.terraform("3.0.0", "old = 1", upgrade_to={"azurerm": "4.2.0"}), "upgrade-breaks"
        )
        == []
    )
    with pytest.raises(UsageError, match=r"Nearest known: 4\.1\.0 and 4\.2\.0"):
        world.terraform("3.0.0", upgrade_to={"azurerm": "4.1.5"})


def test_a_block_can_move_to_a_resource_of_its_own(world):
    belt = Argument("belt", block=True, deprecated=True, successor="azurerm_belt")
    after = {"azurerm_press": press(V), "azurerm_belt": press(V)}
    world.azurerm({"3.0.0": press(V, belt, Argument("belt.width")), "4.0.0": after})
    finding = only(world.terraform("3.0.0", "belt {\n width = 1\n}"), "upgrade-breaks")
    assert summary(finding) == ("belt", "4.0.0", "4.0.0", "azurerm_belt")


def test_a_switch_that_is_off_is_replaced_where_it_has_a_successor(world):
    world.azurerm({"3.0.0": press(V, Argument("old", successor="new")), "4.0.0": press(V, NEW)})
    assert (
        "replace old with new"
        in only(world.terraform("3.0.0", "old = false"), "upgrade-breaks").fix.summary
    )


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        (
            argument("old", "properties.on", becomes={"true": "false", "false": "true"}),
            argument("new", "properties.on"),
            "new (with the opposite value)",
        ),
        (
            Argument("belt_disabled", successor="belt_enabled"),
            Argument("belt_enabled"),
            "belt_enabled (with the opposite value)",
        ),
        (
            Argument("old", successor="new"),
            Argument("new", values=("On", "Off")),
            "new replaces it, and takes one of On, Off",
        ),
        (
            argument("old", "properties.belt.width"),
            argument("belt", "properties.belt"),
            "replace old with belt; review it",
        ),
    ],
)
def test_a_successor_comes_with_how_its_value_differs(world, old, new, advice):
    world.azurerm({"3.0.0": press(V, old), "4.0.0": press(V, new)})
    assert (
        advice in only(world.terraform("3.0.0", f"{old.name} = true"), "upgrade-breaks").fix.summary
    )


def test_a_block_goes_with_its_switch(world):
    belt = Argument("belt", block=True)
    world.azurerm({"3.0.0": press(V, belt, Argument("belt.enabled")), "4.0.0": press(V, belt)})
    finding = only(world.terraform("3.0.0", "belt {\n enabled = false\n}"), "upgrade-breaks")
    assert "Delete belt (nothing is lost)" in finding.fix.summary


def test_a_resource_that_came_for_the_same_type_as_another_went_is_its_successor(world):
    world.azurerm({"3.0.0": press(V), "4.0.0": {"azurerm_presser": press(V)}})
    assert only(world.terraform("3.0.0"), "upgrade-breaks").fix.argument == "azurerm_presser"


def test_in_a_state_only_what_the_provider_cannot_have_filled_in_counts(world):
    arguments = [
        Argument("set"),
        Argument("zero"),
        Argument("usual", default="a"),
        Argument("read", computed=True),
    ]
    world.azurerm({"3.0.0": press(V, *arguments), "4.0.0": press(V)})
    attributes = {"set": True, "zero": False, "usual": "a", "read": "b"}
    report = world.check(state(attributes), pins={"azurerm": "3.0.0"})
    assert only(report, "upgrade-breaks").argument == "set"


def test_in_a_computed_block_of_a_state_only_optional_arguments_count(world):
    belt = Argument("belt", block=True, computed=True)
    world.azurerm(
        {
            "3.0.0": press(V, belt, Argument("belt.kind", required=True), Argument("belt.fast")),
            "4.0.0": press(V, belt),
        }
    )
    report = world.check(
        state({"belt": [{"kind": "flat", "fast": True}]}), pins={"azurerm": "3.0.0"}
    )
    assert only(report, "upgrade-breaks").argument == "belt.fast"


def test_a_successor_that_the_target_lacks_too_is_not_recommended(world):
    old, middle = Argument("old", successor="middle"), Argument("middle", successor="new")
    world.azurerm(
        {
            "3.0.0": press(V, old, middle),
            "4.0.0": press(V, middle),
            "5.0.0": press(V, NEW),
            "6.0.0": press(V),
        }
    )

    def advice(target):
        return only(
            world.terraform("3.0.0", "old = 1", upgrade_to={"azurerm": target}), "upgrade-breaks"
        ).fix.summary

    assert advice("4.0.0").startswith("Replace old with middle;")
    assert advice("4.0.0").endswith("This needs no upgrade.")
    assert advice("5.0.0").startswith("When you upgrade to 5.0.0, replace old with new;")
    assert advice("6.0.0") == "It becomes middle in 4.0.0, but 6.0.0 lacks that too."


def test_the_latest_deprecation_mark_is_believed(world):
    both = (Argument("slip"), NEW)
    marked = [press(V, Argument("old", successor=name), *both) for name in ("slip", "new")]
    world.azurerm({"3.0.0": marked[0], "3.1.0": marked[1], "4.0.0": press(V, *both)})
    assert only(world.terraform("3.0.0", "old = 1"), "upgrade-breaks").fix.argument == "new"


def test_a_dissolved_block_says_where_its_parts_went(world):
    before = press(V, Argument("addons", block=True), argument("addons.size", "properties.size"))
    world.azurerm({"3.0.0": before, "4.0.0": press(V, argument("size", "properties.size"))})
    finding = only(world.terraform("3.0.0", "addons {\n size = 1\n}"), "upgrade-breaks")
    assert finding.fix.summary == "When you upgrade to 4.0.0, replace addons.size with size."
