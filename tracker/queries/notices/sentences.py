"""Splitting a notice into sentences, whatever mail programs and editors did to its text."""

import quopri
import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple
from urllib.parse import unquote

from tracker.model.resource_ids import type_in_id

VERSION = (
    r"(?<![0-9])[0-9]{4}-[0-9]{2}-[0-9]{2}(?![0-9])(?:-(?:[a-z]*preview|beta|alpha)(?![a-z]))?"
)
"""An API version or a date, in lower case, as `split` leaves it."""

_LINK = re.compile(r"https?://[^\s<>\"')\]|]*[^\s<>\"')\]|.,;:]")
_LOOSE_VERSION = re.compile(
    r"(?<![0-9])(\d{4}) ?-\s*(\d\d) ?-\s*(\d\d)(?![0-9])"
    r"(?:(?: ?-\s*|\s?\(|[ _]?|\n(?=(?-i:p)))((?:private)?pre(?:-\s*)?view)(?![a-z])\)?|-ga\b)?",
    re.IGNORECASE,
)
_ESCAPED = re.compile(r"=[C-E][0-9A-F](?:=[89AB][0-9A-F])+|=3D|=20(?![0-9])")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_ITEM = re.compile(r"(?:[-*+\u2022\u25e6\u25aa\u00b7o]|\d{1,2}[.)]|#+)(?:\s+|$)|\u2022")
_FIELD = re.compile(r"[A-Z][\w -]{0,24}:(?: |$)")
_UNFINISHED = re.compile(
    r"(?:[,;]|\b(?:an?|the|and|or|to|of|for|than|before|except|through|from|on|by|with|all|azure)|[<=])$",
    re.I,
)
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bincl)(?<!\bexcl)(?<!\.)[.!?]\s+|\u3002")


class Sentence(NamedTuple):
    text: str
    label: str = ""
    """What introduces it: the line above a list, or a table cell's heading."""
    row: str = ""
    """The table row of which it is a cell."""


def links_in(text: str) -> list[str]:
    """Return the addresses in a text, with those that a mail filter has wrapped in its own."""
    return [unquote(link) for link in _LINK.findall(_plain_characters(text))]


def plain(text: str) -> str:
    """Return a text with plain spaces and dashes, whole versions, and no quoting, links or emphasis."""
    return _LOOSE_VERSION.sub(_tidy_version, _without_decoration(_plain_characters(text)))


def split(text: str) -> list[Sentence]:
    found: list[Sentence] = []
    label = ""
    lines = [line.strip(" ") for line in plain(text).split("\n")]
    for kind, group in groupby(lines, _kind_of_line):
        if kind == "row":
            found += _cells(list(group), label)
        elif kind == "text":
            for line in _unwrapped(list(group)):
                for sentence in filter(None, map(str.strip, _SENTENCE_END.split(line))):
                    found.append(Sentence(sentence, label))
                    if sentence.endswith(":") or not re.search(VERSION, sentence):
                        label = sentence
    return found


def _plain_characters(text: str) -> str:
    # Text that was copied from an email's source is quoted-printable, with no header to say so.
    text = re.sub(r"(?<![<>=])= *\r?\n", "", _COLOUR.sub("", text))
    text = _ESCAPED.sub(
        lambda run: quopri.decodestring(run[0].encode()).decode(errors="replace"), text
    )
    text = unicodedata.normalize("NFKC", "\n".join(text.splitlines()))
    # Some editors put a soft hyphen for the hyphen at which a line may break.
    text = re.sub(r"(?<=\d)\xad(?=\d\d|[pP]review)", "-", text)
    return text.translate({ord(c): _plain(c) for c in set(text) if not c.isascii()})


def _plain(character: str) -> str:
    category = unicodedata.category(character)
    if category == "Pd" or character in "\u2212\u2043":
        return "-"
    if character in "\u2018\u2019\u201c\u201d":
        return "'"
    return {"Cf": "", "Zs": " "}.get(category, character)


