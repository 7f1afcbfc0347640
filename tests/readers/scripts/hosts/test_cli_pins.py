"""The release of the az CLI, or of Az PowerShell, at which a command runs."""

import pytest

WORKFLOW = ".github/workflows/a.yml"
CALL = "az keyvault update"
IMAGE = "mcr.microsoft.com/azure-cli"
INSTALLER = 'apt-get install -y azure-cli="${CLI}"'


def job(*steps, before=""):
    lines = "".join(f"    - {step}\n" for step in steps)
    return {
        WORKFLOW: f"on: push\nenv: {{V: 2.81.0}}\njobs:\n  a:\n    {before}\n    steps:\n{lines}"
    }


@pytest.fixture
def pins(read):
    return lambda files, *paths: [usage.pin for usage in read(files, *paths)[0]]


@pytest.mark.parametrize(
    "files",
    [
        *(
            {"a.sh": f"V=2.81.0\n{install}\n{CALL}"}
            for install in (
                "pip install azure-cli==$V",
                'python3 -m pip install -U "azure-cli == ${V}"',
                "uv tool install azure-cli==$V",
                'sudo apt-get install -y azure-cli="$V-1~$(lsb_release -cs)"',
                "dnf install -y azure-cli-$V-1.el9",
                "conda install azure-cli=$V",
                "asdf install azure-cli $V",
                "mise use azure-cli@$V",
                "curl -O https://example.com/msi/azure-cli-$V-x64.msi",
            )
        ),
        {"a.ps1": f"choco install azure-cli --version=2.81.0\n{CALL}"},
        {"a.ps1": f"winget install -e --id Microsoft.AzureCLI --version 2.81.0\n{CALL}"},
        job(
            f"{{uses: azure/cli@v2, with: {{azcliversion: '${{{{ env.V }}}}', inlineScript: {CALL}}}}}"
        ),
        job(
            "run: pip install azure-cli==$V",
            f"{{uses: azure/cli@v2, with: {{inlineScript: {CALL}}}}}",
        ),
        job(f"run: {CALL}", before=f"container: {IMAGE}:${{{{ env.V }}}}-azurelinux3.0"),
        job("run: pip install -r ci/tools.txt", f"run: {CALL}")
        | {"ci/tools.txt": "azure-cli==2.81.0"},
        job("uses: ./setup", f"run: {CALL}")
        | {"setup/action.yml": "runs: {using: composite, steps: [run: pip install azure-cli==$V]}"},
        job("run: pip install azure-cli==$V", "run: ./ci/a.sh")
        | {"ci/a.sh": 'source "$(dirname "$0")/b.sh"', "ci/b.sh": CALL},
        {
            "a.yml": f"resources: {{containers: [{{container: cli, image: '{IMAGE}:2.81.0'}}]}}\n"
            "jobs: [{container: cli, steps: [template: b.yml]}]",
            "b.yml": "steps: [{task: AzureCLI@2, inputs: {scriptPath: $(Build.SourcesDirectory)/c.sh}}]",
            "c.sh": CALL,
        },
        {".gitlab-ci.yml": f"variables: {{V: 2.81.0}}\nimage: {IMAGE}:$V\na: {{script: {CALL}}}"},
        {"Dockerfile": f"ARG V=2.81.0\nFROM {IMAGE}:${{V}} AS a\nFROM a\nCMD {CALL}"},
        {
            "app/Dockerfile": "FROM a\nARG V=2.81.0-1~noble\nCOPY tools/ /opt/\n"
            'RUN CLI=$V /opt/cli.sh\nENTRYPOINT ["/opt/run.sh"]',
            "tools/cli.sh": INSTALLER,
            "tools/run.sh": CALL,
        },
        {"a.yaml": f"packages: [[azure-cli, 2.81.0-1~jammy]]\nruncmd: [{CALL}]"},
        {
            "a.yaml": f"apiVersion: v1\ncontainers: [{{image: '{IMAGE}:2.81.0', args: [az, vm, list]}}]"
        },
    ],
)
def test_a_pin_is_found_with_the_place_of_just_its_release(pins, written_at, files):
    [pin] = pins(files)
    assert pin.exact == "2.81.0"
    assert [text for origin in pin.origins for _, _, text in written_at(origin)] == [b"2.81.0"]


