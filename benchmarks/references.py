"""Compare the verdicts on references with those of Terraform and real builds of azurerm.

Usage: references.py PLUGIN_DIR[:PLUGIN_DIR] RELEASE...
Each way of reading is tried on each of some attributes that changed in 4.0, one to a line.
Terraform's verdict is that of `validate`, and then of a plan with a mocked provider, which finds
what fails only once `count` and `for_each` are known. Nothing is downloaded, and Azure is not called.
"""

import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import tracker

_PLACE = 'name = "quay"\nresource_group_name = "rg"\nlocation = "westeurope"\n'
BODIES = {
    "azurerm_virtual_network": _PLACE + 'address_space = ["10.0.0.0/16", "10.1.0.0/16"]',
    "azurerm_route_table": _PLACE,
    "azurerm_storage_account": _PLACE
    + 'account_tier = "Standard"\naccount_replication_type = "LRS"',
    "azurerm_subnet": """name = "quay"
        resource_group_name = "rg"
        virtual_network_name = "quay"
        address_prefixes = ["10.0.0.0/24"]
        delegation {
          name = "web"
          service_delegation {
            name = "Microsoft.Web/serverFarms"
            actions = ["Microsoft.Network/virtualNetworks/subnets/action"]
          }
        }""",
    "data.azurerm_cosmosdb_account": 'name = "quay"\nresource_group_name = "rg"',
}
READS = (
    ("azurerm_virtual_network", "address_space[0]"),
    ("azurerm_virtual_network", "address_space.0"),
    ("azurerm_virtual_network", "address_space[local.zero]"),
    ("azurerm_virtual_network", "address_space[*]"),
    ("azurerm_virtual_network", "guid"),
    ("azurerm_virtual_network", "private_endpoint_vnet_policies"),
    ("azurerm_route_table", "disable_bgp_route_propagation"),
    ("azurerm_route_table", "bgp_route_propagation_enabled"),
    ("azurerm_storage_account", "enable_https_traffic_only"),
    ("azurerm_subnet", "delegation[0].service_delegation[0].actions[0]"),
    ("azurerm_subnet", "delegation[0].service_delegation[0].name"),
    ("azurerm_subnet", "private_endpoint_network_policies_enabled"),
    ("data.azurerm_cosmosdb_account", "connection_strings"),
    ("data.azurerm_cosmosdb_account", "enable_free_tier"),
)
# R is a resource's type, T the same with no dot, and P the path.
FORMS = (
    "R.one.P",
    "R.counted[0].P",
    "R.counted.0.P",
    "R.counted[local.zero].P",
    "R.counted[*].P",
    'R.keyed["a"].P',
    "(R.one).P",
    "false ? R.one.P : null",
    "try(R.one.P, null)",
    "try(R.counted[0].P, null)",
    "try(R.counted[local.zero].P, null)",
    "try(local.T.P, null)",
    "can(R.one.P)",
    "can(local.T.P) ? local.T.P : null",
    '"a${jsonencode(R.one.P)}"',
    "[for each in R.keyed : each.P]",
    "{ for key, each in R.keyed : key => each.P }",
    "one(R.counted).P",
    "one(R.counted[*].P)",
    "values(R.keyed)[0].P",
    "element(R.counted, 0).P",
    "concat(R.counted, [])[0].P",
    "local.T.P",
    "module.inner.T.P",
)
_LIST = "azurerm_virtual_network.one.address_space"
USES = (
    *(
        f"{name}({_LIST})"
        for name in ("length", "tolist", "sort", "reverse", "distinct", "compact")
    ),
    f"element({_LIST}, 0)",
    f'concat({_LIST}, ["a"])',
    f'coalescelist({_LIST}, ["a"])',
    f"slice({_LIST}, 0, 1)",
    f'index({_LIST}, "10.0.0.0/16")',
    f'join(",", {_LIST})',
    f"flatten([{_LIST}])[0]",
    f"tolist({_LIST})[0]",
    f"[for each in {_LIST} : each][0]",
    f"({_LIST}[*])[0]",
    "module.inner.address_space[0]",
    'lookup(azurerm_route_table.one, "disable_bgp_route_propagation")',
    'lookup(azurerm_route_table.one, "disable_bgp_route_propagation", null)',
)
FIRST_LINE = 2


