"""Files in HCL's own syntax, parsed by tree-sitter."""

from functools import cache

import tree_sitter_hcl
from tree_sitter import Language, Node, Parser

from tracker.readers.base import MAX_NESTING, BadFile
from tracker.readers.terraform.hcl.expressions import Converter
from tracker.readers.terraform.hcl.syntax import Block, Constant, Expression
from tracker.readers.terraform.hcl.syntax_errors import first_fault, refuse_conflicts, respelled


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_hcl.language()))


def _tree(text: str) -> tuple[bytes, Node]:
    source = text.encode(errors="replace") + b"\n"
    return source, _parser().parse(source).root_node


def parse(text: str, file: str, first_line: int = 1) -> Block:
    """Raises BadFile, with the position of the first fault."""
    source, root = _tree(text)
    if root.has_error:
        refuse_conflicts(text, first_line)
        source, root = _tree(respelled(text))
    converter = Converter(source, file, first_line)
    if root.has_error:
        cause, node = first_fault(root, source)
        raise BadFile(cause, *converter.place(node)[1:])
    whole = Block("", [], (file, first_line, 1))
    for child in root.children:
        if child.type == "body":
            _fill(whole, child, converter, 0)
        elif child.type == "object":
            raise BadFile("an argument or a block was expected", *converter.place(child)[1:])
    return whole


def parse_template(text: str, file: str, line: int = 1) -> Expression:
    """Text with `${…}` and `%{…}` in it, as in a JSON string or a template file."""
    if "${" not in text and "%{" not in text:
        return Constant(text)
    source, root = _tree(f"a = <<END_OF_TEMPLATE\n{text}\nEND_OF_TEMPLATE")
    heredoc = root.descendant_for_byte_range(len("a = "), len(source) - 1)
    if root.has_error or heredoc is None or heredoc.type != "heredoc_template":
        raise BadFile("a template is malformed", line)
    return Converter(source, file, line - 1).template(heredoc, bare=True)


def _fill(block: Block, body: Node, converter: Converter, depth: int) -> None:
    if depth > MAX_NESTING:
        raise BadFile(f"it is nested more than {MAX_NESTING} deep", *block.place[1:])
    for node in body.children:
        kind = node.type
        if kind == "attribute":
            name, attribute = converter.attribute(node)
            block.attributes[name] = attribute
        elif kind == "block":
            first, *parts = node.children
            child = Block(converter.text(first), [], converter.place(node))
            for part in parts:
                if part.type in ("string_lit", "identifier"):
                    child.labels.append(converter.text(part).strip('"'))
                elif part.type == "body":
                    _fill(child, part, converter, depth + 1)
            block.blocks.append(child)