@pytest.mark.parametrize(
    "files",
    [
        job(f"run: {CALL}"),
        job(f"run: {CALL}", before=f"container: {IMAGE}:latest"),
        job(f"run: {CALL}", "run: pip install azure-cli==$V"),
        job("run: pip install azure-cli==$V", "run: apt install azure-cli", f"run: {CALL}"),
        job(
            "run: pip install azure-cli==$V",
            f"{{uses: azure/cli@v2, with: {{azcliversion: latest, inlineScript: {CALL}}}}}",
        ),
        job(f"run: {CALL}") | {".tool-versions": "azure-cli 2.81.0"},
        {"a.sh": f"echo pip install azure-cli==2.81.0\n{CALL}"},
        {"a.sh": f"pip install 'azure-cli>=2.81.0' azure-cli-core==2.81.0\n{CALL}"},
        {"a.sh": CALL, "requirements.txt": "# azure-cli==2.81.0\nazure-cli-core==2.81.0"},
        {"a.sh": CALL, "other/.tool-versions": "azure-cli 2.81.0"},
        {"a.sh": f"curl -sL https://aka.ms/InstallAzureCLIDeb | bash\n{CALL}",
         ".tool-versions": "azure-cli 2.81.0"},
        {"Dockerfile": f"FROM {IMAGE}:2.81.0\nFROM debian\nRUN {CALL}"},
    ],
)  # fmt: skip
def test_the_newest_release_and_what_is_installed_elsewhere_are_no_pin(pins, files):
    assert pins(files) == [None]


def test_a_range_with_an_upper_end_is_a_pin(pins):
    [pin] = pins({"a.sh": f"pip install 'azure-cli>=2.70,<2.82'\n{CALL}"})
    assert (pin.allows("2.81.0"), pin.allows("2.82.0")) == (True, False)


@pytest.mark.parametrize(
    "tooling",
    [
        {".tool-versions": "python 3.12.1\nazure-cli 2.81.0"},
        {"mise.toml": '[tools]\n"pipx:azure-cli" = { version = "2.81.0" }'},
        {"requirements-dev.txt": "azure-cli==2.81.0  # for scripts"},
        {"pyproject.toml": '[dependency-groups]\ndev = ["ruff", "azure-cli==2.81.0"]'},
        {".devcontainer.json": f'{{"image": "{IMAGE}:2.81.0"}}'},
        {".devcontainer/a/devcontainer.json": '{"features": {"a/azure-cli:1": {"version": "2.81.0"}}}'},
        {
            ".devcontainer/devcontainer.json":
                '{"build": {"dockerfile": "Dockerfile", "args": {"V": "2.81.0"}}}',
            ".devcontainer/Dockerfile": "FROM a\nARG V=2.1.0\nCOPY .devcontainer/*.sh /tmp/\n"
            "RUN export CLI=$V-1~bookworm && bash /tmp/cli.sh",
            ".devcontainer/cli.sh": INSTALLER,
        },
    ],
)  # fmt: skip
@pytest.mark.parametrize("path", [".", "ops/vault"])
def test_a_loose_script_assumes_the_repositorys_tooling(pins, written_at, tooling, path):
    [pin] = pins({"ops/vault/a.sh": CALL, **tooling}, path)
    [assumed] = pin.among
    assert (pin.exact, assumed.exact) == (None, "2.81.0")
    assert [text for _, _, text in written_at(assumed.origins[0])] == [b"2.81.0"]


def test_a_script_has_each_pinned_callers_pin_also_when_only_its_folder_is_scanned(pins):
    steps = [
        f"{{uses: azure/cli@v2, with: {{azcliversion: {version}, inlineScript: ops/a.sh}}}}"
        for version in ("2.70.0", "2.81.0", "2.81.0", "latest")
    ]
    found = pins(job(*steps) | {"ops/a.sh": CALL, ".tool-versions": "azure-cli 2.60.0"}, "ops")
    assert [(pin.exact, len(pin.origins)) for pin in found] == [("2.70.0", 1), ("2.81.0", 2)]


@pytest.mark.parametrize(
    "files",
    [
        job("{uses: azure/powershell@v2, with: {azPSVersion: 12.3.0, inlineScript: Get-AzVM}}"),
        job("{shell: pwsh, run: Install-Module Az -RequiredVersion 12.3.0}", "{shell: pwsh, run: Get-AzVM}"),
        {"Dockerfile": 'FROM mcr.microsoft.com/azure-powershell:12.3.0-ubuntu-22.04\nRUN pwsh -c Get-AzVM'},
        {
            "a.yml": "steps: [{task: AzurePowerShell@5, inputs: {ScriptPath: ops\\a.ps1,"
            " azurePowerShellVersion: OtherVersion, preferredAzurePowerShellVersion: 12.3.0}}]",
            "ops/a.ps1": "Get-AzVM",
        },
    ],
)  # fmt: skip
def test_az_powershell_is_pinned_alike(pins, files):
    assert [pin.exact for pin in pins(files)] == ["12.3.0"]
