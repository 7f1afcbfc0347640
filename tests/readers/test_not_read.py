"""Azure code that no reader accounts for is listed, and nothing else is."""

import pytest

from tests.helpers.samples import cluster
from tests.helpers.upstreams import write_files
from tracker.model.usage import FilesRead
from tracker.readers.scan import READERS

VAULT = "Microsoft.KeyVault/vaults"
NAMED = f"{VAULT}@2023-02-01"
URL = f"https://management.azure.com/subscriptions/$S/providers/{VAULT}/hunter2"
SCRIPT = f'az rest --url "{URL}?api-version=2023-02-01&sig=hunter2"\n'
RESOURCE = 'resource "azurerm_key_vault" "a" {\n}\n'
ASO = "keyvault.azure.com/v1api20230701"
ASO_PACKAGE = "azure-service-operator/v2/api/web/v1api20220301"
CAPZ = "infrastructure.cluster.x-k8s.io/v1beta1"
PARTNER = "Oracle.Database/autonomousDatabases@2023-09-01"
SCHEMA = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"


@pytest.fixture
def listed(read_files):
    def run(files, *paths):
        places = read_files(files, *paths)[1]
        assert all(at.reason.startswith("not read") and not at.broken for at in places)
        return [(at.location.file, at.location.line, at.detail) for at in places]

    return run


@pytest.mark.parametrize(
    ("name", "text", "line", "detail"),
    [
        ("a.py", f'x = 1\nTYPE = "{NAMED}"', 2, NAMED),
        ("a.hcl", f'type = "{VAULT}/keys@${{var.version}}"', 1, f"{VAULT}/keys"),
        ("a.rb", f"'{PARTNER}'", 1, PARTNER),
        ("a.cfg", f'[{{type:"Microsoft.Web/sites"}},{{apiVersion:"2023-02-01",type:"{VAULT}"}}]', 1, NAMED),
        ("a.yaml", f"- type: {VAULT}\n  name: hunter2\n  apiVersion: 2023-02-01", 3, NAMED),
        ("a.js", f'x = {{apiVersion: "2023-02-01",\n  type: "{VAULT}"}}', 1, NAMED),
        ("a.java", f'"{{\\"type\\": \\"{VAULT}\\", \\"apiVersion\\": \\"2023-02-01\\"}}"', 1, NAMED),
        ("a.toml", f'type = "{VAULT}"\napi_version = "2023-02-01"', 2, f"2023-02-01 near {VAULT}"),
        ("deploy", f"#!/usr/bin/fish\n{SCRIPT}{SCRIPT}", 2, NAMED),
        ("a.hurl", f"GET {URL}/keys/openai?api-version=2023-02-01", 1, f"{VAULT}/keys@2023-02-01"),
        ("a.fish", f"curl {URL}?api-version=$VERSION", 1, VAULT),
        ("a.fish", f"az resource show --resource-type {VAULT} \\\n --api-version 2023-02-01", 2, NAMED),
        ("a.fish", f'az resource show --resource-type {VAULT} --api-version "$V"', 1, VAULT),
        ("a.bat", "az resource show --ids $ID --api-version=2023-02-01", 1, "2023-02-01"),
        ("a.ps1.tpl", f"Get-AzResource -ResourceType '{VAULT}' `\n -apiversion '2023-02-01'", 2, NAMED),
        ("a.pyx", 'import azure.mgmt.resource\nAPI_VERSION: str = "2023-02-01"', 2, "2023-02-01"),
        ("a.yml", "- name: apiVersion\n  value: 2023-02-01\n- url: management.azure.com", 1, "2023-02-01"),
        ("a.yaml.erb", f"apiVersion: {ASO}\nkind: Vault", 1, ASO),
        ("a.go", f'import "github.com/Azure/{ASO_PACKAGE}"', 1, ASO_PACKAGE),
        ("main.tf.j2", f"{{% if a %}}\n{RESOURCE}", 2, "Terraform"),
        ("a.tftpl", 'module "a" {\n  source = "Azure/aks/azurerm"\n}', 2, "Terraform"),
        ("a.tf.json.tmpl", '{"resource": {"azapi_resource": {}}}', 1, "Terraform"),
        ("a.bicep.j2", "module a 'br/public:avm/res/web/site:{{ v }}' = {}", 1, "Bicep"),
        ("a.json.tmpl", f'{{\n"$schema": "{SCHEMA}"}}', 2, "ARM template"),
        ("a.tm.hcl", f'generate_hcl "a.tf" {{\ncontent {{\n{RESOURCE}', 3, "Terramate"),
        ("a.jsonnet", "{ resource: { azurerm_key_vault: {} } }", 1, "Jsonnet"),
        ("a.cue", f'#Vault: type: "{VAULT}"', 1, "CUE"),
        ("a.ts", 'import { KeyVault } from "@cdktf/provider-azurerm/lib/key-vault"', 1, "CDKTF"),
        ("a.ts", 'import { KeyVault } from "./.gen/providers/azurerm/key-vault"', 1, "CDKTF"),
        ("a.py", "from imports.azurerm.key_vault import KeyVault", 1, "CDKTF"),
        ("a.cs", "using HashiCorp.Cdktf.Providers.Azurerm.KeyVault;", 1, "CDKTF"),
        ("a.yaml", "apiVersion: keyvault.azure.upbound.io/v1beta1", 1, "Crossplane"),
        ("a.yml", "- name: a\n  azure.azcollection.azure_rm_keyvault:\n    sku: a", 2, "Ansible"),
        ("a.yaml.in", f"apiVersion: {CAPZ}\nkind: AzureManagedControlPlane\nspec:", 2, "Cluster API"),
        ("a.fsx", "open Farmer", 1, "Farmer"),
        ("a.cs", "using Azure.Provisioning.KeyVault;", 1, "Azure.Provisioning"),
        ("a.cs", 'var b = DistributedApplication.CreateBuilder();\nb.AddAzureKeyVault("a");', 2, "Aspire"),
        ("a.pkr.hcl", 'source "azure-arm" "a" {}', 1, "Packer"),
        ("serverless.yml", "plugins:\n  - serverless-azure-functions", 2, "Serverless Framework"),
    ],
)  # fmt: skip
def test_azure_code_without_a_reader_is_listed_at_its_line(listed, name, text, line, detail):
    assert listed({name: text}) == [(name, line, detail)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((name, SCRIPT) for name in ("README.md", "README", "a.log", "a.sh.bak", "uv.lock")),
        *((f"{folder}/a.sh", SCRIPT) for folder in ("vendor/x", "tests/recordings")),
        ("a.sh", f"# {SCRIPT}"),
        ("a.ps1", f"<#\n.EXAMPLE\n{SCRIPT}#>"),
        ("a.bin", b"\x7fELF\0\0\0" + SCRIPT.encode()),
        ("a.yaml", f"interactions:\n- request:\n    uri: {URL}?api-version=2023-02-01"),
        ("a.json", f'{{"swagger": "2.0", "example": "{NAMED}"}}'),
        ("a.json", f'{{"$schema": "http://json-schema.org/draft-04/schema#", "enum": ["{NAMED}"]}}'),
        ("a.json", f'{{"parameters": {{"api-version": "2023-02-01"}}, "responses": {{"200": "{URL}"}}}}'),
        ("aztrack.toml", f'[[teams]]\nwatch = ["{NAMED}"]'),
        ("notices.toml", f'[[api]]\ntitle = "{NAMED}"'),
        ("a.fish", "curl management.azure.com\ncurl -H 'X-GitHub-Api-Version: 2022-11-28'"),
        ("a.fish", "curl management.azure.com\ncurl https://a.search.windows.net/indexes?api-version=2024-07-01"),
        ("a.py", 'client = Client(api_version="2024-02-01")'),
        ("a.sh", "go install github.com/owner/tool@2024-01-01"),
        ("a.tf.j2", 'resource "aws_s3_bucket" "a" {}'),
        ("package.json", '{"dependencies": {"@cdktf/provider-azurerm": "1.0.0"}}'),
        ("a.yaml", "apiVersion: azure.upbound.io/v1beta1\nkind: ProviderConfig"),
    ],
)  # fmt: skip
def test_prose_data_comments_and_other_services_are_not(listed, name, text):
    assert listed({name: text}) == []


