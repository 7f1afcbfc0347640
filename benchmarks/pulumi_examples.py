"""How many of the Azure resources in pulumi/examples are found, and resolved to an API version.

python benchmarks/pulumi_examples.py DATABASE CHECKOUT

The count to meet is made without parsing or following imports: every line that constructs
something named like an Azure resource, in a file that names an Azure SDK and that resource's
module, unless its qualifier belongs to another provider. Every disagreement is listed.
"""

import argparse
import re
import sys
from collections import Counter, defaultdict
from datetime import UTC, datetime
from pathlib import Path

from tracker.catalog.database import Database
from tracker.catalog.notices import Notices
from tracker.catalog.store import Store
from tracker.catalog.view import CatalogView
from tracker.model.resources import ResourceHistory
from tracker.model.usage import Reading, Usage
from tracker.pipeline.report import Policy, check
from tracker.readers.pulumi.reader import PulumiReader
from tracker.readers.tree import ScanOptions, Tree

NEW = r"\bnew\s+([\w.]*?)\b([A-Z]\w*)\s*\((?!\))"
CONSTRUCTIONS = {
    ".py": r"^[^#\n]*?(?<![\w.])(?<!class )([\w.]*?)\b([A-Z]\w*)(?<!Args)\(",
    ".ts": NEW,
    ".js": NEW,
    ".cs": NEW,
    ".go": r"\b(\w+\.)New(\w+)\(\s*ctx",
    ".yaml": r"^ *type: (azure(?:-native)?):\S+:(\w+)",
}
AZURE = re.compile(r"pulumi[-_./]azure(native|(?![a-z]))|type: azure", re.IGNORECASE)
OTHER_PROVIDER = re.compile(
    r"\b(ad|azuread|aws|command|docker\w*|gcp|helm\w*|k8s|kubernetes|pulumi|random|tls|\w+v1)\.",
    re.IGNORECASE,
)
TARGET = 0.95


def counted(tree: Tree, modules: dict[str, set[str]]) -> set[tuple[str, int]]:
    places = set()
    for file in tree.files(*CONSTRUCTIONS):
        text = re.sub(r"(?m)^[ \t]*(//|#).*", "", file.read_text(errors="replace"))
        if not AZURE.search(text):
            continue
        words = set(re.findall(r"\w+", text.lower()))
        for match in re.finditer(CONSTRUCTIONS[file.suffix], text, re.MULTILINE):
            qualifier = re.sub(r"^Pulumi\.Azure", "", match[1])
            if modules[match[2].lower()] & words and not OTHER_PROVIDER.search(qualifier):
                places.add((tree.name(file), text.count("\n", 0, match.start(1)) + 1))
    return places


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database", type=Path)
    parser.add_argument("checkout", type=Path)
    options = parser.parse_args()
    tree = Tree([Path()], ScanOptions(options.checkout))
    reader = PulumiReader(tree)
    read = (found for root in reader.roots() for found in reader.read(root))
    reading = Reading(tuple(found for found in read if isinstance(found, Usage)))
    with Database(options.database) as database:
        store = Store(database)
        modules: dict[str, set[str]] = defaultdict(set)
        for key in store.keys(ResourceHistory):
            if key.startswith("pulumi-"):
                *_, module, name = key.split(":")
                modules[name].add(module)
        expected = counted(tree, modules)
        policy = Policy(findings=False, inventory=True)
        view = CatalogView(store, datetime.now(UTC).date(), Notices())
        report = check([reading], view, policy)

    declared = {(u.location.file, u.location.line) for u in reading.all_usages if not u.reference}
    resolved = {(item.location.file, item.location.line) for item in report.inventory}
    reasons = {(u.location.file, u.location.line): u.explanation for u in report.unresolved}
    resolved -= reasons.keys()
    for file, line in sorted(expected - declared):
        print(f"  {file}:{line}: not found")
    for file, line in sorted(expected & declared - resolved):
        print(f"  {file}:{line}: {reasons.get((file, line), 'no call')}")
    for file, line in sorted(declared & resolved - expected):
        print(f"  {file}:{line}: resolved, but not in the count")
    totals = Counter(Path(file).suffix for file, _ in expected)
    for suffix, total in sorted(totals.items()):
        good = sum(file.endswith(suffix) for file, _ in expected & resolved)
        print(f"{suffix}: {good} of {total}")
    found = expected & declared
    share = len(expected & resolved) / len(expected)
    print(f"{len(expected)} counted, {len(found)} found, ", end="")
    print(f"{len(expected & resolved)} resolved ({share:.1%})")
    return 0 if share >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
