import pytest

from tests.helpers.spans import without_byte_offsets

IP = 'resource "azurerm_public_ip" "a" {\n  sku = local.l0\n}\n'


@pytest.mark.parametrize(
    ("name", "text", "line", "cause"),
    [
        ("bad.tf", '\nlocals {\n  a = "hush"\n', 2, "a block is never closed"),
        ("bad.tf", 'locals {\n  a = "hush\n  b = "c"\n}\n', 2, "a string is never closed"),
        ("bad.tf", "locals {\n  a = f(1\n}\n", 3, "a ')' is missing"),
        ("bad.tf", "locals {\n}\n}\n", 3, "it is not valid HCL"),
        ("bad.tf", "locals {\n\u00a0 a = 1\n}\n", 2, "it has a no-break space outside a string"),
        ("bad.tf", "locals {\n  a = \u201chush\u201d\n}\n", 2, "it is not valid HCL"),
        ("bad.tf", "locals {\n<<<<<<< HEAD\n}\n", 2, "it has a merge conflict"),
        ("bad.tf", '\nresource "hush" {}', 2, "a resource block has the wrong number of labels"),
        ("bad.tf", b"\x7fELF\0\0\0", 1, "it is a binary file"),
        ("bad.tf", "a {\n" * 200 + "}\n" * 200, 151, "it is nested more than 150 deep"),
        ("bad.tf.json", "[]", 1, "a JSON object was expected"),
        ("bad.tf.json", '{"locals":\n{"a": "${hush"}}', 2, "a template is malformed"),
        ("terraform.tfvars", 'a = 1\nb = "hush', 2, "a string is never closed"),
        (
            ".terraform.lock.hcl",
            'provider "hashicorp/azurerm" {}',
            1,
            "the version of azurerm is not a release number",
        ),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_broken_file_is_named_and_the_rest_is_read(read_files, name, text, line, cause):
    usages, [fault], _ = read_files({"main.tf": IP, name: text})
    assert (fault.location.file, fault.location.line, fault.detail) == (name, line, cause)
    assert fault.broken
    assert len(usages) == 1


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_encodings_and_line_ends_change_nothing(read, encoding):
    text = IP + "# é\nlocals {\n  l0 = <<E\nBasic\nE\n}"
    clean = read(text)
    assert clean.values == {"sku": {"Basic\n"}}
    saved = read({"main.tf": text.replace("\n", "\r\n").encode(encoding)})
    assert without_byte_offsets(saved) == without_byte_offsets(clean)


def chain(template, count, last):
    lines = [f"l{n} = {template.replace('NEXT', f'local.l{n + 1}')}" for n in range(count)]
    return IP + "\n".join(["locals {", *lines, f"l{count} = {last}", "}"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (chain("NEXT", 2, "local.l0"), "local.l0 refers to itself"),
        (chain("NEXT", 2000, "1"), "it is nested too deeply"),
        (chain("[NEXT, NEXT]", 40, "1"), "it expands to over 1,000,000 values"),
        (
            chain("", 0, "setproduct(range(999), range(999), range(999))"),
            "it expands to over 1,000,000 values",
        ),
        (chain("", 0, "[" * 5000 + "]" * 5000), "it is nested too deeply"),
    ],
    ids=["cycle", "chain", "doubling", "product", "brackets"],
)
def test_a_value_past_a_limit_is_refused_and_unknown(read, text, cause):
    result = read(text)
    assert [(fault.detail, fault.broken) for fault in result.unresolved] == [(cause, True)]
    assert ... in result.values["sku"]


@pytest.mark.parametrize(
    "body",
    [
        "x = [for a in range(99) : [for b in range(99) : [for c in range(99) : c]]]",
        'dynamic "d" {\nfor_each = range(99)\ncontent {\n' * 3 + "}\n}\n" * 3,
        "for_each = toset(range(99))\nx = local.l1",
        'x = [for a in range(999) : "${local.text}${a}"]',
    ],
    ids=["loops", "blocks", "copies", "text"],
)
def test_the_work_for_a_root_is_bounded_and_its_resources_still_count(read, monkeypatch, body):
    monkeypatch.setattr("tracker.readers.terraform.hcl.limits.MAX_EXPANSION", 10_000)
    large = f'resource "azurerm_subnet" "a" {{\n{body}\n}}\nlocals {{ text = "{"a" * 9999}" }}\n'
    result = read(large + chain("[NEXT, NEXT]", 11, "1").replace("local.l0", '"Basic"'))
    assert [fault.detail for fault in result.unresolved] == ["it expands to over 10,000 values"]
    assert set(result.addresses) == {"azurerm_subnet.a", "azurerm_public_ip.a"}
    assert result.usages[-1].settings[0].values == ("Basic",)


def test_doubling_text_becomes_unknown(read):
    assert read(chain('"${NEXT}${NEXT}"', 40, '"a"')).values == {"sku": {...}}


def modules(count, calls, last=""):
    files = {
        f"m{n}/main.tf": "".join(
            f'module "c{c}" {{ source = "../m{n + 1}" }}\n' for c in range(calls)
        )
        for n in range(count)
    }
    return files | {f"m{count}/main.tf": IP + last}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (
            modules(2, 1, 'module "back" { source = "../m0" }'),
            "its modules call each other in a cycle",
        ),
        (modules(50, 1), "its modules are nested more than 40 deep"),
        (modules(12, 10), "it makes over 10,000 module calls"),
    ],
    ids=["cycle", "depth", "fan-out"],
)
def test_modules_past_a_limit_are_refused_once(read, files, cause):
    assert [(fault.detail, fault.broken) for fault in read(files).unresolved] == [(cause, True)]


def test_links_that_lead_nowhere_or_outside_are_not_followed(read, tmp_path):
    (tmp_path / "outside.tf").write_text(IP)
    (tmp_path / "project").mkdir()
    for name, target in {"out.tf": "../outside.tf", "loop.tf": "loop.tf"}.items():
        (tmp_path / "project" / name).symlink_to(target)
    result = read(IP)
    assert [fault.location.file for fault in result.unresolved] == ["loop.tf", "out.tf"]
    assert len(result.usages) == 1
