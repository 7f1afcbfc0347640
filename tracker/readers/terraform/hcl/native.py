"""Files in HCL's own syntax, parsed by tree-sitter."""

from functools import cache

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser, Range

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.literals import written
from tracker.readers.source import EmbeddedSource, Place, Source
from tracker.readers.terraform.hcl.expressions import Converter
from tracker.readers.terraform.hcl.outline import outline
from tracker.readers.terraform.hcl.syntax import Attribute, Block, Constant, Expression
from tracker.readers.terraform.hcl.syntax_errors import first_error, refuse_conflicts, respelled


@cache
def _language() -> Language:
    return Language(tree_sitter_hcl.language())


def _tree(source: Source, only: list[Range] | None = None) -> tuple[Converter, bytes, Node]:
    content = source.text.encode(errors="replace") + b"\n"
    parser = Parser(_language(), included_ranges=only or [])
    return Converter(source, content), content, parser.parse(content).root_node


def syntax_tree(source: Source) -> Node:
    """The tree as tree-sitter gives it, with offsets in UTF-8."""
    return _tree(source)[2]


def parse(source: Source) -> Block:
    """Raises BadFile, with the position of the first syntax error."""
    found = outline(source)
    if found and (not found.unread or _fill_attributes(source, found.unread)):
        return found.file
    return parse_whole(source)


def _fill_attributes(source: Source, unread: list[Attribute]) -> bool:
    """Parse just these. False unless the grammar finds one attribute in each of their places."""
    ranges = [Range((0, 0), (0, 0), each.place.start, each.place.end) for each in unread]
    converter, _, root = _tree(source, ranges)
    bodies = (child for child in root.children if child.type == "body")
    nodes = [node for body in bodies for node in body.children if node.type != "comment"]
    if root.has_error or len(nodes) != len(unread):
        return False
    for attribute, node in zip(unread, nodes, strict=True):
        guess = attribute.place
        if node.type != "attribute" or node.start_byte != guess.start or node.end_byte > guess.end:
            return False
        _, parsed = converter.attribute(node)
        attribute.place, attribute.content = parsed.place, parsed.content
    return True


def parse_whole(source: Source) -> Block:
    """Like `parse`, by the grammar alone, which is slower."""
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
