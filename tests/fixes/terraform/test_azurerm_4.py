"""The move from azurerm 3 to 4 keeps what Azure gets, where a plain rename would not."""

import re

import pytest

INPUTS = """variable "x" {}
variable "on" { type = bool }
variable "maybe" { default = null }
variable "path" { default = "/health" }
"""
VERSIONS = 'terraform {\n  required_providers {\n    azurerm = "~> 3.0"\n  }\n}\n'
PLACE = 'name = "abcde"\nresource_group_name = "rg"\nlocation = "westeurope"\n'
WEB_APP = PLACE + "service_plan_id = var.x\n"
HEADS = {
    "subnet": 'name = "a"\nresource_group_name = "rg"\nvirtual_network_name = "v"\n'
    'address_prefixes = ["10.0.0.0/24"]\n',
    "container_registry": PLACE + 'sku = "Premium"\n',
    "linux_web_app": WEB_APP,
    "windows_web_app": WEB_APP,
    "kubernetes_cluster": PLACE + 'dns_prefix = "a"\nnode_os_upgrade_channel = "None"\n'
    'default_node_pool {\nname = "a"\nvm_size = var.x\n}\nidentity {\ntype = "SystemAssigned"\n}\n',
    "monitor_diagnostic_setting": 'name = "a"\ntarget_resource_id = var.x\n'
    "log_analytics_workspace_id = var.x\n",
    "api_management_diagnostic": 'identifier = "azuremonitor"\nresource_group_name = "rg"\n'
    'api_management_name = "a"\napi_management_logger_id = var.x\n',
    "firewall_policy": PLACE,
    "storage_table_entity": 'partition_key = "a"\nrow_key = "a"\nentity = {}\n',
}


def code(kind, body):
    """Bodies are written on one line, with `;` for each line's end."""
    return (
        f'{INPUTS}resource "azurerm_{kind}" "a" {{\n{HEADS[kind]}{body.replace(";", chr(10))}\n}}\n'
    )


def stack(arguments):
    return f"site_config {{;application_stack {{;{arguments};}};}}"


def image(name, host):
    return stack(f'docker_image_name = "{name}";docker_registry_url = "https://{host}"')


def words(text):
    return re.sub(r"\s+", " ", text)


@pytest.mark.parametrize(
    ("kind", "before", "after"),
    [
        ("subnet", "", 'private_endpoint_network_policies = "Enabled"'),
        (
            "subnet",
            "enforce_private_link_endpoint_network_policies = true",
            'private_endpoint_network_policies = "Disabled"',
        ),
        (
            "subnet",
            "private_endpoint_network_policies_enabled = var.maybe",
            'private_endpoint_network_policies = coalesce(var.maybe, true) ? "Enabled" : "Disabled"',
        ),
        (
            "container_registry",
            "retention_policy {;enabled = true;}",
            "retention_policy_in_days = 7",
        ),
        ("container_registry", "retention_policy {;days = 30;}", ""),
        (
            "container_registry",
            "retention_policy {;days = 30;enabled = var.on;}",
            "retention_policy_in_days = var.on ? 30 : null",
        ),
        (
            "container_registry",
            "trust_policy {;enabled = var.on;}",
            "trust_policy_enabled = var.on",
        ),
        ("container_registry", "trust_policy {}", ""),
        (
            "linux_web_app",
            "site_config {;health_check_path = var.path;}",
            "site_config {;health_check_path = var.path;"
            "health_check_eviction_time_in_min = var.path == null ? null : 10;}",
        ),
        (
            "linux_web_app",
            'site_config {;health_check_path = var.on ? "/a" : null;}',
            'site_config {;health_check_path = var.on ? "/a" : null;'
            "health_check_eviction_time_in_min = var.on ? 10 : null;}",
        ),
        (
            "linux_web_app",
            stack('docker_image = "team/app";docker_image_tag = var.x'),
            image("team/app:${var.x}", "index.docker.io"),
        ),
        (
            "linux_web_app",
            stack('docker_image = "own.azurecr.io/team/app";docker_image_tag = "1"'),
            image("team/app:1", "own.azurecr.io"),
        ),
        (
            "linux_web_app",
            stack('docker_image = "${var.x.login_server}/app";docker_image_tag = "1"'),
            image("app:1", "${var.x.login_server}"),
        ),
        (
            "windows_web_app",
            stack(
                "docker_container_registry = var.x;"
                'docker_container_name = "app";docker_container_tag = "1"'
            ),
            image("app:1", "${var.x}"),
        ),
        (
            "kubernetes_cluster",
            "azure_active_directory_role_based_access_control {;managed = true;}",
            "azure_active_directory_role_based_access_control {;admin_group_object_ids = [];}",
        ),
        (
            "monitor_diagnostic_setting",
            'log {;category = "A";retention_policy {;enabled = false;};}',
            'enabled_log {;category = "A";retention_policy {;enabled = false;};}',
        ),
        (
            "monitor_diagnostic_setting",
            'dynamic "log" {;for_each = var.x;iterator = l;'
            "content {;category = l.key;enabled = l.value == 1;};}",
            'dynamic "enabled_log" {;for_each = { for l_key, l in var.x : l_key => l if l == 1 };'
            "iterator = l;content {;category = l.key;};}",
        ),
        ("api_management_diagnostic", "", ""),
        ("firewall_policy", "", ""),
        (
            "storage_table_entity",
            "storage_account_name = azurerm_storage_table.a.storage_account_name;"
            "table_name = azurerm_storage_table.a.name",
            "storage_table_id = azurerm_storage_table.a.id",
        ),
    ],
)
def test_the_meaning_is_kept(upgrade, kind, before, after):
    old = code(kind, before).replace("node_os_upgrade_channel", "node_os_channel_upgrade")

    result = upgrade({"main.tf": old, "versions.tf": VERSIONS}, old="3.117.1", new="4.74.0")

    assert words(result.text) == words(code(kind, after))
    assert "manual" not in result.safeties


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("linux_web_app", stack('docker_image = var.x;docker_image_tag = "1"')),
        ("linux_web_app", stack('docker_image = "${var.x}/app";docker_image_tag = "1"')),
        (
            "linux_web_app",
            "app_settings = { DOCKER_REGISTRY_SERVER_PASSWORD = var.x };"
            + stack('docker_image = "app";docker_image_tag = "1"'),
        ),
        (
            "linux_web_app",
            "app_settings = var.x;" + stack('docker_image = "app";docker_image_tag = "1"'),
        ),
        ("storage_table_entity", 'storage_account_name = "abc";table_name = "abc"'),
    ],
)
def test_what_the_code_does_not_show_is_left_to_a_person(upgrade, kind, body):
    result = upgrade(code(kind, body), old="3.117.1", new="4.74.0")

    assert result.text == code(kind, body)
    assert set(result.safeties) == {"manual"}


