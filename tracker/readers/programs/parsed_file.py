"""A file's syntax tree, with the form of each node that has one."""

from collections.abc import Iterator

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.source import Place, Source
from tracker.readers.syntax.nodes import walk


class ParsedFile:
    def __init__(self, source: Source, language: forms.Language) -> None:
        self.source = source
        self.language = language
        self.root = language.parse(source.text)
        self.forms: dict[Node, forms.Form] = {}
        """In the order of the text."""
        # tree-sitter finds a parent by a search from the root.
        self._parents: dict[Node, Node] = {}
        for node in walk(self.root):
            self._parents.update(dict.fromkeys(node.children, node))
            if (form := language.form_of(node)) is not None:
                self.forms[node] = form

    def place(self, node: Node | forms.Fragment) -> Place:
        start, end = (node.start_byte, node.end_byte) if isinstance(node, Node) else node[1:]
        return Place(self.source, self.source.from_utf8(start), self.source.from_utf8(end))

    def node_at(self, offset: int) -> Node:
        text = self.source.text
        start = offset if text.isascii() else len(text[:offset].encode())
        return self.root.named_descendant_for_byte_range(start, start + 1) or self.root

    def form(self, node: Node | None) -> forms.Form | None:
        return self.forms.get(node) if node else None

    def ancestors(self, node: Node) -> Iterator[Node]:
        while parent := self._parents.get(node):
            yield (node := parent)

    def function_around(self, node: Node) -> Node | None:
        return next((n for n in self.ancestors(node) if type(self.form(n)) is forms.Function), None)

    def unwrapped(self, node: Node | None) -> Node | None:
        while isinstance(form := self.form(node), forms.Same):
            node = form.inner
        return node

    def method(self, call: forms.Call) -> tuple[Node | None, str]:
        """What a call is made on, and the last word of what is called."""
        match self.form(self.unwrapped(call.callee)):
            case forms.Member(owner, str(name)):
                return owner, name
            case forms.Name(name):
                return None, name
        return None, ""
