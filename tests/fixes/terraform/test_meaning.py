"""What an upgrade does that validation cannot show: other values, reset settings, replacement."""

import pytest

import tracker
from tests.helpers.upstreams import write_files

VERSIONS = 'terraform {\n  required_providers {\n    azurerm = ">= 3.0"\n  }\n}\n'
ACCOUNT = """variable "x" {}
data "azurerm_storage_account" "a" {
  name                = "abc"
  resource_group_name = "rg"
}
"""
BY_NAME = "storage_account_name = data.azurerm_storage_account.a.name"
BY_ID = "storage_account_id = data.azurerm_storage_account.a.id"


def block(address, *lines):
    kind = "data" if address.startswith("data.") else "resource"
    name = address.removeprefix("data.")
    return "\n".join([f'{kind} "azurerm_{name}" "a" {{', *(f"  {each}" for each in lines), "}\n"])


def stored(kind, account=BY_NAME):
    quota = ["quota = 1"] * (kind == "storage_share")
    return ACCOUNT + block(kind, 'name = "abc"', account, *quota)


def output(value):
    return f'output "o" {{\n  value = {value}\n}}\n'


def about(result, words):
    return [edit.safety for edit in result.edits if words in edit.summary]


@pytest.fixture
def check(bundled_database, tmp_path, monkeypatch):
    def run(code, old="4.81.0", new="5.2.0"):
        monkeypatch.chdir(write_files(tmp_path, {"main.tf": code, "versions.tf": VERSIONS}))
        return tracker.check(
            as_of="2026-12-25",
            db=bundled_database,
            pins={"azurerm": old},
            upgrade_to={"azurerm": new},
        )

    return run


def changed(report):
    return [each.argument for each in report.findings if each.rule == "upgrade-changes"]


@pytest.mark.parametrize(
    "kind", ["storage_container", "storage_queue", "storage_share", "data.storage_container"]
)
def test_an_id_that_was_a_url_is_read_as_the_url(upgrade, kind):
    holder = kind.replace("storage_", "azurerm_storage_") + ".a"

    result = upgrade(stored(kind) + output(f"{holder}.id"))

    assert f"value = {holder}.url\n" in result.text
    assert about(result, "reference to id") == ["safe"]


def test_a_changed_value_is_a_finding_at_its_reference(check):
    code = stored("storage_container") + output("azurerm_storage_container.a.id")

    (found,) = (each for each in check(code).findings if each.rule == "upgrade-changes")

    assert [at.line for at in found.locations] == [code.count("\n") - 1]
    assert "with url" in found.fix.summary


@pytest.mark.parametrize(
    ("account", "new"), [(BY_ID, "5.2.0"), (BY_NAME, "4.81.0")], ids=["an id before", "a url still"]
)
def test_an_id_that_keeps_its_value_stays(upgrade, account, new):
    code = stored("storage_container", account) + output("azurerm_storage_container.a.id")

    assert "a.id\n}" in upgrade(code, old="4.74.0", new=new).text.partition("output")[2]


def test_the_ids_that_the_upgrade_writes_are_not_turned_into_urls(upgrade):
    name = "storage_container_name = azurerm_storage_container.a.name"
    blob = block("storage_blob", 'name = "b"', 'type = "Block"', BY_NAME, name)
    reads = output("azurerm_storage_container.a.resource_manager_id")

    result = upgrade(stored("storage_container") + blob + reads)

    assert result.text.count("azurerm_storage_container.a.id") == 2


@pytest.mark.parametrize(
    "given", ["storage_share_id = {id}", "storage_share_url = {id}", "storage_share_id = local.id"]
)
def test_a_file_gets_its_shares_url(upgrade, given):
    share = "azurerm_storage_share.a.id"
    code = stored("storage_share") + f"locals {{\n  id = {share}\n}}\n"
    code += block("storage_share_file", 'name = "f"', given.format(id=share))

    result = upgrade(code)

    assert "storage_share_url" in result.text
    assert share not in result.text
    assert len(about(result, "reference to id")) == 1 + given.startswith("storage_share_url")
    assert "manual" not in result.safeties


def test_a_share_that_is_only_read_has_no_url_to_give(upgrade):
    share = "data.azurerm_storage_share.a.id"
    code = stored("data.storage_share")
    code += block("storage_share_file", 'name = "f"', f"storage_share_id = {share}")

    result = upgrade(code)

    assert share in result.text
    assert about(result, "reference to id") == ["manual"]


def test_a_tables_id_needs_a_person_unless_an_entity_reads_it(upgrade):
    table = "azurerm_storage_table.a.id"
    keys = 'partition_key = "a"', 'row_key = "a"', "entity = {}"
    code = stored("storage_table")
    code += block("storage_table_entity", *keys, f"storage_table_id = {table}")

    assert about(upgrade(code), "reference to id") == []
    assert about(upgrade(code + output(table)), "reference to id") == ["manual"]


def test_a_module_whose_calls_differ_is_left_to_a_person(upgrade):
    inputs = 'variable "name" { default = null }\nvariable "id" { default = null }\n'
    both = 'name = "abc"', "storage_account_name = var.name", "storage_account_id = var.id"
    module = inputs + block("storage_container", *both) + output("azurerm_storage_container.a.id")
    calls = 'module "a" {\n  source = "./m"\n  name = "abc"\n}\n'
    calls += 'module "b" {\n  source = "./m"\n  id = data.azurerm_storage_account.a.id\n}\n'

    result = upgrade({"main.tf": ACCOUNT + calls, "m/main.tf": module})

    assert "value = azurerm_storage_container.a.id" in result.files["m/main.tf"]
    assert about(result, "reference to id") == ["manual"]


