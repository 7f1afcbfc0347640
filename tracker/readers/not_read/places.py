"""Listing the Azure code that no reader accounted for, so that it is never taken for clean."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

from tracker.model.coverage import NOT_READ, files_read
from tracker.model.named_calls import written_version
from tracker.model.resource_ids import type_in_id
from tracker.model.usage import Location, Observation, Reading, Unresolved, Usage
from tracker.readers.file_kinds.code_files import (
    NOT_CODE,
    PROGRAM_SUFFIXES,
    has_code_suffix,
    is_passed_over,
    is_passed_over_by_name,
)
from tracker.readers.file_kinds.script_hosts import format_of
from tracker.readers.ignores import with_slash
from tracker.readers.not_read import deployment_tools, named_versions
from tracker.readers.not_read.named_commands import ARM_URL, named_commands
from tracker.readers.source import Source
from tracker.readers.tree import Tree
from tracker.support.text import blanked

API_VERSION = f"{NOT_READ}: the file names an API version"
DEPLOYMENT_CODE = f"{NOT_READ}: the file is Azure deployment code"
REST_CALL = f"{NOT_READ}: a script or a URL names an API version"
COMMAND = f"{NOT_READ}: a call to Azure in a place that has no reader"
IN_SCRIPT = f"{NOT_READ}: a template or a manifest inside a script"
FOLDER_LINK = f"{NOT_READ}: link to a folder"

_RELATIVE_URL = r"/providers/[Mm]icrosoft\.[^?\n]{1,400}\?api-version="
# The key of a URL's query, an option or a variable, and not of an object in JSON or YAML.
_IN_CALL = r"""(?is).api[-_]?version(?!["']? *: *["']?20)|[-?&]api"""
# The readers of Terraform, Bicep and ARM read the commands in them.
_READ_WITHOUT_COMMANDS = (*PROGRAM_SUFFIXES, ".yml", ".yaml")
_Sign = tuple[int, str, str]
"""An offset, a reason and a detail."""
_IsRead = Callable[[int, str], bool]
"""Given a sign's offset and detail."""
# `#Name:` is a definition in CUE.
_COMMENT = (
    r"(?m)^[ \t]*(?:(?s:/\*[\s*].*?(?:\*/|\Z)|<#.*?(?:#>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?:#(?!\w+ *:)|//|@?(?i:rem) |::(?!\w)).*)"
)


class Accounted:
    """The files that the readers have taken, by name."""

    def __init__(self) -> None:
        self.files: set[str] = set()
        self.with_scripts: dict[str, set[str | None]] = {}
        """Those that were read only for their scripts, with the API versions that their root calls."""
        self.programs: set[str] = set()
        """Those whose reader has listed what it left, with `left_in`."""

    def add(self, reading: Reading) -> None:
        self.files |= files_read(reading)
        self.files.update(place.location.file for place in reading.unresolved)

    def add_scripts(self, reading: Reading) -> None:
        versions = {usage.api_version for usage in reading.all_usages}
        for name in files_read(reading):
            self.with_scripts.setdefault(name, set()).update(versions)


def not_read(tree: Tree, accounted: Accounted) -> Iterator[Unresolved]:
    """Yield the places with signs of Azure that no reader has accounted for."""
    for path in _candidates(tree):
        name = tree.name(path)
        if os.path.isdir(path):  # noqa: PTH112 - it never raises
            if cause := _why_link_hides_code(tree, path, accounted):
                yield Unresolved(Location(name), FOLDER_LINK, cause)
        elif path in tree.unopened:
            # Most such files are not about Azure, so they fail nothing.
            if name not in accounted.files and (has_code_suffix(name) or format_of(path.name)):
                yield Unresolved(Location(name), "file could not be opened", tree.unopened[path])
        elif name not in accounted.programs:
            yield from _places(tree, path, accounted)


def left_in(source: Source, is_read: _IsRead, *, only_commands: bool) -> Iterator[Unresolved]:
    """Yield the signs of Azure in a program that its reader does not explain."""
    code = without_comments(source.text)
    signs = _command(code, is_read) if only_commands else _signs(source.path, code, is_read)
    return _first_lines(source.name, code, signs)


def calls_in(name: str, text: str, found: Sequence[Observation]) -> Iterator[Unresolved]:
    """Yield the first command or URL in the rest of a file whose scripts have given `found`."""
    code = without_comments(text)
    lines = code.split("\n")
    places = [item.location for item in found if isinstance(item, Usage | Unresolved)]
    explained = {place.line for place in places if place.file == name}
    types = {item.resource.lower() for item in found if isinstance(item, Usage)}
    without_host = ((url.start(), ARM_URL) for url in re.finditer(_RELATIVE_URL, code))
    for offset, kind in sorted((*named_commands(code), *without_host)):
        line = code.count("\n", 0, offset) + 1
        url = re.sub(r"\$\{\{.*?\}\}", "x", lines[line - 1]).partition("?")[0]
        is_called = kind == ARM_URL and (type_in_id(url.rstrip("\"' ")) or "").lower() in types
        if line not in explained and not is_called:
            yield Unresolved(Location(name, line), COMMAND, kind)
            return


def without_comments(text: str) -> str:
    """Every other character stays at its offset."""
    return re.sub(_COMMENT, lambda comment: blanked(comment[0]), text)


def _candidates(tree: Tree) -> Iterator[Path]:
    never_code = set(tree.named(*NOT_CODE))
    any_text = set(tree.named(*deployment_tools.SUFFIXES))
    for file in tree:
        if file in never_code:
            continue
        is_likely = tree.mentions_azure(file) or tree.is_unopened(file) or file in any_text
        if is_likely and not is_passed_over_by_name(file, tree.paths):
            yield Path(file)


def _places(tree: Tree, path: Path, accounted: Accounted) -> Iterator[Unresolved]:
    """Yield the first line of each API version in a file, and the first sign of a tool or a command."""
    name = tree.name(path)
    is_read, versions = name in accounted.files, accounted.with_scripts.get(name)
    if is_read and (versions is not None or not name.lower().endswith(_READ_WITHOUT_COMMANDS)):
        return
    text = tree.text_or_empty(path)
    if not text or is_passed_over(path, text):
        return
    code = without_comments(text)
    if is_read:
        signs = _command(code)
    else:
        signs = _signs(path, code) if versions is None else _in_scripts(path, code, versions)
    yield from _first_lines(name, code, signs)


def _first_lines(name: str, code: str, signs: Iterable[_Sign]) -> Iterator[Unresolved]:
    first: dict[tuple[str, str], int] = {}
    for offset, reason, detail in sorted(signs):
        first.setdefault((reason, detail), offset)
    line, counted = 1, 0
    for (reason, detail), offset in first.items():
        line, counted = line + code.count("\n", counted, offset), offset
        yield Unresolved(Location(name, line), reason, detail)


def _unread(found: Iterable[tuple[int, str]], is_read: _IsRead | None) -> Iterator[tuple[int, str]]:
    return (each for each in sorted(found) if not (is_read and is_read(*each)))


def _command(code: str, is_read: _IsRead | None = None) -> Iterator[_Sign]:
    for offset, kind in _unread(named_commands(code), is_read):
        if kind != ARM_URL:
            yield offset, COMMAND, kind
            return


def _signs(path: Path, code: str, is_read: _IsRead | None = None) -> Iterator[_Sign]:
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


def _in_scripts(path: Path, code: str, called: Set[str | None]) -> Iterator[_Sign]:
    """The templates and manifests in a script, as in a heredoc. Its URLs and options were read."""
    for offset, detail in named_versions.named_versions(code):
        is_call = re.match(_IN_CALL, code[max(offset - 1, 0) : offset + 60])
        if not is_call and written_version(detail) not in called - {None}:
            yield offset, IN_SCRIPT, detail
    if tool := deployment_tools.tool_of(path.name, code):
        yield tool[0], IN_SCRIPT, tool[1]


def _why_link_hides_code(tree: Tree, link: Path, accounted: Accounted) -> str | None:
    if not tree.allows(link):
        return "it leads outside the scanned tree"
    target = link.resolve()
    scanned = tuple(map(with_slash, tree.paths))
    if with_slash(target).startswith(scanned):
        return None
    beyond = Tree([target], replace(tree.options, skip=None))
    for path in _candidates(beyond):
        through_link = tree.name(link / path.relative_to(target))
        unread = through_link not in accounted.files and not str(path).startswith(scanned)
        if unread and any(_places(beyond, path, accounted)):
            return f"it leads to Azure code in {tree.name(target)}, which is not being scanned"
    return None
