import pytest

from tracker.catalog.notices import load_notices
from tracker.errors import UsageError

STORE = (
    "resource s 'Microsoft.Storage/storageAccounts@2023-05-01' = {{\n"
    "  name: 's'\n"
    "  properties: {{\n"
    "    minimumTlsVersion: {}\n"
    "  }}\n"
    "}}\n"
)
SITE = (
    "resource s 'Microsoft.Web/sites@2024-04-01' = {{\n"
    "  name: 's'\n"
    "  properties: {{ siteConfig: {{ {} }} }}\n"
    "}}\n"
)


def lock(release):
    return f'provider "registry.terraform.io/hashicorp/azurerm" {{\n  version = "{release}"\n}}\n'


def test_a_successor_is_written_only_when_unsafe_edits_are_asked_for(fixed):
    files = {"main.bicep": STORE.format("'TLS1_0'")}
    assert fixed(files).unchanged
    assert fixed(files, "--unsafe")["main.bicep"] == STORE.format("'TLS1_2'")


@pytest.mark.parametrize(
    ("above", "is_written"),
    [
        ("param tls string = 'TLS1_0'", True),
        ("@description('The tls version')\nparam tls string = 'TLS1_0'", True),
        ("var first = 'TLS1_0'\nvar tls = first", True),
        ("@allowed([\n  'TLS1_0'\n  'TLS1_2'\n])\nparam tls string = 'TLS1_0'", True),
        ("@allowed([\n  'TLS1_0'\n  'TLS1_1'\n])\nparam tls string = 'TLS1_0'", False),
        ("param tls 'TLS1_0' | 'TLS1_1' = 'TLS1_0'", False),
        ("var tls = 'TLS1_0'\noutput label string = 'uses-${tls}'", False),
        ("var tls = 'TLS1_0'\noutput tls string = tls", False),
        ("var tls = toUpper('tls1_0')", False),
    ],
)
def test_a_literal_elsewhere_is_changed_only_if_nothing_else_gets_it(fixed, above, is_written):
    code = f"{above}\n{STORE.format('tls')}"
    result = fixed({"main.bicep": code}, "--unsafe")
    expected = code.replace("= 'TLS1_0'", "= 'TLS1_2'") if is_written else code
    assert result["main.bicep"] == expected
    assert result.safeties == ["unsafe" if is_written else "manual"]


def test_two_resources_that_share_a_literal_move_together(fixed):
    code = (
        "var tls = 'TLS1_0'\n" + STORE.format("tls") + STORE.format("tls").replace("ce s", "ce t")
    )
    assert fixed({"main.bicep": code}, "--unsafe")["main.bicep"] == code.replace("1_0", "1_2")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("linuxFxVersion", "NODE|18-lts", "NODE|24-lts"),
        ("linuxFxVersion", "node|10.14", "node|24-lts"),
        ("linuxFxVersion", "DOTNETCORE|6.0", "DOTNETCORE|10.0"),
        ("linuxFxVersion", "JAVA|11-java11", "JAVA|25-java25"),
        ("linuxFxVersion", "PYTHON|3.8", "PYTHON|3.8"),
        ("netFrameworkVersion", "v6.0", "v10.0"),
        ("nodeVersion", "~18", "~24"),
    ],
)
def test_a_runtime_keeps_its_spelling(fixed, name, old, new):
    result = fixed({"main.bicep": SITE.format(f"{name}: '{old}'")}, "--unsafe")
    assert result["main.bicep"] == SITE.format(f"{name}: '{new}'")


@pytest.mark.parametrize(("release", "new"), [("4.74.0", "24-lts"), ("3.117.0", "18-lts")])
def test_azurerm_gets_only_a_value_that_its_release_accepts(fixed, release, new):
    code = (
        'resource "azurerm_linux_web_app" "a" {{\n'
        "  site_config {{\n"
        "    application_stack {{\n"
        '      node_version = "{}"\n'
        "    }}\n"
        "  }}\n"
        "}}\n"
    )
    result = fixed(
        {"main.tf": code.format("18-lts"), ".terraform.lock.hcl": lock(release)}, "--unsafe"
    )
    assert result["main.tf"] == code.format(new)


@pytest.mark.parametrize(("version", "is_written"), [("latest", True), ("18.04.1", False)])
def test_an_image_changes_as_a_whole(fixed, version, is_written):
    def machine(offer, sku):
        image = (
            f"{{ publisher: 'Canonical', offer: '{offer}', sku: '{sku}', version: '{version}' }}"
        )
        body = f"name: 'v'\n  properties: {{ storageProfile: {{ imageReference: {image} }} }}"
        return f"resource v 'Microsoft.Compute/virtualMachines@2024-07-01' = {{\n  {body}\n}}\n"

    old = machine("UbuntuServer", "18.04-LTS")
    new = machine("ubuntu-24_04-lts", "server") if is_written else old
    assert fixed({"main.bicep": old}, "--unsafe")["main.bicep"] == new