SERVER = 'resource "azurerm_postgresql_flexible_server" "a" {\n' + PLACE


@pytest.mark.parametrize(
    ("subnet", "value"),
    [
        ("azurerm_subnet.a.id", "false"),
        ("var.maybe", "var.maybe == null ? null : false"),
        ("null", None),
    ],
)
def test_a_server_in_a_subnet_stays_private(upgrade, subnet, value):
    text = f"{INPUTS}{SERVER}delegated_subnet_id = {subnet}\n}}\n"

    result = upgrade(text, old="3.62.1", new="4.74.0")

    written = re.search(r"public_network_access_enabled = (.*)", result.text)
    assert (written and written[1]) == value


@pytest.mark.parametrize(
    ("body", "zones", "safety"),
    [
        ('availability_zone = "2"', '["2"]', "unsafe"),
        ('availability_zone = "No-Zone"', "[]", "unsafe"),
        ('availability_zone = "Zone-Redundant"', '["1", "2", "3"]', "unsafe"),
        ("", None, "manual"),
    ],
)
def test_a_public_address_from_azurerm_2_keeps_its_zones(upgrade, body, zones, safety):
    head = f'resource "azurerm_public_ip" "a" {{\n{PLACE}allocation_method = "Static"\n'

    result = upgrade(f'{head}sku = "Standard"\n{body}\n}}\n', old="2.99.0", new="4.74.0")

    written = re.search(r"zones = (.*)", result.text)
    assert (written and written[1], result.safeties) == (zones, [safety])


def test_a_resource_group_that_goes_with_a_name_is_part_of_the_id(upgrade):
    head = 'resource "azurerm_data_factory_pipeline" "a" {\nname = "a"\n'
    names = 'resource_group_name = "rg"\ndata_factory_name = "own"\n'

    result = upgrade(f"{head}{names}}}\n", old="2.99.0", new="3.117.1")

    assert "/resourceGroups/rg/providers/Microsoft.DataFactory/factories/own" in result.text
    assert "resource_group_name" not in result.text


def test_every_item_of_a_long_list_is_respelt(upgrade):
    names = "Get List Create Decrypt Encrypt Sign Verify Delete Restore Recover Update Purge Import"
    policy = 'resource "azurerm_key_vault_access_policy" "a" {\n'
    policy += "key_vault_id = var.x\ntenant_id = var.x\nobject_id = var.x\nkey_permissions = [\n"

    def listing(text):
        return INPUTS + policy + "".join(f'"{name}", # é\n' for name in text.split()) + "]\n}\n"

    assert upgrade(listing(names.lower()), old="2.99.0", new="4.74.0").text == listing(names)
