"""Finding a file's blocks and plain attributes by pattern, so that tree-sitter gets only the rest."""

import re
from functools import partial
from typing import NamedTuple

from tracker.readers.base import MAX_NESTING
from tracker.readers.source import Place, Source
from tracker.readers.terraform.hcl import plain_values
from tracker.readers.terraform.hcl.plain_values import LIST, NAME, SINGLE, TEMPLATE, TEXT
from tracker.readers.terraform.hcl.syntax import Attribute, Block, Constant

_STATEMENT = re.compile(
    rf"""(?:[ \t\n]++|(?:\#|//).*+)*+
    (?: (?P<name>{NAME})
        (?: [ \t]*+=[ \t]*+
            (?: (?:(?P<single>{SINGLE})|(?P<template>{TEMPLATE})|(?P<list>{LIST}))
                (?=[ \t]*+(?:[\n\#}}]|//|\Z))
              | (?P<other>) )
          | (?P<labels>(?:[ \t]++(?:"{TEXT}"|{NAME}))*+)[ \t]*+\{{ )
      | (?P<close>\}})
      | (?P<end>\Z) )""",
    re.ASCII | re.VERBOSE,
)
_LABEL = re.compile(r'"([^"]*)"|(\S+)')
_BRACKET_OR_LINE_END = re.compile(r"<<-?(\w+)\n(?s:.*?)^[ \t]*\1$|<<|[][(){}\n]", re.MULTILINE)
_UNREAD = Constant(None)


class Outline(NamedTuple):
    file: Block
    unread: list[Attribute]
    """Each has no value yet. Its place is a guess, and takes in the end of its last line."""


def outline(source: Source) -> Outline | None:
    """None if the file has anything unusual, such as a syntax error, or is not ASCII."""
    text, position = source.text, 0
    block = Block("", [], Place(source, 0, 0))
    around: list[Block] = []
    unread: list[Attribute] = []
    while text.isascii() and (found := _STATEMENT.match(text, position)):
        kind, start, position = found.lastgroup, found.start("name"), found.end()
        if kind == "single":
            value = plain_values.single(found[kind], Place(source, found.start(kind), position))
            block.attributes[found["name"]] = Attribute(Place(source, start, position), value)
        elif kind == "labels":
            if len(around) == MAX_NESTING:
                break
            labels = [quoted or bare for quoted, bare in _LABEL.findall(found[kind])]
            around.append(block)
            block = Block(found["name"], labels, Place(source, start, found.end(kind)))
            around[-1].blocks.append(block)
        elif kind == "close" and around:
            if len(around) > 1:
                block.place = Place(source, block.place.start, position)
            block = around.pop()
        elif kind in ("template", "list"):
            convert = plain_values.template if kind == "template" else plain_values.sequence
            later = partial(convert, Place(source, found.start(kind), position))
            block.attributes[found["name"]] = Attribute(Place(source, start, position), later)
        elif kind == "other":
            position = _end_of_value(text, position)
            unread.append(Attribute(Place(source, start, position), _UNREAD))
            block.attributes[found["name"]] = unread[-1]
        else:
            return Outline(block, unread) if kind == "end" and not around else None
    return None


def _end_of_value(text: str, start: int) -> int:
    """Past the first line end outside brackets and heredocs. A bracket in a string can mislead."""
    depth = 0
    for found in _BRACKET_OR_LINE_END.finditer(text, start):
        sign = found[0]
        if sign == "<<":  # Searching for the ends of many such would take quadratic time.
            break
        depth += (sign in "([{") - (sign in ")]}")
        if depth < 0:
            return found.start()
        if sign == "\n" and not depth:
            return found.end()
    return len(text)
