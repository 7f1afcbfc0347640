"""Turning tree-sitter's expression nodes into `syntax` ones.

The grammar groups `a ? b : c ? d : e` from the left and leaves steps such as `.name` beside their
operand, so operations are laid out flat and grouped again by HCL's own precedence.
"""

from collections import deque
from functools import partial

from msgspec.structs import replace
from tree_sitter import Node

from tracker.readers.literals import plain, written
from tracker.readers.source import Place, Source
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.plain_values import SINGLE_VALUE, WORDS, single
from tracker.readers.terraform.hcl.syntax import Attribute, Constant, Expression, Traversal
from tracker.readers.terraform.hcl.templates import Tag, assemble, dedent, unescape

_LEVELS = ("||", "&&", "== !=", "< <= > >=", "+ -", "* / %")
_PRECEDENCE = {sign: n for n, signs in enumerate(_LEVELS, 1) for sign in signs.split()}
_SIGNS = {*_PRECEDENCE, "!", "?", ":"}
_GROUPS = {"expression", "operation", "binary_operation", "unary_operation", "conditional"}
_WRAPPERS = {"literal_value", "collection_value", "template_expr", "for_expr"}
_DIRECTIVES = {"template_directive", "template_if", "template_for"}

_Tokens = deque[str | Expression]


class Converter:
    def __init__(self, source: Source, content: bytes) -> None:
        """`content` is the source's text as UTF-8."""
        self.source = source
        self._content = content
        self._ascii = content.isascii()

    def text(self, node: Node) -> str:
        return self._content[node.start_byte : node.end_byte].decode()

    def place(self, first: Node, last: Node | None = None) -> Place:
        return self._between(first.start_byte, (last or first).end_byte)

    def _between(self, start: int, end: int) -> Place:
        if not self._ascii:
            start, end = self.source.from_utf8(start), self.source.from_utf8(end)
        return Place(self.source, start, end)

    def attribute(self, node: Node) -> tuple[str, Attribute]:
        name, *_, value = node.children
        text = self.text(value)
        if SINGLE_VALUE.fullmatch(text):
            return self.text(name), Attribute(self.place(node), single(text, self.place(value)))
        return self.text(name), Attribute(self.place(node), partial(self.expression, value))

    def expression(self, node: Node) -> Expression:
        if SINGLE_VALUE.fullmatch(text := self.text(node)):
            return single(text, self.place(node))
        tokens: _Tokens = deque()
        self._lay_out(node, tokens)
        return _conditional(tokens)

    def template(self, node: Node, *, bare: bool = False) -> Expression:
        """A quoted string or heredoc. A `bare` one is text that was put in a heredoc to be parsed."""
        heredoc = node.type == "heredoc_template"
        start, end = node.start_byte + 1, node.end_byte - 1
        if heredoc:
            start = self._content.index(b"\n", start) + 1
            end = self._content.rindex(b"\n", 0, end) + (not bare)
        # The grammar's literals leave out white space, so the text is taken from between the tags.
        places, tags = [], []
        for tag in self._tags(node):
            places.append(self._between(start, tag.start_byte))
            tags.append(self._tag(tag))
            start = tag.end_byte
        places.append(self._between(start, end))
        texts = [place.text for place in places]
        if self._content.startswith(b"<<-", node.start_byte):
            texts = dedent(texts)
        result = assemble([unescape(text, quoted=not heredoc) for text in texts], tags, places)
        if heredoc and not bare:
            return syntax.Template([result], self.source.position(self.place(node).start)[0] + 1)
        if isinstance(result, Constant) and not heredoc:
            return Constant(written(plain(result.value), self.place(node)))
        return result

    def _tags(self, node: Node) -> list[Node]:
        tags = []
        for child in node.children:
            if child.type in _DIRECTIVES:
                tags += self._tags(child)
            elif child.type.startswith("template_") and child.type != "template_literal":
                tags.append(child)
        return tags

    def _tag(self, node: Node) -> Tag:
        text = self.text(node)
        inner = self._expressions(node)
        return Tag(
            node.type.removeprefix("template_"),
            inner[0] if inner else Constant(""),
            self._names(node),
            strips_before=text[2] == "~",
            strips_after=text[-2] == "~",
        )

    def _lay_out(self, node: Node, tokens: _Tokens) -> Node:
        """Returns the node with which the last operand starts."""
        bracketed, first = False, node
        chain: Traversal | None = None
        for child in node.children:
            kind = child.type
            if kind in ("get_attr", "index", "splat"):
                operand = tokens.pop()
                assert isinstance(operand, Expression)
                if chain is None or chain is not operand:
                    chain = Traversal(operand, [], self.place(first), [])
                tokens.append(self._extend(chain, child))
            elif kind in ("(", ")"):
                bracketed = kind == "("
                first = child if bracketed else first
            elif kind in _SIGNS:
                tokens.append(kind)
            elif kind in _GROUPS and not bracketed:
                first = self._lay_out(child, tokens)
            elif kind != "comment":
                first = first if bracketed else child
                tokens.append(self._operand(child))
        return first

    def _extend(self, chain: Traversal, step: Node) -> Traversal:
        """Returns a new traversal where later steps no longer apply to each element of a splat."""
        text = self.text(step)
        if step.type == "splat":
            _add_step(chain, syntax.Splat(), self.place(step.children[0].children[0]))
            legacy = text[0] == "."  # `.*` reaches only as far as the first `[`.
            for inner in step.children[0].named_children:
                if legacy and self.text(inner)[0] == "[":
                    chain, legacy = Traversal(chain, [], chain.place, []), False
                if inner.type != "comment":
                    chain = self._extend(chain, inner)
            return Traversal(chain, [], chain.place, []) if legacy else chain
        if step.type == "get_attr":
            _add_step(chain, self.text(step.children[-1]), self.place(step))
        else:
            key = self._expressions(step.children[0])
            _add_step(chain, key[0] if key else text[1:].strip(), self.place(step))
        return chain

    def _operand(self, node: Node) -> Expression:
        while node.type in _WRAPPERS:
            node = node.children[0]
        match node.type:
            case "expression":
                return self.expression(node)
            case "variable_expr":
                return syntax.Name(self.text(node))
            case "bool_lit" | "null_lit":
                return Constant(written(WORDS[self.text(node)], self.place(node)))
            case "numeric_lit":
                return Constant(written(_number(self.text(node)), self.place(node)))
            case "tuple":
                return syntax.Sequence(self._expressions(node))
            case "object":
                members = (child for child in node.children if child.type == "object_elem")
                return syntax.ObjectOf([self._member(member) for member in members])
            case "function_call":
                return self._call(node)
            case "for_tuple_expr" | "for_object_expr":
                return self._for(node)
        return self.template(node)

    def _member(self, node: Node) -> tuple[Expression, Expression, Place]:
        first, *_, last = node.children
        key = self.expression(first)
        bare = self.text(first)
        if bare in WORDS or (isinstance(key, syntax.Name) and key.name == bare):
            key = Constant(bare)
        return key, self.expression(last), self.place(node)

    def _call(self, node: Node) -> Expression:
        name = self.text(node.children[0])
        inner = _child(node, "function_arguments")
        if inner is None:
            return syntax.Call(name, [])
        return syntax.Call(name, self._expressions(inner), bool(_child(inner, "ellipsis")))

    def _for(self, node: Node) -> Expression:
        intro, condition = _child(node, "for_intro"), _child(node, "for_cond")
        assert intro
        *key, value = self._expressions(node)
        return syntax.For(
            self._names(intro),
            self._expressions(intro)[0],
            value,
            key[0] if key else None,
            self._expressions(condition)[0] if condition else None,
            bool(_child(node, "ellipsis")),
            replace(self.place(node), computed=True),
        )

    def _expressions(self, node: Node) -> list[Expression]:
        return [self.expression(child) for child in node.children if child.type == "expression"]

    def _names(self, node: Node) -> list[str]:
        return [self.text(child) for child in node.children if child.type == "identifier"]


