"""Code that moves makes no event, and takes its history along."""

import pytest

from tests.helpers.clusters import OLD_PREVIEW, azapi, bicep
from tests.helpers.roots import BYSTANDER, CLUSTER, arm, module_call

INFRA = 'paths = "infra"\n'
WAIVER = '[[teams.waivers]]\nowner = "ops"\nreason = "Planned"\nexpires = 2025-01-31\n'
REMOTE = module_call("azapi", "example/network/azurerm", "network")


def kinds(events):
    return [event["kind"] for event in events]


def move(site, old, new):
    (site.folder / old).rename(site.folder / new)


def as_shape_1(site):
    """Takes out of the state what the last release did not write."""
    paths = ["$.seen", "$.shape"]
    paths += (f'$.findings."{key}".trace' for key in site.query("SELECT id FROM open_findings"))
    for path in paths:
        site.query(f"UPDATE teams SET memory = json_remove(memory, '{path}')")


@pytest.mark.parametrize("after_upgrade", [False, True])
def test_a_moved_root_is_no_event_and_its_countdown_goes_on(site, after_upgrade):
    site.configure(INFRA)
    site.step({"infra/app/main.tf": azapi() + REMOTE})
    [old] = site.query("SELECT id FROM open_findings")
    if after_upgrade:
        as_shape_1(site)
    move(site, "infra/app", "infra/prod")
    assert site.step() == []
    assert site.query("SELECT id FROM open_findings") not in ([], [old])
    move(site, "infra/prod", "infra/live")
    assert kinds(site.step(day="2025-02-01")) == ["countdown"]


@pytest.mark.parametrize(
    ("edit", "expected"),
    [
        ({"infra/.gitignore": "app/"}, "no-longer-checked"),
        ({"infra/app/main.tf": None}, "resolved"),
    ],
)
def test_the_first_run_after_an_upgrade_tells_ignored_from_deleted(site, edit, expected):
    site.configure(INFRA)
    site.step(BYSTANDER | {"infra/app/main.tf": azapi()})
    as_shape_1(site)
    assert kinds(site.step(edit)) == [expected]
    assert site.step() == []


def test_a_copy_is_new_even_beside_a_move(site):
    site.configure(INFRA)
    site.step({"infra/app/main.tf": azapi()})
    assert kinds(site.step({"infra/copy/main.tf": azapi()})) == ["new"]
    move(site, "infra/app", "infra/app2")
    [event] = site.step({"infra/third/main.tf": azapi()})
    assert (event["kind"], event["places"]) == ("new", ["infra/third/main.tf:1"])


def test_a_copy_of_what_is_then_ignored_is_new(site):
    site.configure(INFRA)
    site.step({"infra/app/main.tf": azapi()})
    events = site.step({"infra/copy/main.tf": azapi(), "infra/.gitignore": "app/"})
    assert sorted(kinds(events)) == ["new", "no-longer-checked"]


def test_joining_a_root_that_has_the_same_finding_is_no_event(site):
    site.configure(INFRA)
    second = azapi().replace('"aks"', '"second"')
    site.step({"infra/a/main.tf": azapi(), "infra/b/main.tf": second})
    assert site.step({"infra/b/main.tf": None, "infra/a/second.tf": second}) == []


def test_rewriting_it_for_another_tool_is_no_event(site):
    site.configure(INFRA)
    site.step({"infra/main.json": arm({"type": CLUSTER, "apiVersion": OLD_PREVIEW, "name": "a"})})
    assert site.step({"infra/main.json": None, "infra/main.bicep": bicep()}) == []


def test_a_renamed_repository_is_no_event(site, github):
    repository = github("example/network")
    repository.commit({"main.bicep": bicep(), "app/main.tf": azapi() + REMOTE})
    for name, expected in (("net", ["new", "new", "unresolved"]), ("network", [])):
        site.configure(f'repositories = [{{ url = "{repository.path}", name = "{name}" }}]')
        assert sorted(kinds(site.step())) == expected


@pytest.mark.parametrize("selector", ['id = "{id}"', 'rule = "api-retiring"\nfile = "infra/app"'])
def test_a_waiver_follows_moves_until_it_expires_and_covers_no_copy(site, selector):
    site.configure(INFRA)
    site.step({"infra/app/main.tf": azapi() + REMOTE})
    [old] = site.query("SELECT id FROM open_findings")
    places = f'{WAIVER}rule = "unresolved"\nfile = "infra/app"\n'
    site.configure(INFRA + places + WAIVER + selector.format(id=old))
    site.step()
    for before, after in (("app", "prod"), ("prod", "live")):
        move(site, f"infra/{before}", f"infra/{after}")
        assert site.step() + site.step() == []
        assert len(site.report()["waived"]) == 2
    assert "has followed code that moved" in site.page()
    assert kinds(site.step({"infra/copy/main.tf": azapi()})) == ["new"]
    assert kinds(site.step(day="2025-02-01")).count("waiver-expired") == 2


def test_a_waived_finding_that_is_ignored_is_told_when_the_waiver_ends(site):
    site.configure(f'{INFRA}{WAIVER}rule = "api-retiring"')
    site.step(BYSTANDER | {"infra/app/main.tf": azapi()})
    assert site.step({"infra/.gitignore": "app/"}) == []
    assert "Waived by ops until 2025-01-31" in site.page()
    assert kinds(site.step(day="2025-02-01")) == ["no-longer-checked"]


@pytest.mark.parametrize("file", [None, "infra/app", "example.com/aks*"])
def test_wrapping_in_a_module_that_is_read_keeps_the_waiver(site, github, file):
    module = github("example/aks")
    module.commit({"main.tf": azapi()}, tag="v1")
    comment = "" if file else "# aztrack: waive api-retiring owner=a expires=2025-01-31 reason=b\n"
    waiver = f'{WAIVER}rule = "api-retiring"\nfile = "{file}"' if file else ""
    mapped = f'modules = [{{ source = "example.com/aks", url = "{module.path}" }}]'
    site.configure(INFRA + waiver, mapped)
    site.step({"infra/app/main.tf": comment + azapi()})
    call = module_call("azapi", "git::https://example.com/aks.git?ref=v1")
    assert site.step({"infra/app/main.tf": comment + call}) == []
    assert (len(site.report()["waived"]), site.report()["findings"]) == (1, [])
