"""Provisioners, external programs, deployment scripts and URLs in Terraform."""

import json

import pytest

VAULTS = "Microsoft.KeyVault/vaults"
URL = f"https://management.azure.com/subscriptions/s/resourceGroups/g/providers/{VAULTS}/kv"


def local_exec(command, more="", meta=""):
    return (
        f'resource "terraform_data" "a" {{\n  provisioner "local-exec" {{\n'
        f"    command = {command}\n    {more}\n  }}\n  {meta}\n}}\n"
    )


def calls(result, activation="on"):
    return [
        (usage.resource, usage.api_version, usage.location.file, usage.location.line)
        for usage in result.those(activation)
        if usage.tool in ("az", "az-powershell", "rest")
    ]


def written(files, origin):
    [span] = origin.spans
    content = files[span.file]
    content = content if isinstance(content, bytes) else content.encode()
    return span.file, span.line, content[span.start_byte : span.end_byte].decode()


def test_a_root_with_only_a_provisioner_is_read(read):
    result = read(local_exec('"az group create -n ${var.name} -l westeurope"'))
    [usage] = result.usages
    assert (usage.tool, usage.resource, usage.root) == ("az", "az group create", ".")
    assert usage.location.address == "terraform_data.a: az group create"
    assert (usage.location.line, usage.location.column) == (3, 16)
    assert result.values == {"-n": {...}, "-l": {"westeurope"}}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_command_of_a_heredoc_is_at_its_line(read, line_end):
    script = (
        '<<-EOT\n      # az vm list, ü\n      echo "az vm show $${HOME}"\n      az aks show -n ${var.n}\n'
        f'      az rest --url "{URL}?api-version=2023-07-01"\n    EOT'
    )
    files = {"main.tf": local_exec(script).replace("\n", line_end).encode()}
    result = read(files)
    assert ("az aks show", None, "main.tf", 6) in calls(result)
    [request] = [usage for usage in result.usages if usage.tool == "rest"]
    assert written(files, request.version_origin) == ("main.tf", 7, "2023-07-01")
    assert not any("vm" in usage.resource for usage in result.usages)
    assert result.unresolved == []


@pytest.mark.parametrize(
    "command",
    [
        f'"az rest --url \\"{URL}?api-version=${{var.api}}\\""',
        f'format("az rest --url %s?api-version=%s -o %s", "{URL}", var.api, var.unknown)',
        f'join(" ", ["az rest -o", var.unknown, "--url", "{URL}?api-version=${{var.api}}"])',
        f'replace("az rest --url {URL}?api-version=API", "API", var.api)',
        f'trimspace(" az rest --url {URL}?api-version=${{var.api}} ")',
        f'"az rest --url {URL}?api-version=$API"\n environment = {{ API = var.api }}',
        "local.script",
        'templatefile("${path.module}/call.sh.tftpl", { api = var.api })',
    ],
)
def test_a_version_leads_back_to_its_variable(read, command):
    files = {
        "main.tf": local_exec(command)
        + f'locals {{\n  script = "az rest --url {URL}?api-version=${{var.api}}"\n}}\n',
        "variables.tf": 'variable "api" {\n  default = "2023-07-01"\n}\n',
        "call.sh.tftpl": f"az rest --url {URL}?api-version=${{api}}\n",
    }
    [request] = [usage for usage in read(files).usages if usage.tool == "rest"]
    assert (request.arm_type, request.api_version) == (VAULTS, "2023-07-01")
    assert written(files, request.version_origin) == ("variables.tf", 2, "2023-07-01")


def test_a_loaded_file_is_reported_once_at_its_own_line(read):
    files = {"main.tf": local_exec('file("ci/setup.sh")'), "ci/setup.sh": "set -e\naz aks list\n"}
    result = read(files)
    assert calls(result) == [("az aks list", None, "ci/setup.sh", 2)]
    assert result.usages[0].root == "."


def test_a_provisioner_reads_its_own_triggers(read):
    code = local_exec('"az vm create --size ${self.input.size}"', meta='input = { size = "A1" }')
    assert read(code).values == {"--size": {"A1"}}