@pytest.mark.parametrize(
    "image",
    [
        "MicrosoftSQLServer:SQL2017-WS2016:Standard",
        "microsoft-dsvm:ubuntu-hpc:2004",
        "Canonical:0001-com-ubuntu-pro-xenial-fips:pro-fips-16_04",
        "Canonical:0001-com-ubuntu-confidential-vm-focal:20_04-lts-cvm",
        "RedHat:RHEL-SAP-HA:7.7",
    ],
)
def test_a_plain_image_does_not_replace_a_special_one(fixed, image):
    parts = "publisher: '{}', offer: '{}', sku: '{}'".format(*image.split(":"))
    profile = f"storageProfile: {{ imageReference: {{ {parts}, version: 'latest' }} }}"
    body = f"name: 'v'\n  properties: {{ {profile} }}"
    code = f"resource v 'Microsoft.Compute/virtualMachines@2024-07-01' = {{\n  {body}\n}}\n"

    assert fixed({"main.bicep": code}, "--unsafe")["main.bicep"] == code


def test_a_batch_pools_image_does_not_change_without_its_node_agent(fixed):
    image = "publisher: 'Canonical', offer: 'UbuntuServer', sku: '18.04-LTS', version: 'latest'"
    machine = f"imageReference: {{ {image} }}, nodeAgentSkuId: 'batch.node.ubuntu 18.04'"
    deployment = f"deploymentConfiguration: {{ virtualMachineConfiguration: {{ {machine} }} }}"
    body = f"name: 'a/p'\n  properties: {{ {deployment} }}"
    code = f"resource p 'Microsoft.Batch/batchAccounts/pools@2024-07-01' = {{\n  {body}\n}}\n"

    assert fixed({"main.bicep": code}, "--unsafe")["main.bicep"] == code


def test_a_model_gets_the_name_and_version_that_the_advice_gives(fixed):
    model = "{ format: 'OpenAI', name: 'gpt-4o', version: '2024-05-13' }"
    code = (
        f"resource d 'Microsoft.CognitiveServices/accounts/deployments@2024-10-01' = {{\n"
        f"  name: 'a/chat'\n"
        f"  properties: {{ model: {model} }}\n"
        f"}}\n"
    )
    result = fixed({"main.bicep": code}, "--unsafe")
    name, _, version = result.report["findings"][0]["fix"]["summary"].split()[1:4]
    assert result["main.bicep"] == code.replace("gpt-4o", name).replace("2024-05-13", version)


def test_no_successor_retires_as_soon_as_what_it_replaces():
    features = [each for each in load_notices().features if each.conditions]
    checked = 0
    for feature in features:
        own = feature.conditions[0]
        for successor in feature.successors:
            checked += 1
            assert successor.of is None or own.matching_part(successor.of)
            for other in features:
                theirs = other.conditions[0]
                same_place = (other.arm_type, theirs.key) == (feature.arm_type, own.key) and (
                    theirs.property == own.property or "untime" in theirs.property + own.property
                )
                if same_place and theirs.matching_part(successor.value):
                    ends, then = feature.deadlines[-1].retires_on, other.deadlines[-1].retires_on
                    assert then is None or (ends and then > ends), (feature.id, other.id)
    assert checked > 50


@pytest.mark.parametrize(
    ("lines", "cause"),
    [('test = "set"\nsuccessor = "a"', "a test of values"),
     ('values = ["a"]\nsuccessor = "b\'"', "plain value")],
)  # fmt: skip
def test_a_successor_that_cannot_be_written_is_refused(tmp_path, lines, cause):
    file = tmp_path / "notices.toml"
    file.write_text(
        '[[feature]]\nid = "a"\nname = "a"\nwhere = [{ type = "A.B/c", property = "d" }]\n'
        f'dates = [{{ known_on = 2020-01-01 }}]\nurl = "https://example.com"\n{lines}\n'
    )
    with pytest.raises(UsageError, match=cause):
        load_notices([file])


@pytest.mark.parametrize("sku", ["name: {0}", "name: {0}, tier: {0}"])
@pytest.mark.parametrize("value", ["'VpnGw2'", "size"])
def test_a_tier_changes_with_its_sku(fixed, sku, value):
    body = f"name: 'g'\n  properties: {{ sku: {{ {sku.format(value)} }} }}"
    code = "var size = 'VpnGw2'\n" if value == "size" else ""
    code += f"resource g 'Microsoft.Network/virtualNetworkGateways@2024-05-01' = {{\n  {body}\n}}\n"
    assert fixed({"main.bicep": code}, "--unsafe")["main.bicep"] == code.replace("Gw2", "Gw2AZ")
