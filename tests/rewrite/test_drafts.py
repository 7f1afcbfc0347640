import codecs
from pathlib import Path

import pytest

from tracker.rewrite.drafts import BadEdit, Draft, Splice, moved_line


def edited(content, old, new):
    draft = Draft.of(Path("main.tf"), content)
    start = draft.text.index(old)
    return draft.edited([Splice(start, start + len(old), new)]).content


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "cp1252"),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_encoding_and_line_ends_stay(mark, encoding, end):
    def saved(text):
        return mark + text.replace("\n", end).encode(encoding)

    before = saved("a = 1 # Zürich\nb = 2\n")
    assert edited(before, "b = 2", 'c = "é"\nd = 3') == saved('a = 1 # Zürich\nc = "é"\nd = 3\n')
    assert edited(before, "a", "z") == saved("z = 1 # Zürich\nb = 2\n")


def test_each_line_keeps_its_own_end():
    assert edited(b"a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "a\nb\nx\ny\nd") == b"a\r\nb\nx\r\ny\r\nd\n"


def test_a_file_without_a_last_newline_gets_none():
    assert edited(b"a\r\nb", "b", "b\nc\n") == b"a\r\nb\r\nc"


def test_text_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(BadEdit, match="cp1252, which cannot hold"):
        edited("a = 1 # é\n".encode("cp1252"), "1", '"東"')


def test_an_edit_beyond_the_text_is_refused():
    with pytest.raises(BadEdit, match="does not have the text"):
        Draft.of(Path("a"), b"a\n").edited([Splice(1, 9, "")])


def test_insertions_go_around_a_replacement_and_keep_their_order():
    splices = [Splice(4, 5, "y"), Splice(5, 5, "]"), Splice(4, 4, "[")]
    splices += [Splice(0, 0, "c = 1\n"), Splice(0, 0, "b = 1\n")]
    assert not [(a, b) for a in splices for b in splices if a != b and a.clashes_with(b)]
    assert Draft.of(Path("a"), b"a = x\n").edited(splices).text == "c = 1\nb = 1\na = [y]\n"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (Splice(0, 5, "a"), Splice(4, 6, "b")),
        (Splice(0, 5, "a"), Splice(2, 2, "b")),
        (Splice(2, 2, ")"), Splice(2, 2, "]")),
        (Splice(2, 2, ")"), Splice(2, 2, ")")),
    ],
)
def test_splices_that_need_an_order_clash(one, other):
    assert one.clashes_with(other)
    assert other.clashes_with(one)


def test_lines_are_followed_through_edits():
    before, after = "a = 1\nb = 2\nc = 3\n", "new\na   = 1\nbee = 2\nc   = 3\n"
    assert [moved_line(line, before, after) for line in (1, 2, 3)] == [2, 3, 4]
