from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from tracker.outputs.fix_description import prose


def test_prose_needs_no_backslash():
    text = 'Change a_b from "~> 3.0" to "4.74.0" (in src/_x/y.tf), as `a[0]` is <gone>.'
    assert prose(text) == (
        'Change a_b from `"~> 3.0"` to "4.74.0" (in `src/_x/y.tf`), as `a[0]` is `<gone>`.'
    )


@settings(max_examples=1000)
@given(st.text('ab `"*_[]()<>!~&;@\\.,:\n', max_size=14))
def test_prose_gives_only_text_and_code(text):
    [line] = MarkdownIt().enable("strikethrough").parseInline(prose(text))
    assert {token.type for token in line.children} <= {"text", "code_inline"}
    assert not any(" @" in token.content for token in line.children if token.type == "text")
