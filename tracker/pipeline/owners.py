"""Naming the owners of findings and tasks from CODEOWNERS."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from pathlib import Path

from msgspec.structs import replace

from tracker.model.report import Report
from tracker.model.tasks import Task
from tracker.model.usage import Location
from tracker.readers.base import BadFile
from tracker.readers.tree import Tree

# In the order in which GitHub looks; GitLab's own place comes last.
_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")

# Patterns that the codeowners library would misread or refuse, and how to spell them for it.
_RESPELLINGS = (
    (r"(?<!\\)((?:\\\\)*)(\[|\\$)", r"\1\\\2"),  # As on GitHub, `[id]` is no character class.
    (r"^/+$", "*"),  # A lone slash is the whole repository.
    (r"//+$", "/"),
    (r"(?<!\\)\*{3,}", "**"),
    (r"(?<![^/])\*\*(?=[^/])", "**/*"),  # `infra/**.tf` reaches into subfolders,
    (r"(?<=[^/\\])\*\*/(?=.)", "*/**/"),  # and so does `env-**/main.tf`.
    (r"(?<![^/])(\*\*/)+", "**/"),  # Each repeat would multiply the time to match.
)
# In the library's regular expression: a `*`, and the text up to the next `*` of the same name.
_STAR_BEFORE_STAR = r"\[\^/\]\*((?:\[\^/\](?!\*)|\\[^/Z]|[^\\/(\[])*)(?=\[\^/\]\*)"

_WILDCARD = re.compile(r"[*?\[\\]")


class _Rules:
    """A path is tried only against the lines that name one of its folders or its file, or none."""

    def __init__(self, lines: Sequence[tuple[str, tuple[str, ...]]]) -> None:
        self._lines = lines
        self._pattern = cache(_pattern)
        names = [_plain_names(glob) for glob, _ in lines]
        uses = Counter(name for own in names for name in own)
        self._by_name: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(names):
            self._by_name[min(own, key=uses.__getitem__, default="")].append(number)

    def owners(self, path: str) -> tuple[str, ...]:
        numbers = (n for name in ("", *path.split("/")) for n in self._by_name.get(name, ()))
        lines = (self._lines[number] for number in sorted(numbers, reverse=True) if path)
        return next((owners for glob, owners in lines if self._pattern(glob).search(path)), ())


def with_owners(report: Report, tree: Tree) -> Report:
    """Return the report with the owners of each finding and task. The last line that matches a file wins.

    What is in a downloaded module belongs to the owners of the line that leads there.
    """

    base = tree.options.base.resolve()
    exists = cache(os.path.exists)

    @cache
    def rules_for(folder: str) -> tuple[Path, _Rules | None]:
        """Like `repository_of`, but each of the folders that many roots share is looked at once."""
        while not exists(os.path.join(folder, ".git")):  # noqa: PTH118 - pathlib is slower
            folder, name = os.path.split(folder)
            if not name:
                return base, rules_in(base)
        return Path(folder), rules_in(Path(folder))

    @cache
    def rules_in(top: Path) -> _Rules | None:
        for place in _PLACES:
            try:
                return _parse(tree.text(top / place))
            except BadFile:
                continue
        return None

    @cache
    def owners_of(name: str) -> tuple[str, ...]:
        file = tree.path(name)
        top, rules = rules_for(os.path.split(file)[0])
        if not (rules and file.is_relative_to(top)):
            return ()
        return rules.owners(file.relative_to(top).as_posix())

    def owners_at(places: Iterable[Location]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(o for at in places for o in owners_of(at.own.file)))

    findings = (replace(found, owners=owners_at(found.locations)) for found in report.findings)
    tasks = (replace(task, owners=owners_at(_places_of(task))) for task in report.tasks)
    return replace(report, findings=tuple(findings), tasks=tuple(tasks))


def _places_of(task: Task) -> Iterator[Location]:
    for edit in task.edits:
        yield edit.location
        yield from (Location(each.file) for each in edit.replacements)
    yield from (blocker.location for blocker in task.blockers)


def _plain_names(glob: str) -> list[str]:
    return [name for name in glob.split("/") if name and not _WILDCARD.search(name)]


@lru_cache(8)  # Teams that share a repository each ask.
def _parse(text: str) -> _Rules:
    """Return each line's pattern and owners, leaving out GitLab's sections and exclusions.

    The library's own `CodeOwners` class cannot do this: it raises on `[Two words] @team`, takes
    a name in a trailing comment for an owner, and reads a space in a path as a folder separator.
    """
    rules = []
    for line in text.split("\n"):
        words = re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line))
        if words and not words[0].startswith(("[", "^[", "!")):
            rules.append((words[0], tuple(word for word in words[1:] if "@" in word)))
    return _Rules(rules)


def _pattern(glob: str) -> re.Pattern[str]:
    """Return the regular expression that is found in the paths which a CODEOWNERS pattern covers."""
    from codeowners import path_to_regex  # Only a repository with the file pays for the import.

    for spelling, replacement in _RESPELLINGS:
        glob = re.sub(spelling, replacement, glob)
    # Without atomic groups, `*a*a*a*a*a*a*b` backtracks for minutes on a long file name.
    return re.compile(re.sub(_STAR_BEFORE_STAR, r"(?>[^/]*?\1)", path_to_regex(glob).pattern))
