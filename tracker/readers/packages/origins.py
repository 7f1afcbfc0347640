"""Finding where a manifest or a lock file gives a package's version.

The parsers of JSON, TOML and XML keep no positions, so the text that they returned is searched for.
"""

import re
from collections.abc import Iterable, Iterator

from tracker.model.spans import COMPUTED, Origin
from tracker.readers.source import Place, Source

_COMMENT = re.compile(r"^[ \t]*(?:#|//).*|<!--(?s:.*?)-->", re.MULTILINE)
# What may stand between a package's name and its version, which must not be another package's:
# extras, punctuation and the usual keys, or else the lines of its entry up to a `version` key.
_NEARBY = r"(?:\[[\w\s,-]*\])?(?:\W|versionoverride|version){0,80}?"
_FURTHER_DOWN = r'[^\n]*+\n(?:[ \t][^\n{}]*+\n){0,200}?[ \t]*+"?(?:version|resolved)\W{1,8}?'


def version_origins(sources: Iterable[Source], name: str, version: str) -> tuple[Origin, ...]:
    """Each place where this version text follows the name of a package or of an MSBuild property."""
    places = [place for source in sources for place in _places(source, name, version)]
    return tuple(place.origin() for place in places) or (COMPUTED,)


def _places(source: Source, name: str, version: str) -> Iterator[Place]:
    text = _COMMENT.sub(lambda comment: " " * len(comment[0]), source.text)
    any_spelling = "[-_.]+".join(map(re.escape, re.split(r"[-_.]+", name)))
    pattern = (
        rf"(?<![\w.-]){any_spelling}(?![\w.-])(?:{_NEARBY}|{_FURTHER_DOWN})"
        rf"(?!(?<=[\w.])\w)({re.escape(version)})(?![\w.])"
    )
    for match in re.finditer(pattern, text, re.IGNORECASE) if version else ():
        yield Place(source, *match.span(1))
