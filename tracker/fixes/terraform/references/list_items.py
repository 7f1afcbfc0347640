"""Taking one item out of a list in HCL or JSON, and leaving its comments."""

import re

_GAP = r"(?:\s|#[^\n]*+|//[^\n]*+|(?>/\*.*?\*/))*+"
_COMMA_AFTER = re.compile(rf"{_GAP}(,[ \t]*)", re.DOTALL)
_COMMA_BEFORE = re.compile(r",\s*\Z")
_COMMENT = re.compile(r"#|//")


def whole_item(code: str, start: int, end: int) -> list[tuple[int, int]]:
    """Return what to delete: the item with its quotes, one comma, and a line that it had to itself."""
    if code[start - 1] == '"':
        start, end = start - 1, end + 1
    line_start = code.rfind("\n", 0, start) + 1
    if comma := _COMMA_AFTER.match(code, end):
        if code[end : comma.start(1)].strip():
            return [(start, end), (comma.start(1), comma.start(1) + 1)]
        end = comma.end()
    elif (comma := _COMMA_BEFORE.search(code, 0, start)) and not _in_comment(code, comma.start()):
        return [(comma.start(), end)]  # JSON allows no comma after the last item.
    if code.startswith("\n", end):
        before = code[line_start:start].rstrip()
        return [(line_start + len(before), end if before else end + 1)]
    return [(start, end)]


def _in_comment(code: str, offset: int) -> bool:
    return bool(_COMMENT.search(code, code.rfind("\n", 0, offset) + 1, offset))
