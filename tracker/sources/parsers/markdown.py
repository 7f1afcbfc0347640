"""The tables, headings, list items and paragraphs of a Markdown page."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n.*?\n---[ \t]*(?=\r?\n|\Z)", re.DOTALL)


class Block(NamedTuple):
    kind: Literal["heading", "item", "paragraph"]
    """The kind of block. Only the first paragraph of a list item is an `item`."""
    source: str
    """Inline Markdown, on one line."""
    line: int
    headings: tuple[str, ...]
    """The headings above the block as plain text, outermost first. A heading includes itself."""
    depth: int
    """The number of list items that enclose the block."""


class Row(NamedTuple):
    cells: tuple[str, ...]
    """Plain text, one for each column."""
    line: int
    sources: tuple[str, ...]
    """The same cells as inline Markdown."""


class Table(NamedTuple):
    columns: tuple[str, ...]
    rows: list[Row]
    headings: tuple[str, ...]

    def column(self, pattern: str) -> int | None:
        """Return the index of the first column whose title matches `pattern`, ignoring case."""
        found = (n for n, title in enumerate(self.columns) if re.search(pattern, title, re.I))
        return next(found, None)


def tables(page: str) -> list[Table]:
    """Return the page's tables, including those inside quotes and lists."""
    return [part for part in _parts(page) if isinstance(part, Table)]


def blocks(page: str) -> list[Block]:
    """Return the page's headings, list items and paragraphs: no front matter, tables, code or HTML."""
    return [part for part in _parts(page) if isinstance(part, Block)]


def plain(source: str) -> str:
    """Return inline Markdown without its markup, and with single spaces."""
    words = (
        token.content if token.type in ("text", "code_inline") else " "
        for token in _parser().parseInline(source)[0].children or ()
        if token.nesting == 0
    )
    return " ".join("".join(words).split())


def links(source: str) -> list[str]:
    """Return the targets of the links in inline Markdown."""
    tokens = _parser().parseInline(source)[0].children or ()
    return [str(token.attrs["href"]) for token in tokens if token.type == "link_open"]


@cache
def _parser(*, inline: bool = True) -> "MarkdownIt":
    from markdown_it import MarkdownIt  # A sync with nothing new parses no page.

    parser = MarkdownIt("commonmark").enable("table")
    return parser if inline else parser.disable("inline")


def _parts(page: str) -> Iterator[Block | Table]:
    """Yield the page's blocks and tables. A table is yielded at its header, and gains its rows later."""
    body = _FRONT_MATTER.sub(lambda match: "\n" * match[0].count("\n"), page)
    tokens = _parser(inline=False).parse(body)
    titles: dict[str, str] = {}
    cells: list[str] = []
    table: Table | None = None
    depth = line = 0
    for n, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else line
        if token.tag == "li":
            depth += token.nesting
        elif token.type == "table_close":
            table = None
        elif token.type == "tr_close":
            texts = tuple(plain(cell) for cell in cells)
            if table is None:
                table = Table(texts, [], tuple(titles.values()))
                yield table
            else:
                table.rows.append(Row(texts, line, tuple(cells)))
            cells = []
        elif token.type == "inline":
            opener, source = tokens[n - 1], " ".join(token.content.split())
            if opener.tag in ("th", "td"):
                cells.append(source)
            elif opener.type == "heading_open":
                titles = {tag: title for tag, title in titles.items() if tag < opener.tag}
                titles[opener.tag] = plain(source)
                yield Block("heading", source, line, tuple(titles.values()), depth)
            elif depth and tokens[n - 2].type == "list_item_open":
                yield Block("item", source, line, tuple(titles.values()), depth)
            else:
                yield Block("paragraph", source, line, tuple(titles.values()), depth)
