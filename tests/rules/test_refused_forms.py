"""Each expectation here is what `terraform validate` or a plan does with code of that form."""

import json

import pytest

from tests.helpers.world import PRESS, found, only, press, rules, state
from tracker.model.resources import PROVIDER_BLOCK, Argument, Attribute, Limits, Shape

V = "2023-06-01"
UPGRADE = {"upgrade_to": {"azurerm": "4.0.0"}}
NAMED = 'name = "a"\nplace = "b"'
VARIABLES = """
variable "text" { type = string }
variable "flag" { type = bool }
variable "names" { type = list(string) }
variable "labels" { type = map(string) }
variable "site" { type = object({ zone = optional(string), zones = list(string) }) }
variable "untyped" {}
variable "nothing" { default = null }
variable "none" { default = [] }
locals {
  joined = join(",", var.names)
  empty  = []
  loop   = local.loop
}
"""


def text(name, **options):
    return Argument(name, type="string", **options)


def block(name, **options):
    return Argument(name, block=True, type="list", **options)


def breaks(world, before, after, body, more=""):
    world.azurerm({"3.0.0": press(V, *before), "4.0.0": press(V, *after)})
    report = world.terraform("3.0.0", body, VARIABLES + more, **UPGRADE)
    assert not found(report, "argument-unavailable")
    return [finding.message for finding in found(report, "upgrade-breaks")]


def pinned(world, *arguments):
    always = [text(name, required=True) for name in ("name", "place")]
    world.azurerm({"4.0.0": press(V, *arguments, *always)})


def refused(world, arguments, body, more=""):
    pinned(world, *arguments)
    report = world.terraform("4.0.0", f"{body}\n{NAMED}", VARIABLES + more)
    return [finding.message for finding in found(report, "argument-unavailable")]


def dynamic(for_each, content=""):
    return f'dynamic "rule" {{\n for_each = {for_each}\n content {{\n{content}\n}}\n}}'


@pytest.mark.parametrize(
    ("wanted", "taken", "not_taken"),
    [
        (
            "set(string)",
            ["[1, true]", "var.names", "var.site.zones", "var.untyped", "null", "local.loop"],
            ['"a"', "var.text", "local.joined", "var.site.zone", '"a${var.untyped}"', "{}"],
        ),
        (
            "list(string)",
            ["var.flag ? var.text : var.untyped", "var.flag ? [] : var.names", "toset(var.none)"],
            ['var.flag ? "a" : null', 'lookup(var.labels, "a", null)', "[var.names]", "var.labels"],
        ),
        ("map(string)", ["{ a = 1 }", "var.labels", "merge(var.untyped)"], ["[]", "var.names"]),
        ("bool", ['"true"', '"1"', "var.text"], ["1", '"True"', '""', "length(var.names)"]),
        ("number", ['"3"', "var.text"], ['"three"', "var.flag", "1 > 2"]),
        ("string", ["1", "var.flag", "var.names[0]"], ["[for n in var.untyped : n]", "var.site"]),
    ],
)
def test_types_follow_terraforms_conversions(world, wanted, taken, not_taken):
    values = taken + not_taken
    arguments = [Argument(f"a{n}", type=wanted) for n in range(len(values))]
    world.azurerm({"4.0.0": press(V, *arguments)})
    body = "\n".join(f"a{n} = {value}" for n, value in enumerate(values))
    findings = found(world.terraform("4.0.0", body, VARIABLES), "argument-unavailable")
    assert sorted(values[int(f.argument[1:])] for f in findings) == sorted(not_taken)


def test_a_string_that_becomes_a_set_is_named_without_its_value(world):
    assert breaks(
        world, [text("ips")], [Argument("ips", type="set(string)")], 'ips = "s3cret"'
    ) == ["In azurerm_press, azurerm 4.0.0 takes a set(string) for ips, and is given a string."]


def test_the_type_of_a_loops_element_counts(world):
    body = "for_each = var.labels\nips = each.value"
    assert breaks(world, [text("ips")], [Argument("ips", type="set(string)")], body)


