import pytest

from tests.helpers.world import URL, day, found, only
from tracker.model.package_deprecations import PackageDeprecation

PRESS, MILL = "azure-mgmt-press", "azure-mgmt-mill"
LISTED = day("2022-08-16")


def test_the_finding_says_only_what_the_list_said_on_the_day(world):
    world.facts.append(
        PackageDeprecation(PRESS, LISTED, URL, None, day("2023-03-31"), day("2022-10-01"), MILL)
    )
    files = {"requirements.txt": PRESS}
    assert not found(world.check(files, "2022-08-15"), "deprecated")
    assert only(world.check(files, "2022-09-01"), "deprecated").message.endswith(
        "since 2022-08-16."
    )
    assert "ends on 2023-03-31" in only(world.check(files, "2022-10-01"), "deprecated").message
    finding = only(world.check(files), "deprecated")
    assert "ended on 2023-03-31" in finding.message
    assert (finding.severity, finding.retires_on) == ("info", None)
    assert finding.fix.summary == f"Move to {MILL}."


@pytest.mark.parametrize(
    ("pin", "is_deprecated"),
    [
        ("==3.0.0", True),
        ("==1.0.0", True),
        ("~=3.0", True),
        ("<3", True),
        ("==8.0.0b1", False),
        ("~=3.1", False),
        (">=2", False),
        ("", False),
        (" @ https://example.com/a.whl", False),
    ],
)
def test_where_only_old_releases_are_deprecated(world, pin, is_deprecated):
    world.facts.append(PackageDeprecation(PRESS, LISTED, URL, "3.0.0"))
    report = world.check({"requirements.txt": PRESS + pin})
    assert bool(found(report, "deprecated")) == is_deprecated


def test_a_deprecated_replacement_is_not_advised(world):
    world.facts.append(PackageDeprecation(PRESS, LISTED, URL, replacement=MILL))
    world.facts.append(PackageDeprecation(MILL, LISTED, URL))
    finding = only(world.check({"requirements.txt": PRESS}), "deprecated")
    assert "deprecated too" in finding.fix.summary
