"""From one host's file to its calls, and to the signs of calls in the parts that were not read."""

from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from tracker.model.usage import FilesRead, Location, Observation, Unresolved, Usage
from tracker.readers.not_read.in_scripts import left_in_host
from tracker.readers.scripts.callers import Callers
from tracker.readers.scripts.hosts.files import HostFiles
from tracker.readers.scripts.hosts.steps import Run
from tracker.readers.scripts.module_manifests import ModuleManifests
from tracker.readers.scripts.pins.versions import distinct_pins
from tracker.readers.scripts.runs import is_about_azure, replace_pins, run_key, script_of
from tracker.readers.scripts.tooling import tooling_pins
from tracker.readers.scripts.usages import UNPARSED, script_usages
from tracker.readers.tree import Tree


class HostReader:
    def __init__(self, tree: Tree, scanned: Sequence[Path]) -> None:
        self._tree = tree
        self._files = HostFiles(tree)
        self._manifests = ModuleManifests(tree)
        self._callers = Callers(self._files, scanned)

    def read(self, path: Path) -> list[Observation]:
        try:
            return list(self._read(path))
        except RecursionError:
            # What was half worked out must not pass for another file's whole result.
            self._callers.forget()
            return [
                Unresolved(Location(self._tree.name(path)), UNPARSED, "it is nested too deeply")
            ]

    def _read(self, path: Path) -> Iterator[Observation]:
        host = self._callers.host(path)
        if not host or self._callers.is_included(path):
            return
        outcomes = self._callers.outcomes(path)
        if not any(outcome.runs or outcome.calls or outcome.includes for outcome in outcomes):
            return
        assumed = tooling_pins(self._tree, path.parent) if host.is_loose else {}
        required = self._manifests.pins_for(path)
        runs: dict[Hashable, Run] = {
            run_key(run): replace_pins(run, {**assumed, **required, **run.context.pins})
            for outcome in outcomes
            for run in outcome.runs
            if is_about_azure(run)
        }
        root = self._tree.name(path.parent)
        found = _distinct([o for run in runs.values() for o in script_usages(script_of(run), root)])
        yield from found
        included = dict.fromkeys(file for outcome in outcomes for file in outcome.includes)
        for each in (self._files[file] for file in (path, *included)):
            yield FilesRead((each.source.name,))
            yield from left_in_host(each.source.name, each.unread_text(), found)


def _distinct(found: list[Observation]) -> list[Observation]:
    """A step is read for each of its callers and each row of its matrix, and most calls repeat."""
    kept: dict[Observation, Observation] = {}
    for each in found:
        earlier = kept.setdefault(each, each)
        if isinstance(each, Usage) and isinstance(earlier, Usage) and each.pin and earlier.pin:
            kept[each] = replace(earlier, pin=distinct_pins([earlier.pin, each.pin])[0])
    return list(kept.values())