@pytest.mark.parametrize(("source", "broken"), [("string", True), ("set(string)", False)])
def test_a_referenced_attribute_has_the_type_of_the_same_release(world, source, broken):
    def release(takes, gives):
        return {
            "azurerm_press": press(V, Argument("ips", type=takes)),
            "data.azurerm_mill": Shape(attributes=(Attribute("ips", gives),)),
        }

    world.azurerm({"3.0.0": release("string", "string"), "4.0.0": release("set(string)", source)})
    more = 'data "azurerm_mill" "m" {}'
    report = world.terraform("3.0.0", "ips = data.azurerm_mill.m.ips", more, **UPGRADE)
    assert rules(report) == ["upgrade-breaks"] * broken


@pytest.mark.parametrize("value", ["true", "var.flag"])
def test_a_bool_is_not_one_of_a_list_of_strings(world, value):
    after = text("access", values=("Enabled", "Disabled"))
    [message] = breaks(world, [Argument("access", type="bool")], [after], f"access = {value}")
    assert "is given a bool" in message


@pytest.mark.parametrize(
    ("schema", "body", "is_refused"),
    [
        (block("rule"), "rule = []", True),
        (block("rule"), "rule = null", True),
        (block("rule", syntax="either"), "rule = []", False),
        (block("rule", syntax="either"), "rule {}", False),
        (block("rule", syntax="attribute"), "rule {}", True),
        (Argument("rule", type="list(string)"), dynamic("[]"), True),
        (Argument("rule", block=True), "rule = []", False),
        (block("rule", max_items=1), "rule {}\nrule {}", True),
        (block("rule", max_items=1), dynamic("[1, 2]"), True),
        (block("rule", max_items=1), "rule {}\n" + dynamic("var.names"), False),
        (block("rule", min_items=2), "rule {}", True),
        (block("rule", min_items=2), dynamic("[]"), False),
        (Argument("rule", type="list(string)", min_items=1), "rule = []", True),
        (block("rule", required=True), dynamic("[]"), True),
        (block("rule", required=True), dynamic("var.none"), False),
        (text("rule", required=True), "count = 0", True),
        (text("rule", required=True), "rule = null", True),
        (text("rule", required=True), "rule = var.nothing", False),
    ],
)
def test_syntax_numbers_and_required_arguments(world, schema, body, is_refused):
    assert bool(refused(world, [schema], body)) == is_refused


@pytest.mark.parametrize(
    ("body", "is_refused"),
    [
        (dynamic("var.none"), True),
        ("count = 0\n" + dynamic("var.names"), True),
        (dynamic("local.empty"), False),
        (dynamic("var.none", "port = null"), False),
        (dynamic("var.none", 'port = ["a"]'), False),
        (dynamic("var.none", 'port = "ftp"'), False),
        (dynamic("[1]", 'port = "ftp"'), True),
    ],
)
def test_only_names_are_validated_in_a_dynamic_block_that_a_variable_empties(
    world, body, is_refused
):
    arguments = [block("rule"), text("rule.port", required=True, values=("http",))]
    assert bool(refused(world, arguments, body)) == is_refused


def test_each_block_needs_its_required_arguments(world):
    pinned(world, block("rule"), text("rule.port", required=True))
    report = world.terraform("4.0.0", 'rule {\nport = "a"\n}\nrule {}\n' + NAMED)
    assert [at.line for at in only(report, "argument-unavailable").locations] == [5]


def test_a_fragment_is_not_told_all_that_it_lacks(world):
    world.azurerm(dict.fromkeys(("3.0.0", "4.0.0"), press(V, text("name", required=True))))
    assert rules(world.terraform("4.0.0")) == []


def test_a_root_that_is_deployed_holds_no_fragment(world):
    world.azurerm(dict.fromkeys(("3.0.0", "4.0.0"), press(V, text("name", required=True))))
    report = world.terraform("4.0.0", "", 'terraform {\nbackend "local" {}\n}')
    assert rules(report) == ["argument-unavailable"]


def test_a_null_from_a_variable_fails_an_argument_that_becomes_required(world):
    assert breaks(world, [text("a")], [text("a", required=True)], "a = var.nothing")


