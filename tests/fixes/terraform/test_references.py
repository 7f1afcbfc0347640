import json
from datetime import date
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers.references import RELEASES
from tests.helpers.upstreams import write_files
from tracker.analysis.scope import Scope
from tracker.catalog.attribute_successors import attribute_entries
from tracker.catalog.notices import Notices
from tracker.catalog.view import CatalogView
from tracker.fixes.terraform.references.edits import reference_edits
from tracker.fixes.terraform.references.list_items import whole_item
from tracker.fixes.terraform.upgrade import upgrade_to
from tracker.pipeline.read_counts import ReadCounts
from tracker.pipeline.report import Policy, scopes
from tracker.readers.scan import scan
from tracker.readers.source import Source
from tracker.readers.terraform.hcl import native
from tracker.readers.tree import ScanOptions, Tree
from tracker.rewrite.drafts import Draft, Splice

MANUAL = None


class Rewritten(NamedTuple):
    files: dict[str, str]
    safeties: list[str]
    summaries: list[str]


def rewritten(view, folder, files, old, new):
    """Makes the edits until there are no more, and returns those that were first planned."""
    write_files(folder, files)
    plans = []
    for pin in (old, *[new] * 4):
        tree = Tree([folder], ScanOptions(folder))
        policy = Policy(pins={"azurerm": pin}, upgrade_to={"azurerm": new})
        steps = scopes(scan(tree, parallel=False), view, policy, ReadCounts())
        found = (reference_edits(each, new, tree) for each in steps if isinstance(each, Scope))
        plans.append(list(dict.fromkeys(edit for edits in found for edit in edits)))
        assert not any(reading.unresolved for reading in scan(tree, parallel=False))
        for name in files:
            made = []
            for edit in plans[-1]:
                own = [Splice(r.start, r.end, r.text) for r in edit.replacements if r.file == name]
                made += [] if any(a.clashes_with(b) for a in own for b in made) else own
            path = folder / name
            path.write_bytes(Draft.of(path, path.read_bytes()).edited(made).content)
        if not any(edit.replacements for edit in plans[-1]):
            texts = {name: (folder / name).read_bytes().decode() for name in files}
            first = sorted(plans[0], key=lambda edit: edit.location)
            return Rewritten(texts, [e.safety for e in first], [e.summary for e in first])
    raise AssertionError("the edits never end")


@pytest.fixture
def rewrite(world, tmp_path):
    world.azurerm(RELEASES)
    return lambda files: rewritten(world.view(), tmp_path / "root", files, "3.0.0", "4.0.0")


@pytest.fixture(scope="module")
def real(bundled):
    return CatalogView(bundled, date(2026, 12, 25), Notices())


