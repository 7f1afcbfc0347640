"""The values that a pattern can read. Nine in ten are such, and making their nodes is slow."""

import re

from tracker.readers.literals import written
from tracker.readers.source import Place
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Constant, Expression, Name, Traversal
from tracker.readers.terraform.hcl.templates import Tag, assemble

WORDS = {"true": True, "false": False, "null": None}
NAME = r"[A-Za-z_][\w-]*+"
TEXT = r'[^"\\$%\n]*+'
SINGLE = rf'(?:"{TEXT}"|\d{{1,18}}+|{NAME}(?:\.{NAME})*+)'
"""A string, a whole number, or names with dots between them."""
TEMPLATE = rf'"{TEXT}(?:\$\{{{NAME}(?:\.{NAME})++\}}{TEXT})++"'
"""A string with references in it."""
LIST = rf"\[\s*+(?:{SINGLE}\s*+(?:,\s*+|(?=\])))*+\]"
SINGLE_VALUE = re.compile(SINGLE, re.ASCII)


def single(text: str, place: Place) -> Expression:
    if text[0] == '"':
        return Constant(written(text[1:-1], place))
    if text.isdigit():
        return Constant(written(int(text), place))
    if text in WORDS:
        return Constant(written(WORDS[text], place))
    name, *steps = text.split(".")
    return Traversal(Name(name), [*steps], place) if steps else Name(name, place)


def template(place: Place) -> Expression:
    source, start = place.source, place.start + 1
    pieces = place.text[1:-1].split("${")
    texts, tags = [pieces[0]], []
    places = [Place(source, start, start + len(pieces[0]))]
    for piece in pieces[1:]:
        reference, _, text = piece.partition("}")
        start = places[-1].end + len("${")
        end = start + len(reference)
        tags.append(Tag("interpolation", single(reference, Place(source, start, end))))
        texts.append(text)
        places.append(Place(source, end + 1, end + 1 + len(text)))
    return assemble(texts, tags, places)


def sequence(place: Place) -> Expression:
    items = SINGLE_VALUE.finditer(place.source.text, place.start, place.end)
    return syntax.Sequence([single(item[0], Place(place.source, *item.span())) for item in items])
