"""The curated changes between API versions, checked against the bundled catalog."""

from datetime import date

import pytest

from tracker.analysis.moved_properties import moves_of
from tracker.catalog.notices import Notices
from tracker.catalog.type_changes import all_type_changes
from tracker.catalog.view import CatalogView


@pytest.mark.parametrize("name", all_type_changes())
def test_every_type_path_version_and_value_is_in_the_catalog(bundled, name):
    view = CatalogView(bundled, date.max, Notices())
    versions, changes = view.arm_type(name), all_type_changes()[name]
    newest = versions.everything.only_last()
    for moved in changes.moved:
        move = moves_of(versions, moved.property)[0]
        before = versions.having(moved.property).before(move.versions)
        assert move.versions, moved
        assert before, moved
        assert moved.since is None or versions.lists(moved.since), moved
        for old, new in moved.values.items():
            assert old in versions.values_in(moved.property, before)
            assert new in {"true", "false", *versions.values_in(move.to, move.versions)}
    for path in changes.needless:
        assert versions.having(path), path
        assert not versions.having(path).overlaps(newest), path
    for each in (*changes.required, *changes.secrets):
        assert versions.having(each.property).overlaps(versions.only(each.since)), each
    if changes.successor:
        assert view.arm_type(changes.successor).newer_than(newest.first.name)
