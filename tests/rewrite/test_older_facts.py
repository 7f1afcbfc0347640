"""A database whose azurerm facts were synced before their types were read."""

import shutil
from datetime import date

import pytest
from msgspec.structs import replace

import tracker
from tests.helpers.fixing import DAY, ROUTES, on_disk, requires, statuses
from tracker.catalog.bundle import open_store

ACCOUNT = 'resource "azurerm_storage_account" "main" {}\n'


@pytest.fixture
def synced(bundled_database, tmp_path):
    def database(upstream_on=None):
        path = shutil.copy(bundled_database, tmp_path / "older.db")
        with open_store(path) as store:
            state = store.states()["azurerm"]
            older = replace(state, parser=3, upstream_on=upstream_on or state.upstream_on)
            store.save(older, store.rows("azurerm"))
        return path

    return database


def test_the_bundled_facts_replace_them(project, upgrade, synced):
    project({"main.tf": ROUTES + requires()})
    assert statuses(upgrade(db=synced())) == {".": "done"}


def test_with_later_releases_they_stay_and_no_root_is_moved(project, upgrade, synced):
    before = on_disk(project({"main.tf": ROUTES + ACCOUNT + requires()}))
    database = synced(date.max)
    result = upgrade(db=database)
    assert (statuses(result), on_disk()) == ({".": "manual"}, before)
    assert [edit.summary[:18] for edit in result.tasks[0].left] == ["Run `aztrack sync`"]
    report = tracker.check(as_of=DAY, db=database, upgrade_to={"azurerm": "4.74.0"})
    assert any("`aztrack sync`" in note for note in report.notes)
    assert "upgrade-changes" not in {found.rule for found in report.findings}
