"""Commands in Terraform, Bicep and ARM, where no script is read."""

import json

import pytest

from tracker.readers.not_read.signs import COMMAND

UPDATE = "az keyvault update -n a"


def terraform(text):
    return {"main.tf": f'resource "azurerm_resource_group" "a" {{}}\n{text}\n'}


def bicep(text):
    vault = "resource a 'Microsoft.KeyVault/vaults@2023-07-01' existing = { name: 'a' }"
    return {"main.bicep": f"{vault}\n{text}\n"}


def arm(settings, **more):
    extension = {
        "type": "Microsoft.Compute/virtualMachines/extensions",
        "apiVersion": "2024-07-01",
        "name": "a/b",
        "properties": {"settings": settings},
    }
    schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    template = {"$schema": schema, "contentVersion": "1.0.0.0", "resources": [extension], **more}
    return {"azuredeploy.json": json.dumps(template, indent=2)}


@pytest.mark.parametrize(
    "files",
    [
        terraform(f'resource "azurerm_automation_runbook" "a" {{\n content = "{UPDATE}"\n}}'),
        terraform("locals {\n script = <<EOT\nUpdate-AzKeyVault -Name a\nEOT\n}"),
        bicep(f"output a string = 'a'\nvar source = {{ script: '{UPDATE}' }}"),
        arm({"commandToExecute": f"az login -i && {UPDATE}"}),
    ],
)
def test_a_command_that_no_call_explains_is_listed(read_files, files):
    assert [place.reason for place in read_files(files)[1]] == [COMMAND]


@pytest.mark.parametrize(
    "files",
    [
        terraform(f'output "next" {{\n value = "{UPDATE}"\n}}'),
        terraform(f'variable "a" {{\n description = <<EOT\n{UPDATE}\nEOT\n}}'),
        terraform(
            f'resource "null_resource" "a" {{\n provisioner "local-exec" {{\n'
            f'  command = "{UPDATE}"\n }}\n}}'
        ),
        bicep(f"output next string = '{UPDATE}'"),
        bicep("var names = ['Deploy-AzActivity-Log', 'alz-AzVmMonitor']"),
        arm({"commandToExecute": "az keyvault secret show -n a"}),
        arm({}, outputs={"next": {"type": "string", "value": UPDATE}}),
    ],
)
def test_what_is_only_shown_or_was_read_is_not_listed(read_files, files):
    assert read_files(files)[1] == []


@pytest.mark.parametrize(
    ("kind", "arguments", "script"),
    [
        ("AzureCLI", "a ${size}", "az vm create --size $2"),
        ("AzurePowerShell", r'-Size \\"${size}\\"', "param($Size)\nNew-AzVM -Size $Size"),
    ],
)
def test_a_deployment_script_gets_its_arguments(read_files, kind, arguments, script):
    usages = read_files(
        bicep(
            "var size = 'H8'\n"
            "resource b 'Microsoft.Resources/deploymentScripts@2023-08-01' = {\n"
            f"name: 'b'\nkind: '{kind}'\nproperties: {{\narguments: '{arguments}'\n"
            f"scriptContent: '''\n{script}\n'''\n}}\n}}"
        )
    )[0]
    [call] = [usage for usage in usages if usage.tool.startswith("az")]
    assert [list(setting.values) for setting in call.settings] == [["H8"]]


def test_a_command_that_a_function_has_changed_can_be_run_from_a_variable(read_files):
    provisioner = (
        'provisioner "local-exec" {\n command = "eval $RUN"\n'
        ' environment = { RUN = replace("az keyvault VERB -n a", "VERB", "update") }\n}'
    )
    usages = read_files(terraform(f'resource "null_resource" "a" {{\n{provisioner}\n}}'))[0]
    assert [usage.resource for usage in usages if usage.tool == "az"] == ["az keyvault update"]