@pytest.mark.parametrize(
    ("name", "text", "line", "kind"),
    [
        ("a.bat", "@echo off\ncall az keyvault update -n hunter2\naz vm list", 2, "az command"),
        ("a.cmd", "az aks create ^\n -n a", 1, "az command"),
        ("Jenkinsfile", "stage('a') {\n  sh 'az vm list'\n}", 2, "az command"),
        ("a.sh.tftpl", "%{ if a }\nid=$(az vm show -n a)", 2, "az command"),
        ("a.ps1.j2", "$a = Get-AzKeyVault", 1, "Az cmdlet"),
        (".circleci/config.yml", "jobs:\n  a:\n    steps:\n    - run: az vm list", 4, "az command"),
        ("chart/job.yaml", "{{- if a }}\nargs: [{{ b }}]\n  - az vm list", 3, "az command"),
        ("package.json", '{"scripts": {"up": "az webapp up"}}', 1, "az command"),
        ("a.rb", 'system("az", "keyvault", "update")', 1, "az command"),
        ("a.rb", f'get "{URL}", query', 1, "ARM URL"),
    ],
)  # fmt: skip
def test_commands_without_a_reader_are_listed_once(listed, name, text, line, kind):
    assert listed({name: text}) == [(name, line, kind)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.bat", "echo az vm list\nrem az vm list\n:: az vm list\naz login --identity"),
        ("a.bat", "az keyvault secret show -n a"),
        ("a.yml", "description: az vm list\nenable-AzPSSession: true\nnote: run `az vm list`"),
        ("a.py", 'def f(az):\n    """Like\n    az vm list\n    """\n    print("az vm list")'),
        ("a.go", "func f(az string) error {\n  topaz vm list\n}"),
    ],
)  # fmt: skip
def test_mentions_of_commands_and_those_that_call_no_provider_are_not(listed, name, text):
    assert listed({name: text}) == []


