"""The entries of one file in CHANGELOG/."""

import re
from collections.abc import Container, Iterator

from tracker.model.resources import Change, ChangeKind
from tracker.sources.parsers.markdown import blocks, links, plain

_KINDS: dict[str, ChangeKind] = {
    "feature": "added",
    "deprecation": "deprecated",
    "bug or regression": "fixed",
    "api change": "changed",
    "urgent upgrade notes": "changed",
}
_CREDIT = re.compile(r"\s*\(#\d+,[^)]*\)$")


def changes(notes: str, release: str, kinds: Container[str], url: str) -> Iterator[Change]:
    """Yield a change for each kind that an entry names, skipping docs, tests and cleanup entries."""
    for block in blocks(notes):
        headings = (heading.lower() for heading in block.headings)
        kind = next((_KINDS[heading] for heading in headings if heading in _KINDS), None)
        if kind and block.kind == "item" and block.depth == 1:
            text = _CREDIT.sub("", plain(block.source))
            pulls = [link for link in links(block.source) if "/pull/" in link]
            named = {word for word in re.findall(r"\bAzure\w+", text) if word in kinds}
            for resource in sorted(named) or [""]:
                yield Change(
                    "capz", release, resource, kind, pulls[-1] if pulls else url, text=text
                )
