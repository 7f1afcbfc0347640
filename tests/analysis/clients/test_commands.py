"""Commands in real scripts, judged with the bundled catalog."""

import json

import pytest

from tests.helpers.upstreams import write_files

VAULTS = "Microsoft.KeyVault/vaults"
HSMS = "Microsoft.KeyVault/managedHSMs"
STORAGE = "Microsoft.Storage/storageAccounts"


@pytest.fixture
def check(aztrack, tmp_path):
    def run(script, command="check"):
        name = "run.sh" if script.startswith("az ") else "run.ps1"
        folder = write_files(tmp_path / "project", {name: script + "\n"})
        result = aztrack(command, "--as-of", "2026-12-25", "--format", "json", cwd=folder)
        return json.loads(result.stdout)

    return run


def features(report):
    return [each for each in report["findings"] if each["rule"].startswith("feature-")]


def uses(report):
    """What each feature finding says between "uses" and "which"."""
    said = (each["message"].partition(" uses ")[2] for each in features(report))
    return sorted(each.partition(", which ")[0] for each in said)


@pytest.mark.parametrize(
    ("command", "arm_types"),
    [
        ("az keyvault set-policy -n kv", [VAULTS]),
        ("az keyvault show --hsm-name pool", [HSMS]),
        ("az keyvault list --resource-type hsm", [HSMS]),
        ("az keyvault list --resource-type vault", [VAULTS]),
        ("az vm secret format -s a", ["Microsoft.Compute/virtualMachines", VAULTS]),
        ("az keyvault secret show -n a", []),
        ("az keyvault key create --hsm-name pool", []),
        ("az storage account keys list", [STORAGE]),
        ("az storage blob upload", []),
        ("az acr repository list", []),
        ("az ad sp list", []),
        ("az ad ds list", ["Microsoft.AAD/domainServices"]),
        ("az devops project list", []),
        ("az bicep build -f main.bicep", []),
        ("az resource show --resource-type microsoft.keyvault/vaults -n kv", [VAULTS]),
        (
            f"az resource show --ids /subscriptions/$S/resourceGroups/a/providers/{VAULTS}/kv",
            [VAULTS],
        ),
        (
            "az resource show --namespace Microsoft.Sql --parent servers/a --resource-type databases",
            ["Microsoft.Sql/servers/databases"],
        ),
        ("az resource show --resource-type Contoso.Secret/things", ["Microsoft.Resources"]),
        (f"az resource list --resource-type {VAULTS}", ["Microsoft.Resources"]),
        (f"az resource show --resource-type {VAULTS} --api-version 2023-07-01", []),
        ("Set-AzKeyVaultAccessPolicy -VaultName kv", [VAULTS]),
        ("get-azkeyvaultmanagedhsm", [HSMS]),
        ("Get-AzKeyVaultSecret -VaultName kv", []),
        ("Backup-AzKeyVault -HsmName pool", []),
        ("Get-AzStorageBlobContent -Blob a", []),
        ("Get-AzADUser", []),
        ("New-AzMySqlServer", ["Microsoft.DBforMySQL/servers"]),
        ("New-AzMySqlFlexibleServer", ["Microsoft.DBforMySQL/flexibleServers"]),
        ("New-AzHdInsightOnAksClusterPool", ["Microsoft.HDInsight/clusterpools"]),
        ("New-AzureRmKeyVault", [VAULTS]),
        (f"New-AzureRMResource -ResourceType {STORAGE}", [STORAGE]),
        (f"New-AzResource -ResourceType {STORAGE}", [STORAGE]),
    ],
)
def test_a_commands_types(check, command, arm_types):
    [item] = (each for each in check(command, "inventory")["usages"] if each["tool"] != "rest")

    assert [call["arm_type"] for call in item["calls"]] == arm_types


def test_a_teams_own_cmdlet_is_nothing(check, tmp_path):
    functions = "function Get-AzSomething { }\nfunction Get-AzVM { 'for tests' }\n"
    write_files(tmp_path / "project", {"lib/Tools.psm1": functions})
    listed = check("Get-AzSomething -Name a\nGet-AzVM", "inventory")

    assert [each["resource"] for each in listed["usages"]] == ["Get-AzVM"]
    assert listed["unresolved"] == []


