"""The az commands that programs run."""

import pytest


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.py", 'subprocess.run(["az", "aks", "create", "-n", name, "-k", "1.29"], check=True)'),
        ("a.py", 'subprocess.check_output(f"az aks create -n {name} -k 1.29", shell=True)'),
        ("a.py", 'subprocess.run("az aks create -n x -k 1.29".split())'),
        ("a.py", 'os.system("cd infra && az aks create -n x -k 1.29")'),
        ("a.py", 'run([shutil.which("az"), "aks", "create", "-n", "it\'s", "-k", "1.29"])'),
        ("a.py", 'c = ["az", "aks", "create", "-n", n]; c.extend(["-k", "1.29"]); Popen(c)'),
        ("a.ts", "new local.Command('x', { create: `az aks create -n ${name} -k 1.29` })"),
        ("a.ts", "const line = `aks create -n ${name} -k 1.29`; tl.execSync('az', line, options)"),
        (
            "a.go",
            'package a; var c = exec.NewRunArgs("az", "aks", "create", "-n", n, "-k", "1.29")\n',
        ),
        ("a.js", "execSync(`az aks create -n ${name} -k 1.29`)"),
        ("a.ts", "spawn('az', ['aks', 'create', '-n', name, '-k', '1.29'])"),
        ("a.ts", "await $`az aks create -n ${name} -k 1.29`"),
        ("a.ts", "const quiet$ = $({ shell: true }); quiet$`az aks create -n ${name} -k 1.29`"),
        ("a.cs", 'Process.Start("az", $"aks create -n {name} -k 1.29");'),
        (
            "a.cs",
            'var p = new ProcessStartInfo { FileName = "az", Arguments = "aks create -n x -k 1.29" };',
        ),
        (
            "a.go",
            'package a; func f() { exec.Command("az", "aks", "create", "-n", n, "-k", "1.29") }\n',
        ),
        (
            "a.go",
            'package a; func f() { exec.CommandContext(c, "sh", "-c", "az aks create -n x -k 1.29") }\n',
        ),
    ],
)
def test_a_command_with_its_options(read, name, code):
    found = read(name, code)
    [usage] = found.usages
    assert (usage.tool, usage.resource, usage.complete) == ("az", "az aks create", True)
    settings = {setting.path: setting for setting in usage.settings}
    assert (sorted(settings), settings["-k"].values) == (["-k", "-n"], ("1.29",))
    assert found.written(settings["-k"].origins[0]) == [(1, "1.29")]


def test_a_function_that_runs_az_is_read_for_each_of_its_calls(read):
    found = read(
        "a.py",
        """
        SIZE = "Standard_D2_v2"
        def _az(*args):
            return subprocess.run(["az", *args, "-o", "json"])
        def shell(line):
            subprocess.run(line, shell=True)
        _az("vm", "create", "--size", SIZE)
        shell("az group list")
        """,
    )
    commands = [(usage.location.line, usage.resource) for usage in found.usages]
    assert (commands, found.unresolved) == ([(6, "az vm create"), (7, "az group list")], [])
    size = next(each for each in found.usages[0].settings if each.path == "--size")
    assert found.written(size.origins[0]) == [(1, "Standard_D2_v2")]


def test_options_under_conditions_give_one_command(read):
    found = read(
        "a.py",
        """
        command = ["az", "vm", "create"]
        if size:
            command += ["--size", size]
        if spot:
            command.append("--spot")
        subprocess.run(command + extra)
        """,
    )
    [usage] = found.usages
    assert ([each.path for each in usage.settings], usage.complete) == (["--size", "--spot"], False)


def test_az_rest_is_one_request(read):
    found = read(
        "a.py",
        """
        url = f"VAULTS/{name}?api-version=2023-07-01"
        subprocess.run(["az", "rest", "--url", url])
        """,
    )
    assert (found.calls, found.unresolved) == ([(2, "Microsoft.KeyVault/vaults@2023-07-01")], [])
    [request] = [usage for usage in found.usages if usage.tool == "rest"]
    assert found.written(request.version_origin) == [(1, "2023-07-01")]


def test_advice_and_languages_are_no_commands(read):
    found = read("a.py", 'print("az login")\nlanguages = ["az", "de"]\nraise Stop("az vm list")')
    assert (found.usages, found.unresolved) == ([], [])


def test_a_command_that_is_not_seen_to_run_stays_unresolved(read):
    found = read("a.py", 'subprocess.run(["az", "vm", "list"])\nsteps.add("az aks delete --yes")')
    assert [usage.resource for usage in found.usages] == ["az vm list"]
    assert found.unresolved == [(2, "az command")]


def test_the_repositorys_release_of_the_cli_is_assumed(read_files):
    files = {".tool-versions": "azure-cli 2.61.0\n", "a.py": 'os.system("az vm list")'}
    [usage] = read_files(files)[0]
    assert [pin.exact for pin in usage.pin.among] == ["2.61.0"]


def test_az_with_unknown_arguments_is_unresolved(read):
    found = read("a.ts", "export const az = (args) => execFile('az', args);")
    assert (found.usages, found.unresolved) == ([], [(1, "")])


@pytest.mark.parametrize(
    ("imported", "listed"), [("unittest.mock", []), ("os", [(2, "az command")])]
)
def test_a_command_in_a_test_with_mocks_is_not_listed(read, imported, listed):
    code = f'import {imported}\ncheck(build(), ["az", "acr", "login", "--name", "a"])'
    found = read("test_login.py", code)
    assert (found.usages, found.unresolved) == ([], listed)
