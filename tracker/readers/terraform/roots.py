"""Which folders are deployed on their own and have to do with Azure, without parsing much."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.includes import reachable
from tracker.readers.terraform.files import LOCK_FILE, Files
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.pins import PROVIDERS
from tracker.readers.terraform.sources import Missing, local_folder
from tracker.readers.terraform.terragrunt import Unit

_LOCAL_SOURCE = re.compile(r'source"?\s*[=:]\s*"\s*[./]')
_MODULE_CALL = re.compile(r'module(?:[ \t]+"?[\w-]+"?|"\s*:)\s*[{[]')
_OTHER_CLOUD = re.compile(
    r'["/](?:aws|google|oci|alicloud|digitalocean|ibm|openstack|vsphere)["_/]'
)


def find_roots(files: Files, scanned: Mapping[Path, list[Path]], deployed: set[Path]) -> list[Path]:
    """`scanned` is the code in each folder; `deployed` the folders that Terragrunt units run."""
    calls = {folder: _callees(files, paths) for folder, paths in scanned.items()}
    called = deployed.union(*calls.values())
    roots = [f for f in scanned if f not in called or LOCK_FILE in files.names(f)]
    reached = reachable([*roots, *deployed], calls)
    for folder in scanned:
        if folder not in reached:  # Modules that only call each other.
            roots.append(folder)
            reached |= reachable([folder], calls)
    return [root for root in roots if _concerns_azure(files, root, reachable([root], calls))]


def unit_concerns_azure(files: Files, unit: Unit, code: Path | Missing) -> bool:
    if unit.broken:
        return True
    if isinstance(code, Path) and files.code(code):
        return _concerns_azure(files, unit.folder, {code, unit.folder})
    if code == unit.folder and not unit.unclear_blocks:
        return False  # It has nothing to run, so it is only there to be included.
    return _may_concern_azure(files.text(path) for path, _ in unit.configs)


def _may_concern_azure(texts: Iterable[str]) -> bool:
    """Whether code that calls remote modules mentions Azure, or at least no other cloud."""
    whole = "\n".join(texts)
    return "azure" in whole.lower() or not _OTHER_CLOUD.search(whole)


def _callees(files: Files, paths: list[Path]) -> set[Path]:
    callees = set()
    for path in paths:
        file = files.parsed(path) if _LOCAL_SOURCE.search(_text(files, path) or "") else None
        for call in file.children("module") if isinstance(file, Block) else ():
            if folder := local_folder(path.parent, (call.literal("source") or "").strip()):
                callees.add(folder)
    return callees


def _concerns_azure(files: Files, root: Path, folders: set[Path]) -> bool:
    texts = []
    locks = [root / LOCK_FILE] if LOCK_FILE in files.names(root) else []
    for path in (*locks, *(path for folder in folders for path in files.code(folder))):
        text = _text(files, path)
        if text is None or any(provider in text for provider in PROVIDERS):
            return True
        texts.append(text)
    # A lock file lists the providers of remote modules too.
    return not locks and any(map(_MODULE_CALL.search, texts)) and _may_concern_azure(texts)


def _text(files: Files, path: Path) -> str | None:
    try:
        return files.text(path)
    except BadFile:
        return None