@pytest.mark.parametrize("command", ["az contoso widget create", "New-AzContosoWidget"])
def test_an_unknown_command_raises_nothing_and_may_be_affected(check, aztrack, command):
    report = check(command)

    assert (report["findings"], report["unresolved"]) == ([], [])
    assert aztrack("affected", "Key Vault API versions before 2026-02-01").exit_code == 3


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "az functionapp create --runtime node --runtime-version 18",
            'Node.js 18 on Functions (--runtime-version = "18")',
        ),
        (
            "New-AzFunctionApp -Runtime Node -RuntimeVersion 18",
            'Node.js 18 on Functions (-RuntimeVersion = "18")',
        ),
        ("az webapp create -r NODE:18-lts", 'Node.js 18 on App Service (-r = "NODE:18-lts")'),
        (
            "az webapp create --runtime java:25:TOMCAT:8.5",
            'Tomcat 8.5 (--runtime = "java:25:TOMCAT:8.5")',
        ),
        (
            "az webapp config set --linux-fx-version 'PYTHON|3.8'",
            'Python 3.8 on App Service (--linux-fx-version = "PYTHON|3.8")',
        ),
        (
            "az webapp config appsettings set --settings A=$B WEBSITE_NODE_DEFAULT_VERSION=~14",
            'Node.js 14 on App Service (--settings WEBSITE_NODE_DEFAULT_VERSION = "~14")',
        ),
        (
            "Update-AzFunctionAppSetting -AppSetting @{ FUNCTIONS_EXTENSION_VERSION = '~3' }",
            '(-AppSetting FUNCTIONS_EXTENSION_VERSION = "~3")',
        ),
        ("az functionapp create --functions-version 3", '(--functions-version, sent as "~3")'),
        (
            "az functionapp create -c $REGION --os-type linux",
            'the Linux Consumption plan (-c, sent as "Y1")',
        ),
        ("az aks create -k 1.29", 'Kubernetes 1.29 (-k = "1.29")'),
        ("az aks upgrade -k 1.29", 'Kubernetes 1.29 (-k = "1.29")'),
        ('az aks create -k 1.29 "$@"', 'Kubernetes 1.29 (-k = "1.29")'),
        ("az aks create --enable-pod-identity", "identity add-on (--enable-pod-identity)"),
        ("az aks create -a monitoring,open-service-mesh", "Mesh add-on (-a open-service-mesh)"),
        ("az aks create --enable-app-routing", "(--enable-app-routing)"),
        (
            "az vm create --image UbuntuLTS",
            "Ubuntu 18.04 (--image is the image Canonical:UbuntuServer:18.04-LTS)",
        ),
        (
            "New-AzVM -ImageName ubuntults",
            "Ubuntu 16.04 (-ImageName is the image Canonical:UbuntuServer:16.04-LTS)",
        ),
        (
            "az vmss create --image OpenLogic:CentOS:7.5:latest",
            "(--image is the image OpenLogic:CentOS:7.5)",
        ),
        (
            "$vm = New-AzVMConfig -VMName a\n"
            "Set-AzVMSourceImage -VM $vm -Publisher Canonical -Offer UbuntuServer -Sku 18.04-LTS",
            "Ubuntu 18.04 (the image Canonical:UbuntuServer:18.04-LTS)",
        ),
        (
            "az vm create --storage-sku os=Standard_LRS 0=Premium_LRS",
            'Standard HDD as an OS disk (--storage-sku, sent as "Standard_LRS")',
        ),
        ("az vm create --public-ip-sku Basic", 'public IP SKU (--public-ip-sku = "Basic")'),
        (
            "az vm update --set tags.a=b hardwareProfile.vmSize=Standard_F2",
            '(--set hardwareProfile.vmSize = "Standard_F2")',
        ),
        (
            "az apim update --set customProperties."
            "Microsoft.WindowsAzure.ApiManagement.Gateway.Security.Protocols.Tls10=true",
            "Gateway.Security.Protocols.Tls10)",
        ),
        (
            "az network application-gateway create --sku WAF_Medium",
            'Application Gateway v1 (--sku, sent as "WAF")',
        ),
        (
            "az network application-gateway create -n a",
            'Application Gateway v1 (--sku is left out, so it is sent as "Standard")',
        ),
        (
            "az network watcher flow-log create --nsg $NSG",
            "(--nsg refers to Microsoft.Network/networkSecurityGroups)",
        ),
        ("az postgres flexible-server create --version 11", 'PostgreSQL 11 (--version = "11")'),
        (
            "az cognitiveservices account deployment create "
            "--model-name gpt-35-turbo --model-version 0613",
            'the model gpt-35-turbo version 0613 (--model-name = "gpt-35-turbo")',
        ),
        (
            "az monitor diagnostic-settings create "
            """--logs '[{"retentionPolicy": {"enabled": true, "days": 30}}]'""",
            '(--logs retentionPolicy.days = "30")',
        ),
        (
            f"New-AzResource -ResourceType {STORAGE} -Properties @{{minimumTlsVersion = 'TLS1_0'}}",
            '(-Properties minimumTlsVersion = "TLS1_0")',
        ),
        ("az mysql server show -n a", "MySQL single server"),
        ("az postgres server create -n a", "PostgreSQL single server"),
    ],
)
def test_a_notice_reaches_a_command(check, command, said):
    [found] = uses(check(command))

    assert found.endswith(said)