def _without_decoration(text: str) -> str:
    """Remove quoting, links and Markdown's emphasis."""
    text = re.sub(r"(?m)^[ \t]*(?:>(?!=)[ \t]*)+", "", text)
    text = re.sub(r"\[([^\]\[]*)\]\([^()\s]*\)", r"\1", text)
    text = re.sub(rf"<{_LINK.pattern}[^\s>]*>", "", text)
    text = _LINK.sub(_request, text)
    text = re.sub(r"\\(?=[-_*.])|`+|(?<!\w)_+|_+(?!\w)|\*+(?=\S)|(?<=\S)\*+", "", text)
    return re.sub(r" {2,}", " ", text)


def _request(link: re.Match[str]) -> str:
    """Return the type and version of a request to ARM, and nothing for any other link."""
    path, _, query = link[0].partition("?")
    version = re.search(r"\bapi-version=([\w-]+)", query)
    return f"{type_in_id(path) or ''} API version {version[1]}" if version else ""


def _tidy_version(match: re.Match[str]) -> str:
    suffix = re.sub(r"[-\s]", "", match[4] or "").lower()
    closing = ")" if match[0].endswith(")") and "(" not in match[0] else ""
    return "-".join(filter(None, (*match.groups()[:3], suffix))) + closing


def _kind_of_line(line: str) -> str:
    if not line.strip():
        return "blank"
    item = _ITEM.match(line := line.strip())
    return "row" if "|" in line or "\t" in line[item.end() if item else 0 :] else "text"


def _unwrapped(lines: list[str]) -> Iterator[str]:
    """Yield a paragraph's lines, with those joined that were only broken for their length."""
    lines = [line.strip() for line in lines]
    width = max(map(len, lines))
    joined = last = ""
    for line in lines:
        item = _ITEM.match(line)
        if last and not item and _continues(last, line, width):
            joined += f" {line}"
        else:
            yield joined
            joined = line[item.end() :] if item else line
        last = "" if line.startswith("#") else line
    yield joined


def _continues(last: str, line: str, width: int) -> bool:
    if _UNFINISHED.search(last) or last.count("(") > last.count(")"):
        return True
    if last.endswith(":") or _FIELD.match(line) or re.match(r"(?:Sent|Date|From|To|Cc):", last):
        return False
    if re.match(VERSION, line):
        # Lines that each start with a version are a list, unless one stops in mid-sentence.
        return not re.match(VERSION, last) or bool(
            re.search(r"(?:versions?|APIs?)$", last)
            or (re.search(r" [a-z]+$", last) and not re.search(r"(?i)retir|deprecat|support", last))
        )
    if not line[0].isupper() or line.startswith("APIs"):
        return True
    no_room = len(last) + 1 + len(line.split()[0]) > width
    return no_room and not re.search(rf"{VERSION}$", last)


def _cells(lines: list[str], label: str) -> Iterator[Sentence]:
    headings: list[str] = []
    for line in lines:
        inner = line.removeprefix("|").removesuffix("|")
        cells = [cell.strip() for cell in inner.split("|" if "|" in line else "\t")]
        row = " | ".join(cells)
        if re.fullmatch(r"[-:| ]*", row):
            continue
        if not headings and not re.search(VERSION, row):
            headings = cells
        for column, cell in enumerate(cells):
            heading = headings[column] if len(headings) == len(cells) else ""
            # A table of two columns can have its headings at the left.
            if column == 1 == len(cells) - 1 and re.search(r"(?i)version|date|api\b", cells[0]):
                heading = cells[0]
            # A heading such as "Version" leaves it to the line above to say what the table lists.
            if re.fullmatch(r"(?i)(?:api|versions?|name|\W)*", heading):
                heading = label
            yield from (Sentence(text, heading, row) for text in _SENTENCE_END.split(cell) if text)