@pytest.mark.parametrize("backend", ["", 'terraform {\nbackend "local" {}\n}'])
def test_a_librarys_null_default_waits_for_a_caller(world, backend):
    world.azurerm({"3.0.0": press(V, text("a")), "4.0.0": press(V, text("a", required=True))})
    report = world.terraform("4.0.0", "a = var.nothing", VARIABLES + backend)
    assert rules(report) == ["argument-unavailable"] * bool(backend)


def test_objects_that_stand_for_blocks_need_every_member(world):
    before = [block("rule", syntax="either"), text("rule.port")]
    [message] = breaks(world, before, [*before, text("rule.host")], 'rule = [{ port = "a" }]')
    assert "needs host in each object of rule" in message


def test_json_does_not_tell_blocks_from_attributes(world):
    arguments = [block("rule", conflicts_with=("labels",)), Argument("labels", type="map(string)")]
    world.azurerm({"4.0.0": press(V, *arguments)})
    body = {"rule": [], "labels": {"team": "a"}}
    document = json.dumps({"resource": {"azurerm_press": {"one": body}}})
    assert rules(world.check({"main.tf.json": document}, pins={"azurerm": "4.0.0"})) == []


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ('a = ""\nb = false', "does not accept a together with b"),
        ('a = "x"\nb = null', None),
        ('a = "x"\nb = var.untyped', None),
        ('a = "x"\nb = var.flag ? true : null', None),
        ("count = 0\na = null", "requires one of a, b, and none is set"),
        ("a = var.untyped", None),
        ('a = "x"\nrule {\nuser = "u"\n}', "needs rule.key with rule.user"),
        ('a = "x"\nrule {\nuser = "u"\nkey = var.text\n}', None),
        ('a = "x"\nrule {\nuser = null\n}', None),
    ],
)
def test_combinations(world, body, problem):
    arguments = [
        text("a", conflicts_with=("b",), one_of=("a", "b")),
        Argument("b", type="bool", conflicts_with=("a",), one_of=("a", "b")),
        block("rule"),
        text("rule.user", required_with=("rule.key",)),
        text("rule.key"),
    ]
    expected = [f"In azurerm_press, azurerm 4.0.0 {problem}."] if problem else []
    assert refused(world, arguments, body) == expected


def test_letter_case_has_an_id_of_its_own(world):
    before = text("style", values=("Unix", "Ntfs"))
    after = text("style", values=("unix",), exact_case=True)
    world.azurerm({"3.0.0": press(V, before), "4.0.0": press(V, after)})
    more = 'resource "azurerm_press" "two" {\nstyle = "Ntfs"\n}'
    findings = found(world.terraform("3.0.0", 'style = "Unix"', more), "upgrade-breaks")
    assert sorted(each.cause.split()[-1] for each in findings) == ["style=ntfs", "unix"]


@pytest.mark.parametrize(
    ("limits", "good", "bad"),
    [
        (Limits(minimum=1, maximum=5), "5", "6"),
        (Limits(max_length=3), '"abc"', '"abé"'),
        (Limits(pattern=r"^[a-z]+$"), '"a${var.text}_"', '"a_b"'),
    ],
)
def test_limits(world, limits, good, bad):
    before, after = [text("a"), text("b")], [text("a", limits=limits), text("b", limits=limits)]
    [message] = breaks(world, before, after, f"a = {good}\nb = {bad}")
    assert message.endswith("for b.")


@pytest.mark.parametrize(
    "value", ["azurerm_press.two.id", f'"/subscriptions/0/resourceGroups/g/providers/{PRESS}/p"']
)
def test_an_id_of_the_wrong_type(world, value):
    before, after = text("parent", id_of=PRESS), text("parent", id_of="Microsoft.Orchard/mills")
    more = 'resource "azurerm_press" "two" {}'
    [message] = breaks(world, [before], [after], f"parent = {value}", more)
    assert "only the id of a Microsoft.Orchard/mills" in message


@pytest.mark.parametrize(
    ("value", "is_refused"),
    [
        ('"Basic"', True),
        ('"never listed"', True),
        ('""', True),
        ("var.old", True),
        ("var.placeholder", False),
        ('var.flag ? "Basic" : "Standard"', False),
        ("null", False),
    ],
)
def test_the_pinned_release_refuses_a_value_only_where_that_is_certain(world, value, is_refused):
    before, after = text("sku", values=("Basic", "Standard")), text("sku", values=("Standard",))
    world.azurerm({"3.0.0": press(V, before), "4.0.0": press(V, after)})
    more = 'variable "old" { default = "Basic" }\nvariable "placeholder" { default = "TODO" }'
    report = world.terraform("4.0.0", f"sku = {value}", VARIABLES + more)
    assert rules(report) == ["argument-unavailable"] * is_refused
    assert "never listed" not in repr(report.findings)