def code(expression, body="", resource="azurerm_press"):
    kind, _, name = resource.rpartition(".")
    return (
        f'{kind or "resource"} "{name}" "one" {{\n  {body}\n}}\n'
        f"locals {{\n  a = {expression.replace('P', f'{resource}.one')} # é\n}}\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "safety"),
    [
        ("P.url", "P.endpoint", "safe"),
        ("P.force + 1", "P.power + 1", "safe"),
        ('"é${P.url}"', '"é${P.endpoint}"', "safe"),
        ("P[*].url", "P[*].endpoint", "safe"),
        ("try(P[*].url, null)", "try(P[*].endpoint, null)", "safe"),
        ('lookup(P, "url", "url")', 'lookup(P, "endpoint", "url")', "safe"),
        ('(P)["url"]', '(P)["endpoint"]', "safe"),
        ("P.enable_cooling", "P.cooling_enabled", "unsafe"),
        ("P.disable_guard && true", "!P.guard_enabled && true", "safe"),
        ("!P.disable_guard", "P.guard_enabled", "safe"),
        ("1 != P.disable_guard", "1 != !P.guard_enabled", "safe"),
        ("one([P]).disable_guard", "!one([P]).guard_enabled", "safe"),
        ("P[*].disable_guard", "[for item in P[*] : !item.guard_enabled]", "safe"),
        ("P.*.disable_guard[0]", "[for item in P.* : !item.guard_enabled][0]", "safe"),
        ("P[*].path", "[for item in P[*] : item.paths[0]]", "unsafe"),
        ("P.*.path", "[for item in P.* : item.paths[0]]", "unsafe"),
        ('lookup(P, "disable_guard")', MANUAL, "manual"),
        ("upper(P.path)", "upper(P.paths[0])", "unsafe"),
        ("P.scale[0].type", "P.sku[0].name", "safe"),
        ("P.scale.0.tier", "P.sku.0.tier", "safe"),
        ("P.scale[*].type", "P.sku[*].name", "safe"),
        ("P.plate[0].coat", "P.finish", "unsafe"),
        ("P.plate[1].coat", MANUAL, "manual"),
        ("P.plate[*].coat", MANUAL, "manual"),
        ("P.belts[0]", "tolist(P.belts)[0]", "unsafe"),
        ("P.rollers[var.n].width", "tolist(P.rollers)[var.n].width", "unsafe"),
        ("element(P.belts, 1)", "element(tolist(P.belts), 1)", "unsafe"),
        ("concat([], P.belts)", "concat([], tolist(P.belts))", "unsafe"),
        ("P[*].belts[0]", "[for item in P[*] : tolist(item.belts)[0]]", "unsafe"),
        ("P[*].belts[item]", MANUAL, "manual"),
        ("P.state[0].code", MANUAL, "manual"),
        ("P.serial", MANUAL, "manual"),
        ("P.colour", MANUAL, "manual"),
    ],
)
def test_a_reference_is_rewritten(rewrite, before, after, safety):
    result = rewrite({"main.tf": code(before)})
    assert result.files["main.tf"] == code(after or before)
    assert result.safeties == [safety]


@pytest.mark.parametrize(
    ("belts", "safety"), [('["a"]', "safe"), ('["b", "a"]', "unsafe"), ("var.belts", "unsafe")]
)
def test_only_a_written_list_of_one_has_no_order_to_lose(rewrite, belts, safety):
    variable = 'variable "belts" {\n  default = ["a"]\n}\n'
    result = rewrite({"main.tf": code("P.belts[0]", f"belts = {belts}") + variable})
    assert result.safeties == [safety]


def test_a_conversion_is_safe_where_the_value_cannot_be_null(rewrite):
    assert rewrite({"main.tf": code("P.path", 'path = "a"')}).safeties == ["safe"]


def test_what_goes_on_from_a_renamed_block_follows_it(rewrite):
    before = "[for each in P.scale : [each.type, each.tier]]"
    result = rewrite({"main.tf": code(before)})
    assert result.files["main.tf"] == code("[for each in P.sku : [each.name, each.tier]]")
    assert result.safeties == ["safe", "safe"]


def test_through_a_module(rewrite):
    root = code("module.m.belts[0]") + 'module "m" {\n source = "./m"\n p = azurerm_press.one\n}\n'
    module = 'variable "p" {}\noutput "belts" {\n value = var.p.belts\n}\n'
    module += 'output "url" {\n value = var.p.url\n}\n'
    result = rewrite({"main.tf": root, "m/main.tf": module})
    assert "tolist(module.m.belts)[0]" in result.files["main.tf"]
    assert "var.p.endpoint" in result.files["m/main.tf"]
    assert result.safeties == ["unsafe", "unsafe"]
    assert "may also read something else" in result.summaries[0]


def ignoring(entries):
    return code("1", f"lifecycle {{\n    ignore_changes = [{entries}]\n  }}")


