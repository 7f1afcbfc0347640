import pytest

KV = "azure-mgmt-keyvault"
PROJECT = f'[project]\nname = "vault-audit"\ndependencies = [\n  "{KV}>=12",\n  "azure-cli",\n]\n'


def lock(**versions):
    return "".join(
        f'[[package]]\nname = "azure-mgmt-{name}"\nversion = "{version}"\n\n'
        for name, version in versions.items()
    )


@pytest.mark.parametrize(
    ("file", "text", "pin"),
    [
        ("requirements.txt", f"azure-identity\n{KV}==13.0.0  # why", "13.0.0"),
        (
            "dev-requirements.txt",
            "# x\nAzure_Mgmt.KeyVault [aio] >=12,<14 ; os_name=='nt'",
            ">=12.0.0,<14.0.0",
        ),
        ("requirements/prod.txt", f"\n{KV}==13.0.0 \\\n  --hash=sha256:00", "13.0.0"),
        ("requirements.in", f"\n{KV}", "any"),
        ("requirements.txt", f"\n{KV} @ git+https://example.com/fork.git", ""),
        ("pyproject.toml", f'[dependency-groups]\nops = ["{KV}==13.0.0"]', "13.0.0"),
        ("pyproject.toml", f'[tool.poetry.dependencies]\n{KV} = "^13.0"', ">=13.0.0,<14.0.0"),
        (
            "pyproject.toml",
            f'[tool.poetry.group.a.dependencies]\n{KV} = {{version = "13.0.0"}}',
            "13.0.0",
        ),
        ("pyproject.toml", f'[tool.poetry.dependencies]\n{KV} = {{git = "x"}}', ""),
        ("Pipfile", f'[packages]\n{KV} = "*"', "any"),
        (
            "setup.py",
            f'setup(keywords=["azure"],  # "{KV}==1"\n install_requires=["{KV}~=13.0"])',
            ">=13.0.0,<14.0.0",
        ),
        ("setup.py", f'setup(install_requires="""\n{KV}\n""")', "any"),
        ("setup.cfg", f"[options]\ninstall_requires = {KV}==13.0.0\n  six", "13.0.0"),
        ("setup.cfg", f"[options.extras_require]\nazure = {KV}==13.0.0", "13.0.0"),
        ("environment.yml", f"dependencies:\n- conda-forge::{KV}=13.0.0=pyh1_0", "13.0.0"),
        ("conda.yaml", f"dependencies:\n- {KV}=13", ">=13.0.0,<14.0.0"),
    ],
)
def test_each_kind_of_manifest(packages, file, text, pin):
    assert packages({file: text}) == [f"{file}:2 {KV} {pin}".strip()]


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "azure-keyvault-secrets\nazure-identity\nazure-mgmt-core"},
        {"requirements.txt": f"# {KV}==13.0.0"},
        {"constraints.txt": f"{KV}==13.0.0", "notes.txt": KV},
        {"setup.py": f'setup(name="{KV}", description="{KV} made easy")'},
        {"pyproject.toml": f'[tool.uv]\nconstraint-dependencies = ["{KV}==13.0.0"]'},
        {"lib/site-packages/a/requirements.txt": KV, "a.egg-info/requires.txt": KV},
        {"env.yml": f"steps:\n- {KV}"},
        {"uv.lock": lock(keyvault="13.0.0")},
    ],
)
def test_what_is_no_dependency(packages, files):
    assert packages(files) == []


@pytest.mark.parametrize("name", ["uv.lock", "poetry.lock", "pdm.lock"])
def test_a_lock_gives_the_release_and_adds_no_package(packages, origins, name):
    files = {"pyproject.toml": PROJECT, name: lock(keyvault="13.0.0", sql="3.0.1")}
    assert packages(files) == [f"pyproject.toml:4 {KV} 13.0.0"]
    assert origins(files) == [(name, "13.0.0", False), ("pyproject.toml", ">=12", True)]


def test_pipenv_and_a_workspace(packages):
    files = {
        "a/Pipfile": f'[packages]\n{KV} = "*"',
        "a/Pipfile.lock": f'{{"default": {{"{KV}": {{"version": "==10.3.1"}}}}}}',
        "b/pyproject.toml": PROJECT,
        "uv.lock": lock(keyvault="13.0.0"),
    }
    assert packages(files) == [f"a/Pipfile:2 {KV} 10.3.1", f"b/pyproject.toml:4 {KV} 13.0.0"]