@pytest.mark.parametrize(
    ("pin", "note", "is_refused"),
    [
        ("4.0.0", "var.text", True),
        ("", "var.text", True),
        ("4.9.0", "var.text", False),
        ("4.9.0", "1", True),
    ],
)
def test_what_only_a_plan_shows_counts_after_a_recent_or_floating_upgrade(
    world, pin, note, is_refused
):
    before, after = (press(V, block("rule"), text("rule.sku", values=(v,))) for v in ("A", "B"))
    world.azurerm({"3.0.0": before, "4.0.0": after, "4.9.0": after}, {"4.9.0": "2024-01-01"})
    report = world.terraform(pin, f'rule {{\nsku = "A"\nnote = {note}\n}}', VARIABLES)
    assert rules(report) == ["argument-unavailable"] * is_refused


@pytest.mark.parametrize("override", ['a = "x"', "a = ["])
def test_an_override_file_may_give_a_required_argument(world, override):
    pinned(world, text("a", required=True))
    files = {
        "main.tf": f'resource "azurerm_press" "one" {{\n{NAMED}\n}}',
        "main_override.tf": f'resource "azurerm_press" "one" {{\n{override}\n}}',
    }
    assert rules(world.check(files, pins={"azurerm": "4.0.0"})) == []


def test_a_state_is_not_validated(world):
    style = text("style", values=("unix",), exact_case=True)
    pinned(world, text("a", required=True), style)
    assert rules(world.check(state({"style": "Unix"}), pins={"azurerm": "4.0.0"})) == []


def test_a_fix_passes_over_releases_that_refuse_a_value_and_names_a_changed_type(world):
    world.type({V: [], "2024-06-01": []})
    world.retire(V, "2025-06-01")
    short, ips = text("name", limits=Limits(max_length=1)), Argument("ips", type="set(string)")
    world.azurerm(
        {
            "3.0.0": press(V, text("name"), text("ips")),
            "4.0.0": press("2024-06-01", short, ips),
            "4.1.0": press("2024-06-01", text("name"), ips),
        }
    )
    fix = only(world.terraform("3.0.0", 'name = "ab"\nips = "a"'), "api-retiring").fix
    assert fix.release == "4.1.0"
    assert "ips" in fix.summary


class TestProviderBlock:
    @pytest.fixture(autouse=True)
    def releases(self, world):
        def release(*arguments):
            provider = Shape(arguments=(block("features", required=True), *arguments))
            return {"azurerm_press": press(V), PROVIDER_BLOCK: provider}

        old = release(text("old"), text("features.old"))
        world.azurerm({"3.0.0": old, "4.0.0": release()})

    def test_it_and_its_features_break_without_counting_as_a_declaration(self, world):
        more = 'provider "azurerm" {\nold = 1\nfeatures {\nold = 1\n}\n}'
        report = world.terraform("3.0.0", more=more, inventory=True, **UPGRADE)
        assert {(f.resource, f.argument) for f in found(report, "upgrade-breaks")} == {
            (PROVIDER_BLOCK, "old"),
            (PROVIDER_BLOCK, "features.old"),
        }
        assert (len(report.inventory), report.read.declarations, len(report.roots)) == (1, 1, 1)

    @pytest.mark.parametrize(
        ("body", "provider", "addresses"),
        [
            ("provider = azurerm.hub", 'alias = "hub"\nold = 1', ["provider.azurerm.hub"]),
            ("", 'alias = "hub"\nold = 1', []),
            ("", "", []),
        ],
    )
    def test_an_empty_or_unused_one_is_not_validated(self, world, body, provider, addresses):
        report = world.terraform("4.0.0", body, f'provider "azurerm" {{\n{provider}\n}}')
        findings = found(report, "argument-unavailable")
        assert [at.address for each in findings for at in each.locations] == addresses
