"""The releases of Az and its modules that a script asks for."""

import pytest

from tracker.model.releases import Bound, Pin
from tracker.readers.scripts.commands import Script
from tracker.readers.scripts.powershell.modules import data_file_pins
from tracker.readers.scripts.usages import script_usages
from tracker.readers.source import Source

EXACT = Pin("6.3.0")
SERIES = Pin(bounds=(Bound(">=", "6.0.0"), Bound("<", "7.0.0")))
AT_LEAST = Pin(bounds=(Bound(">=", "6.3.0"),))


@pytest.mark.parametrize(
    ("line", "pin", "texts"),
    [
        (
            "#Requires -Modules Pester, @{ ModuleName = 'Az.KeyVault'; RequiredVersion = '6.3.0' }",
            EXACT,
            ["6.3.0"],
        ),
        ('#requires -module @{ModuleName="az.keyvault";ModuleVersion="6.3"}', AT_LEAST, ["6.3"]),
        ("using module @{ModuleName='Az.KeyVault'; RequiredVersion='6.3.0'}", EXACT, ["6.3.0"]),
        ("Import-Module Az.KeyVault -RequiredVersion 6.3.0", EXACT, ["6.3.0"]),
        ("Import-Module Az.KeyVault -Version 6.3.0", AT_LEAST, ["6.3.0"]),
        ("$v = '6.3.0'; Install-Module -Force Az.KeyVault -RequiredVersion $v", EXACT, ["6.3.0"]),
        (
            "Install-Module Az.KeyVault -MinimumVersion 6.0 -MaximumVersion 6.*",
            SERIES,
            ["6.0", "6.*"],
        ),
        ("Install-PSResource -Name Az.KeyVault -Version 6.3.0", EXACT, ["6.3.0"]),
        ("Install-PSResource Az.KeyVault -Version '[6.0, 7.0)'", SERIES, ["[6.0, 7.0)"]),
        ("Install-PSResource -RequiredResource @{'Az.KeyVault'=@{version='6.*'}}", SERIES, ["6.*"]),
        (
            "Import-Module Az.KeyVault -Version 5.0; Install-Module Az.KeyVault -Req 6.3.0",
            EXACT,
            ["6.3.0"],
        ),
    ],
)
def test_a_modules_pin(script, line, pin, texts):
    (usage,), _ = script(f"{line}\nGet-AzKeyVault")
    assert (usage.package, usage.pin) == ("Az.KeyVault", pin)
    assert [
        line[s.start_byte : s.end_byte] for origin in usage.pin.origins for s in origin.spans
    ] == texts


@pytest.mark.parametrize(
    "line",
    [
        "Install-Module Az.KeyVault",
        "Install-Module Az.KeyVault -RequiredVersion $version",
        "Install-Module Az.KeyVault -RequiredVersion latest",
        "Install-Module Az.Storage -RequiredVersion 6.3.0",
        "# Install-Module Az -RequiredVersion 6.3.0",
        "#Requires -Version 7.2",
    ],
)
def test_no_pin(script, line):
    (usage,), _ = script(f"{line}\nGet-AzKeyVault")
    assert usage.pin is None


def test_a_parameters_default_is_only_assumed(script):
    (usage,), _ = script("param($v = '6.3.0')\nInstall-Module Az -RequiredVersion $v\nGet-AzVM")
    assert usage.pin == Pin(among=(EXACT,))


def test_a_cmdlet_takes_its_modules_pin_or_else_that_of_az():
    text = """
        #Requires -Modules @{ ModuleName = 'Az.Compute'; ModuleVersion = '6.3.0' }
        Import-Module Az.KeyVault -RequiredVersion 6.3.0
        Get-AzKeyVault; Get-AzVM; Get-AzureRmVM
        """
    az = Pin("12.1.0")
    usages = script_usages(Script(Source(text), "powershell", {}, {("az-powershell", ""): az}), ".")
    assert [(u.package, u.pin) for u in usages] == [
        ("Az.KeyVault", EXACT),
        ("", az),
        ("AzureRM", None),
    ]


@pytest.mark.parametrize(
    ("text", "pins"),
    [
        (
            "@{\n  # 'Az' = '1.*'\n  'Az' = '6.*'\n  'Az.Sql' = '6.3.0'\n}",
            {"": SERIES, "Az.Sql": EXACT},
        ),
        (
            "@{\n ModuleVersion = '1.0'\n RequiredModules = @(\n 'Az.Storage'\n"
            " @{ ModuleName = 'Az.Sql'; ModuleVersion = '6.3.0' }\n)\n}",
            {"Az.Sql": AT_LEAST},
        ),
        ("@{ ModuleVersion = '1.0' }", {}),
        ("not data (", {}),
    ],
)
def test_data_files(text, pins):
    assert data_file_pins(Source(text, "requirements.psd1")) == {
        ("az-powershell", name): p for name, p in pins.items()
    }


def test_a_script_takes_the_pins_of_the_data_file_above_it(read_files):
    usages, unresolved, _ = read_files(
        {
            "app/requirements.psd1": "@{ 'Az' = '6.*' }",
            "app/Timer/run.ps1": "Get-AzKeyVault",
            "Locks/Locks.psd1": """@{
                FunctionsToExport = 'Lock-AzQuay', 'Invoke-AzQuay'
                RequiredModules = @(@{ ModuleName = 'Az.KeyVault'; RequiredVersion = '6.3.0' })
            }""",
            "Locks/Public/Lock.ps1": "Get-AzKeyVault",
            "loose/settings.psd1": "@{ Az = '1' }",
            "loose/list.ps1": "Get-AzKeyVault",
        }
    )
    assert {usage.root: usage.pin for usage in usages} == {
        "app/Timer": SERIES,
        "Locks/Public": EXACT,
        "loose": None,
    }
    assert unresolved == []
