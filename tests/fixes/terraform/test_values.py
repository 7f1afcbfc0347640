"""Converting expressions, whatever their shape."""

import pytest

from tracker.fixes.terraform.hcl.expressions import Expr
from tracker.fixes.terraform.hcl.values import converted_text, or_else, unless_null
from tracker.fixes.terraform.steps import Conversion

NEGATE, LIST, FIRST = Conversion("negate"), Conversion("list"), Conversion("first")
SPLIT, JOIN = Conversion("split", text=","), Conversion("join", text=",")
PARAMETERS = Conversion("parameters")
TO_CHOICE = Conversion("map", ((True, "On"), (False, "Off")))
TO_SWITCH = Conversion("map", (("On", True), ("Off", False)))
RENAME = Conversion("map", (("Old", "New"),))
RENAME_TWO = Conversion("map", (("A", "X"), ("B", "Y")))


def nullable(value):
    return "maybe" in value.text and not value.is_never_null


@pytest.mark.parametrize(
    ("conversion", "before", "after"),
    [
        (NEGATE, "true", "false"),
        (NEGATE, '"false"', "true"),
        (NEGATE, "null", "null"),
        (NEGATE, "var.a", "!var.a"),
        (NEGATE, "!var.a", "var.a"),
        (NEGATE, "!var.a && var.b", "!(!var.a && var.b)"),
        (NEGATE, "(var.a || var.b)", "!(var.a || var.b)"),
        (NEGATE, "(var.a) == (var.b)", "!((var.a) == (var.b))"),
        (NEGATE, "var.c ? var.a : var.b", "!(var.c ? var.a : var.b)"),
        (NEGATE, "var.c ? true : null", "var.c ? false : null"),
        (NEGATE, "var.c ? true : var.d ? false : null", "var.c ? false : var.d ? true : null"),
        (NEGATE, "var.c ? var.d ? true : null : false", "var.c ? var.d ? false : null : true"),
        (NEGATE, "var.c /* é */ ? true : var.a", "var.c /* é */ ? false : !var.a"),
        (NEGATE, "var.maybe", "var.maybe == null ? null : !var.maybe"),
        (
            NEGATE,
            "var.c ? var.maybe : true",
            "var.c ? (var.maybe == null ? null : !var.maybe) : false",
        ),
        (LIST, '"/a"', '["/a"]'),
        (LIST, '"/${var.maybe}"', '["/${var.maybe}"]'),
        (LIST, '"a\\"b"', '["a\\"b"]'),
        (LIST, "var.maybe", "var.maybe == null ? null : [var.maybe]"),
        (LIST, "<<EOT\nx\nEOT", "[<<EOT\nx\nEOT\n]"),
        (FIRST, '["a", "b"]', '"a"'),
        (FIRST, "[]", "null"),
        (FIRST, "var.maybe", "try(tolist(var.maybe)[0], null)"),
        (SPLIT, '"a, b"', '["a", "b"]'),
        (SPLIT, '""', "[]"),
        (SPLIT, "azurerm_dns_zone.a.id", "[azurerm_dns_zone.a.id]"),
        (SPLIT, 'join(",", var.a)', "var.a"),
        (SPLIT, "var.a", 'compact(split(",", var.a))'),
        (
            PARAMETERS,
            '{ a = "b", c = var.c }',
            'jsonencode({ a = { value = "b" }, c = { value = var.c } })',
        ),
        (
            PARAMETERS,
            "var.a",
            "jsonencode({ for name, value in var.a : name => { value = tostring(value) } })",
        ),
        (
            PARAMETERS,
            "var.c ? var.a : var.b",
            "jsonencode({ for name, value in(var.c ? var.a : var.b) : "
            "name => { value = tostring(value) } })",
        ),
        (JOIN, '["a"]', 'join(",", ["a"])'),
        (TO_CHOICE, "false", '"Off"'),
        (TO_CHOICE, "!var.a", '!var.a ? "On" : "Off"'),
        (TO_CHOICE, "var.c ? var.a : var.b", '(var.c ? var.a : var.b) ? "On" : "Off"'),
        (TO_CHOICE, "var.maybe", 'var.maybe == null ? null : (var.maybe ? "On" : "Off")'),
        (TO_SWITCH, '"on"', "true"),
        (TO_SWITCH, 'var.c ? "On" : "Off"', "var.c ? true : false"),
        (TO_SWITCH, "var.a", 'lower(var.a) == "on"'),
        (RENAME, '"Other"', '"Other"'),
        (RENAME, '["Old", "Other"]', '["New", "Other"]'),
        (RENAME, "var.maybe", 'var.maybe == "Old" ? "New" : var.maybe'),
        (RENAME_TWO, "var.a", 'lookup({ "A" = "X", "B" = "Y" }, var.a, var.a)'),
    ],
)
def test_a_conversion_keeps_the_meaning_and_null(conversion, before, after):
    assert converted_text(Expr.parse(before), (conversion,), nullable).text == after


@pytest.mark.parametrize(
    ("before", "fallback", "after"),
    [
        ("null", "false", "false"),
        ("var.a", "false", "var.a"),
        ("var.maybe", "false", "coalesce(var.maybe, false)"),
        ("var.maybe", "4", "coalesce(var.maybe, 4)"),
        ("var.maybe", "[]", "var.maybe != null ? var.maybe : []"),
        ('var.maybe ? ["a"] : null', "[]", 'var.maybe ? ["a"] : []'),
    ],
)
def test_a_fallback_is_added_only_where_a_value_can_be_null(before, fallback, after):
    assert or_else(Expr.parse(before), fallback, nullable) == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("var.a", "10"),
        ("var.maybe", "var.maybe == null ? null : 10"),
        ("var.maybe != null ? var.maybe : null", "var.maybe != null ? 10 : null"),
        ("var.c ? var.maybe : null", "var.c ? (var.maybe == null ? null : 10) : null"),
    ],
)
def test_a_value_is_null_where_the_one_that_it_goes_with_is(before, after):
    assert unless_null(Expr.parse(before), "10", nullable) == after


@pytest.mark.parametrize(
    ("conversions", "before", "after"),
    [
        ((RENAME_TWO, LIST), "var.a", '[lookup({ "A" = "X", "B" = "Y" }, var.a, var.a)]'),
        (
            (TO_CHOICE, SPLIT),
            "var.maybe",
            'var.maybe == null ? null : (var.maybe ? ["On"] : ["Off"])',
        ),
        (
            (RENAME_TWO, LIST),
            "var.maybe",
            'var.maybe == null ? null : [lookup({ "A" = "X", "B" = "Y" }, var.maybe, var.maybe)]',
        ),
        (
            (FIRST, NEGATE),
            "var.maybe",
            "try(tolist(var.maybe)[0], null) == null ? null : !try(tolist(var.maybe)[0], null)",
        ),
    ],
)
def test_a_chain_of_conversions_guards_null_once(conversions, before, after):
    assert converted_text(Expr.parse(before), conversions, nullable).text == after


@pytest.mark.parametrize(
    ("fallback", "after"),
    [
        ('"On"', 'coalesce(var.maybe, true) ? "On" : "Off"'),
        ('"Off"', 'coalesce(var.maybe, false) ? "On" : "Off"'),
        ('"Other"', 'var.maybe == null ? "Other" : (var.maybe ? "On" : "Off")'),
    ],
)
def test_a_switch_with_a_fallback_is_tested_once(fallback, after):
    choice = converted_text(Expr.parse("var.maybe"), (TO_CHOICE,), nullable)

    assert or_else(choice, fallback, lambda each: not each.is_never_null) == after
