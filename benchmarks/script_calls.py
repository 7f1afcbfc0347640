"""The share of az commands, Az cmdlets and ARM URLs that are found: python -m benchmarks.script_calls FOLDER…

Each FOLDER is a checkout. The calls are counted line by line, with regular expressions that share
no code with the readers, in every file but prose and `.TODO` copies. Comment lines are left out, and
so is what follows `echo` or the like unless it is in a substitution. A call is found if the inventory
has one of its kind on that line. `--show` lists the others, some of which are only text.
"""

import argparse
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import verdict
from tracker.analysis.scope import Scope
from tracker.catalog.view import CatalogView
from tracker.model.az_reference import AzGroup
from tracker.model.usage import Unresolved
from tracker.pipeline.report import Policy, scopes
from tracker.pipeline.workspace import Workspace
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree

_PROSE = (".md", ".txt", ".rst", ".html", ".svg", ".drawio", ".csv", ".sample", ".todo")
_BLOCK_COMMENT = re.compile(r"<#.*?#>", re.DOTALL)
_COMMENT = re.compile(r"(?:^\s*(?:#|//)|\s#\s).*")
_PRINTED = re.compile(r"\b(?:echo|printf|Write-\w+|throw)\b(?:(?!\$\(|[|;&]\s).)*")
_CMDLET = r"""(?<![\w"'-])[A-Z][A-Za-z]+-Az(?!ure)[A-Z]\w+(?![\w-])"""
_URL = r"(?:management\.azure\.com|/providers/|/subscriptions/).*api-version="
Place = tuple[str, int, str]
"""A file, a line and a tool."""


def written_calls(folder: Path, view: CatalogView) -> Iterator[tuple[Place, str]]:
    words = {command.name.split()[1] for group in view.facts(AzGroup) for command in group.commands}
    az = rf"(?<![\w./$-])az +(?:{'|'.join(sorted(words))})(?![\w-])"
    patterns = {
        "az": re.compile(az),
        "az-powershell": re.compile(_CMDLET),
        "rest": re.compile(_URL),
    }
    for path in sorted(folder.rglob("*")):
        if ".git" in path.parts or path.suffix.lower() in _PROSE or not path.is_file():
            continue
        if b"\0" in (content := path.read_bytes()):
            continue
        text = _BLOCK_COMMENT.sub(
            lambda m: "\n" * m[0].count("\n"), content.decode(errors="replace")
        )
        for number, line in enumerate(text.split("\n"), 1):
            code = _PRINTED.sub("", _COMMENT.sub("", line))
            for tool, pattern in patterns.items():
                for _ in pattern.finditer(code):
                    yield (path.relative_to(folder).as_posix(), number, tool), line.strip()


def found_calls(folder: Path, view: CatalogView) -> tuple[Counter[Place], set[str]]:
    """Return the calls in the inventory, and the files that have an unresolved place."""
    calls, listed = set(), set()
    for step in scopes(scan(Tree([folder], ScanOptions(folder))), view, Policy()):
        if isinstance(step, Unresolved):
            listed.add(step.location.file)
        for subject in step.subjects if isinstance(step, Scope) else ():
            if subject.tool in ("az", "az-powershell", "rest"):
                calls.update((at.position, subject.tool) for at in subject.locations)
    return Counter((file, line, tool) for (file, line, _), tool in calls), listed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", metavar="FOLDER")
    parser.add_argument("--show", action="store_true")
    arguments = parser.parse_args()
    met = []
    with Workspace.load().open_catalog() as (_, view):
        for folder in map(Path.resolve, arguments.folders):
            left, listed = found_calls(folder, view)
            states: Counter[tuple[str, str]] = Counter()
            for place, line in written_calls(folder, view):
                state = "found" if left[place] else "unresolved" if place[0] in listed else "missed"
                left -= Counter([place])
                states[place[2], state] += 1
                if arguments.show and state != "found":
                    print(f"  {state} {place[0]}:{place[1]}: {line[:150]}")
            for file, line_number, tool in left if arguments.show else ():
                print(f"  not counted {file}:{line_number}: {tool}")
            print(
                *(f"  {tool} {state}: {n}" for (tool, state), n in sorted(states.items())), sep="\n"
            )
            found = sum(n for (_, state), n in states.items() if state == "found")
            met.append(verdict(folder.name, 100 * found / max(states.total(), 1), "%", least=95))
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
