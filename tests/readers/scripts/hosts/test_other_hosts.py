"""Script files, azd hooks, cloud-init, containers and dev containers."""

import pytest

from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *((f"a.{suffix}", "\na=1; az vm list -n $a") for suffix in ("sh", "zsh", "azcli", "BASH")),
        *((f"a.{suffix}", "\n$a = 1; az vm list -n $a") for suffix in ("ps1", "psm1")),
        ("deploy", "#!/usr/bin/env -S bash -e\na=1; az vm list -n $a"),
        ("deploy", "#!/usr/bin/pwsh\n$a = 1; az vm list -n $a"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_script_file_is_known_by_its_suffix_or_first_line(calls, name, text, encoding):
    assert calls({name: text.encode(encoding)}) == [(2, "az vm list 1")]


@pytest.mark.parametrize("name", ["vendor/a.sh", "a.sh.bak", "README", "Dockerfile.md"])
def test_prose_copies_and_vendored_scripts_are_passed_over(calls, name):
    assert calls({name: "#!/bin/sh\naz vm list"}) == []


def test_a_script_gets_the_variables_and_arguments_of_the_step_that_runs_it(calls):
    workflow = """
    on: push
    jobs:
      a:
        env: {K8S: "1.27"}
        steps: [{run: cd ci && bash up.sh Standard_B1s}]
    """
    script = 'az aks create -k "${K8S:-1.31}" -s "$1"'
    assert calls({".github/workflows/a.yml": workflow, "ci/up.sh": script}) == [
        (1, "az aks create 1.27 Standard_B1s"),
        (1, "az aks create 1.31"),
    ]


def test_azd_hooks(calls):
    project = """
    name: shop
    hooks:
      preprovision:
        posix: {run: a=1; az a list -n $a}
        windows: {run: $a = 2; az b list -n $a}
      postprovision:
        - {shell: pwsh, run: Get-AzVM}
        - {run: ./missing.sh}
    services:
      api: {hooks: {predeploy: {shell: sh, run: az c list}}}
    """
    assert calls({"azure.yaml": project}) == [
        *((4, "az a list 1"), (5, "az b list 2"), (7, "Get-AzVM"), (10, "az c list"))
    ]


def test_cloud_init(calls):
    config = """
    #cloud-config
    runcmd:
      - a=1
      - az a list -n $a
      - [az, b, list, -n, two words]
    write_files:
      - {path: /opt/a.sh, content: az c list}
    """
    assert calls({"a.yaml": config}) == [
        (4, "az a list 1"),
        (5, "az b list two words"),
        (7, "az c list"),
    ]


def test_containers(calls):
    job = """
    apiVersion: batch/v1
    kind: Job
    spec:
      template:
        spec:
          initContainers:
            - {command: [az, a, list], args: [-n, $(NAME)], env: [{name: NAME, value: one}]}
          containers:
            - command: [/bin/sh, -c]
              args:
                - az b list -n $NAME
              env: [{name: NAME, value: two}]
    """
    assert calls({"job.yaml": job}) == [(7, "az a list one"), (11, "az b list two")]


def test_dev_container_commands(calls):
    config = (
        '{\n// az group list\n"postCreateCommand": {"a": "az a list",\n"b": ["az", "b", "list"]}}'
    )
    assert calls({".devcontainer/devcontainer.json": config}) == [
        (3, "az a list"),
        (4, "az b list"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "on: push\njobs: {a: 1, b: {steps: {run: [1]}, strategy: {matrix: [az]}, env: az, container: []}}",
        "on: []\njobs: {a: {strategy: {matrix: {a: [], include: az}}, steps: [uses: {}, uses: ./az]}}",
        "steps: [{template: {az: 1}, parameters: 1}, {task: AzureCLI@2, inputs: []}]\nvariables: az",
        "jobs: [{pool: {}, container: [], variables: [{name: {}}, {name: az}], strategy: 1}]",
        "a: {script: {az: 1}, extends: {}, image: [], parallel: {matrix: [{}]}}\ninclude: [{}, []]",
        "runcmd: [[], {az: 1}]\npackages: [[]]\nwrite_files: [{path: a.sh}]",
        "apiVersion: v1\ncontainers: [{command: {az: 1}, env: [{}]}, {args: []}]",
    ],
)
def test_yaml_of_the_wrong_shape_has_no_calls(calls, text):
    assert calls({"a.yml": text}) == []


def test_a_folder_with_scripts_and_terraform_is_one_root_that_can_be_read_alone(read, tmp_path):
    files = {"a/main.tf": 'resource "azurerm_key_vault" "a" {}', "a/up.sh": "az vm list"}
    usages, _ = read(files | {"b/up.sh": "az aks list"})
    tree = Tree([tmp_path / "project"], ScanOptions(tmp_path / "project"))
    alone = [usage for reading in scan(tree, only="a".__eq__) for usage in reading.usages]
    assert [usage.tool for usage in alone] == ["azurerm", "az"]
    assert alone == [usage for usage in usages if usage.root == "a"]
