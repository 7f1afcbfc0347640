from tracker.sources.parsers.markdown import blocks, links, plain, tables

PAGE = """\
---
title: Ends
# not a heading
---
# Ends

## *Soon*

> | Name | **End** date |
> |:--|--|
> | `a`<br>b | [May 2025](https://example.com/may) |
> | short |

## Later

* first
  line
    * inner

```
| not | a table |
|--|--|
```
Done.
"""


def test_a_quoted_table_has_plain_cells_lines_and_headings():
    [table] = tables(PAGE)
    assert table.headings == ("Ends", "Soon")
    assert (table.column("^end"), table.column("start")) == (1, None)
    assert [(row.cells, row.line) for row in table.rows] == [
        (("a b", "May 2025"), 11),
        (("short", ""), 12),
    ]
    assert links(table.rows[0].sources[1]) == ["https://example.com/may"]


def test_blocks_leave_out_front_matter_and_code():
    assert blocks(PAGE.replace("\n", "\r\n"))[2:] == [
        ("heading", "Later", 14, ("Ends", "Later"), 0),
        ("item", "first line", 16, ("Ends", "Later"), 1),
        ("item", "inner", 18, ("Ends", "Later"), 2),
        ("paragraph", "Done.", 24, ("Ends", "Later"), 0),
    ]


def test_plain_undoes_escapes_and_entities():
    assert plain(r"a\_b&nbsp;&amp; **c**") == "a_b & c"
