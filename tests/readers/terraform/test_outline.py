"""Reading by pattern must give what the grammar alone gives."""

import pytest
from msgspec import Struct
from msgspec.structs import astuple

from tracker.readers.base import BadFile
from tracker.readers.literals import Written
from tracker.readers.source import Place, Source
from tracker.readers.terraform.hcl.native import parse, parse_whole
from tracker.readers.terraform.hcl.outline import outline
from tracker.readers.terraform.hcl.syntax import Attribute

CODE = """\
# A comment = "with" { signs
resource "azurerm_subnet" inner {
\tname     = "${var.prefix}-a b}${local.x.y}" // why
  alone    = "${var.prefix}"
  count    = 2
  enabled  = true
  nothing  = null
  group    = azurerm_resource_group.main.name
  prefixes = ["10.0.0.0/24", "a, b]",
    var.more, 3,
  ]
  none = []
  tags = merge(var.tags, {
    team = "a" # which
  })
  ratio = 0.5
  script = <<-END
    echo ${var.text} {
    name = "inside"
  END
  delegation {
    service { name = "a" }
    empty {}
    other { size = 1 + 2 }
  }
}
last = var.list[0]"""


def described(node):
    if isinstance(node, Place):
        return node.start, node.end
    if isinstance(node, Attribute):
        return described(node.place), described(node.expression)
    if isinstance(node, Written):
        return repr(node.value), described(node.places)
    if isinstance(node, Struct):
        return type(node), described(astuple(node))
    if isinstance(node, dict):
        return described(list(node.items()))
    return list(map(described, node)) if isinstance(node, list | tuple) else node


def outcome(parser, text):
    try:
        return described(parser(Source(text)))
    except BadFile as error:
        return error.cause, error.line, error.column


def test_only_what_no_pattern_reads_is_left_to_the_grammar():
    unread = outline(Source(CODE)).unread
    names = [attribute.place.text.split()[0] for attribute in unread]
    assert names == ["tags", "ratio", "script", "size", "last"]
    assert outcome(parse, CODE) == outcome(parse_whole, CODE)


@pytest.mark.parametrize(
    "stray", ['"', "{", "}", "(", "]", "\n", "#", "/*", "$", ".", "<<A\n", "é"]
)
def test_a_stray_character_anywhere_gives_the_same_tree_or_error(stray):
    for at in range(0, len(CODE), 3):
        text = CODE[:at] + stray + CODE[at:]
        assert outcome(parse, text) == outcome(parse_whole, text), text


def test_a_bracket_in_a_string_does_not_hide_what_follows():
    file = parse(Source('a = trim(var.a, "(")\nb = 1\nc = trim(var.c, ")")\n'))
    assert list(file.attributes) == ["a", "b", "c"]
