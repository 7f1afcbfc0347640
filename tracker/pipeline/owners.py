"""Naming each finding's owners from CODEOWNERS."""

import re
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from tracker.model.report import Report
from tracker.readers.base import BadFile
from tracker.readers.tree import Tree, repository_of

# In the order in which GitHub looks; GitLab's own place comes last.
_PLACES = (".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS")
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}

_Rules = list[tuple[re.Pattern[str], tuple[str, ...]]]


def with_owners(report: Report, tree: Tree) -> Report:
    @cache
    def rules_for(folder: Path) -> tuple[Path, _Rules]:
        top = repository_of(folder) or tree.options.base.resolve()
        return top, rules_in(top)

    @cache
    def rules_in(top: Path) -> _Rules:
        for place in _PLACES:
            try:
                return _parse(tree.text(top / place))
            except BadFile:
                continue
        return []

    @cache
    def owners_of(name: str) -> tuple[str, ...]:
        file = tree.path(name)
        top, rules = rules_for(file.parent)
        path = file.relative_to(top).as_posix() if file.is_relative_to(top) else ""
        return next(
            (owners for pattern, owners in reversed(rules) if path and pattern.fullmatch(path)), ()
        )

    findings = tuple(
        replace(
            found,
            owners=tuple(
                dict.fromkeys(o for place in found.locations for o in owners_of(place.file))
            ),
        )
        for found in report.findings
    )
    return replace(report, findings=findings)


def _parse(text: str) -> _Rules:
    rules = []
    for line in text.split("\n"):
        words = re.findall(r"(?:\\.|\S)+", re.sub(r"(^|\s)#.*", "", line))
        if words and not words[0].startswith(("[", "^[", "!")):
            rules.append((_pattern(words[0]), tuple(word for word in words[1:] if "@" in word)))
    return rules


def _pattern(glob: str) -> re.Pattern[str]:
    """Like .gitignore, except that `docs/*` does not reach into the folders beneath `docs`."""
    anchored = "/" in glob.rstrip("/")
    parts = re.findall(r"\*\*+/|\*+|\\?.", glob.strip("/"))
    body = "".join(
        _WILDCARDS.get(re.sub(r"\*{3,}", "**", part)) or re.escape(part[-1]) for part in parts
    )
    beneath = "" if glob.endswith("/*") else "/.*" if glob.endswith("/") and body else "(?:/.*)?"
    return re.compile(("" if anchored else "(?:.*/)?") + (body or ".*") + beneath)