@pytest.mark.parametrize(
    ("interpreter", "tools"),
    [
        ('["pwsh", "-NoProfile", "-Command"]', {"az-powershell"}),
        ('["C:\\\\Windows\\\\PowerShell.exe"]', {"az-powershell"}),
        ("var.unknown", {"az-powershell"}),
        ('["python3", "-c"]', set()),
    ],
)
def test_the_interpreter_decides_the_language(read, interpreter, tools):
    result = read(local_exec('"Get-AzVM -Name a"', f"interpreter = {interpreter}"))
    assert {usage.tool for usage in result.usages} == tools


def test_the_lines_of_a_remote_script_share_their_variables(read):
    result = read("""
        resource "null_resource" "a" {
          provisioner "remote-exec" {
            inline = [
              "SIZE=A1",
              "az vm create --size $SIZE",
            ]
          }
        }""")
    assert calls(result) == [("az vm create", None, "main.tf", 5)]
    assert result.values == {"--size": {"A1"}}


@pytest.mark.parametrize(
    "program",
    ['["az", "vm", "list", "--query", "[?a==\'b c\']"]', '["sh", "-ec", "az vm list | jq", "x"]'],
)
def test_an_external_program_is_a_command(read, program):
    result = read(f'data "external" "a" {{\n  program = {program}\n}}\n')
    assert calls(result) == [("az vm list", None, "main.tf", 2)]


def test_json_syntax_has_provisioners_too(read):
    resource = {"provisioner": [{"local-exec": {"command": "az aks show -n ${var.n}"}}]}
    document = json.dumps({"resource": {"null_resource": {"a": resource}}}, indent=1)
    assert calls(read({"main.tf.json": document})) == [("az aks show", None, "main.tf.json", 8)]


@pytest.mark.parametrize(
    ("count", "activation"), [("1", "on"), ("var.on ? 1 : 0", "optional"), ("0", "off")]
)
def test_a_script_is_in_use_as_far_as_its_resource_is(read, count, activation):
    variable = 'variable "on" {\n  type = bool\n  default = false\n}\n'
    result = read(local_exec('"az aks list"', meta=f"count = {count}") + variable)
    assert [usage.activation for usage in result.all_usages] == [activation]


def test_many_conditions_lose_no_command(read):
    lines = [f"%{{ if var.c{n} }}az thing{'x' * n} list%{{ endif }}" for n in range(12)]
    result = read(local_exec("<<EOT\naz login\n" + "\n".join(lines) + "\nEOT"))
    assert len({usage.resource for usage in result.usages}) == 13
    assert result.unresolved == []


def test_a_downloaded_modules_script_is_not_the_teams(read):
    modules = [{"Key": "m", "Source": "a/b/azurerm", "Dir": ".terraform/modules/m"}]
    command = f'"az rest --url {URL}?api-version=2023-07-01\\n${{var.more}}"'
    result = read(
        {
            "main.tf": 'module "m" {\n  source = "a/b/azurerm"\n  more = "az aks list"\n}\n',
            ".terraform/modules/modules.json": json.dumps({"Modules": modules}),
            ".terraform/modules/m/main.tf": local_exec(command) + 'variable "more" {}\n',
        }
    )
    by_name = {usage.resource: usage for usage in result.usages}
    theirs, ours = by_name[VAULTS], by_name["az aks list"]
    assert theirs.location.address == f"module.m.terraform_data.a: {VAULTS}"
    assert (theirs.owned, theirs.location.via.file) == (False, "main.tf")
    assert theirs.version_origin.read_only == "not-owned"
    assert (ours.owned, ours.location.via, ours.location.line) == (True, None, 3)


def test_a_script_past_a_limit_fails_no_check(read):
    doubling = "".join(f"  l{n + 1} = [local.l{n}, local.l{n}]\n" for n in range(40))
    code = (
        local_exec('"az vm list ${jsonencode(local.l40)}"') + f"locals {{\n  l0 = 1\n{doubling}}}\n"
    )
    result = read(code)
    assert [place.broken for place in result.unresolved] == [False]