@pytest.mark.parametrize(
    ("before", "after", "safeties"),
    [
        ("tags, force", "tags, power", ["safe"]),
        ('"force"', '"power"', ["safe"]),
        ("disable_guard, path", "guard_enabled, paths", ["safe", "safe"]),
        ("scale[0].type", "sku[0].name", ["safe"]),
        ("plate[0].coat", "finish", ["unsafe"]),
        ("force, power", "power", ["safe"]),
        ("legacy, tags", "tags", ["safe"]),
        ("tags, legacy", "tags", ["safe"]),
        ("serial, legacy, colour", "", ["safe", "safe", "unsafe"]),
        ("\n  tags,\n  legacy,\n", "\n  tags,\n", ["safe"]),
        ("\n  tags, # a,\n  legacy\n", "\n  tags, # a,\n", ["safe"]),
        ("\n  legacy, # Why.\n  tags,\n", "\n  # Why.\n  tags,\n", ["safe"]),
        ("belts[0]", "belts", ["unsafe"]),
        ("rollers[0].width, rollers[1].width", "rollers", ["unsafe", "unsafe"]),
    ],
)
def test_ignore_changes(rewrite, before, after, safeties):
    result = rewrite({"main.tf": ignoring(before)})
    assert result.files["main.tf"] == ignoring(after)
    assert result.safeties == safeties


_GAPS = st.sampled_from(["", " ", "\n  ", " # a, b]\n  ", " /* c, */ ", " // d,\n"])


@given(st.lists(st.tuples(_GAPS, _GAPS), min_size=1, max_size=4), st.booleans(), st.data())
def test_removing_an_item_leaves_the_others_and_the_comments(gaps, last_comma, data):
    names = [f"item{n}" for n in range(len(gaps))]
    items = ",".join(f"{a}{name}{b}" for name, (a, b) in zip(names, gaps, strict=True))
    text = f"a = [{items}{',' * last_comma}]\n"
    gone = data.draw(st.sampled_from(names))
    left = text
    for start, end in reversed(whole_item(text, text.index(gone), text.index(gone) + len(gone))):
        left = left[:start] + left[end:]
    parsed = native.parse(Source(left)).attributes["a"].expression
    assert [item.name for item in parsed.items] == [name for name in names if name != gone]
    assert all(left.count(mark) == text.count(mark) for mark in ("# a, b]", "/* c, */", "// d,"))


def test_json(rewrite):
    def document(ignored, value):
        press = {"one": {"lifecycle": {"ignore_changes": ignored}}}
        locals_ = {"a": [value, value]}
        return json.dumps({"resource": {"azurerm_press": press}, "locals": locals_}, indent=2)

    before = document(["force", "legacy"], "${azurerm_press.one.disable_guard}")
    result = rewrite({"main.tf.json": before})
    assert result.files["main.tf.json"] == document(
        ["power"], "${!azurerm_press.one.guard_enabled}"
    )


def test_line_ends_and_a_byte_order_mark_stay(rewrite):
    def saved(entries, expression):
        text = code(expression, f"lifecycle {{\n ignore_changes = [\n{entries}]\n}}")
        return "\ufeff" + text.replace("\n", "\r\n")

    result = rewrite({"main.tf": saved("legacy,\nforce,\n", "P.belts[0]").encode()})
    assert result.files["main.tf"] == saved("power,\n", "tolist(P.belts)[0]")


