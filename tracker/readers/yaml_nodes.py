"""YAML with positions, within the readers' limits. Scalars stay text, so `1.30` is not 1.3."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import yaml
from msgspec import Struct

from tracker.model.base import Scalar
from tracker.readers.base import MAX_EXPANSION, MAX_NESTING, BadFile

_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_WORDS: dict[str, bool | None] = {
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
}


class PastLimit(BadFile):
    """The text may be valid, but is too deep or too large to read."""


Position = tuple[int, int]
"""A line and a column, both from 1."""


class Text(Struct, frozen=True):
    line: int
    column: int
    text: str
    plain: bool
    """Written without quotes or a tag, so it may stand for a null, a boolean or a number."""
    end: Position

    @property
    def value(self) -> Scalar | None:
        if not self.plain:
            return self.text
        return int(self.text) if _INTEGER.fullmatch(self.text) else _WORDS.get(self.text, self.text)


class Items(Struct, frozen=True):
    line: int
    column: int
    items: list["Node"]


class Fields(Struct, frozen=True):
    """A mapping, with `<<` merged in. Of two equal keys the last wins."""

    line: int
    column: int
    entries: dict[str, tuple[Text, "Node"]]
    """Each key's node and its value."""
    ends: dict[str, Position] = {}
    """Where each entry ends. Its value is elsewhere if that is an alias."""

    def get(self, *path: str) -> "Node | None":
        node: Node = self
        for key in path:
            if not isinstance(node, Fields) or key not in node.entries:
                return None
            node = node.entries[key][1]
        return node

    def text(self, *path: str) -> str | None:
        """The scalar at a path, as written; None for a null or anything else."""
        node = self.get(*path)
        return node.text if isinstance(node, Text) and node.value is not None else None


Node = Text | Items | Fields


def documents(text: str, *, branches: bool = False) -> Iterator[Node]:
    """Each document of a stream. Raises BadFile on reaching one that is malformed or past a limit.

    With `branches`, the values of a repeated key, as a template's `if` and `else` leave, become `Items`.
    """
    try:
        yield from _compose(yaml.parse(text, _LOADER), branches)
    except yaml.MarkedYAMLError as error:
        # libyaml's messages are fixed strings, but the pure Python parser's quote the file.
        problem = f": {error.problem}" if yaml.__with_libyaml__ else ""
        raise BadFile(f"it is not valid YAML{problem}", *_position(error.problem_mark)) from None
    except (yaml.YAMLError, UnicodeError):
        raise BadFile("it is not valid YAML: it holds a character that YAML forbids") from None


def walk(node: Node) -> Iterator[Node]:
    """A node and every value beneath it, in the order written."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        if isinstance(node, Items):
            pending += reversed(node.items)
        elif isinstance(node, Fields):
            pending += (value for _, value in reversed(node.entries.values()))


@dataclass(slots=True)
class _Open:
    """A collection whose end has not been reached."""

    start: yaml.CollectionStartEvent
    children: list[Node]
    ends: list[Position]
    values_before: int
    height: int = 1


def members(node: Node | None) -> dict[str, Node]:
    """Those of a mapping. Anything else has none."""
    entries = node.entries.items() if isinstance(node, Fields) else ()
    return {name: value for name, (_, value) in entries}


def items(node: Node | None) -> list[Node]:
    """Those of a sequence. Anything else stands for a sequence of one."""
    return node.items if isinstance(node, Items) else [node] if node else []


def mappings(node: Node | None) -> list[Fields]:
    return [item for item in items(node) if isinstance(item, Fields)]


def scalars(node: Node | None, prefix: str = "") -> Iterator[tuple[str, Text]]:
    """The scalars in nested mappings, by their paths, such as `cluster.version`."""
    if isinstance(node, Text):
        yield prefix, node
    for name, value in members(node).items():
        yield from scalars(value, f"{prefix}.{name}" if prefix else name)


def _compose(events: Iterable[yaml.Event], branches: bool) -> Iterator[Node]:
    # PyYAML's own composer recurses in C, where deep nesting overflows the stack.
    stack: list[_Open] = []
    anchors: dict[str | None, tuple[Node, int, int]] = {}
    values = 0
    for event in events:
        node: Node
        end = _position(event.end_mark)
        if isinstance(event, yaml.ScalarEvent):
            node = Text(*_position(event.start_mark), event.value, event.implicit[0], end)
            size, height, anchor = 1, 0, event.anchor
            values += 1
        elif isinstance(event, yaml.CollectionStartEvent):
            stack.append(_Open(event, [], [], values))
            values += 1
            _check_limits(event, len(stack), values)
            continue
        elif isinstance(event, yaml.CollectionEndEvent):
            ended = stack.pop()
            node = _collection(ended, branches)
            if (
                ended.ends and not ended.start.flow_style
            ):  # A block ends where the next token starts.
                end = ended.ends[-1]
            size, height, anchor = values - ended.values_before, ended.height, ended.start.anchor
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise BadFile("an alias is undefined or circular", *_position(event.start_mark))
            (node, size, height), anchor = anchors[event.anchor], None
            values += size
            _check_limits(event, len(stack) + height, values)
        else:
            continue
        if anchor:
            anchors[anchor] = node, size, height
        if stack:
            stack[-1].children.append(node)
            stack[-1].ends.append(end)
            stack[-1].height = max(stack[-1].height, height + 1)
        else:
            anchors.clear()
            yield node


def _check_limits(event: yaml.Event, depth: int, values: int) -> None:
    if depth > MAX_NESTING:
        raise PastLimit("it is nested too deeply", *_position(event.start_mark))
    if values > MAX_EXPANSION:
        raise PastLimit(
            f"it expands to over {MAX_EXPANSION:,} values", *_position(event.start_mark)
        )


def _collection(ended: _Open, branches: bool) -> Items | Fields:
    position = _position(ended.start.start_mark)
    if isinstance(ended.start, yaml.SequenceStartEvent):
        return Items(*position, ended.children)
    merged: dict[str, tuple[Text, Node]] = {}
    entries: dict[str, tuple[Text, Node]] = {}
    ends: dict[str, Position] = {}
    pairs = zip(ended.children[::2], ended.children[1::2], ended.ends[1::2], strict=True)
    for key, value, end in pairs:
        if not isinstance(key, Text):
            continue
        if key.plain and key.text == "<<":
            for source in reversed(value.items) if isinstance(value, Items) else [value]:
                if isinstance(source, Fields):
                    merged |= source.entries
                    ends |= {name: at for name, at in source.ends.items() if name not in entries}
            continue
        ends[key.text] = end
        if branches and key.text in entries:
            entries[key.text] = key, Items(key.line, key.column, [entries[key.text][1], value])
        else:
            entries[key.text] = key, value
    return Fields(*position, merged | entries if merged else entries, ends)


def _position(mark: "yaml.Mark | yaml._yaml.Mark | None") -> Position:
    return (mark.line + 1, mark.column + 1) if mark else (1, 1)
