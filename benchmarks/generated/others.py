"""Code for the tools other than Terraform."""

import json

from benchmarks.generated.terraform import Files

_TYPE = "Microsoft.Storage/storageAccounts"
_COMMAND = "az storage account create --name s{0} --resource-group g --min-tls-version TLS1_0\n"
_PARAMETER = "param tls string = 'TLS1_0'\n"


def _bicep(name: object) -> str:
    return f"""resource s{name} '{_TYPE}@2021-09-01' = {{
  name: 's{name}'
  properties: {{
    minimumTlsVersion: tls
  }}
}}
resource v{name} 'Microsoft.KeyVault/vaults@2021-10-01' = {{
  name: s{name}.name
}}
"""


def bicep_resources(size: int) -> Files:
    return {"main.bicep": _PARAMETER + "".join(map(_bicep, range(size)))}


def bicep_modules(size: int) -> Files:
    call = "module m{0} 'modules/m{0}.bicep' = {{\n  name: 'm{0}'\n}}\n"
    modules = {f"modules/m{n}.bicep": _PARAMETER + _bicep(n) for n in range(size)}
    return {"main.bicep": "".join(map(call.format, range(size)))} | modules


def bicep_with_parameter_files(size: int) -> Files:
    values = json.dumps({"parameters": {"tls": {"value": "TLS1_1"}}})
    files = {}
    for n in range(size):
        files[f"templates/app{n}.bicep"] = _PARAMETER + _bicep("")
        files[f"parameters/app{n}.prod.json"] = values
        files[f"parameters/app{n}.bicepparam"] = f"using '../templates/app{n}.bicep'\n"
    return files


def arm_resources(size: int) -> Files:
    kind = {"type": _TYPE, "apiVersion": "2021-09-01"}
    resources = [
        {**kind, "name": f"s{n}", "properties": {"minimumTlsVersion": "TLS1_0"}}
        for n in range(size)
    ]
    schema = "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#"
    return {"azuredeploy.json": json.dumps({"$schema": schema, "resources": resources}, indent=2)}


def scripts(size: int) -> Files:
    """One workflow runs them all, and each takes its values from one file."""
    steps = "".join(f"      - run: ./scripts/s{n}.sh\n" for n in range(size))
    files = {
        f"scripts/s{n}.sh": "source scripts/env.sh\n" + _COMMAND.format(n) for n in range(size)
    }
    workflow = f"on: push\njobs:\n  deploy:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    return files | {"scripts/env.sh": "GROUP=g\n", ".github/workflows/deploy.yml": workflow}


def shell_commands(size: int) -> Files:
    return {"deploy.sh": "".join(f"N{n}=s{n}\n" + _COMMAND.format(n) for n in range(size))}


def powershell_commands(size: int) -> Files:
    line = '$n{0} = "s{0}"\nNew-AzStorageAccount -Name $n{0} -MinimumTlsVersion TLS1_0\n'
    return {"deploy.ps1": "".join(map(line.format, range(size)))}


def pulumi_resources(size: int) -> Files:
    line = 's{0} = storage.StorageAccount("s{0}", minimum_tls_version="TLS1_0")\n'
    program = "from pulumi_azure_native import storage\n" + "".join(map(line.format, range(size)))
    return {
        "Pulumi.yaml": "name: app\nruntime: python\n",
        "requirements.txt": "pulumi-azure-native==2.60.0\n",
        "__main__.py": program,
    }


def kubernetes_objects(size: int) -> Files:
    text = "apiVersion: storage.azure.com/v1api20210401\nkind: StorageAccount\n"
    text += "metadata:\n  name: s{0}\nspec:\n  minimumTlsVersion: TLS1_0\n"
    return {f"apps/s{n}.yaml": text.format(n) for n in range(size)}


def sdk_projects(size: int) -> Files:
    url = "https://management.azure.com/subscriptions/s/providers/Microsoft.KeyVault/vaults"
    program = (
        f'import azure.mgmt.keyvault, requests\nrequests.get("{url}?api-version=2021-10-01")\n'
    )
    files = {f"apps/a{n}/requirements.txt": "azure-mgmt-keyvault==10.0.0\n" for n in range(size)}
    return files | {f"apps/a{n}/main.py": program for n in range(size)}


def pulumi_projects_and_libraries(size: int) -> Files:
    """Each library has no pin, and so is judged at those of all the projects."""
    code = 'new Pulumi.AzureNative.Storage.StorageAccount("s", new() {});\n'
    package = '<PackageReference Include="Pulumi.AzureNative" Version="2.60.0"/>'
    files = {}
    for n in range(size):
        files[f"apps/a{n}/Pulumi.yaml"] = "name: app\nruntime: dotnet\n"
        files[f"apps/a{n}/app.csproj"] = f"<Project><ItemGroup>{package}</ItemGroup></Project>"
        files[f"libraries/l{n}/library.csproj"] = "<Project/>"
        files[f"apps/a{n}/Program.cs"] = files[f"libraries/l{n}/Storage.cs"] = code
    return files