def _add_step(chain: Traversal, step: str | Expression, place: Place) -> None:
    assert chain.place
    assert chain.written is not None
    chain.steps.append(step)
    chain.written.append(place)
    chain.place = Place(place.source, chain.place.start, place.end)


def _child(node: Node, kind: str) -> Node | None:
    return next((child for child in node.children if child.type == kind), None)


def _number(text: str) -> int | float:
    number = float.fromhex(text) if "x" in text else float(text)
    return int(number) if number.is_integer() else number


def _conditional(tokens: _Tokens) -> Expression:
    condition = _operation(tokens, 1)
    if not tokens or tokens[0] != "?":
        return condition
    tokens.popleft()
    then = _conditional(tokens)
    tokens.popleft()
    return syntax.Conditional(condition, then, _conditional(tokens))


def _operation(tokens: _Tokens, lowest: int) -> Expression:
    left = tokens.popleft()
    if isinstance(left, str):
        operand = _operation(tokens, len(_LEVELS) + 1)
        left = syntax.Call(left, [operand] if left == "!" else [Constant(0), operand])
    while tokens and isinstance(sign := tokens[0], str) and _PRECEDENCE.get(sign, 0) >= lowest:
        tokens.popleft()
        left = syntax.Call(sign, [left, _operation(tokens, _PRECEDENCE[sign] + 1)])
    return left
