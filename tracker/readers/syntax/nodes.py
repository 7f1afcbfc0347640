"""Small helpers for tree-sitter's nodes."""

from collections.abc import Container, Iterator

from tree_sitter import Node


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode() if node else ""


def parts(node: Node | None) -> list[Node]:
    """The named children, without comments and line continuations."""
    if node is None:
        return []
    return [child for child in node.named_children if child.is_error or not child.is_extra]


def first_part(node: Node | None) -> Node | None:
    return next(iter(parts(node)), None)


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def fields(node: Node, *names: str) -> list[Node | None]:
    return [node.child_by_field_name(name) for name in names]


def enclosing(node: Node | None, types: Container[str]) -> Node | None:
    """The nearest ancestor of one of these types."""
    node = node.parent if node else None
    while node and node.type not in types:
        node = node.parent
    return node


def walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.named_children)


def errors(root: Node) -> Iterator[Node]:
    """The places where the text does not follow the grammar, in order."""
    pending = [root] if root.has_error else []
    while pending:
        node = pending.pop()
        inner = [child for child in node.children if child.has_error]
        if node.is_error or not inner:
            yield node
        else:
            pending += reversed(inner)
