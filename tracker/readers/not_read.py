"""Listing the Azure code that no reader accounted for, so that it is never taken for clean."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from pathlib import Path

from tracker.model.coverage import NOT_READ
from tracker.model.spans import COMPUTED
from tracker.model.usage import Location, Observation, Unresolved, Usage
from tracker.readers import deployment_tools, named_versions
from tracker.readers.base import BadFile
from tracker.readers.code_files import has_code_suffix, is_passed_over, is_passed_over_by_name
from tracker.readers.ignores import with_slash
from tracker.readers.tree import Tree
from tracker.support.text import BinaryFile, decode

API_VERSION = f"{NOT_READ}: the file names an API version"
DEPLOYMENT_CODE = f"{NOT_READ}: the file is Azure deployment code"
REST_CALL = f"{NOT_READ}: a script or a URL names an API version"
FOLDER_LINK = f"{NOT_READ}: link to a folder"

_WITH_SCRIPTS = (".tf", ".tofu", ".hcl", ".bicep")
_REST_CALL = r"[-?&]api-version|-ApiVersion"
_ASO_OBJECT = r"apiVersion:.*\.azure\.com/"
# azapi's import ids end in the version that the resource's own `type` has.
_NO_CALL = r"\s*(?:id\s*=|@?description\b|(?:echo|Write-(?:Host|Output))\s[^|;&`(]*$)"
_FIRST_BYTES = 2**16
_WORDS = deployment_tools.WORDS | named_versions.WORDS
# `#Name:` is a definition in CUE.
_COMMENT = (
    r"(?m)^[ \t]*(?:(?s:/\*[\s*].*?(?:\*/|\Z)|<#.*?(?:#>|\Z)|<!--.*?(?:-->|\Z))"
    r"|(?:#(?!\w+ *:)|//|(?i:rem) ).*)"
)


def not_read(tree: Tree, accounted: Set[str]) -> Iterator[Unresolved]:
    """Yield the places with signs of Azure in the files whose names are not in `accounted`."""
    for path in _candidates(tree, accounted):
        if not os.path.isdir(path):  # noqa: PTH112 - it never raises
            yield from _places(tree, path)
        elif cause := _why_link_hides_code(tree, path, accounted):
            yield Unresolved(Location(tree.name(path)), FOLDER_LINK, cause)
        # Most such files are not about Azure, so they fail nothing.
        if path in tree.unopened and has_code_suffix(path.name):
            cause = tree.unopened[path]
            yield Unresolved(Location(tree.name(path)), "file could not be opened", cause)


def rest_calls(
    tree: Tree, names: Iterable[str], found: Sequence[Observation]
) -> Iterator[Unresolved]:
    """Yield the API versions in a root's Terraform and Bicep files that none of its calls explains.

    They are in a program in another language, say, or in a value that goes to a remote module.
    """
    sources = [tree.with_rest_calls.get(name) for name in names if name.endswith(_WITH_SCRIPTS)]
    if not any(sources):
        return
    usages = [item for item in found if isinstance(item, Usage)]
    requests = [usage for usage in usages if usage.tool == "rest"]
    places = [item.location for item in found if isinstance(item, Unresolved) and item.only_version]
    spans = [at.span for at in (*places, *(usage.location for usage in requests)) if at.span]
    spans += (s for usage in requests for s in (usage.version_origin or COMPUTED).spans)
    explained = {(s.file, line) for s in spans for line in range(s.line, s.end_line + 1)}
    types = {usage.resource.lower() for usage in requests}
    for source in filter(None, sources):
        name, code = source.name, _without_comments(source.text)
        lines = code.split("\n")
        has_objects = any(use.tool == "aso" and use.location.file == name for use in usages)
        sign = _REST_CALL if has_objects else f"{_REST_CALL}|{_ASO_OBJECT}"
        for offset, detail in named_versions.named_versions(code):
            line = code.count("\n", 0, offset) + 1
            is_call = re.search(sign, lines[line - 1]) and not re.match(_NO_CALL, lines[line - 1])
            if is_call and (name, line) not in explained and detail.lower() not in types:
                yield Unresolved(Location(name, line), REST_CALL, detail, only_version=True)


def _without_comments(text: str) -> str:
    return re.sub(_COMMENT, lambda comment: "\n" * comment[0].count("\n"), text)


def _candidates(tree: Tree, accounted: Set[str]) -> Iterator[Path]:
    known = {str(tree.path(name)) for name in accounted}
    for file in tree:
        if file not in known and not is_passed_over_by_name(file, tree.paths):
            path = Path(file)
            # `tree.path` cannot undo the name of a file whose own name is not valid UTF-8.
            if file.isascii() or tree.name(path) not in accounted:
                yield path


def _places(tree: Tree, path: Path) -> Iterator[Unresolved]:
    """Yield the first line of each API version in a file, and the first sign of its tool."""
    text = _text_if_about_azure(tree, path)
    if not text or is_passed_over(path, text):
        return
    code = _without_comments(text)
    first: dict[tuple[str, str], int] = {}
    for offset, detail in sorted(named_versions.named_versions(code)):
        first.setdefault((API_VERSION, detail), offset)
    if tool := deployment_tools.tool_of(path.name, code):
        first[DEPLOYMENT_CODE, tool[1]] = tool[0]
    line, counted = 1, 0
    for (reason, detail), offset in sorted(first.items(), key=lambda item: item[1]):
        line, counted = line + code.count("\n", counted, offset), offset
        yield Unresolved(Location(tree.name(path), line), reason, detail)


def _text_if_about_azure(tree: Tree, path: Path) -> str | None:
    """Most files have none of the words that are looked for, and are not even decoded."""
    try:
        content = tree.content(path, _FIRST_BYTES)
        if b"\0" in content and json.detect_encoding(content).startswith("utf-8"):
            return None  # It is binary, and may be large.
        if len(content) == _FIRST_BYTES:
            content = tree.content(path)
        lowered = content.replace(b"\0", b"").lower()  # That makes UTF-16 and UTF-32 ASCII.
        likely = (
            path.name.lower().endswith(deployment_tools.SUFFIXES)
            or any(word in lowered for word in _WORDS)
            or (b"microsoft." in lowered and b"@" in lowered)
        )
        return decode(content) if likely else None
    except (BadFile, BinaryFile):
        return None


def _why_link_hides_code(tree: Tree, link: Path, accounted: Set[str]) -> str | None:
    if not tree.allows(link):
        return "it leads outside the scanned tree"
    target = link.resolve()
    scanned = tuple(map(with_slash, tree.paths))
    if with_slash(target).startswith(scanned):
        return None
    beyond = Tree([target], replace(tree.options, skip=None))
    for path in _candidates(beyond, accounted):
        through_link = tree.name(link / path.relative_to(target))
        unread = through_link not in accounted and not str(path).startswith(scanned)
        if unread and any(_places(beyond, path)):
            return f"it leads to Azure code in {tree.name(target)}, which is not being scanned"
    return None
