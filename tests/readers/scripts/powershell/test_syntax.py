"""Commands are found wherever PowerShell would run them, and nowhere else."""

import pytest

from tracker.readers.scripts.usages import UNPARSED

VM = [("New-AzVM", {"-Size": ["Standard_A1"]})]


@pytest.mark.parametrize(
    "around",
    [
        "CMD",
        "$vm = CMD",
        "$null = (CMD).Id",
        "function Add-Box { [CmdletBinding()] param([string] $Name) process { CMD } }",
        "filter Add-Box { CMD }",
        "class Box : Base {\n  [string] $Name = 'a'\n  [void] Build([int] $n) { CMD }\n}",
        'Write-Host "made $((CMD).Name)"',
        '$report = @"\nmade $(CMD)\n"@',
        "$rows | ForEach-Object -Parallel { CMD } | Out-Null",
        "$rows |\n  # each\n  %{CMD}",
        "$rows\n  | ForEach-Object { CMD }",
        "$rows.Where{ $_ }.ForEach({ CMD })",
        "if ($a) { 1 }\n# or\nelseif (CMD) { 2 }\nelse { 3 }",
        "switch -Regex ($a) {\n  a.* { break }\n  { $_ -gt 1 } { 2 }\n  default { CMD }\n}",
        "try { 1 } catch [A.B], [C] { 2 } finally { CMD }",
        ":again do { CMD } until ($done)",
        "for ($i = 0; $i -lt 3; $i++) { CMD }",
        "foreach ($vm in CMD) { $vm }",
        "trap { CMD }",
        "Test-Path x && CMD",
        "$made = $wanted ? (CMD) : $null",
        "$made ??= CMD",
        "@{ made = CMD; other = 1 }",
        "param([ValidateScript({ CMD })] $Name)",
        "param($Made = (CMD))",
        "return CMD",
        "CMD 2>&1 > out.log",
        "& CMD",
        "Az.Compute\\CMD",
        "Invoke-Expression 'CMD'",
        "$line = 'CMD'\n$line | iex",
        "pwsh -NoProfile -Command 'CMD'",
        "& ([scriptblock]::Create('CMD'))",
        "if ($false) { CMD }",
    ],
)
def test_a_command_is_found_inside(commands, around):
    assert commands(around.replace("CMD", "New-AzVM -Size Standard_A1")) == VM


@pytest.mark.parametrize(
    "spelling",
    [
        "New-AzVM `\n  -Size `\n  Standard_A1",
        "New-AzVM \u2013Size \u201cStandard_A1\u201d",
        "New-AzVM\u00a0-Size\t\u2018Standard_A1\u2019",
        "New-AzVM -Size:Standard_A1",
        "New-AzVM -Size: 'Standard_A1' # -Zone 1",
        "New-AzVM <# -Zone 1 #> -Size('Standard_A1')",
        "New-AzVM -Size Standard_'A'`1",
        "$p = @{ Size = 'Standard_A1' }; New-AzVM @p",
        "$cmdlet = 'New-AzVM'; & $cmdlet -Size Standard_A1",
    ],
)
def test_spellings_of_one_command(commands, spelling):
    assert commands(spelling) == VM


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(script, encoding):
    text = "# größe\r\n$s = @'\r\nStandard_A1\r\n'@\r\nNew-AzVM `\r\n\t-Size $s"
    (usage,), _ = script(text.encode(encoding))
    (size,) = usage.settings
    (span,) = size.origins[0].spans
    assert (usage.location.line, size.values) == (5, ("Standard_A1",))
    assert (span.line, span.column, span.end_column) == (3, 1, 12)


def test_bare_arguments_of_az(commands):
    assert commands("""
        $team = 'quay'
        az aks create --name=$team-aks --tags a=b owner=$team --query [0].id -k 1.30 --zones 1,2
        az --% group list --tag "a b"
        """) == [
        (
            "az aks create",
            {
                "--name": ["quay-aks"],
                "--tags": ["a=b", "owner=quay"],
                "--query": ["[0].id"],
                "-k": ["1.30"],
                "--zones": ["1,2"],
            },
        ),
        ("az group list", {"--tag": ["a b"]}),
    ]


