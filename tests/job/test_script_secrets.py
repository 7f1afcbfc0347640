"""No output and no stored file holds a secret that is written in a script or a program."""

import json
import re

import pytest

DAY = "2026-12-25"
VAULT = "https://management.azure.com/subscriptions/hush1/resourceGroups/hush2/providers/Microsoft.KeyVault/vaults/hush3"
URL = f"{VAULT}?api-version=2023-07-01&sig=hush4"
APP = "az functionapp create -n hush5 --os-type Linux --runtime node --runtime-version 18 -s hush6"
COMMANDS = [
    f"TOKEN=hush7 {APP}",
    f"az rest --url '{URL}' --headers Authorization=hush8",
    f"curl -u me:hush9 '{URL}' -d key=hush10",
    "az login hush11 -p hush12",
    "az ours sign hush14",
    "az keyvault secret set hush15 --value hush16",
    "az keyvault update -n a --set properties.hush18=hush19",
    "az functionapp config appsettings set --settings hush20=hush21",
    f"az rest --url '{VAULT}?api-version=hush22'",
    "az resource show --resource-type hush23 --api-version 2023-07-01",
]
LINE = " && ".join(COMMANDS)
BODY = """'{"properties": {"tenantId": "hush26", "tags": {"a": "hush25"}}}'"""
POWERSHELL = f"""$password = 'hush27'
New-AzFunctionApp -Name hush28 -OSType Linux -Runtime Node -RuntimeVersion 18 `
  -AppSetting @{{ hush29 = $password }}
Invoke-AzRestMethod -Method PUT -Uri '{URL}' -Payload {BODY}
Set-AzKeyVaultSecret hush30 hush31 # hush32
"""
BICEP_LINE = LINE.replace("'", "\\'")
FILES = {
    "shell/a.sh": "\n".join([*COMMANDS, f"az rest --method put --url '{URL}' --body {BODY}"]),
    "broken/a.sh": f"{APP}\nif then az vm create --admin-password hush33 'hush34\n",
    "broken/a.ps1": "New-AzVM -Password 'hush35' {{ ( 'hush36\n",
    "broken/.gitlab-ci.yml": "a:\n  script: [az login -p hush37, {hush38\n",
    "powershell/a.ps1": POWERSHELL,
    ".github/workflows/a.yml": "on: push\nenv:\n  KEY: hush39\njobs:\n  a:\n    runs-on: ubuntu-latest\n"
    f"    steps:\n      - run: |\n          {LINE} --key $KEY\n",
    "ado/azure-pipelines.yml": f"variables:\n  key: hush40\nsteps:\n  - script: |\n      {LINE} $(key)\n",
    "gitlab/.gitlab-ci.yml": f"a:\n  script:\n    - |\n      {LINE}\n",
    "docker/Dockerfile": f"FROM mcr.microsoft.com/azure-cli:2.81.0\nENV KEY=hush41\nRUN {LINE}\n",
    "make/Makefile": f"KEY := hush42\nall:\n\t{LINE} $(KEY)\n",
    "azd/azure.yaml": f"name: a\nhooks:\n  postprovision:\n    shell: sh\n    run: |\n      {LINE}\n",
    "terraform/main.tf": f"""resource "null_resource" "a" {{
  provisioner "local-exec" {{
    command     = "{LINE}"
    environment = {{ KEY = "hush43" }}
  }}
}}
data "http" "a" {{ url = "{URL}" }}
""",
    "bicep/main.bicep": f"""resource run 'Microsoft.Resources/deploymentScripts@2023-08-01' = {{
  kind: 'AzureCLI'
  properties: {{ azCliVersion: '2.81.0', scriptContent: '{BICEP_LINE}' }}
}}
""",
    "quiet/main.bicep": """resource run 'Microsoft.Resources/deploymentScripts@2023-08-01' = {
  properties: { scriptContent: 'login hush44' }
}
""",
    "python/a.py": f'import requests\nrequests.put("{URL}", json={{"location": "hush46"}})  # hush47\n',
    "python/requirements.txt": "azure-mgmt-keyvault==10.3.0 --hash=sha256:hush48\n",
    "node/a.ts": f"fetch(`{URL}`, {{ headers: {{ key: 'hush49' }} }});\n",
    "http/a.http": f"GET {URL}\nAuthorization: Bearer hush50\n",
}
SECRET = re.compile(rb"(?i)hush\d+")
QUIET = ("broken", "quiet")


def secrets_in(content):
    return set(SECRET.findall(content if isinstance(content, bytes) else content.encode()))


@pytest.fixture
def code(site):
    site.write({f"infra/{name}": text for name, text in FILES.items()})
    return site.folder / "infra"


def test_every_kind_of_script_has_a_finding(aztrack, code):
    report = json.loads(aztrack("check", "--as-of", DAY, "--format", "json", cwd=code).stdout)
    files = {at["file"] for finding in report["findings"] for at in finding["locations"]}
    assert files >= {name for name in FILES if not name.startswith(QUIET)}


@pytest.mark.parametrize(
    "command",
    [
        "check --all",
        "check --format json",
        "check --format sarif",
        "check --format markdown",
        "inventory",
        "inventory --format json",
        "inventory --format csv",
        "affected Microsoft.KeyVault/vaults@2023-07-01",
        "affected Microsoft.KeyVault/vaults@2023-07-01 --format json",
        "fix --unsafe",
        "fix --unsafe --format json",
    ],
)
def test_no_command_prints_a_secret(aztrack, code, command):
    result = aztrack(*command.split(), "--as-of", DAY, cwd=code)
    assert "Microsoft.KeyVault/vaults" in result.stdout
    assert secrets_in(result.stdout + result.stderr) == set()


def test_a_run_stores_and_sends_no_secret(site, code):
    """Each folder is a team's, since one root with a secret keeps its whole team out of the cache."""
    folders = sorted({name.partition("/")[0] for name in FILES})
    teams = "".join(
        f'[[teams]]\nname = "t{n}"\npaths = "infra/{f}"\n' for n, f in enumerate(folders)
    )
    site.configure('paths = "infra"\n', teams)
    printed = site.run(day=DAY).output
    site.write({f"infra/{name}": None for name in FILES if name.endswith((".sh", ".py"))})
    printed += site.run(day=DAY).output
    mail = site.new_mail()
    assert mail
    assert secrets_in(printed + "".join(mail)) == set()
    stored = [*(site.folder / "report").rglob("*"), *site.database.parent.rglob("*")]
    assert site.database in stored
    found = {file.name: secrets_in(file.read_bytes()) for file in stored if file.is_file()}
    assert {name: each for name, each in found.items() if each} == {}
