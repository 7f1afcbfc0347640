"""The signs of Azure in a text, and the reasons that are given for them."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from pathlib import Path

from tracker.model.coverage import NOT_READ
from tracker.model.named_calls import written_version
from tracker.model.usage import Location, Unresolved
from tracker.readers.not_read import deployment_tools, named_versions
from tracker.readers.not_read.named_commands import ARM_URL, named_commands
from tracker.support.text import blanked

API_VERSION = f"{NOT_READ}: the file names an API version"
DEPLOYMENT_CODE = f"{NOT_READ}: the file is Azure deployment code"
REST_CALL = f"{NOT_READ}: a script or a URL names an API version"
COMMAND = f"{NOT_READ}: a call to Azure in a place that has no reader"
IN_SCRIPT = f"{NOT_READ}: a template or a manifest inside a script"
FOLDER_LINK = f"{NOT_READ}: link to a folder"

# The key of a URL's query, an option or a variable, and not of an object in JSON or YAML.
_IN_CALL = r"""(?is).api[-_]?version(?!["']? *: *["']?20)|[-?&]api"""
Sign = tuple[int, str, str]
"""An offset, a reason and a detail."""
IsRead = Callable[[int, str], bool]
"""Given a sign's offset and detail."""
# `#Name:` is a definition in CUE.
_COMMENT = (
    r"(?m)^[ \t]*(?:(?s:/\*[\s*].*?(?:\*/|\Z)|<#.*?(?:#>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?:#(?!\w+ *:)|//|@?(?i:rem) |::(?!\w)).*)"
)


def without_comments(text: str) -> str:
    """Every other character stays at its offset."""
    return re.sub(_COMMENT, lambda comment: blanked(comment[0]), text)


def first_lines(name: str, code: str, signs: Iterable[Sign]) -> Iterator[Unresolved]:
    first: dict[tuple[str, str], int] = {}
    for offset, reason, detail in sorted(signs):
        first.setdefault((reason, detail), offset)
    line, counted = 1, 0
    for (reason, detail), offset in first.items():
        line, counted = line + code.count("\n", counted, offset), offset
        yield Unresolved(Location(name, line), reason, detail)


def _unread(found: Iterable[tuple[int, str]], is_read: IsRead | None) -> Iterator[tuple[int, str]]:
    return (each for each in sorted(found) if not (is_read and is_read(*each)))


def command_signs(code: str, is_read: IsRead | None = None) -> Iterator[Sign]:
    for offset, kind in _unread(named_commands(code), is_read):
        if kind != ARM_URL:
            yield offset, COMMAND, kind
            return


def all_signs(path: Path, code: str, is_read: IsRead | None = None) -> Iterator[Sign]:
    named = _unread(named_versions.named_versions(code), is_read)
    versions = [(at, API_VERSION, detail) for at, detail in named]
    yield from versions
    if tool := deployment_tools.tool_of(path.name, code):
        yield tool[0], DEPLOYMENT_CODE, tool[1]
        return  # That already keeps `affected` from saying no.
    if path.suffix.lower() == ".psd1":  # PowerShell's data files name commands and run none.
        return
    # A command that names its version, on any of its lines, is listed with that.
    joined = re.sub(r"[\\`^]\n", "  ", code)
    lines = {joined.rfind("\n", 0, offset) for offset, _, _ in versions}
    for offset, kind in _unread(named_commands(code), is_read):
        if joined.rfind("\n", 0, offset) not in lines and not (versions and kind == ARM_URL):
            yield offset, COMMAND, kind
            return


def signs_in_script(path: Path, code: str, called: Set[str | None]) -> Iterator[Sign]:
    """The templates and manifests in a script, as in a heredoc. Its URLs and options were read."""
    for offset, detail in named_versions.named_versions(code):
        is_call = re.match(_IN_CALL, code[max(offset - 1, 0) : offset + 60])
        if not is_call and written_version(detail) not in called - {None}:
            yield offset, IN_SCRIPT, detail
    if tool := deployment_tools.tool_of(path.name, code):
        yield tool[0], IN_SCRIPT, tool[1]