@pytest.mark.parametrize(
    "command",
    [
        "az mysql server delete -n a",
        "Remove-AzRedisCache -Name a",
        "az functionapp create --runtime node --runtime-version $VERSION",
        "az functionapp create -c $REGION",
        "az functionapp list-flexconsumption-runtimes --runtime dotnet",
        "az aks create --enable-app-routing --ardnc None",
        "az aks create -a azure-policy",
        "az vm create --image UbuntuLTS --license-type UBUNTU_PRO",
        "az vm create --image /subscriptions/a/images/UbuntuLTS",
        "az vm create --storage-sku Standard_LRS --ephemeral-os-disk",
        "az vm create --storage-sku 0=Standard_LRS",
        'az network application-gateway create -n a "$@"',
        "az network application-gateway update -n a",
        "az network application-gateway create --sku WAF_v2",
        "az network watcher flow-log create --vnet a",
        # In a template, leaving these out asks for what retires. The clients fill them in.
        "az network lb create -n a",
        "az network front-door waf-policy update -n a",
        "az resource create --resource-type Microsoft.BotService/botServices --properties {}",
        "az monitor diagnostic-settings create --logs "
        """'[{"retentionPolicy": {"enabled": false, "days": 30}},"""
        """ {"retentionPolicy": {"enabled": true, "days": 0}}]'""",
        "az monitor diagnostic-settings create --logs @logs.json",
        pytest.param(f"az monitor diagnostic-settings create --logs '{'[' * 5000}'", id="deep"),
        "az sql server firewall-rule update --set minimalTlsVersion=1.0",
        "az batch pool create --vm-size Standard_A1",
        "$vm = New-AzVMConfig -LicenseType UBUNTU_PRO\n"
        "Set-AzVMSourceImage -VM $vm -Publisher Canonical -Offer UbuntuServer -Sku 18.04-LTS",
    ],
)
def test_no_notice_is_met(check, command):
    report = check(command)

    assert report["coverage"]["declarations"]
    assert uses(report) == []


def test_two_add_ons_in_one_option_are_two_findings(check):
    assert (
        len(uses(check("az aks enable-addons -a http_application_routing,open-service-mesh"))) == 2
    )


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("az storage account update --min-tls-version TLS1_0", "--min-tls-version"),
        ("Set-AzStorageAccount -MinimumTlsVersion TLS1_0", "-MinimumTlsVersion"),
        ("az aks create --network-plugin kubenet", "--network-plugin-mode"),
        ("az network watcher flow-log create --nsg a", "--vnet"),
    ],
)
def test_a_remedy_names_the_option(check, command, option):
    [found] = features(check(command))

    assert option in found["fix"]["summary"]


@pytest.mark.parametrize("command", ["check", "inventory"])
def test_no_value_is_shown_that_a_notice_does_not_name(check, command):
    report = check(
        "az functionapp config appsettings set --settings hunter2=hunter2 aHVudGVy2== "
        "FUNCTIONS_EXTENSION_VERSION=~3\n"
        "az vm update --set tags.hunter2=hunter2 hunter2=hunter2\n"
        """az datafactory linked-service create --properties '{"hunter2": "hunter2"}'""",
        command,
    )

    assert "--settings" in json.dumps(report)
    assert "hunter2" not in json.dumps(report)
    assert "aHVudGVy2" not in json.dumps(report)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("az storage account update --set tags.é=é minimumTlsVersion=TLS1_0", ("1_0", "1_2")),
        ('az storage account update --set "minimumTlsVersion=TLS1_0"', ("1_0", "1_2")),
        ("az storage account update --set minimumTlsVersion='TLS1_0'", None),
        ("az webapp create --runtime NODE:18-lts", ("18", "24")),
        ("az network vnet-gateway create --sku VpnGw1", ("Gw1", "Gw1AZ")),
        (
            "az vm create --image UbuntuLTS",
            ("UbuntuLTS", "Canonical:ubuntu-24_04-lts:server:latest"),
        ),
        ("az vm create --image Canonical:UbuntuServer:18.04-LTS:18.04.202401161", None),
        ("az webapp create --runtime dotnetcore:6.0", ("6.0", "10.0")),
        ("az functionapp create --functions-version 3", None),
    ],
)
def test_fix_writes_a_successor_as_the_option_spells_it(aztrack, tmp_path, encoding, before, after):
    script = tmp_path / "project" / "run.sh"
    script.parent.mkdir()
    script.write_text(before + "\n", encoding)

    aztrack("fix", "--unsafe", "--as-of", "2026-12-25", cwd=script.parent)

    assert script.read_text(encoding) == (before.replace(*after) if after else before) + "\n"


def test_azurerm_has_no_safe_release_and_the_options_of_az(check):
    report = check("Get-AzureRmKeyVault\nNew-AzureRmPublicIpAddress -Sku Basic")

    [vault] = (each for each in report["findings"] if each["rule"] == "api-retiring")
    assert vault["fix"]["summary"].startswith("No release of AzureRM is safe. Move to Az.")
    assert uses(report) == ['the Basic public IP SKU (-Sku = "Basic")']


def test_azurerm_names_are_azs_where_a_script_enables_the_aliases(check):
    report = check("Enable-AzureRmAlias\nGet-AzureRmKeyVault")

    assert report["findings"] == []
    assert "the release of Az is not known" in report["unresolved"][0]["reason"]
