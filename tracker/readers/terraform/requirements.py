"""Gathering a root's version constraints, and the lines that bring in those of remote modules."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from tracker.model.releases import Pin
from tracker.model.requirements import Lock, RemoteCall, Requirements, UnreadPart
from tracker.model.usage import Location
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.providers import Providers
from tracker.readers.terraform.sources import Missing, without_credentials
from tracker.readers.tree import Tree


def requirements_of(
    name: str,
    providers: Providers,
    locked: Mapping[str, Pin],
    tree: Tree,
    *,
    unit_call: RemoteCall | None,
    left_out: Collection[str],
    library: bool,
) -> Requirements:
    """`unit_call` is where a Terragrunt unit names its module. `left_out` are files not judged."""
    root = providers.modules[0]
    unread = [UnreadPart(Location(file), "this file") for file in sorted(left_out)]
    own_modules = [module for module in providers.modules if tree.owns(module.folder)]
    remote = [] if tree.owns(root.folder) or not unit_call else [(unit_call, root)]
    for module in own_modules:
        unread += (UnreadPart(Location(tree.name(path)), "this file") for path in module.broken)
        for instance, block, callee in providers.calls[module.folder]:
            at = block.place.location(f"{instance.prefix}{block.kind}.{block.labels[0]}")
            if isinstance(callee, Missing):
                unread.append(UnreadPart(at, _name_of(callee)))
            elif not tree.owns(callee.folder):
                source, version = instance.source_of(block)
                remote.append((RemoteCall(at, without_credentials(source or ""), version), callee))

    calls = []
    for call, callee in remote:
        reached = _reached_from(callee, providers)
        constraints = (
            c for folder in reached for c in providers.constraints[folder] if not c.owned
        )
        folders = tuple(map(tree.name, reached))
        calls.append(
            RemoteCall(call.location, call.source, call.version, tuple(constraints), folders)
        )
        unread += (UnreadPart(call.location, part) for part in _unread(reached, providers, tree))
    own = (each for of_module in providers.constraints.values() for each in of_module if each.owned)
    return Requirements(
        name,
        tuple(providers.pins),
        tuple(own),
        tuple(calls),
        tuple(_locks(locked)),
        tuple(dict.fromkeys(unread)),
        library,
        terragrunt=unit_call is not None,
    )


def _reached_from(first: Module, providers: Providers) -> dict[Path, Module]:
    reached, pending = {first.folder: first}, [first]
    for module in pending:
        for _, _, callee in providers.calls[module.folder]:
            if isinstance(callee, Module) and callee.folder not in reached:
                reached[callee.folder] = callee
                pending.append(callee)
    return reached


def _unread(modules: Mapping[Path, Module], providers: Providers, tree: Tree) -> Iterator[str]:
    for folder, module in modules.items():
        yield from (f"the file {tree.name(path)}" for path in module.broken)
        callees = (callee for _, _, callee in providers.calls[folder])
        yield from (_name_of(callee) for callee in callees if isinstance(callee, Missing))


def _name_of(missing: Missing) -> str:
    source = missing.module[0] if missing.module else missing.detail
    return f"the module {source}" if source else "a module with a computed source"


def _locks(locked: Mapping[str, Pin]) -> Iterator[Lock]:
    for tool, pin in locked.items():
        for span in (span for origin in pin.origins for span in origin.spans):
            yield Lock(tool, pin.exact or "", Location(span.file, span.line, span.column))