def test_includes_and_constraints(packages, origins):
    files = {
        "requirements.txt": "-r lists/cloud.txt\n-c pins.txt\n-r requirements.txt\n-r gone.txt",
        "lists/cloud.txt": f"{KV}>=12",
        "pins.txt": f"azure-mgmt-sql==3.0.1\n{KV}==13.0.0",
    }
    assert packages(files) == [f"lists/cloud.txt:1 {KV} 13.0.0"]
    assert origins(files) == [("pins.txt", "==13.0.0", True), ("lists/cloud.txt", ">=12", True)]


def test_a_file_that_several_include_counts_once(read_files):
    files = {
        "requirements/base.txt": KV,
        "requirements/dev.txt": "-r base.txt",
        "docs/requirements.txt": "-r ../requirements/base.txt",
    }
    [usage], _, _ = read_files(files)
    assert usage.root == "."


def test_another_projects_constraints_apply_to_what_it_includes(packages):
    files = {
        "requirements.txt": f"{KV}>=12",
        "job/requirements.txt": "-r ../requirements.txt\n-c pins.txt",
        "job/pins.txt": f"{KV}==13.0.0",
    }
    assert packages(files) == [
        f"requirements.txt:1 {KV} 13.0.0",
        f"requirements.txt:1 {KV} >=12.0.0",
    ]


@pytest.mark.parametrize(
    "own",
    [
        "\n    # via -r requirements.in",
        "\n    # via\n    #   azure-cli\n    #   vault-audit (pyproject.toml)",
        " \\\n    --hash=sha256:00\n    # via -r requirements.in",
        "",
    ],
)
def test_a_compiled_file_says_what_is_direct(packages, own):
    text = f"{KV}==13.0.0{own}\nazure-mgmt-sql==3.0.1\n    # via azure-cli\n"
    text += "azure-cli==2.81.0\n    # via -r requirements.in\n"
    assert packages({"requirements.txt": text}) == [f"requirements.txt:1 {KV} 13.0.0"]


def test_an_export_is_direct_through_a_project_that_it_does_not_list(packages):
    text = f"azure-cli==2.81.0\n    # via audit\n{KV}==13.0.0\n    # via audit\n"
    text += "azure-mgmt-sql==3.0.1\n    # via azure-cli\n"
    assert packages({"requirements.txt": text}) == [f"requirements.txt:3 {KV} 13.0.0"]


def test_a_compiled_file_is_the_lock_of_its_source(origins):
    compiled = f"{KV}==13.0.0\n    # via -r requirements.in\n"
    assert origins({"requirements.in": f"{KV}>=12", "requirements.txt": compiled}) == [
        ("requirements.txt", "==13.0.0", False),
        ("requirements.in", ">=12", True),
    ]


def test_poetrys_export_adds_nothing(packages):
    export = f"azure-core==1.30.0\n{KV}==13.0.0\nazure-mgmt-sql==3.0.1"
    files = {
        "pyproject.toml": PROJECT,
        "poetry.lock": lock(keyvault="13.0.0"),
        "requirements.txt": export,
    }
    assert packages(files) == [f"pyproject.toml:4 {KV} 13.0.0"]


def test_a_frozen_cli_is_one_remark(read_files):
    frozen = (
        f"azure-cli==2.81.0\nazure-cli-telemetry==1.1.0\n{KV}==12.1.0\nazure-mgmt-sql==4.0.0b22"
    )
    usages, [place], _ = read_files({"requirements.txt": frozen})
    assert (usages, place.location.line, place.broken) == ([], 1, False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(origins, encoding):
    text = f"# größe\r\n{KV}==13.0.0\r\n".encode(encoding)
    assert origins({"requirements.txt": text}) == [("requirements.txt", "==13.0.0", True)]


def test_a_compiled_file_is_not_the_lock_of_another_list(packages):
    files = {
        "requirements-dev.txt": f"{KV}==14.1.0",
        "requirements.txt": f"{KV}==13.0.0\n    # via -r a.in",
    }
    assert packages(files) == [
        f"requirements-dev.txt:1 {KV} 14.1.0",
        f"requirements.txt:1 {KV} 13.0.0",
    ]


def test_pinned_requirements_beside_a_project_that_is_not_about_azure(packages):
    files = {
        "pyproject.toml": "",
        "uv.lock": "",
        "requirements.txt": f"{KV}==13.0.0\nazure-core==1.30.0",
    }
    assert packages(files) == [f"requirements.txt:1 {KV} 13.0.0"]


def test_compiled_requirements_in_a_hidden_folder_lock_the_project_above(packages):
    compiled = f"{KV}==13.0.0\n    # via hatch.envs.default\n"
    files = {"pyproject.toml": PROJECT, ".hatch/requirements.txt": compiled}
    assert packages(files) == [f"pyproject.toml:4 {KV} 13.0.0"]
