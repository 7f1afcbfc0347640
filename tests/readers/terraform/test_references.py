import json

import pytest

from tests.helpers.references import spelt

RESOURCES = """
resource "azurerm_press" "one" {}
resource "azurerm_press" "counted" {
  count = 0
}
resource "azurerm_press" "keyed" {
  for_each = var.names
}
data "azurerm_press" "found" {}
"""


@pytest.fixture
def references(read_files, tmp_path):
    """Each reference as `declaration: steps`, after checking that its spans hold what they name."""

    def run(code="", **files):
        files = {name.replace("__", "/").replace("_", "."): text for name, text in files.items()}
        usages, unresolved, _ = read_files({"resources.tf": RESOURCES, "main.tf": code} | files)
        assert not unresolved
        found = {}
        for usage in usages:
            for reference in usage.references:
                for step in reference.steps:
                    if step.kind == "name" and step.span:
                        assert text_at(step.span) == step.name
                address = usage.location.address.replace("azurerm_press.", "")
                found[f"{address}: {spelt(reference.steps)}"] = reference
        return found

    def text_at(span):
        content = (tmp_path / "project" / span.file).read_bytes()
        return content[span.start_byte : span.end_byte].decode()

    run.text_at = text_at
    return run


def output(expression):
    return f'output "o" {{\n  value = {expression}\n}}\n'


@pytest.mark.parametrize(
    ("expression", "expected", "static"),
    [
        ("azurerm_press.one.force", "one: force", 1),
        ("data.azurerm_press.found.force", "data.found: force", 1),
        ("azurerm_press.counted[0].force", "counted: force", 1),
        ("azurerm_press.counted.0.force", "counted: force", 1),
        ("azurerm_press.counted[count.index].force", "counted: force", 0),
        ('azurerm_press.keyed["a.b"].force', "keyed: force", 1),
        ("azurerm_press.counted[*].force", "counted: force", 0),
        ("azurerm_press.counted.*.force[0]", "counted: force", 0),
        ("azurerm_press.one[*].force", "one: force", 0),
        ("azurerm_press.one.plate[0].size", "one: plate [0] size", 3),
        ('azurerm_press.one.plate[0]["size"]', "one: plate [0] size", 3),
        ("azurerm_press.one.plate[var.n].size", "one: plate [] size", 1),
        ("azurerm_press.one.plate[*].size", "one: plate splat size", 1),
        ("(azurerm_press.one).force", "one: force", 0),
        ("azurerm_press /* é */ . one . force", "one: force", 1),
        ("!azurerm_press.one.force ? 1 : 2", "one: force", 1),
        ('"é ${azurerm_press.one.force}"', "one: force", 1),
        ("<<-END\n  %{if true}${azurerm_press.one.force}%{endif}\n  END", "one: force", 1),
        ("var.sizes[azurerm_press.one.force]", "one: force", 1),
        ("azurerm_press.keyed[azurerm_press.one.force].id", "one: force", 1),
        ("{ (azurerm_press.one.force) = 1 }", "one: force", 1),
        ("[for p in azurerm_press.keyed : p.force]", "keyed: force", 0),
        ("{ for k, p in azurerm_press.keyed : k => 1 if p.force }", "keyed: force", 0),
        ("[for p in azurerm_press.one.plate : p.size]", "one: plate each size", 0),
        ('"%{for p in azurerm_press.counted}${p.force}%{endfor}"', "counted: force", 0),
        ("one(azurerm_press.counted).force", "counted: force", 0),
        ("one(azurerm_press.counted[*]).force", "counted: force", 0),
        ("values(azurerm_press.keyed)[*].force", "keyed: force", 0),
        ("element(azurerm_press.counted, 1).force", "counted: force", 0),
        ("concat(azurerm_press.counted, [])[0].force", "counted: force", 0),
        ("merge(azurerm_press.keyed, {}).a.force", "keyed: force", 0),
        ("try(azurerm_press.counted[0], null).force", "counted: force", 0),
        ('lookup(azurerm_press.one, "force")', "one: force", 0),
        ("element(azurerm_press.one.belts, 0)", "one: belts []", 0),
        ('concat(["a"], azurerm_press.one.belts)', "one: belts as-list", 0),
        ('split(",", azurerm_press.one.belts)', "one: belts as-scalar", 0),
        ("tolist(azurerm_press.one.plate)[0].size", "one: plate each size", 0),
    ],
)
def test_each_way_of_reading_an_attribute(references, expression, expected, static):
    assert references(output(expression))[expected].static == static


