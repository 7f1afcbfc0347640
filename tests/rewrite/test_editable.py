"""Which files and roots are left alone."""

from pathlib import Path

import pytest

from tests.helpers.fixing import ROUTES, on_disk, reasons, requires, statuses


@pytest.mark.parametrize("given", ["main.tf", "versions.tf"])
def test_a_root_is_not_moved_from_one_of_its_files(project, upgrade, given):
    before = on_disk(project({"main.tf": ROUTES, "versions.tf": requires()}))
    result = upgrade(given)
    assert (statuses(result), on_disk()) == ({".": "refused"}, before)
    assert "Give its folder" in reasons(result, ".")


def test_a_root_is_moved_from_all_of_its_files(project, upgrade):
    project({"main.tf": ROUTES, "versions.tf": requires()})
    assert statuses(upgrade("main.tf", "versions.tf")) == {".": "done"}


@pytest.mark.parametrize(("locked", "mode"), [("a/main.tf", 0o444), ("a", 0o555)])
def test_what_is_read_only_stays_whoever_runs_fix(project, upgrade, locked, mode):
    before = on_disk(project({"a/main.tf": ROUTES, "a/versions.tf": requires()}))
    Path(locked).chmod(mode)
    result = upgrade()
    Path(locked).chmod(0o755)
    assert (statuses(result), on_disk()) == ({"a": "refused"}, before)
    assert "read-only" in reasons(result, "a")


def test_a_file_that_terragrunt_generates_is_not_left_out(project, upgrade):
    generated = requires() + 'provider "azurerm" {\n  features {}\n}\n'
    unit = (
        'terraform {\n  source = "../module"\n}\n'
        'generate "provider" {\n  path = "provider.tf"\n  if_exists = "overwrite"\n'
        f"  contents = <<EOF\n{generated}EOF\n}}\n"
    )
    project({"unit/terragrunt.hcl": unit, "module/main.tf": ROUTES})
    assert statuses(upgrade()) == {"unit": "done"}
