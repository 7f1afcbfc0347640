"""XML with positions, and without its namespaces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.source import Place, Source

_START_TAG = re.compile(r"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")


@dataclass(eq=False)
class Node:
    tag: str
    attributes: dict[str, str]
    """By their names in lower case."""
    source: Source
    start: int
    end: int = 0
    """Where its end tag starts."""
    text: str = ""
    children: list["Node"] = field(default_factory=list)

    def all(self, *path: str) -> list["Node"]:
        """The elements at a path of tags, in any letter case."""
        nodes = [self]
        for tag in path:
            nodes = [c for node in nodes for c in node.children if c.tag.lower() == tag.lower()]
        return nodes

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def content(self) -> Place:
        """Where its text is."""
        inside = Place(self.source, self._start_tag().end, self.end)
        return _narrowed(inside, self.text.strip())

    def value(self, name: str) -> Place | None:
        """An attribute's value, or else the text of the child of that name."""
        if name.lower() not in self.attributes:
            return next((child.content() for child in self.all(name)), None)
        tag = self._start_tag()
        found = re.search(rf"""(?i)[\s:]{name}\s*=\s*(["'])\s*((?s:.*?))\s*\1""", tag.text)
        return found and Place(self.source, tag.start + found.start(2), tag.start + found.end(2))

    def text_of(self, name: str) -> str:
        place = self.value(name)
        return place.text if place else ""

    def _start_tag(self) -> Place:
        tag = _START_TAG.match(self.source.text, self.start)
        return Place(self.source, self.start, tag.end() if tag else self.start)


def parse(source: Source) -> Node:
    """Raises BadFile."""
    document = Node("", {}, source, 0)
    stack = [document]
    content = source.text.encode(errors="replace")
    blank = len(content) - len(content.lstrip())
    parser = expat.ParserCreate("utf-8")
    parser.buffer_text = True

    def offset() -> int:
        return source.from_utf8(parser.CurrentByteIndex + blank)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(stack) > MAX_NESTING:
            raise source.error("it is nested too deeply", offset())
        lowered = {name.lower(): value for name, value in attributes.items()}
        node = Node(tag.rpartition(":")[2], lowered, source, offset())
        stack[-1].children.append(node)
        stack.append(node)

    def end(_: str) -> None:
        stack.pop().end = offset()

    def characters(text: str) -> None:
        stack[-1].text += text

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = characters
    try:
        parser.Parse(content[blank:], True)
    except expat.ExpatError as error:
        raise BadFile("it is not valid XML", error.lineno + content[:blank].count(b"\n")) from None
    return document.children[0]


def _narrowed(place: Place, text: str) -> Place:
    """Comments may stand around the text."""
    bare = re.sub(r"(?s)<!--.*?-->", lambda comment: " " * len(comment[0]), place.text)
    at = bare.find(text)
    return Place(place.source, place.start + at, place.start + at + len(text)) if at >= 0 else place
