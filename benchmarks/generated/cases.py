"""The inputs and commands whose growth is measured."""

import shutil
import subprocess
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.generated import others, plans, teams, terraform
from benchmarks.generated.terraform import Files

DAY = ("--as-of", "2026-12-01")
CHECK = ("check", *DAY)
CHECK_TEAMS = (*CHECK, "--config", teams.CONFIG)
RUN = ("run", "--offline", *DAY)
FIX = ("fix", "--diff", "--unsafe", "--upgrade-to", "azurerm=4.74.0", *DAY)


class Case(NamedTuple):
    files: Callable[[int], Files]
    size: int
    """The smaller of the two."""
    command: Sequence[str] = CHECK
    git: bool = False
    earlier: Callable[[int], Files] | None = None
    """The command is first run on these files, untimed."""


def _team_with_roots(size: int, folder: str = "roots") -> Files:
    roots = terraform.roots(size).items()
    return teams.one_team({name.replace("roots", folder): text for name, text in roots})


CASES = {
    "variables: three files for all roots": Case(terraform.roots_with_common_files, 100),
    "variables: files named after roots": Case(terraform.roots_with_named_files, 100),
    "variables: files that fit one root": Case(terraform.roots_with_fitting_files, 100),
    "variables: 20 files for all roots": Case(terraform.roots_sharing_all_files, 100),
    "variables: files of one root": Case(terraform.root_with_many_files, 200),
    "variables: Terragrunt units": Case(terraform.terragrunt_units, 100),
    "variables: Bicep parameter files": Case(others.bicep_with_parameter_files, 100),
    "plan: resources": Case(plans.plan, 1500),
    "plan: indented": Case(partial(plans.plan, indent=2), 1500),
    "plan: with accents": Case(plans.plan_with_accents, 1500),
    "plan: count": Case(plans.plan_with_count, 1500),
    "plan: modules": Case(plans.plan_with_modules, 1500),
    "plan: state": Case(plans.state, 1500),
    "teams: run": Case(teams.teams, 50, RUN),
    "teams: run in git": Case(teams.teams_with_owners, 50, RUN, git=True),
    "teams: run on a clone": Case(teams.teams_with_one_repository, 50, RUN, git=True),
    "teams: run with libraries": Case(teams.teams_with_libraries, 50, RUN, git=True),
    "teams: run after a change": Case(
        partial(teams.teams, module=terraform.storage("", '"TLS1_2"')),
        50,
        RUN,
        earlier=teams.teams,
    ),
    "teams: run after a deletion": Case(
        partial(teams.teams, module='resource "azurerm_subnet" "a" {}\n'),
        50,
        RUN,
        earlier=teams.teams,
    ),
    "teams: check": Case(teams.teams, 50, CHECK_TEAMS),
    "teams: check in git": Case(teams.teams_with_owners, 50, CHECK_TEAMS, git=True),
    "teams: check with libraries": Case(teams.teams_with_libraries, 50, CHECK_TEAMS, git=True),
    "root: resources in one file": Case(terraform.resources_in_one_file, 300),
    "root: one variable for all": Case(terraform.resources_with_one_variable, 200),
    "root: a variable for each": Case(terraform.resources_with_own_variables, 200),
    "root: files": Case(terraform.files_in_one_root, 300),
    "root: modules": Case(terraform.modules_in_one_root, 200),
    "root: calls of one module": Case(terraform.calls_of_one_module, 200),
    "roots: with one module": Case(terraform.roots_with_one_module, 100),
    "roots: and libraries": Case(terraform.modules_that_nothing_calls, 100),
    "roots: CODEOWNERS": Case(teams.owners, 200),
    "waivers: in the config": Case(teams.waivers_in_config, 100, CHECK_TEAMS),
    "waivers: in comments": Case(teams.waivers_in_comments, 200),
    "history: roots that stay": Case(_team_with_roots, 100, RUN, earlier=_team_with_roots),
    "history: roots that move": Case(
        partial(_team_with_roots, folder="stacks"), 100, RUN, earlier=_team_with_roots
    ),
    "fix: roots": Case(terraform.roots, 50, FIX),
    "fix: roots with one module": Case(terraform.roots_with_one_module, 50, FIX),
    "fix: resources in one file": Case(terraform.resources_in_one_file, 100, FIX),
    "fix: Bicep resources": Case(others.bicep_resources, 100, ("fix", "--diff", "--unsafe", *DAY)),
    "output: HTML": Case(terraform.roots, 100, (*CHECK, "--html", "out")),
    "output: SARIF": Case(terraform.roots, 100, (*CHECK, "--format", "sarif")),
    "output: every finding": Case(terraform.roots, 100, (*CHECK, "--all")),
    "tools: Bicep resources": Case(others.bicep_resources, 200),
    "tools: Bicep modules": Case(others.bicep_modules, 100),
    "tools: ARM resources": Case(others.arm_resources, 300),
    "tools: scripts": Case(others.scripts, 100),
    "tools: shell commands": Case(others.shell_commands, 200),
    "tools: PowerShell commands": Case(others.powershell_commands, 200),
    "tools: Pulumi resources": Case(others.pulumi_resources, 200),
    "tools: Pulumi projects": Case(others.pulumi_projects_and_libraries, 50),
    "tools: Kubernetes objects": Case(others.kubernetes_objects, 200),
    "tools: SDK projects": Case(others.sdk_projects, 100),
}


def write(folder: Path, files: Files, *, git: bool) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    author = ("-c", "user.name=aztrack", "-c", "user.email=aztrack@example.com")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add"]) if git else ():
        subprocess.run(["git", *author, *command], cwd=folder, check=True)
