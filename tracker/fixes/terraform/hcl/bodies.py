"""The arguments and nested blocks of a block, with where each begins and ends in the text."""

import re
from functools import cached_property

from tracker.fixes.terraform.hcl.expressions import Expr, Unwritable
from tracker.model.usage import Location
from tracker.readers.source import Place
from tracker.readers.terraform.arguments import META_ARGUMENTS
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.module import written_name

_GAP = r"(?:\s|(?:#|//)[^\n]*|/\*.*?\*/)*+"
_OPENING = re.compile(rf'(?:{_GAP}(?:[\w-]+|"[^"\n]*"))+{_GAP}\{{', re.DOTALL)
_CLOSING = re.compile(_GAP, re.DOTALL)
_ASSIGNMENT = re.compile(rf"[\w-]+{_GAP}={_GAP}", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]|/\*.*?\*/)*+(?:(?:#|//)[^\n]*)?", re.DOTALL)
_COMMENT_LINE = re.compile(r"[ \t]*(#|//)")


class Item:
    """An argument, or with `block` a nested block, which may be dynamic."""

    def __init__(self, name: str, place: Place, block: Block | None = None) -> None:
        self.name, self.place, self.block = name, place, block
        self.start, self.end, self._text = place.start, place.end, place.source.text

    @cached_property
    def location(self) -> Location:
        return self.place.location()

    @cached_property
    def value_start(self) -> int:
        match = _ASSIGNMENT.match(self._text, self.start)
        if match is None or self.block:
            raise Unwritable(f"{self.name} is written as a block")
        return match.end()

    @cached_property
    def value(self) -> Expr:
        return Expr.parse(self._text[self.value_start : self.end])

    @property
    def name_start(self) -> int:
        skipped = len("dynamic") if self.is_dynamic else 0
        return self._text.index(self.name, self.start + skipped)

    @property
    def indent(self) -> str:
        return indent_at(self._text, self.start)

    @property
    def line_end(self) -> int:
        """Where the comments after it end."""
        return end_of_comments(self._text, self.end)

    @property
    def first_comment(self) -> int:
        """Where the comment lines directly above it begin, or else where it does."""
        start = self.start
        if self._text[line_start(self._text, start) : start].strip():
            return start
        while (above := line_start(self._text, start)) and _COMMENT_LINE.match(
            self._text, line_start(self._text, above - 1)
        ):
            line = line_start(self._text, above - 1)
            if "*/" in self._text[line:above]:
                break
            start = line + len(indent_at(self._text, line))
        return start

    @property
    def is_dynamic(self) -> bool:
        return self.block is not None and self.block.kind == "dynamic"

    @cached_property
    def outer(self) -> "Body":
        """What its own braces hold. In a dynamic block that is `for_each` and `content`."""
        if self.block is None:
            raise Unwritable(f"{self.name} is written as an attribute")
        return Body(self.block)

    @cached_property
    def body(self) -> "Body":
        """The arguments that the provider gets."""
        if not self.is_dynamic:
            return self.outer
        if (content := self.outer.get("content")) and self.outer.get("for_each"):
            return content.outer
        raise Unwritable(f"the dynamic block {self.name} is incomplete")

    @property
    def iterator(self) -> str:
        return (self.block and self.block.literal("iterator")) or self.name


class Body:
    def __init__(self, block: Block) -> None:
        self.block, self.source = block, block.place.source
        items = [Item(name, each.place) for name, each in block.attributes.items()]
        items += (Item(written_name(each), each.place, each) for each in block.blocks)
        self.items = sorted(items, key=lambda item: item.start)

    def named(self, name: str) -> list[Item]:
        return [item for item in self.items if item.name == name]

    def get(self, name: str) -> Item | None:
        return next(iter(self.named(name)), None)

    @cached_property
    def start(self) -> int:
        """The offset after the opening brace."""
        match = _OPENING.match(self.source.text, self.block.place.start)
        if match is None:
            raise Unwritable("its block could not be parsed")
        return match.end()

    @cached_property
    def end(self) -> int:
        """The offset of the closing brace."""
        match = _CLOSING.match(self.source.text, self.items[-1].end if self.items else self.start)
        assert match
        return match.end()

    @property
    def is_one_line(self) -> bool:
        return not self.source.text.startswith("\n", end_of_comments(self.source.text, self.start))

    @property
    def outer_indent(self) -> str:
        return indent_at(self.source.text, self.block.place.start)

    @property
    def indent(self) -> str:
        """The indentation of its items."""
        if self.items and not self.is_one_line:
            return self.items[0].indent
        return self.outer_indent + self.unit

    @cached_property
    def unit(self) -> str:
        """One level of indentation in its file."""
        first = re.search(r"^[\w\"][^\n]*\{\n+([ \t]+)", self.source.text, re.MULTILINE)
        return first[1] if first else "  "

    def place_for(self, *, block: bool) -> int:
        """Return the start of the line before which a new argument or block goes.

        That is after the others of its kind, and before tags and meta-arguments that come last.
        """
        text = self.source.text
        last = () if self.block.kind == "dynamic" else (*META_ARGUMENTS, "tags")
        own = [item for item in self.items if item.name not in last]
        first_block = next((item.start for item in own if item.block), len(text))
        before = own if block else [item for item in own if item.start < first_block]
        short = [item for item in before if block or "\n" not in item.place.text]
        return ((short or before)[-1].line_end if before else end_of_comments(text, self.start)) + 1


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def indent_at(text: str, offset: int) -> str:
    line = text[line_start(text, offset) : text.find("\n", offset) + 1 or None]
    return line[: len(line) - len(line.lstrip(" \t"))]


def end_of_comments(text: str, offset: int) -> int:
    match = _REST_OF_LINE.match(text, offset)
    assert match
    return match.end()
