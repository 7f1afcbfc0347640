"""Keeping HCL as `terraform fmt` leaves it, and seeing layouts that only our parser would accept.

`terraform fmt` lines up the `=` of consecutive arguments, up to a value that opens a bracket and
does not close it on that line. It lines up the trailing comments of consecutive lines likewise.
"""

import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from tree_sitter import Node

from tracker.readers.source import Source
from tracker.readers.terraform.hcl.native import syntax_tree
from tracker.rewrite.drafts import Splice, line_changes

HCL = (".tf", ".tofu", ".tfvars", ".hcl")
_BRACKETS = {"{": 1, "[": 1, "(": 1, "${": 1, "${~": 1, "%{": 1, "%{~": 1}
_BRACKETS |= {"}": -1, "~}": -1, "]": -1, ")": -1}
_WHOLE = ("heredoc_template", "string_lit", "literal_value", "variable_expr", "get_attr")


class _Cell(NamedTuple):
    """An `=` or a trailing comment, with the space before it."""

    line: int
    """Counted from 0, as `line_changes` does."""
    start: int
    end: int
    width: int
    """That of the line up to the space."""


@dataclass
class _Line:
    """Tokens up to a line end. One inside a heredoc or a block comment does not count."""

    start: int
    tokens: list[tuple[str, int]] = field(default_factory=list)
    """Each one's kind and offset."""


class _Layout(NamedTuple):
    assignments: list[list[_Cell]]
    comments: list[list[_Cell]]
    faults: int


def realignment(before: str, after: str) -> list[Splice]:
    """Return the spacing that lines `after` up, wherever its lines were lined up in `before`."""
    old, new = _layout(before), _layout(after)
    splices, shifts = [], {}
    for group in _to_align(old.assignments, new.assignments, before, after):
        for cell, splice in _aligned(group):
            shifts[cell.line] = len(splice.text) - (cell.end - cell.start)
            splices.append(splice)
    shifted = [
        [cell._replace(width=cell.width + shifts.get(cell.line, 0)) for cell in group]
        for group in new.comments
    ]
    for group in _to_align(old.comments, shifted, before, after):
        splices += (splice for _, splice in _aligned(group))
    return sorted(each for each in splices if after[each.start : each.end] != each.text)


def adds_faults(before: str, after: str) -> bool:
    """Whether `after` repeats an argument or crowds a line, as Terraform forbids, and `before` did not."""
    return _layout(after).faults > _layout(before).faults


def _to_align(
    old: list[list[_Cell]], new: list[list[_Cell]], before: str, after: str
) -> Iterator[list[_Cell]]:
    ragged = {cell.line for group in old if not _is_aligned(group, before) for cell in group}
    left_alone: set[int] = set()
    for kind, start, end, new_start, new_end in line_changes(before, after) if ragged else ():
        if kind == "equal":
            left_alone.update(n - start + new_start for n in range(start, end) if n in ragged)
        elif not ragged.isdisjoint(range(start, end)):
            left_alone.update(range(new_start, new_end))
    return (group for group in new if left_alone.isdisjoint(cell.line for cell in group))


def _aligned(group: list[_Cell]) -> Iterator[tuple[_Cell, Splice]]:
    widest = max(cell.width for cell in group)
    return ((c, Splice(c.start, c.end, " " * (widest - c.width + 1))) for c in group)


def _is_aligned(group: list[_Cell], text: str) -> bool:
    return all(text[each.start : each.end] == each.text for _, each in _aligned(group))


@lru_cache(64)
def _layout(text: str) -> _Layout:
    source = Source(text)
    root = syntax_tree(source)
    if root.has_error:
        return _Layout([], [], 0)
    lines, faults, end = [_Line(0)], 0, 0
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if node.child_count and kind not in _WHOLE:
            children = node.children
            faults += _faults(node, children) if kind == "body" else 0
            pending += reversed(children)
            continue
        start = source.from_utf8(node.start_byte)
        for _ in range(min(text.count("\n", end, start), 2)):
            lines.append(_Line(text.rfind("\n", end, start) + 1))
        is_block_comment = kind == "comment" and text.startswith("/*", start)
        end = source.from_utf8(node.end_byte)
        if kind.startswith(("template_interpolation_", "template_directive_")):
            kind = text[start:end]
        lines[-1].tokens.append(("/*" if is_block_comment else kind, start))
    return _Layout(
        _groups([_cell(source, line, _assignment(line)) for line in lines]),
        _groups([_cell(source, line, _comment(line)) for line in lines]),
        faults,
    )


def _assignment(line: _Line) -> int | None:
    kinds = [kind for kind, _ in line.tokens]
    if "=" not in kinds[1:]:
        return None
    at = kinds.index("=", 1)
    return None if sum(_BRACKETS.get(kind, 0) for kind in kinds[at:]) else line.tokens[at][1]


def _comment(line: _Line) -> int | None:
    return line.tokens[-1][1] if len(line.tokens) > 1 and line.tokens[-1][0] == "comment" else None


def _cell(source: Source, line: _Line, offset: int | None) -> _Cell | None:
    if offset is None:
        return None
    lead = source.text[line.start : offset].rstrip(" \t")
    width = len(lead) if lead.isascii() else sum(not unicodedata.combining(c) for c in lead)
    return _Cell(source.position(offset)[0] - 1, line.start + len(lead), offset, width)


def _groups(cells: list[_Cell | None]) -> list[list[_Cell]]:
    runs = groupby(cells, key=lambda cell: cell is not None)
    return [list(filter(None, run)) for present, run in runs if present]


def _faults(body: Node, children: list[Node]) -> int:
    items = [child for child in children if child.type != "comment"]
    names = [item.children[0].text for item in items if item.type == "attribute"]
    faults = len(names) - len(set(names))
    faults += sum(a.end_point.row == b.start_point.row for a, b in pairwise(items))
    if items and body.parent and body.parent.type == "block":
        # A brace may share a line only with a single argument, which the other brace does too.
        opens = items[0].start_point.row == body.parent.start_point.row
        closes = items[-1].end_point.row == body.parent.end_point.row
        faults += opens != closes or (opens and (len(items) > 1 or not names))
    return faults
