"""Running every reader over a tree, on several cores when there is enough to read."""

import gc
import os
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name

from tracker.model.phrases import some
from tracker.model.requirements import Requirements
from tracker.model.resources import PROVIDER_BLOCK
from tracker.model.usage import (
    FilesRead,
    Note,
    Observation,
    Reading,
    SensitiveValue,
    Unresolved,
    Usage,
)
from tracker.readers.base import AccountsFor, BadFile, Reader
from tracker.readers.batches import Forking, read_roots
from tracker.readers.kubernetes import ENDINGS as KUBERNETES_ENDINGS
from tracker.readers.not_read.in_templates import commands_in_templates, versions_in_templates
from tracker.readers.not_read.places import Accounted, not_read
from tracker.readers.parallel import forked_iterator
from tracker.readers.programs import ENDINGS as PROGRAM_ENDINGS
from tracker.readers.pulumi.languages import ENDINGS as PULUMI_ENDINGS
from tracker.readers.sdks import ENDINGS as SDK_ENDINGS
from tracker.readers.tree import Tree
from tracker.support.progress import counted, step

# A reader is imported only if a file with one of its endings is there.
READERS = {
    "terraform.reader:TerraformReader": (
        ".tf",
        ".tofu",
        ".tf.json",
        ".tofu.json",
        ".tfquery.hcl",
        ".tfcomponent.hcl",
        ".tfcomponent.json",
        ".tfstack.hcl",
        "terragrunt.hcl",
        "terragrunt.hcl.json",
        "terragrunt.stack.hcl",
    ),
    "terraform.state:StateReader": (".json", ".tfstate"),
    "deployments.bicep_reader:BicepReader": (".bicep", ".bicepparam"),
    "deployments.arm_reader:ArmReader": (".json", ".jsonc"),
    "pulumi.reader:PulumiReader": PULUMI_ENDINGS,
    "pulumi.state:StackReader": (".json",),
    "kubernetes.reader:KubernetesReader": KUBERNETES_ENDINGS,
    "sdks.go_imports:GoSdkReader": (".go",),
    "programs.reader:ProgramReader": PROGRAM_ENDINGS,
    "sdks.reader:SdkReader": SDK_ENDINGS,
    "scripts.reader:ScriptReader": ("",),  # A script needs no suffix.
}
_SHOWN_AS = {
    "terraform.reader:TerraformReader": ("Terraform", "roots"),
    "terraform.state:StateReader": ("plans and states", "files"),
    "deployments.bicep_reader:BicepReader": ("Bicep", "roots"),
    "deployments.arm_reader:ArmReader": ("ARM templates", "roots"),
    "pulumi.reader:PulumiReader": ("Pulumi", "roots"),
    "kubernetes.reader:KubernetesReader": ("Kubernetes objects", "roots"),
    "scripts.reader:ScriptReader": ("scripts", "roots"),
}
_WORTH_COLLECTING = 400
"""After a reader of so many roots, a full garbage collection frees enough to be worth its time."""


def _read(reader: Reader, tree: Tree, root: Path) -> Reading:
    found: list[Observation] = []
    try:
        found += reader.read(root)
    except RecursionError:
        found.append(tree.broken(root, BadFile("it is nested too deeply")))
    files = tuple(name for item in found if isinstance(item, FilesRead) for name in item.names)
    usages = [item for item in found if isinstance(item, Usage)]
    providers = tuple(usage for usage in usages if usage.resource == PROVIDER_BLOCK)
    usages = [usage for usage in usages if usage.resource != PROVIDER_BLOCK]
    found += list(versions_in_templates(tree, dict.fromkeys(files), found))
    found += list(commands_in_templates(tree, dict.fromkeys(files), found))
    return Reading(
        tuple(usage for usage in usages if usage.activation == "on"),
        tuple(item for item in found if isinstance(item, Unresolved)),
        tuple(item.text for item in found if isinstance(item, Note)),
        roots=1 if found else 0,
        root=tree.name(root),
        files=files,
        sensitive=any(isinstance(item, SensitiveValue) for item in found),
        inactive=tuple(usage for usage in usages if usage.activation != "on"),
        requirements=tuple(item for item in found if isinstance(item, Requirements)),
        providers=providers,
    )


def _ignore_notes(tree: Tree) -> Iterator[Reading]:
    """An export or an archive of a repository has its .gitignore and no index."""
    endings = tuple(filter(None, chain.from_iterable(READERS.values())))
    is_folder = os.path.isdir  # It never raises.
    paths = (p for p in tree.maybe_committed if is_folder(p) or p.name.lower().endswith(endings))
    if names := sorted(map(tree.name, paths)):
        note = (
            f"Not read, because .gitignore names them: {some(names, 3)}. There is no git repository "
            "here to say what is committed; give such a path as PATH to have it read."
        )
        yield Reading(notes=(note,))


def scan(
    tree: Tree, *, parallel: bool = True, only: Callable[[str], bool] | None = None
) -> Iterator[Reading]:
    """Read the tree root by root, so that a large estate need not fit in memory.

    With `only`, just the roots whose names it accepts are read, and other code is not listed.
    """
    return _readings(tree, "at once" if parallel else "never", only)


@contextmanager
def scanning_ahead(trees: Sequence[Tree]) -> Iterator[Iterator[Iterator[Reading]]]:
    """Read the trees in a process of their own. Each one's readings must be used up in turn.

    That overlaps with judging, and its workers are forked from a process that holds no catalog and
    no findings.
    """
    each_then_none = (chain(_readings(tree, "for long work", None), [None]) for tree in trees)
    with forked_iterator(chain.from_iterable(each_then_none), Reading | None) as received:
        yield (iter(received.__next__, None) for _ in trees)


def _readings_of(
    name: str,
    tree: Tree,
    forking: Forking,
    only: Callable[[str], bool] | None,
    accounted: Accounted,
) -> Generator[Reading, None, int]:
    """Run one reader, and return how many roots it read."""
    reader: Reader = resolve_name(f"tracker.readers.{name}")(tree)
    accounts_for: AccountsFor = getattr(reader, "accounts_for", "declarations")
    what, unit = _SHOWN_AS.get(name, ("code", "roots"))
    with step(f"Looking for {what}"):
        roots = [root for root in reader.roots() if not only or only(tree.name(root))]
    readings = read_roots(partial(_read, reader, tree), roots, forking)
    for reading in counted(readings, f"Reading {what}", unit, total=len(roots)):
        accounted.add(reading, accounts_for)
        yield reading
    return len(roots)


def _readings(
    tree: Tree, forking: Forking, only: Callable[[str], bool] | None
) -> Iterator[Reading]:
    accounted = Accounted(tree)
    if not only:  # The root that runs a script may not be among those that are read again.
        tree.embedded_scripts.clear()
    for name, endings in READERS.items():
        if tree.has(*endings):
            roots = yield from _readings_of(name, tree, forking, only, accounted)
            if roots >= _WORTH_COLLECTING:  # Its caches refer to it, so it is not freed at once.
                gc.collect()
    if only:
        return
    for place in (*tree.problems, *not_read(tree, accounted)):
        yield Reading(unresolved=(place,), root=place.location.file)
    yield from _ignore_notes(tree)