def test_a_deployment_script_has_its_pin_and_its_variables(read):
    files = {
        "main.tf": """resource "azurerm_resource_deployment_script_azure_cli" "a" {
  version        = "2.52.0"
  script_content = "az vm create --size $SIZE"
  environment_variable {
    name  = "SIZE"
    value = "A1"
  }
}
"""
    }
    [usage] = [usage for usage in read(files).usages if usage.tool == "az"]
    assert (usage.pin.exact, usage.settings[0].values) == ("2.52.0", ("A1",))
    assert written(files, usage.pin.origins[0]) == ("main.tf", 2, "2.52.0")


@pytest.mark.parametrize("form", ["{}", "jsonencode({})"])
def test_azapi_declares_deployment_scripts_too(read, form):
    body = '{ kind = "AzureCLI", properties = { azCliVersion = "2.52.0", scriptContent = "az vm list" } }'
    result = read(f"""
        resource "azapi_resource" "a" {{
          type = "Microsoft.Resources/deploymentScripts@2023-08-01"
          body = {form.format(body)}
        }}""")
    assert [(u.resource, u.pin.exact) for u in result.usages if u.tool == "az"] == [
        ("az vm list", "2.52.0")
    ]


@pytest.mark.parametrize(
    "block",
    [
        'data "http" "a" {\n  url = "URL?api-version=2023-07-01"\n}',
        'resource "azurerm_logic_app_action_http" "a" {\n  uri = "URL?api-version=2023-07-01"\n}',
        'resource "azurerm_logic_app_action_custom" "a" {\n'
        '  body = jsonencode({ inputs = { uri = "URL", queries = { api-version = "2023-07-01" } } })\n}',
        'resource "azurerm_logic_app_action_custom" "a" { body = <<EOT\n'
        '{"n": ${var.n}, "uri": "URL/@{f(\'a b\')}?api-version=2023-07-01"}\nEOT\n}'.replace(
            "URL/", "URL"
        ).replace("{ body", "{\n body"),
    ],
)
def test_a_url_in_any_argument_is_a_request(read, block):
    files = {"main.tf": block.replace("URL", URL)}
    result = read(files)
    [request] = [usage for usage in result.usages if usage.tool == "rest"]
    assert (request.arm_type, result.unresolved) == (VAULTS, [])
    assert written(files, request.version_origin)[2] == "2023-07-01"


def test_ids_descriptions_and_data_planes_are_not_requests(read):
    result = read(f"""
        import {{
          to = azapi_resource.a
          id = "/subscriptions/s/resourceGroups/g/providers/{VAULTS}/kv?api-version=2023-07-01"
        }}
        resource "azurerm_policy_definition" "a" {{
          description = "{URL}?api-version=2023-07-01"
        }}
        data "http" "a" {{
          url = "https://kv.vault.azure.net/secrets/a?api-version=7.4"
        }}""")
    assert (calls(result), result.unresolved) == ([], [])


def test_a_version_that_no_call_explains_is_still_listed(read):
    result = read(f'output "a" {{\n\n  value = "{URL}?api-version=2023-07-01"\n}}\n')
    assert [(line, detail) for _, line, _, detail in result.places] == [(3, f"{VAULTS}@2023-07-01")]


def test_a_local_script_is_assumed_to_run_at_the_repositorys_pin(read):
    result = read({"main.tf": local_exec('"az vm list"'), ".tool-versions": "azure-cli 2.81.0\n"})
    [usage] = result.usages
    assert [pin.exact for pin in usage.pin.among] == ["2.81.0"]


def test_a_url_reaches_a_module_from_its_caller_or_from_a_document(read):
    action = 'resource "azurerm_logic_app_action_custom" "a" {\n  body = %s\n}\n'
    result = read(
        {
            "main.tf": 'module "a" { source = "./a" }\nmodule "c" { source = "./c" }\n',
            "a/main.tf": f'module "b" {{\n source = "../b"\n url = "{URL}?api-version=2023-07-01"\n}}\n',
            "b/main.tf": 'variable "url" {}\n' + action % "jsonencode({ uri = var.url })",
            "c/main.tf": action % 'file("${path.module}/action.json")',
            "c/action.json": f'{{\n  "uri": "{URL}?api-version=2022-07-01"\n}}',
        }
    )
    assert calls(result) == [
        (VAULTS, "2023-07-01", "b/main.tf", 3),
        (VAULTS, "2022-07-01", "c/action.json", 2),
    ]
    assert result.unresolved == []
