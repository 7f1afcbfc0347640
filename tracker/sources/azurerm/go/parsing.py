"""Parsing one declaration at a time, when it is first needed."""

import re
from functools import lru_cache

import tree_sitter
import tree_sitter_go

from tracker.sources.azurerm.go.declarations import Declaration
from tracker.sources.azurerm.go.lower_expressions import child, children, specs, text
from tracker.sources.azurerm.go.lower_statements import StatementLowering
from tracker.sources.azurerm.go.syntax import (
    NEW,
    Definition,
    Field,
    Function,
    Node,
    Signature,
    Unknown,
)

_PARSER = tree_sitter.Parser(tree_sitter.Language(tree_sitter_go.language()))
_HEADER = re.compile(r".*?(?= \{(?:\n| //| return | ?\}))", re.DOTALL)
# Since Go 1.26 `new` takes a value too, which the grammar accepts only under another name.
_NEW = re.compile(r"new(?<![\w.]new)\((?!\[|map\[|struct\b|interface\b|chan\b)")
# Queries about one declaration come together, and `Program` caches their answers, so a small cache
# is enough.
_RECENT = 2048


def _parse(source: str) -> tree_sitter.Node:
    source = _NEW.sub(f"{NEW}(", source)
    return _PARSER.parse(source.encode()).root_node.named_children[0]


def signature(declaration: Declaration) -> Signature | None:
    header = _HEADER.match(declaration.text)
    node = _parse(f"{header[0]} {{}}\n" if header else declaration.text)
    if node.type not in ("function_declaration", "method_declaration"):
        return None
    return StatementLowering(declaration).signature(node)


@lru_cache(256)
def function(declaration: Declaration) -> Function | None:
    """Return the parsed function, or None if it has a syntax error or no body."""
    node = _parse(declaration.text)
    if node.has_error or node.child_by_field_name("body") is None:
        return None
    return StatementLowering(declaration).function(node)


@lru_cache(_RECENT)
def initializers(declaration: Declaration) -> dict[str, Node]:
    lowering = StatementLowering(declaration)
    node = _parse(declaration.text)
    found: dict[str, Node] = {}
    for spec in [] if node.has_error else specs(node):
        listed = spec.child_by_field_name("value")
        values = lowering.expressions(listed) if listed else ()
        for position, name in enumerate(spec.children_by_field_name("name")):
            unset = Unknown(lowering.type(spec.child_by_field_name("type")))
            found[text(name)] = values[position] if position < len(values) else unset
    return found


@lru_cache(_RECENT)
def definitions(declaration: Declaration) -> dict[str, Definition]:
    lowering = StatementLowering(declaration)
    node = _parse(declaration.text)
    found = {}
    for spec in children(node) if node.type == "type_declaration" and not node.has_error else ():
        made_from = child(spec, "type")
        if made_from.type == "struct_type":
            definition = Definition(_fields(made_from, lowering), None)
        else:
            definition = Definition({}, lowering.type(made_from))
        found[text(child(spec, "name"))] = definition
    return found


def _fields(struct: tree_sitter.Node, lowering: StatementLowering) -> dict[str, Field]:
    fields = {}
    for line in children(children(struct)[0]):
        kind = lowering.type(line.child_by_field_name("type"))
        tag = line.child_by_field_name("tag")
        names = [text(name) for name in line.children_by_field_name("name")]
        for name in names or [kind.name]:
            fields[name] = Field(name, kind, text(tag) if tag else "", embedded=not names)
    return fields
