from tests.helpers.world import only, press, rules
from tracker.model.resources import Argument

V = "2023-06-01"
OLD, NEW = Argument("old"), Argument("new")


def summary(finding):
    return finding.argument, finding.removed_in, finding.fix.release, finding.fix.argument


def test_an_argument_that_leaves_and_returns(world):
    world.azurerm(
        {"3.0.0": press(V, OLD), "4.0.0": press(V), "4.1.0": press(V), "4.2.0": press(V, OLD)}
    )
    ahead = only(world.terraform("3.0.0", "old = 1"), "upgrade-breaks")
    within = only(world.terraform("4.1.0", "old = 1"), "argument-unavailable")
    assert (ahead.severity, within.severity) == ("info", "error")
    assert summary(ahead) == summary(within) == ("old", "4.0.0", "4.2.0", None)


def test_an_argument_that_has_not_come_yet(world):
    world.azurerm({"3.0.0": press(V), "3.1.0": press(V, NEW)})
    assert summary(only(world.terraform("3.0.0", "new = 1"), "argument-unavailable")) == (
        "new",
        None,
        "3.1.0",
        None,
    )


def test_a_name_that_no_release_has_is_not_ours_to_report(world):
    world.azurerm({"3.0.0": press(V), "4.0.0": press(V)})
    assert rules(world.terraform("3.0.0", "typo = 1")) == []
