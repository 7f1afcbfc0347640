import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.sources.parsers.kql import Comparison, case_branches

TIER = Comparison("sku.tier", ("Old",), True)


def ways(condition):
    return case_branches(f"resources | extend Id = case ({condition}, 7, -1) | take 1")["7"]


@pytest.mark.parametrize(
    "condition",
    [
        "sku.tier == 'Old'",
        'sku.tier=~"Old"',
        "tostring(parse_json(sku)['tier']) in~ ('Old')",
        "(['sku'].['tier'] in ('Old')) // a comment, or two\n",
        "\u200bsku.tier == 'Old'\u200b",
    ],
)
def test_spellings_of_one_comparison(condition):
    assert ways(condition) == [(TIER,)]


@pytest.mark.parametrize(
    "condition",
    [
        "sku.tier != 'Old'",
        "sku.tier !in ('Old')",
        "sku.tier !contains 'Old'",
        "not(sku.tier == 'Old')",
        "sku.tier startswith 'Old'",
        "sku.tier == other.tier",
        "isempty(sku.tier)",
        "substring(sku.tier, 0, 3) == 'Old'",
        "skus[0].tier == 'Old'",
    ],
)
def test_anything_else_is_not_understood(condition):
    assert ways(condition) == [(None,)]


def test_and_binds_tighter_than_or():
    assert ways("sku.tier == 'Old' or x > 1 and sku.tier == 'Old'") == [(TIER,), (None, TIER)]
    assert ways("(sku.tier == 'Old' or x > 1) and sku.tier == 'Old'") == [
        (TIER, TIER),
        (None, TIER),
    ]


def test_a_nested_case_keeps_its_outer_condition():
    query = "case(type contains 'a', case(sku.tier == 'Old', 1, -9999), x > 1, -5, 0)"
    assert case_branches(query) == {"1": [(Comparison("type", ("a",), False), TIER)]}


@given(
    st.lists(
        st.sampled_from(["case", "(", ")", "[", "]", ",", "and", "or", "==", "in", "'", "a", "1"])
    )
)
def test_a_damaged_query_never_raises(tokens):
    assert all(number.isdecimal() for number in case_branches(" ".join(["case (", *tokens])))
