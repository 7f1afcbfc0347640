"""Which providers are Azure's, and which releases of them the files allow."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import cast

from tracker.model.releases import RELEASE, Bound, Comparison, Pin, release_order
from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.literals import origin_of
from tracker.readers.terraform.files import LOCK_FILE, Files
from tracker.readers.terraform.hcl.syntax import Block

PROVIDERS = ("azurerm", "azapi")
# `hashicorp` is what Terraform assumes where no source is given, and `-` what 0.12 left behind.
_OWNERS = {
    "azurerm": ("hashicorp", "opentofu", "terraform-providers", "-"),
    "azapi": ("azure", "hashicorp"),
}
_CONSTRAINT = re.compile(r"\s*(~>|[!<>]?=|[<>])?\s*v?((\d{1,9}(?:\.\d{1,9}){0,2})(?:-[\w.-]+)?)\s*")


def tool_of(source: str) -> str | None:
    """The tool behind a provider's address, on any registry or mirror."""
    *_, owner, name = ["hashicorp", *source.strip().lower().split("/")]
    return name if owner in _OWNERS.get(name, ()) else None


def bounds_of(constraint: str) -> list[Bound] | None:
    """None where it is not a version constraint."""
    bounds = []
    for part in constraint.split(",") if constraint.strip() else ():
        match = _CONSTRAINT.fullmatch(part)
        if not match or not RELEASE.fullmatch(match[2]):
            return None
        comparison, release, numbers = match.groups()
        if comparison != "~>":
            bounds.append(Bound(cast(Comparison, comparison or "="), release))
            continue
        major, minor, *_ = release_order(release)
        ceiling = f"{major}.{minor + 1}.0" if numbers.count(".") == 2 else f"{major + 1}.0.0"
        bounds += [Bound(">=", release), Bound("<", ceiling)]
    return bounds


def lock_entries(file: Block) -> Iterator[tuple[str, str, Block]]:
    """Yield the tool, the version as it is written and the block of each of Azure's providers."""
    for provider in file.children("provider"):
        if tool := tool_of("".join(provider.labels)):
            yield tool, (provider.literal("version") or "").strip(), provider


def read_lock_file(files: Files, folder: Path) -> tuple[dict[str, Pin], list[Unresolved]]:
    """The pin of each tool, and the errors in the file."""
    if LOCK_FILE not in files.names(folder):
        return {}, []
    file = files.parsed(folder / LOCK_FILE)
    if isinstance(file, BadFile):
        return {}, [files.tree.broken(folder / LOCK_FILE, file)]
    releases, errors = {}, []
    for tool, release, provider in lock_entries(file):
        if RELEASE.fullmatch(release):
            origin = origin_of(provider.constant("version"))
            releases[tool] = Pin(release.removeprefix("v"), origins=(origin,))
        else:
            error = provider.place.error(f"the version of {tool} is not a release number")
            errors.append(files.tree.broken(folder / LOCK_FILE, error))
    return releases, errors