def declarations(release: str, copies: dict[str, str]) -> str:
    provider = f'azurerm = {{ source = "hashicorp/azurerm", version = "{release}" }}'
    blocks = [f"terraform {{\nrequired_providers {{\n{provider}\n}}\n}}"]
    for (resource, body), (name, meta) in product(BODIES.items(), copies.items()):
        kind, _, bare = resource.rpartition(".")
        blocks.append(f'{kind or "resource"} "{bare}" "{name}" {{\n{meta}\n{body}\n}}')
    return "\n".join(blocks) + "\n"


def write_root(folder: Path, release: str) -> None:
    wholes = {resource.replace(".", "_"): f"{resource}.one" for resource in BODIES}
    copies = {"one": "", "counted": "count = 1", "keyed": 'for_each = toset(["a"])'}
    values = "".join(f"{name} = {value}\n" for name, value in wholes.items())
    rest = f'module "inner" {{\nsource = "./inner"\n}}\nlocals {{\nzero = 0\n{values}}}\n'
    (folder / "main.tf").write_text(declarations(release, copies) + rest)
    outputs = (wholes | {"address_space": _LIST}).items()
    rest = "".join(f'output "{name}" {{\nvalue = {value}\n}}\n' for name, value in outputs)
    (folder / "inner").mkdir()
    (folder / "inner/main.tf").write_text(declarations(release, {"one": ""}) + rest)
    (folder / "plan.tftest.hcl").write_text(
        'mock_provider "azurerm" {}\nrun "plan" {\ncommand = plan\n}\n'
    )


def write_reads(folder: Path, expressions: list[str], left_out: set[int]) -> None:
    lines = (
        "" if line in left_out else f"read{line} = {expression}"
        for line, expression in enumerate(expressions, FIRST_LINE)
    )
    (folder / "reads.tf").write_text("locals {\n" + "\n".join(lines) + "\n}\n")


def terraform(folder: Path, *arguments: str) -> str:
    environment = os.environ | {"CHECKPOINT_DISABLE": "1"}
    command = ["terraform", *arguments]
    return subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, text=True, check=False
    ).stdout


def refused_lines(folder: Path, command: str) -> set[int]:
    printed = terraform(folder, command, "-json")
    if command == "validate":
        found = json.loads(printed[printed.index("{") :])["diagnostics"]
    else:
        events = [json.loads(line) for line in printed.splitlines() if line.startswith("{")]
        found = [event["diagnostic"] for event in events if "diagnostic" in event]
    errors = [each for each in found if each["severity"] == "error"]
    if others := [each for each in errors if each.get("range", {}).get("filename") != "reads.tf"]:
        sys.exit(f"Terraform refuses the root itself: {others[0]}")
    return {each["range"]["start"]["line"] for each in errors}


def compare(plugins: list[str], release: str) -> int:
    expressions = [
        form.replace("P", path)
        .replace("R.", f"{name}.")
        .replace(".T.", f".{name.replace('.', '_')}.")
        for (name, path), form in product(READS, FORMS)
    ] + list(USES)
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_root(folder, release)
        write_reads(folder, expressions, set())
        ours = {
            place.line
            for finding in tracker.check(folder).findings
            for place in finding.locations
            if finding.rule == "argument-unavailable" and place.file.endswith("reads.tf")
        }
        terraform(folder, "init", "-backend=false", *(f"-plugin-dir={each}" for each in plugins))
        invalid = refused_lines(folder, "validate")
        write_reads(folder, expressions, invalid)
        refused = invalid | refused_lines(folder, "test")
    print(
        f"{release}: {len(expressions)} references; validate refuses {len(invalid)}, and a plan "
        f"{len(refused - invalid)} more; {len(refused - ours)} missed, {len(ours - refused)} false"
    )
    for line in sorted(ours ^ refused):
        print(" ", "false " if line in ours else "missed", expressions[line - FIRST_LINE])
    return len(refused - ours)


if __name__ == "__main__":
    missed = [compare(sys.argv[1].split(os.pathsep), release) for release in sys.argv[2:]]
    sys.exit(1 if any(missed) else 0)
