"""Files in HCL's own syntax, parsed by tree-sitter."""

from functools import cache

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.literals import written
from tracker.readers.source import EmbeddedSource, Place, Source
from tracker.readers.terraform.hcl.expressions import Converter
from tracker.readers.terraform.hcl.syntax import Block, Constant, Expression
from tracker.readers.terraform.hcl.syntax_errors import first_error, refuse_conflicts, respelled


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_hcl.language()))


def _tree(source: Source) -> tuple[Converter, bytes, Node]:
    content = source.text.encode(errors="replace") + b"\n"
    return Converter(source, content), content, _parser().parse(content).root_node


def syntax_tree(source: Source) -> Node:
    """The tree as tree-sitter gives it, with offsets in UTF-8."""
    return _tree(source)[2]


def parse(source: Source) -> Block:
    """Raises BadFile, with the position of the first syntax error."""
    converter, content, root = _tree(source)
    if root.has_error:
        refuse_conflicts(source)
        converter, content, root = _tree(source.changed_to(respelled(source.text)))
    if root.has_error:
        cause, node = first_error(root, content)
        raise converter.place(node).error(cause)
    whole = Block("", [], Place(source, 0, 0))
    for child in root.children:
        if child.type == "body":
            _fill(whole, child, converter, 0)
        elif child.type == "object":
            raise converter.place(child).error("an argument or a block was expected")
    return whole


def parse_template(text: str, place: Place) -> Expression:
    """Parse text with `${…}` and `%{…}` in it, as in a JSON string or a template file."""
    if "${" not in text and "%{" not in text:
        return Constant(written(text, place))
    line = place.location().line
    wrapped = f"a = <<END_OF_TEMPLATE\n{text}\nEND_OF_TEMPLATE"
    converter, content, root = _tree(EmbeddedSource(wrapped, place.source, line - 1))
    heredoc = root.descendant_for_byte_range(len("a = "), len(content) - 1)
    if root.has_error or heredoc is None or heredoc.type != "heredoc_template":
        raise BadFile("a template is malformed", line)
    return converter.template(heredoc, bare=True)


def _fill(block: Block, body: Node, converter: Converter, depth: int) -> None:
    if depth > MAX_NESTING:
        raise block.place.error(f"it is nested more than {MAX_NESTING} deep")
    for node in body.children:
        kind = node.type
        if kind == "attribute":
            name, attribute = converter.attribute(node)
            block.attributes[name] = attribute
        elif kind == "block":
            first, *parts = node.children
            labels = [part for part in parts if part.type in ("string_lit", "identifier")]
            child = Block(
                converter.text(first),
                [converter.text(label).strip('"') for label in labels],
                converter.place(node) if depth else converter.place(first, [first, *labels][-1]),
            )
            for part in parts:
                if part.type == "body":
                    _fill(child, part, converter, depth + 1)
            block.blocks.append(child)
