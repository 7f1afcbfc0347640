"""Finding what else reads a constant of a script, a pipeline or a program.

The readers say only which known calls get a literal. So its name is followed through the text, alike
in every language, and a mention counts wherever it may be one.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracker.fixes.versions_and_values.files import File, file_named, files_in_scope
from tracker.model.spans import Span
from tracker.model.usage import Location
from tracker.readers.tree import Tree

_COMMENT = ("#", "//", "/*", "*")
_REQUEST = re.compile(
    r"://|/[^\s?]*\?|(?<![\w-])--?api-?version\b(?<!\?api-version)", re.IGNORECASE
)
_WHOLE_URL = re.compile(r"/[^\s?]*\?\S*$")
_BINDING = re.compile(
    r"""\s*(?:-\s+)?(?:(?:param|var|const|let)\s+(\w+)\b[^=]*=|["']?([\w-]+)["']?:\s"""
    r"|(?:[\w\[\]<>.?]+\s+|\[[\w.]+\]){0,5}[$@]?(?:\w+[:.])?([\w-]+)\s*[:?]?=(?!=))"
)
_WRAPPERS = ("default", "defaultvalue", "value")
_OWNER = re.compile(r"""\s*(?:(?:-\s+)?name:\s*|variable\s+)["']?([\w-]+)""")
_GOES_ON = ("\\", "`", ",", "(", "{", "+")
_MOST_LINES = 12
"""How far the rest of a statement, or the name that a default belongs to, is looked for."""


class Mention(NamedTuple):
    name: str
    where: str
    is_request: bool


def other_uses(span: Span, known: Sequence[Location], tree: Tree) -> Iterator[Mention]:
    """Yield the lines, outside the statements at `known`, that may get the literal at `span`."""
    home = file_named(span.file, tree)
    names = dict.fromkeys((span.file, *(at.own.file for at in known)))
    files = {f.name: f for name in names for f in files_in_scope(file_named(name, tree), tree)}
    own = {(at.file, line) for at in known if at.file in files for line in _lines(files, at)}
    if (span.file, span.line) in own or _WHOLE_URL.search(_before(home, span)):
        return
    scope, seen = list(files.values()), {(span.file, span.line)}
    pending = [_bound_name(home, span.line)]
    for name in filter(None, pending):
        for file, number, line in _mentions(scope, name):
            if (place := (file.name, number)) in seen or place in own:
                continue
            seen.add(place)
            is_request = bool(_REQUEST.search(line))
            passed_to = None if is_request or "(" in line else _bound_name(file, number)
            if passed_to is None or not any(_mentions(scope, passed_to)):
                yield Mention(name, f"{file.name}:{number}", is_request)
            elif passed_to not in pending:
                pending.append(passed_to)


def _before(file: File, span: Span) -> str:
    return file.source.line(span.line)[: span.column - 1]


def _lines(files: dict[str, File], at: Location) -> range:
    """Return the lines of the statement at a place."""
    source = files[at.file].source
    first, last = at.line, at.span.end_line if at.span else at.line
    while first > 1 and source.line(first - 1).endswith(("\\", "`")):
        first -= 1
    limit = last + _MOST_LINES
    while last < limit and _goes_on(source.line(last), source.line(last + 1)):
        last += 1
    return range(first, last + 1)


def _goes_on(line: str, following: str) -> bool:
    """In a list of URLs, a comma leads to another request."""
    is_escaped = line.endswith(("\\", "`"))
    return is_escaped or (line.rstrip().endswith(_GOES_ON) and not _REQUEST.search(following))


def _mentions(files: Sequence[File], name: str) -> Iterator[tuple[File, int, str]]:
    """PowerShell and pipelines ignore letter case. A name that is being given a value is not read."""
    word = rf"(?<![\w-]){re.escape(name)}(?![\w-])"
    read = re.compile(rf"""(?i)\$\{{{word}|{word}(?!["']?\s*(?::\s|:$|[:?]?=(?!=)))""")
    for file in files:
        for number, line in enumerate(file.text.split("\n"), 1):
            declares = _OWNER.match(line) or line.startswith(f"param {name} ")
            if read.search(line) and not (declares or line.lstrip().startswith(_COMMENT)):
                yield file, number, line


def _bound_name(file: File, number: int) -> str | None:
    line = file.source.line(number)
    name = _name_in(line)
    if name is None or name.lower() not in _WRAPPERS:
        return name
    indent = len(line) - len(line.lstrip())
    for above in map(file.source.line, range(number - 1, max(number - _MOST_LINES, 0), -1)):
        if owner := _OWNER.match(above):
            return owner[1]
        if above.strip() and len(above) - len(above.lstrip()) < indent:
            return _name_in(f"{above} ")
    return name


def _name_in(line: str) -> str | None:
    found = _BINDING.match(line)
    return next(filter(None, found.groups())) if found else None