@pytest.mark.parametrize(
    "expression",
    [
        "azurerm_press.one.id",
        "azurerm_press.one",
        "azurerm_press.undeclared.force",
        '"azurerm_press.one.force"',
        '"$${azurerm_press.one.force}"',
        "var.azurerm_press.one.force",
        "[for azurerm_press in var.all : azurerm_press.one.force]",
        "merge(azurerm_press.one, { force = 1 }).force",
        "[azurerm_press.one, { force = 1 }][1].force",
        "(var.on ? azurerm_press.one : var.other).force",
        "{ a = azurerm_press.one, b = var.other }.b.force",
        "[for p in { a = azurerm_press.one, b = var.other } : p.force]",
    ],
)
def test_what_may_be_no_attribute_of_a_resource_is_left_out(references, expression):
    assert not references(output(expression))


@pytest.mark.parametrize(
    ("block", "address"),
    [
        ("locals {\n a = READ\n}", "local.a"),
        ('provider "helm" {\n kubernetes {\n host = READ\n}\n}', "provider.helm"),
        (
            'resource "null_resource" "n" {\n count = 0\n triggers = { a = READ }\n}',
            "null_resource.n",
        ),
        ('check "c" {\n assert {\n condition = READ\n}\n}', "check.c"),
        ('check "c" {\n data "http" "h" {\n url = READ\n}\n}', "data.http.h"),
        ("import {\n to = other_thing.a\n id = READ\n}", "import"),
        ('variable "v" {\n validation {\n condition = READ\n}\n}', "variable.v"),
        ('output "o" {\n value = 1\n precondition {\n condition = READ\n}\n}', "output.o"),
    ],
)
def test_every_kind_of_block_is_searched(references, block, address):
    [reference] = references(block.replace("READ", "azurerm_press.one.force")).values()
    assert reference.location.address == address
    assert references.text_at(reference.location.span) == "azurerm_press.one.force"


def test_self_each_and_iterators(references):
    found = references("""
        resource "azurerm_press" "two" {
          for_each = azurerm_press.keyed
          size     = each.value.force
          dynamic "plate" {
            for_each = each.value.plate
            iterator = it
            content { size = it.value.size }
          }
          dynamic "belt" {
            for_each = var.belts
            content { size = belt.value.size }
          }
          provisioner "local-exec" { command = self.address }
        }
    """)
    assert set(found) == {
        "keyed: force",
        "keyed: plate",
        "keyed: plate each",
        "keyed: plate each size",
        "two: address",
    }
    assert found["keyed: plate each size"].inherited == 2
    assert found["two: address"].static == 1


def test_locals_are_followed_and_may_refer_to_themselves(references):
    found = references("""
        locals {
          size   = local.plates[0].size
          plates = local.presses["a"].plate
          presses = { for k, p in azurerm_press.keyed : k => p }
          circle = [local.circle, azurerm_press.one.force]
        }
    """)
    assert set(found) == {"keyed: plate", "keyed: plate [0] size", "one: force"}
    assert (
        references.text_at(found["keyed: plate [0] size"].location.span) == "local.plates[0].size"
    )


def test_outputs_and_inputs_of_modules(references):
    module = """
        variable "anything" {}
        variable "belts" { type = list(string) }
        variable "typed" { type = object({ force = number, age = optional(number) }) }
        resource "azurerm_press" "inner" {}
        output "whole" { value = azurerm_press.inner }
        output "belts" { value = azurerm_press.inner.belts }
        output "used" { value = [var.anything.speed, var.belts[0]] }
    """
    root = """
        module "m" {
          source   = "./m"
          count    = 0
          anything = azurerm_press.one
          belts    = azurerm_press.one.belts
          typed    = data.azurerm_press.found
        }
        locals {
          a = module.m[0].whole.force
          b = module.m[0].belts[0]
        }
    """
    found = references(root, m__main_tf=module)
    assert set(found) == {
        "module.m.inner: force",
        "module.m.inner: belts",
        "module.m.inner: belts [0]",
        "one: speed",
        "one: belts",
        "one: belts each",
        "one: belts each as-scalar",
        "data.found: force",
        "data.found: force as-scalar",
        "data.found: age",
        "data.found: age as-scalar",
    }
    assert found["one: speed"].shared
    assert found["one: speed"].location.address == "module.m.output.used"
    assert found["data.found: age"].guard == "optional"