@pytest.mark.parametrize(
    "line",
    [
        "& az group list",
        "az.cmd group list",
        "& 'C:\\Program Files\\CLI\\az.cmd' group list",
        "cmd /c az group list",
        "sudo az group list",
        "bash -c 'az group list'",
        "$words = 'group', 'list'; az @words",
        "$words = @('group'); $words += 'list'; & az $words",
        '$kind = "group"; Invoke-Expression "az $kind list"',
    ],
)
def test_ways_to_run_az(commands, line):
    assert commands(line) == [("az group list", {})]


@pytest.mark.parametrize(
    "text",
    [
        "# New-AzVM -Size Standard_A1",
        "<#\n.EXAMPLE\n  New-AzVM -Size Standard_A1\n  az vm create\n#>",
        "Write-Host New-AzVM; Write-Host 'az vm create'",
        "$help = @'\nNew-AzVM -Size Standard_A1\n$(Get-AzVM)\n'@",
        'Write-Output "`$(Get-AzVM)"',
        "Get-Command New-AzVM",
        "@{ Get-AzVM = 1 }",
        "switch ($a) { Get-AzVM { 1 } }",
        "function Get-AzVM { 1 }\nGet-AzVM",
        "function Start-All { get-azvm }\nfunction global:Get-AzVM { 1 }",
        "function az { 1 }\naz vm create",
        "Describe 'it' { Mock Get-AzVM { New-AzVM }\n It 'works' { Get-AzVM } }",
        "Get-AzureADUser; Get-AzDoProject; Get-AzureVM",
    ],
)
def test_what_is_not_a_call(commands, text):
    assert commands(text) == []


def test_azurerm_cmdlets_count(commands):
    assert commands("Get-AzureRmVM rg web") == [("Get-AzureRmVM", {"0": ["rg"], "1": ["web"]})]


@pytest.mark.parametrize(
    "odd", ["$a = 1 2 3", "$a $b ] =", "}", "if ($a) else", "1 +* 2", "$a = ;"]
)
def test_an_odd_line_hides_nothing(commands, odd):
    found = commands(f"Get-AzVM\nif ($x) {{\n{odd}\nGet-AzDisk\n}}\nGet-AzImage")
    assert [name for name, _ in found] == ["Get-AzVM", "Get-AzDisk", "Get-AzImage"]


def test_an_assignment_that_does_not_parse_leaves_no_old_value(commands):
    assert commands("$s = 'Standard_A1'\n$s = 1 2\nNew-AzVM -Size $s") == [
        ("New-AzVM", {"-Size": [...]})
    ]


def test_a_string_without_an_end_is_unresolved_if_it_mentions_azure(script):
    usages, (place,) = script("Get-AzVM\n$a = 'open\nGet-AzDisk\n")
    assert [usage.resource for usage in usages] == ["Get-AzVM"]
    assert (place.location.line, place.reason, place.broken) == (2, UNPARSED, False)
    assert script("Get-AzVM\n$a = 'open\n")[1] == []


@pytest.mark.parametrize(
    "text",
    [
        "(" * 3000,
        '"$(' * 3000,
        "$a = " * 3000 + "1",
        "$a" + ".b" * 3000,
        "$a = 'x'\n" + "$a = $a + $a\n" * 100,
        "$a = 1\n" + "$a = $a, $a\n" * 100,
        "$a = 1\n" + "$a = @{ x = $a; y = $a }\n" * 100,
        "$a = '/providers/Microsoft.Sql/servers/s?api-version=2014-04-01'\n" + "$a += '&'\n" * 1200,
        "foreach ($i in 1, 2, 3) {" * 30 + "}" * 30,
        "function f { f; f }\nf",
        "$a = 'iex $a; iex $a'; iex $a",
    ],
    ids=lambda text: text[-12:],
)
def test_deep_and_huge_code_is_bounded(script, text):
    usages, unresolved = script(f"Get-AzVM\n{text}\naz vm show -n $a\nInvoke-RestMethod $a")
    assert usages[0].resource in ("Get-AzVM", "az vm show")
    assert not any(place.broken for place in unresolved)


@pytest.mark.parametrize(
    "line",
    [
        "Start-Process az -ArgumentList 'vm', 'list', '-g', 'web' -Wait",
        "Start-Process -NoNewWindow -FilePath az.cmd 'vm list -g web'",
    ],
)
def test_az_behind_start_process(commands, line):
    assert commands(line) == [("az vm list", {"-g": ["web"]})]
