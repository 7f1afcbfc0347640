"""A root with no constraint gets one, or `init -upgrade` would pass the target."""

import pytest

from tests.helpers.provider_roots import GROUP, LOCK, lock

PROVIDER = 'provider "azurerm" {\n  features {}\n}\n'
VERSION = 'version = ">= 4.74.0, < 5.0.0"'
ENTRY = f'    azurerm = {{\n      source  = "hashicorp/azurerm"\n      {VERSION}\n    }}\n'
REQUIRED = f"  required_providers {{\n{ENTRY}  }}\n"
WHOLE = f"terraform {{\n{REQUIRED}}}\n"


def requiring(entries):
    return f"terraform {{\n  required_providers {{\n{entries}  }}\n}}\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PROVIDER, f"{WHOLE}\n{PROVIDER}"),
        (f"# Ours.\n{PROVIDER}", f"# Ours.\n{PROVIDER}\n{WHOLE}"),
        (f"# Ours.\n{PROVIDER.strip()}", f"# Ours.\n{PROVIDER}\n{WHOLE.strip()}"),
        (
            PROVIDER.replace("  ", "\t"),
            f"{WHOLE}\n{PROVIDER}".replace("  ", "\t").replace("e\t=", "e  ="),
        ),
        (
            'terraform {\n  backend "local" {}\n}\n',
            f'terraform {{\n  backend "local" {{}}\n\n{REQUIRED}}}\n',
        ),
        (requiring('    null = "~> 3.0"\n'), requiring(f'    null = "~> 3.0"\n{ENTRY}')),
        (
            requiring('    azurerm = { source = "hashicorp/azurerm" }\n'),
            requiring(f'    azurerm = {{ source = "hashicorp/azurerm", {VERSION} }}\n'),
        ),
        (
            requiring('    az = {\n      source = "hashicorp/azurerm", # Ours.\n    }\n'),
            requiring(
                f'    az = {{\n      source = "hashicorp/azurerm", # Ours.\n      {VERSION}\n    }}\n'
            ),
        ),
    ],
)
def test_it_is_written_where_terraform_takes_it(project, before, after):
    files = {"main.tf": GROUP, "providers.tf": before, LOCK: lock("4.50.0")}

    project.apply(project.task(files, "4.74.0"))

    assert project.text("providers.tf") == after
    [edit] = project.task(to="4.74.0").edits
    assert edit.location.file == LOCK


@pytest.mark.parametrize(
    "files",
    [
        {"providers.tf": "terraform {}\n"},
        {"providers.tf.json": '{"terraform": {"required_providers": {"null": "~> 3.0"}}}'},
    ],
)
def test_it_is_manual_where_there_is_no_plain_place_for_it(project, files):
    task = project.task({"main.tf": GROUP, LOCK: lock("4.50.0"), **files}, "4.74.0")

    assert [(edit.safety, VERSION in edit.summary) for edit in task.edits] == [("manual", True)]