def test_a_template_file_that_is_given_a_resource(references):
    code = output('templatefile("${path.module}/a.tpl", { press = azurerm_press.one })')
    found = references(code, a_tpl="first\nforce: ${press.force}\n")
    place = found["one: force"].location
    assert (place.file, place.line, place.column) == ("a.tpl", 2, 10)


@pytest.mark.parametrize(
    ("expression", "guard", "alternatives"),
    [
        ("try(azurerm_press.one.force, null)", "try", ()),
        ("try(var.force, azurerm_press.one.force)", "", ()),
        ("try(azurerm_press.one.power, azurerm_press.one.force)", "", ("power",)),
        ("can(azurerm_press.one.force)", "can", ()),
        ("can(local.p.force) ? local.p.force : local.p.power", "can", ("power",)),
        ('lookup(azurerm_press.one, "force", 1)', "lookup", ()),
    ],
)
def test_guards(references, expression, guard, alternatives):
    found = references(output(expression) + "locals {\n p = azurerm_press.one\n}")["one: force"]
    assert (found.guard, found.alternatives) == (guard, alternatives)


def test_lifecycle(references):
    found = references("""
        resource "azurerm_press" "two" {
          lifecycle {
            ignore_changes = [force, /* speed, */ plate[0].size, "belt.0.age", tags["a b"]]
            replace_triggered_by = [azurerm_press.one.force, azurerm_press.keyed]
          }
        }
        resource "azurerm_press" "three" {
          lifecycle { ignore_changes = all }
        }
    """)
    assert {name: each.kind for name, each in found.items()} == {
        "two: force": "ignore_changes",
        "two: plate [0] size": "ignore_changes",
        "two: belt [0] age": "ignore_changes",
        "two: tags a b": "ignore_changes",
        "one: force": "replace_triggered_by",
    }


def test_json(references):
    lifecycle = {
        "ignore_changes": ["plate_count", "plate"],
        "replace_triggered_by": ["azurerm_press.one.speed"],
    }
    document = {
        "resource": {"azurerm_press": {"two": {"lifecycle": lifecycle}}},
        "locals": {"a": ["${azurerm_press.one.forces}", "x ${azurerm_press.one.force}"]},
    }
    found = references(main_tf_json=json.dumps(document, indent=1))
    texts = {name: references.text_at(each.location.span) for name, each in found.items()}
    assert texts["two: plate"] == "plate"
    assert texts["one: speed"] == "azurerm_press.one.speed"
    assert found["one: force"].location.line == found["one: forces"].location.line + 1


def test_a_declaration_with_several_usages_has_its_references_once(read_files):
    code = """
        resource "azurerm_press" "one" {
          for_each = { a = 1, b = null }
          force    = each.value
        }
    """
    usages, _, _ = read_files({"main.tf": code + output('azurerm_press.one["a"].force')})
    assert len(usages) > 1
    assert sum(len(usage.references) for usage in usages) == 1


def test_values_that_multiply_are_refused_and_the_rest_is_read(read_files):
    doubled = "".join(f"l{n + 1} = {{ a = local.l{n}, b = local.l{n} }}\n" for n in range(40))
    code = f"locals {{\nl0 = azurerm_press.one\n{doubled}last = azurerm_press.one.force\n}}\n"
    usages, [place], _ = read_files({"main.tf": RESOURCES + code})
    assert "over 10,000 references" in place.explanation
    assert [each.location.address for usage in usages for each in usage.references] == [
        "local.last"
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_a_long_chain_of_locals_is_followed_to_its_end(references, order):
    chain = [f"l{n} = local.l{n + 1}\n" for n in range(2000)]
    code = f"locals {{\n{''.join(chain[::order])}l2000 = azurerm_press.one\n}}\n"
    assert list(references(code + output("local.l0.speed"))) == ["one: speed"]