@pytest.mark.parametrize(
    ("resource", "body", "before", "after"),
    [
        (
            "azurerm_cosmosdb_account",
            "",
            "P.connection_strings[1]",
            "P.secondary_sql_connection_string",
        ),
        (
            "azurerm_cosmosdb_account",
            'kind = "MongoDB"',
            "P.connection_strings.0",
            "P.primary_mongodb_connection_string",
        ),
        ("azurerm_cosmosdb_account", "kind = var.kind", "P.connection_strings[0]", MANUAL),
        ("azurerm_cosmosdb_account", "", "P.connection_strings", MANUAL),
        ("data.azurerm_cosmosdb_account", "", "P.connection_strings[0]", MANUAL),
        (
            "data.azurerm_cosmosdb_account",
            "",
            '"a${P.ip_range_filter}"',
            '"a${join(",", P.ip_range_filter)}"',
        ),
        (
            "data.azurerm_subnet",
            "",
            "P.enforce_private_link_service_network_policies",
            "!P.private_link_service_network_policies_enabled",
        ),
        ("data.azurerm_subnet", "", "P.service_endpoints", "P.service_endpoint[*].service"),
        ("data.azurerm_subnet", "", "P.service_endpoints[0]", MANUAL),
        ("data.azurerm_monitor_action_group", "", "P.event_hub_receiver[0].event_hub_id", MANUAL),
        ("data.azurerm_monitor_diagnostic_categories", "", "P.logs", "P.log_category_types"),
        ("data.azurerm_sql_server", "", "P.fqdn", "P.fully_qualified_domain_name"),
        ("data.azurerm_app_service_plan", "", "P.sku[0].tier", MANUAL),
        ("azurerm_storage_container", "", "P.resource_manager_id", "P.id"),
        (
            "azurerm_storage_container",
            "",
            "P.storage_account_name",
            "basename(P.storage_account_id)",
        ),
        ("azurerm_storage_share", "storage_account_id = var.id", "P.resource_manager_id", "P.id"),
        (
            "azurerm_storage_share",
            'storage_account_name = "a"',
            "P.resource_manager_id",
            "P.rbac_scope_id",
        ),
        (
            "azurerm_private_dns_a_record",
            "",
            "P.resource_group_name",
            'split("/", P.private_dns_zone_id)[4]',
        ),
        (
            "azurerm_log_analytics_workspace",
            "",
            "P.internet_query_enabled",
            '(P.internet_query_access_type == "Enabled")',
        ),
    ],
)
def test_with_the_bundled_catalog(real, tmp_path, resource, body, before, after):
    result = rewritten(
        real, tmp_path / "root", {"main.tf": code(before, body, resource)}, "3.117.1", "5.2.0"
    )
    assert result.files["main.tf"] == code(after or before, body, resource)
    assert (result.safeties == ["manual"]) == (after is MANUAL)


def test_the_successor_can_depend_on_what_reads_it(real, tmp_path):
    reader = 'resource "azurerm_machine_learning_datastore_fileshare" "d" {\n  storage_fileshare_id = %s\n}\n'
    share = code("1", 'storage_account_name = "a"', "azurerm_storage_share")
    files = {"main.tf": share + reader % "azurerm_storage_share.one.resource_manager_id"}
    result = rewritten(real, tmp_path / "root", files, "4.81.0", "5.2.0")
    assert result.files["main.tf"] == share + reader % "azurerm_storage_share.one.id"


def test_a_data_source_and_its_attribute_are_renamed_together(upgrade):
    text = 'data "azurerm_%s" "s" {\n  name                = "a"\n  resource_group_name = "b"\n}\n'
    text += 'output "o" {\n  value = data.azurerm_%s.s.%s\n}\n'
    result = upgrade(text % ("sql_server", "sql_server", "fqdn"), "3.117.1", "4.74.0")
    assert result.text == text % ("mssql_server", "mssql_server", "fully_qualified_domain_name")
    assert "manual" not in result.safeties


@pytest.mark.parametrize("entry", attribute_entries(), ids=lambda entry: entry.path)
def test_the_data_agrees_with_the_catalog(real, entry):
    for resource in entry.resources:
        timeline = real.resource("azurerm", resource)
        having = timeline.having_attribute(entry.path)
        newest = timeline.releases.known.only_last()
        assert having or entry.path == "id", resource
        assert all(timeline.listing(argument) for argument in entry.where), resource
        for reader in entry.read_by:
            assert real.resource("azurerm", reader) or real.resource("azurerm", f"data.{reader}")
        if entry.release:
            release = timeline.releases.only(entry.release)
            assert bool(entry.becomes) == bool(entry.to or entry.manual)
            for name in {entry.path, entry.to} - {"", "id"}:
                assert timeline.having_attribute(name).overlaps(release), (resource, name)
            continue
        if entry.separator:
            assert timeline.attribute(entry.path, having.only_first()).type == "string"
            assert timeline.attribute(entry.path, newest).type.endswith("(string)")
            continue
        removal = timeline.releases.known.after(having).only_first()
        assert removal, resource
        if entry.of:
            assert entry.of in upgrade_to(real, timeline, removal).of_resource().to
            timeline = real.resource("azurerm", entry.of)
        for name in entry.items or [".".join(filter(None, [entry.to, entry.member]))]:
            assert timeline.having_attribute(name).overlaps(removal), (resource, name)