@pytest.mark.parametrize(
    ("given", "read"), [("name", "id"), ("role_definition_id", "role_definition_id")]
)
def test_a_role_that_is_found_by_name_still_gives_its_whole_id(upgrade, given, read):
    role = block("data.role_definition", f"{given} = var.x")

    result = upgrade(ACCOUNT + role + output("data.azurerm_role_definition.a.role_definition_id"))

    assert f"value = data.azurerm_role_definition.a.{read}\n" in result.text


@pytest.mark.parametrize(("new", "safety"), [("5.0.1", "unsafe"), ("5.1.0", "safe")])
def test_a_release_that_cannot_read_the_old_state_is_not_safe(upgrade, new, safety):
    result = upgrade(stored("storage_container"), new=new)

    assert about(result, "storage_account_id") == [safety]


@pytest.mark.parametrize(("old", "in_place"), [("4.9.0", False), ("4.81.0", True)])
def test_an_edit_that_replaces_the_resource_is_not_advised_before_the_upgrade(check, old, in_place):
    report = check(stored("storage_container"), old=old)

    (found,) = (each for each in report.findings if each.argument == "storage_account_name")
    assert ("needs no upgrade" in found.fix.summary) == in_place


def test_a_rename_that_the_state_does_not_follow_says_that_it_replaces(upgrade):
    storage = "storage_account_gen2 {", "  storage_resource_id = var.x", "}"

    result = upgrade(ACCOUNT + block("hdinsight_spark_cluster", *storage))

    assert about(result, "the plan replaces the cluster") == ["unsafe"]


@pytest.mark.parametrize(("old", "safety"), [("3.62.1", "unsafe"), ("3.117.1", "safe")])
def test_a_setting_that_the_pinned_release_still_sends_is_not_safe_to_delete(upgrade, old, safety):
    code = block("kubernetes_cluster", "public_network_access_enabled = false")

    result = upgrade(code, old=old, new="4.74.0")

    assert about(result, "public_network_access_enabled") == [safety]


@pytest.mark.parametrize(
    ("line", "found"), [("", ["enclave_type"]), ('enclave_type = "Default"', [])]
)
def test_a_database_that_may_be_replaced_gets_a_follow_up(check, line, found):
    report = check(ACCOUNT + block("mssql_database", 'name = "d"', "server_id = var.x", line))

    assert changed(report) == found
    assert sum("enclave_type" in each for t in report.tasks for each in t.follow_ups) == len(found)
    assert not any("enclave_type" in edit.summary for t in report.tasks for edit in t.edits)


def test_an_argument_that_came_after_the_pin_and_then_got_a_default_is_reported(check):
    report = check(block("cosmosdb_account", 'name = "abc"'), old="3.62.1", new="4.74.0")

    assert "minimal_tls_version" in changed(report)


def test_a_default_that_stood_for_no_value_is_not_written_within_a_major_release(check):
    report = check(block("cosmosdb_cassandra_table", 'name = "a"'), old="3.21.0", new="3.117.1")

    assert changed(report) == []


def test_an_id_that_is_given_where_only_an_arm_id_will_do_stays(upgrade):
    given = "storage_container_resource_manager_id = azurerm_storage_container.a.id"
    policy = block(
        "storage_container_immutability_policy", given, "immutability_period_in_days = 1"
    )

    result = upgrade(
        stored("storage_container") + policy + output("azurerm_storage_container.a.id")
    )

    assert given in result.text
    assert "value = azurerm_storage_container.a.url" in result.text


def test_a_second_run_does_not_take_an_id_that_the_first_wrote_for_a_url(upgrade):
    code = stored("storage_container", 'storage_account_name = "other"')

    first = upgrade(code + output("azurerm_storage_container.a.resource_manager_id"))
    second = upgrade(first.text)

    assert "value = azurerm_storage_container.a.id" in first.text
    assert second.text == first.text


@pytest.mark.parametrize(
    ("kind", "name", "old", "new"),
    [
        ("site_recovery_protection_container_mapping", "automatic_update", "4.81.0", "5.2.0"),
        ("container_registry", "encryption", "3.117.1", "4.74.0"),
    ],
)
@pytest.mark.parametrize("switch", ["", "enabled = true"])
def test_a_block_that_was_off_by_default_and_is_now_on_is_reported(
    check, kind, name, old, new, switch
):
    report = check(block(kind, 'name = "abcde"', f"{name} {{", switch, "}"), old=old, new=new)

    assert (name in changed(report)) == (not switch)
    edits = [
        edit for task in report.tasks for edit in task.edits if "meant to be on" in edit.summary
    ]
    assert [edit.safety for edit in edits] == ([] if switch else ["manual"])


def test_an_interfaces_addresses_move_with_a_word_on_the_name_that_they_need(upgrade):
    pools = "network_interface {", "  recovery_load_balancer_backend_address_pool_ids = var.x", "}"

    result = upgrade(ACCOUNT + block("site_recovery_replicated_vm", *pools))

    assert about(result, "the block's name") == ["unsafe"]


NAMESPACE = block("servicebus_namespace", 'name = "abcdefg"', "zone_redundant = true")


def test_a_deletion_that_the_pinned_release_would_act_on_waits_for_the_upgrade(check):
    report = check(NAMESPACE, old="3.117.1", new="4.74.0")

    (found,) = (
        each
        for each in report.findings
        if each.rule == "upgrade-breaks" and each.argument == "zone_redundant"
    )
    assert found.fix.summary.startswith("When you upgrade")


def test_what_the_data_can_rewrite_does_not_rule_a_release_out(check):
    report = check(NAMESPACE, old="3.62.1", new="4.74.0")

    advice = [each.fix.summary for each in report.findings if each.rule == "api-preview"]
    assert any("delete zone_redundant" in each for each in advice)
    assert not any("drops something" in each for each in advice)