def test_a_template_or_manifest_in_a_script_is_listed_though_its_commands_are_read(listed):
    script = (
        f"{SCRIPT}kubectl apply -f - <<EOF\napiVersion: {ASO}\nEOF\ncat >a.tf <<EOF\n{RESOURCE}EOF"
    )
    assert listed({"a.sh": script}) == [("a.sh", 3, ASO), ("a.sh", 6, "Terraform")]


def test_javascript_that_is_compiled_from_typescript_is_not_listed_twice(listed):
    assert listed(dict.fromkeys(["a.ts", "a.js"], f'x = "{NAMED}"')) == [("a.ts", 1, NAMED)]


def test_a_folder_that_the_user_names_is_read_whatever_it_is_called(listed):
    assert listed({"vendor/a.bat": SCRIPT}, "vendor") == [("vendor/a.bat", 1, NAMED)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_the_encoding_the_line_ends_and_the_size_make_no_difference(listed, encoding):
    text = "echo é\r\n" * 20_000 + SCRIPT
    assert listed({"a.cmd": text.encode(encoding)}) == [("a.cmd", 20_001, NAMED)]


class BatchReader:
    """Says that it read `a.bat`, and finds nothing in it."""

    def __init__(self, tree):
        self.roots = lambda: tree.files("a.bat")

    def read(self, root):
        yield FilesRead((root.name,))


def test_a_file_that_a_reader_accounts_for_is_left_to_it(listed, monkeypatch):
    monkeypatch.setattr("tracker.readers.base.BatchReader", BatchReader, raising=False)
    monkeypatch.setitem(READERS, "base:BatchReader", (".bat",))
    files = {"a.bat": SCRIPT, "b.bat": SCRIPT, "main.bicep": cluster()}
    assert listed(files) == [("b.bat", 1, NAMED)]


def test_a_link_to_a_folder_is_listed_if_it_may_hide_code(listed, tmp_path):
    call = "module a 'called/main.bicep' = {\n  name: 'a'\n}\n"
    files = {"infra/main.bicep": call, "infra/own/a.txt": "", "docs/a.md": SCRIPT}
    files |= {"called/main.bicep": cluster(), "shared/main.bicep": cluster()}
    project = write_files(tmp_path / "project", files)
    for name in ("docs", "called", "shared"):
        (project / "infra" / name).symlink_to(project / name)
    (project / "infra" / "same").symlink_to("own")
    (project / "infra" / "far").symlink_to(write_files(tmp_path / "far", {"a.sh": SCRIPT}))
    assert listed({}, "infra") == [
        ("infra/far", 1, "it leads outside the scanned tree"),
        ("infra/shared", 1, "it leads to Azure code in shared, which is not being scanned"),
    ]


def test_a_script_past_the_size_limit_is_named_and_a_large_binary_is_not(read_files, tmp_path):
    project = write_files(tmp_path / "project", {"a.sh": "echo\n" * 20_000, "disk.vhd": "a"})
    for name in ("a.sh", "disk.vhd"):
        with (project / name).open("r+b") as file:
            file.truncate(65 * 2**20)
    [place] = read_files({})[1]
    assert (place.location.file, place.detail) == ("a.sh", "it is larger than 64 MiB")


def test_urls_in_terraform_and_bicep_that_no_call_explains_are_listed(read_files):
    url = (
        "https://management.azure.com/providers/Microsoft.KeyVault/vaults/v?api-version=2023-07-01"
    )
    terraform = f"""resource "azurerm_resource_group" "g" {{
      # az rest --url {url}
      provisioner "local-exec" {{ command = "az rest --url {url}" }}
    }}
    import {{
      id = "{url}"
    }}
    """
    bicep = f"var script = 'az rest --url {url}'\n"
    bicep += "var other = 'https://a.vault.azure.net/?api-version=2016-10-01'"
    _, places, _ = read_files({"main.tf": terraform, "main.bicep": bicep})
    assert sorted((at.location.file, at.location.line, at.detail) for at in places) == [
        ("main.bicep", 1, "Microsoft.KeyVault/vaults@2023-07-01"),
    ]


@pytest.mark.parametrize(
    ("words", "count"), [('"ba", "be"', 0), ('"az-latn", "be"', 0), ('"vm", "list"', 1)]
)
def test_a_list_of_languages_is_no_command(read_files, words, count):
    _, unresolved, _ = read_files({"a.rb": f'names = ["az", {words}]\n'})
    assert len(unresolved) == count
