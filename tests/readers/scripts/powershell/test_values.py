"""Following values to the options that they are given to."""

import pytest

from tracker.model.usage import go_together
from tracker.readers.scripts.commands import Script
from tracker.readers.scripts.usages import script_usages
from tracker.readers.source import Source
from tracker.readers.values import HOLE


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("$S = 'a'", ["a"]),
        ("$s = 'a'; $s = 'b'", ["b"]),
        ("[string] $global:s = 'a'", ["a"]),
        ("Set-Variable -Name s -Value a -Option Constant", ["a"]),
        ('$x = \'a\'; $s = "${x}b$($x)`$x"""', ['aba$x"']),
        ("$x = 'a'; $s = '$x''s'", ["$x's"]),
        ('$x = \'a\'; $s = @"\n$x"b\n"@', ['a"b']),
        ("$s = 'a' +\n 'b' + 1; $s += 'c'", ["ab1c"]),
        ("$s = " + " + ".join(["'a'"] * 600), ["a" * 600]),
        ("$s = '{1}{{{0}}}' -f 'a', 'b'", ["b{a}"]),
        ("$s = [string]::Format('{0}_{1}', 'a', 'b')", ["a_b"]),
        ("$s = ('a', 'b') -join '_'", ["a_b"]),
        ("$s = -join ('a', 'b')", ["ab"]),
        ("$s = ' A_x '.Trim().Replace('x', 'B').ToLower()", ["a_b"]),
        ("$s = 'a.X' -replace '\\.x', 'b'", ["ab"]),
        ("$s = 'ax' -replace 'x+', 'b'", [...]),
        ("$s = 1 + '2'", [...]),
        ("$h = @{ In = @{ 'k' = 'a' } }; $s = $h.in['K']", ["a"]),
        ("$h = [ordered]@{}; $h.k = 'a'; $h['k'] = 'b'; $s = $h.k", ["b"]),
        ("$h = @{}; $h.Add('k', 'a'); $s = $h.k", ["a"]),
        ("$h = @{ dev = 'a'; live = 'b' }; $s = $h[$stage]", ["a", "b"]),
        ("""$s = ('{"Size": "a"}' | ConvertFrom-Json).Size""", ["a"]),
        ("$l = 'a', 'b'; $s = $l[1]", ["b"]),
        ("$l = 'a', 'b'; for ($i = 0; $i -lt 2; $i++) { $s = $l[$i] }", ["a", "b"]),
        ("$x, $s = 'a', 'b'", ["b"]),
        ("param($s = 'a')", ["a", ...]),
        ("param([string] $s = '')", [...]),
        ("$s = $env:SIZE", [...]),
        ("$env:Size = 'a'; $s = $Env:SIZE", ["a"]),
        ("$s = 'a'; $s = Read-Host", [...]),
        ("$s = 'a'; if ($big) { $s = 'b' }", ["b", "a"]),
        ("$s = 'a'; if ($x) { $s = 'b' } elseif ($y) { $s = 'c' } else { $s = 'd' }", [*"bcd"]),
        ("$s = if ($big) { 'a' } else { 'b' }", ["a", "b"]),
        ("$s = $big ? 'a' : 'b'", ["a", "b"]),
        ("$s = $env:SIZE ?? 'a'", ["a", ...]),
        ("$s = switch ($x) { 1 { 'a' } default { 'b' } }", ["a", "b"]),
        ("$x = 'Y'; switch ($x) { default { $s = 'a' } y { $s = 'b' } }", ["b"]),
        ("$x = 'y'; if ($x -eq 'z') { $s = 'a' } else { $s = 'b' }", ["b"]),
        ("$s = 'a'; function f { $s = 'b' }; f", ["a"]),
        ("$s = 'a'; function f { $script:s = 'b' }; f", ["b"]),
        ("function f($x, $y = 'b') { return $x + $y }; $s = f a", ["ab"]),
        ("function f { param([switch] $On, $Text) $Text }; $s = f -On a", ["a"]),
    ],
    ids=lambda each: str(each)[:60],
)
def test_a_value(commands, code, expected):
    assert commands(f"{code}\nNew-AzVM -Size $s") == [("New-AzVM", {"-Size": expected})]


@pytest.mark.parametrize(
    "code",
    [
        "foreach ($s in 'a', 'b') { New-AzVM -Size $s }",
        "@(\n'a'\n'b'\n) | ForEach-Object { New-AzVM -Size $_ }",
        "foreach ($e in @{ x = 'a'; y = 'b' }.GetEnumerator()) { New-AzVM -Size $e.Value }",
        "function Add-Box($Size) { New-AzVM -Size $Size }\nAdd-Box a\nAdd-Box -Si b",
    ],
)
def test_a_command_that_runs_twice_is_one_usage(commands, code):
    assert commands(code) == [("New-AzVM", {"-Size": ["a", "b"]})]


def test_a_function_sees_what_is_assigned_after_it(commands):
    assert commands("function Add-Box { New-AzVM -Size $size }\n$size = 'a'") == [
        ("New-AzVM", {"-Size": ["a"]})
    ]


def test_a_modules_functions_may_have_other_callers(script):
    (usage,), _ = script("function f($s = 'a') { New-AzVM -Size $s }\nf b", "Boxes.psm1")
    assert (usage.settings[0].values, usage.settings[0].unknown) == (("b", "a"), True)


def test_a_splat_has_what_is_added_to_it(commands):
    assert commands("""
        $p = @{ Name = 'web'; Zone = 1 }
        if ($big) { $p.Size = 'b' }
        $p += @{ Image = 'i' }
        $p.Remove('Zone')
        New-AzVM @p -AsJob -Force:$false
        """) == [
        (
            "New-AzVM",
            {
                "-Name": ["web"],
                "-Size": ["b"],
                "-Image": ["i"],
                "-AsJob": [True],
                "-Force": [False],
            },
        )
    ]


@pytest.mark.parametrize(
    ("code", "complete"),
    [
        ("New-AzVM -Size $size", True),
        ("New-AzVM @PSBoundParameters", False),
        ("$p = @{}; $p[$key] = 1; New-AzVM @p", False),
        ("az vm create -n $name", True),
        ("az vm create -n web $more", False),
        ("$a = @('-n', 'web') + $more; az vm create @a", False),
    ],
)
def test_whether_all_options_are_seen(script, code, complete):
    (usage,), _ = script(code)
    assert usage.complete is complete


def test_values_that_one_branch_sets_stay_together(script):
    (usage,), _ = script("""
        if ($x) { $r = 'node'; $v = '22' } else { $r = 'python'; $v = '3.12' }
        New-AzFunctionApp -Runtime $r -RuntimeVersion $v
        """)
    runtime, version = usage.settings
    assert {
        (runtime.values[n], version.values[m])
        for n, one in runtime.by_element()
        for m, other in version.by_element()
        if go_together(one, other)
    } == {("node", "22"), ("python", "3.12")}


def test_what_a_host_gives():
    text = f"if ({HOLE} -eq 'x') {{ $z = {HOLE} }}\nNew-AzVM -Size $env:size -Name a{HOLE} -Zone $z {HOLE}"
    usage, *_ = script_usages(Script(Source(text), "powershell", {"SIZE": "a"}), ".")
    assert [(s.path, s.values, s.unknown) for s in usage.settings[:3]] == [
        ("-Size", ("a",), False),
        ("-Name", (), True),
        ("-Zone", (), True),
    ]
    assert not usage.complete
