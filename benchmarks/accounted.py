"""The share of Azure declarations that are accounted for: python -m benchmarks.accounted FOLDER…

Each FOLDER holds checkouts. Their declarations are counted by `benchmarks.declarations`, and each is
one of these, by the first that fits:

unresolved   a place in it is listed as unresolved
judged       it has a usage that is on or optional
off          it has a usage that a written value switches off
in a listed file   its whole file, or its whole Pulumi project, is listed as unresolved
conditional  it is Bicep or ARM in a file that was read, and it or a module call above it has a
             condition or a loop. Those readers yield nothing for what is switched off, so that a
             written value does it is not checked.
missed       none of these. `--show` lists them.
"""

import argparse
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

from benchmarks.declarations import Declaration, File, files_in
from benchmarks.measure import verdict
from tracker.analysis.scope import Scope
from tracker.catalog.view import CatalogView
from tracker.model.coverage import NOT_READ, files_read
from tracker.model.usage import Location, Unresolved
from tracker.pipeline.report import Policy, scopes
from tracker.pipeline.workspace import Workspace
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

STATES = ("unresolved", "judged", "off", "in a listed file", "conditional", "missed")


class Outcome:
    """What aztrack made of one checkout."""

    def __init__(self, folder: Path, view: CatalogView) -> None:
        self.read: set[str] = set()
        self.listed: set[str] = set()
        self.listed_projects: set[Path] = set()
        self.places: dict[str, set[tuple[int, int, str]]] = defaultdict(set)
        for reading in scan(Tree([folder], ScanOptions(folder))):
            self.read |= files_read(reading)
            for usage in reading.inactive:
                if usage.activation == "off":
                    self._add(usage.location, "off")
            for step in scopes([reading], view, Policy()):
                if isinstance(step, Unresolved):
                    self._add_unresolved(step)
                for subject in step.in_use if isinstance(step, Scope) else ():
                    for usage, _ in subject.declarations:
                        self._add(usage.location, "judged")

    def _add_unresolved(self, place: Unresolved) -> None:
        if place.broken or place.reason.startswith(NOT_READ):
            self.listed.add(place.location.file)
        elif (file := Path(place.location.file)).stem == "Pulumi" and place.location.line == 1:
            self.listed_projects.add(file.parent)
        else:
            self._add(place.location, "unresolved")

    def _add(self, location: Location, state: str) -> None:
        for at in filter(None, (location, location.via)):
            self.places[at.file].add((at.line, at.column, state))


def below_conditions(files: dict[Path, File]) -> set[Path]:
    """Return the Bicep files that a conditional module call leads to."""
    pending = [path for file in files.values() for path, conditional in file.calls if conditional]
    reached = set()
    while pending:
        if (path := pending.pop()) in files and path not in reached:
            reached.add(path)
            pending += (called for called, _ in files[path].calls)
    return reached


def states_in(file: File, places: set[tuple[int, int, str]]) -> dict[Declaration, set[str]]:
    """Give each place to the innermost declaration that holds it."""
    starts = [0, *accumulate(len(line) + 1 for line in file.text.split("\n"))]
    states = defaultdict(set)
    for line, column, state in places:
        offset = starts[min(line, len(starts)) - 1] + column - 1
        if holding := [each for each in file.declarations if each.start <= offset <= each.end]:
            states[min(holding, key=lambda each: each.end - each.start)].add(state)
    return states


def account(folder: Path, view: CatalogView) -> Iterator[tuple[str, str, str]]:
    """Yield each declaration's state, its kind, and its place with the text of its line."""
    outcome, files = Outcome(folder, view), dict(files_in(folder))
    conditional = below_conditions(files)
    for path, file in files.items():
        name = path.relative_to(folder).as_posix()
        found = states_in(file, outcome.places[name])
        listed = name in outcome.listed or not outcome.listed_projects.isdisjoint(
            Path(name).parents
        )
        for declaration in file.declarations:
            states = {*found[declaration], "missed"}
            if listed:
                states.add("in a listed file")
            if name in outcome.read and (declaration.conditional or path in conditional):
                states.add("conditional")
            line = file.text.count("\n", 0, declaration.start) + 1
            text = " ".join(file.text[declaration.start : declaration.end][:200].split())[:90]
            yield min(states, key=STATES.index), declaration.kind, f"{name}:{line}  {text}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--show", action="store_true", help="list the declarations that are missed")
    arguments = parser.parse_args()
    checkouts = [p.resolve() for f in arguments.folders for p in sorted(f.iterdir()) if p.is_dir()]
    met = True
    with Workspace.load().open_catalog() as (_, view):
        for folder in checkouts:
            rows = list(account(folder, view))
            counts = Counter(state for state, *_ in rows)
            share = 100 - 100 * counts["missed"] / max(len(rows), 1)
            met &= verdict(f"{folder.name}, {len(rows)} declarations", share, "%", least=99)
            print("  " + ", ".join(f"{counts[state]} {state}" for state in STATES))
            for state, kind, place in rows if arguments.show else ():
                if state == "missed":
                    print(f"    {kind}: {place}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main())
