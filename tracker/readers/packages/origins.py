"""Finding where a manifest or a lock file gives a package's version.

The parsers of JSON, TOML and XML keep no positions, so the text that they returned is searched for.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tracker.model.spans import COMPUTED, Origin
from tracker.readers.source import Place, Source

_COMMENT = re.compile(r"^[ \t]*(?:#|//).*|<!--(?s:.*?)(?:-->|\Z)", re.MULTILINE)
# What may stand between a package's name and its version, which must not be another package's:
# extras, punctuation and the usual keys, or else the lines of its entry up to a `version` key.
_NEARBY = r"(?:\[[\w\s,-]*\])?(?:\W|versionoverride|version){0,80}?"
_FURTHER_DOWN = r'[^\n]*+\n(?:[ \t][^\n{}]*+\n){0,200}?[ \t]*+"?(?:version|resolved)\W{1,8}?'
_CONSTRAINED = r"[ \t]*(?:\[[^\]]*\])?[ \t]*(?:[<>~!(]|==)"


def version_origins(source: Source, name: str, version: str) -> tuple[Origin, ...]:
    """Each place where this version text follows the name of a package or of an MSBuild property."""
    found = _matches(source, name, version) if version else ()
    return tuple(Place(source, *match.span(2)).origin() for match in found) or (COMPUTED,)


def name_places(source: Source, name: str, version: str) -> list[Place]:
    """Where a package is listed with this version text, or else wherever it is a key or a string."""
    found = list(_matches(source, name, version)) if version else []
    alone = rf"""(?:^|["'])[ \t]*+({_any_spelling(name)})(?!{_CONSTRAINED})"""
    found = found or list(re.finditer(alone, _without_comments(source), re.I | re.MULTILINE))
    return [Place(source, *match.span(1)) for match in found] or [Place(source, 0, 0)]


def _matches(source: Source, name: str, version: str) -> Iterator[re.Match[str]]:
    pattern = (
        rf"({_any_spelling(name)})(?:{_NEARBY}|{_FURTHER_DOWN})"
        rf"(?!(?<=[\w.])\w)({re.escape(version)})(?![\w.])"
    )
    return re.finditer(pattern, _without_comments(source), re.IGNORECASE)


def _any_spelling(name: str) -> str:
    """What comes before the name is checked after its first word, which is far quicker."""
    first, *rest = map(re.escape, re.split(r"[-_.]+", name))
    return "[-_.]+".join([rf"{first}(?<![\w.-]{first})", *rest]) + r"(?![\w.-])"


@lru_cache(maxsize=8)
def _without_comments(source: Source) -> str:
    return _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
