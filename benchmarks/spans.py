"""Compare every span with the bytes of its file: python -m benchmarks.spans FOLDER...

It prints how many values, API versions and pins can be edited, and exits with 1 if a span is wrong.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from tracker.model.base import as_text
from tracker.model.spans import Origin, Span
from tracker.model.usage import Usage
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree
from tracker.support.text import decode

read_bytes = lru_cache(256)(Path.read_bytes)


def letters(text: str) -> str:
    """What is left of a value however a language spells it."""
    return re.sub(r"\\u\w{4}|\\[nrt]|[\W_]", "", text).lower()


def expectations(usage: Usage) -> Iterator[tuple[str, Origin, str]]:
    """Each origin, with the text that its spans must hold."""
    if usage.api_version and usage.version_origin:
        yield "API versions", usage.version_origin, usage.api_version
    for origin in usage.pin.origins if usage.pin else ():
        yield "pins", origin, ""
    for setting in usage.settings:
        spans: tuple[Span, ...] = (setting.location.span,) if setting.location.span else ()
        named = Origin(() if setting.read_only == "computed" else spans, setting.read_only)
        yield "settings", named, "" if usage.tool == "aso" else setting.path.rpartition(".")[2]
        for value, origin in zip(setting.values, setting.origins, strict=True):
            yield "values", origin, as_text(value).encode("ascii", "ignore").decode()


def main(folders: list[str]) -> int:
    counts: Counter[tuple[str, str]] = Counter()
    wrong: set[str] = set()
    for folder in map(Path, folders):
        tree = Tree([folder.resolve()], ScanOptions(folder))
        for usage in (usage for reading in scan(tree) for usage in reading.all_usages):
            for kind, origin, expected in expectations(usage):
                counts[kind, origin.read_only or "editable"] += 1
                for span in origin.spans:
                    text = decode(read_bytes(tree.path(span.file))[span.start_byte : span.end_byte])
                    found = letters(text.encode("ascii", "ignore").decode())
                    if letters(expected) not in found or (kind == "pins" and len(text) > 40):
                        wrong.add(f"{folder.name}/{span.file}:{span.line}:{span.column} ({kind})")
    for (kind, state), count in sorted(counts.items()):
        print(f"{kind}, {state}: {count:,}")
    print(f"Wrong spans: {len(wrong)}", *sorted(wrong)[:20], sep="\n")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
