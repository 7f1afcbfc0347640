import pickle

from hypothesis import given
from hypothesis import strategies as st

from tracker.catalog.tool_releases import ReleaseSet
from tracker.catalog.versions import VersionSet
from tracker.model.subsets import Subset

ITEMS = range(100, 170)  # More than a machine word holds, and no item equals its position.
MEMBERS = st.sets(st.sampled_from(ITEMS))


def subset(members):
    return Subset.at(ITEMS, map(ITEMS.index, members))


@given(MEMBERS, MEMBERS)
def test_two_subsets_combine_as_python_sets_do(a, b):
    left, right = subset(a), subset(b)
    assert list(left & right) == sorted(a & b)
    assert list(left | right) == list(Subset.union([left, right])) == sorted(a | b)
    assert list(left - right) == sorted(a - b)
    assert left.overlaps(right) == bool(a & b)
    assert (left == right, left != right) == (a == b, a != b)
    assert set(left.after(right)) == {x for x in a if all(x > y for y in b)}
    assert set(left.before(right)) == {x for x in a if all(x < y for y in b)}


@given(MEMBERS)
def test_a_subset_keeps_the_order_of_its_list(members):
    some, ordered = subset(members), sorted(members)
    assert bool(some) == bool(members)
    assert (some.first, some.last) == (min(members, default=None), max(members, default=None))
    assert some.first_position == min(map(ITEMS.index, members), default=-1)
    assert some.last_position == max(map(ITEMS.index, members), default=-1)
    assert (list(some.only_first()), list(some.only_last())) == (ordered[:1], ordered[-1:])
    assert [list(single) for single in some.one_by_one()] == [[item] for item in ordered]
    assert [item for first, last in some.runs() for item in range(first, last + 1)] == ordered


@given(st.integers(0, len(ITEMS)), st.integers(0, len(ITEMS)))
def test_a_slice_holds_what_the_lists_slice_holds(start, stop):
    assert list(Subset.slice(ITEMS, start, stop)) == list(ITEMS[start:stop])


def test_a_stored_mask_has_the_first_item_in_its_lowest_bit():
    assert list(Subset.from_mask("abcd", 0b1101)) == ["a", "c", "d"]


def test_the_empty_set_needs_no_list():
    empty, some = Subset(), subset({101, 150})
    assert list(empty | some) == list(some | empty) == list(some - empty) == [101, 150]
    assert list(Subset.union([empty, some, empty])) == [101, 150]
    assert {empty, some - some, empty & some, Subset.union([])} == {empty}


def test_a_set_keeps_its_kind():
    releases = ReleaseSet.from_mask("abc", 0b011)
    assert type(releases - releases.only_last()) is ReleaseSet
    assert releases != VersionSet.from_mask("abc", 0b011)
    assert repr(pickle.loads(pickle.dumps(releases))) == "ReleaseSet(['a', 'b'])"


@given(MEMBERS, st.lists(MEMBERS, max_size=4))
def test_values_are_picked_by_the_sets_that_they_are_paired_with(asked, sets):
    pairs = [(n, subset(members)) for n, members in enumerate(sets)]
    overlapping = [n for n, members in enumerate(sets) if members & asked]
    latest = max(overlapping, key=lambda n: max(sets[n] & asked), default=None)
    assert subset(asked).overlapping(pairs) == overlapping
    assert subset(asked).latest_of(pairs) == latest
    assert set(Subset.union_of(pairs)) == set().union(*sets)
