"""Evaluating a command's words, its input and the assignments before it."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from tracker.readers.choices import for_each
from tracker.readers.scripts.commands import Word
from tracker.readers.scripts.shell.parameters import set_keys
from tracker.readers.scripts.shell.running import Runner
from tracker.readers.scripts.shell.splitting import Fields, split, variants
from tracker.readers.scripts.shell.variables import (
    Words,
    as_array,
    bounded,
    concatenation,
    extended,
)
from tracker.readers.scripts.shell.words import (
    Part,
    Quoting,
    Substitute,
    WordReader,
    as_text,
    text_of_parts,
)
from tracker.readers.source import Place, Source
from tracker.readers.strings import literal, substring, text_of
from tracker.readers.values import UNKNOWN, Array, Value, either, options

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\[.*?\])?(\+?)=", re.ASCII)
_SCRIPT_START = r"\s*(?:#!.*\b(?:ba)?sh\b|set -[euxo])"
_REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")


class _Written(NamedTuple):
    """One word. The grammar makes several nodes of some, as of one that goes on after a `\\`."""

    node: Node
    end: int


class SimpleCommands:
    def __init__(self, runner: Runner, source: Source, substitute: Substitute) -> None:
        self._runner = runner
        self._source = source
        self._substitute = substitute

    def run(self, node: Node, redirects: Sequence[Node], stdin: Word | None) -> None:
        runner = self._runner
        redirects = [*(each for each in node.children if each.type in _REDIRECTS), *redirects]
        nodes = [each for each in node.children if each.type not in (*_REDIRECTS, "comment")]
        words = self._words([*nodes, *(w for each in redirects for w in _arguments_in(each))])
        count = next((at for at, w in enumerate(words) if not self._is_assignment(w)), len(words))
        arguments = variants([self._split(word) for word in words[count:]])
        stdin = self.input_from(redirects) or stdin
        if count == len(words):
            for word in words:
                self._assign(word)
            return
        place = self._place(words[count].node, words[-1].end)
        # A shell refuses this, which the grammar does not. It follows a quote that is not closed.
        if self._source.text.startswith("}", place.start):
            runner.parsed.unparsed.append(place)
        names = [self._name_in(word) for word in words[:count]]
        hidden = {name: runner.variables.get(name, UNKNOWN) for name in names}
        exported = set(names) - runner.exported
        for word in words[:count]:
            self._assign(word)
        runner.exported |= exported
        for fields in arguments:
            runner.run(fields, place, stdin)
        runner.exported -= exported
        runner.variables.update(hidden)

    def assign(self, node: Node) -> None:
        self._assign(_Written(node, node.end_byte))

    def declare(self, node: Node) -> None:
        """`export`, `local`, `readonly`, `declare`, `typeset` and `unset`."""
        runner = self._runner
        keyword, *words = self._words(node.children)
        texts = [self._place(*word).text for word in words]
        flags = "".join(text for text in texts if text.startswith("-"))
        is_local = keyword.node.type in ("local", "declare", "typeset") and "g" not in flags
        for word in words:
            given = None if self._is_assignment(word) else self.value(*word)
            found = re.match(r"([A-Za-z_]\w*)(=|\Z)", text_of(given))
            if not (name := self._name_in(word) if given is None else found and found[1]):
                continue
            if is_local:
                runner.locals.setdefault(name, runner.variables.get(name, UNKNOWN))
            if keyword.node.type == "export" or "x" in flags:
                runner.exported.add(name)
            if given is None:
                self._assign(word)
            elif found and found[2]:
                runner.variables[name] = substring(given, found.end())
            elif keyword.node.type in ("unset", "local") and "f" not in flags:
                runner.variables[name] = ""
            if "n" in flags or "i" in flags:  # A reference, or arithmetic.
                runner.variables[name] = UNKNOWN

    def value(self, node: Node, end: int | None = None) -> Value:
        return as_text(text_of_parts(self._parts(node, node.start_byte, end or node.end_byte)))

    def lists(self, nodes: Iterable[Node]) -> list[Fields]:
        return variants([self._split(word) for word in self._words(nodes)])

    def input_from(self, redirects: Sequence[Node]) -> Word | None:
        """Run the substitutions in some redirections, and return the text that they feed in."""
        found = None
        for redirect in redirects:
            if redirect.type == "heredoc_redirect":
                found = self._heredoc(redirect)
                if found and self._is_script(found, redirects):
                    self._runner.run_script(found)
            elif targets := [n for n in redirect.named_children if n.type != "file_descriptor"]:
                value = self.value(targets[0])
                if redirect.type == "herestring_redirect":
                    found = Word(value, self._place(targets[0]))
        return found

    def _is_script(self, heredoc: Word, redirects: Sequence[Node]) -> bool:
        """Whether a heredoc is a script that is kept for later, in a file or a variable."""
        inner = [each for r in redirects for each in r.children_by_field_name("redirect")]
        files = [r.child_by_field_name("destination") for r in (*redirects, *inner)]
        return bool(re.match(_SCRIPT_START, text_of(options(heredoc.value)[0]))) or any(
            self._place(each).text.rstrip("\"'").endswith(".sh") for each in files if each
        )

    def _heredoc(self, redirect: Node) -> Word | None:
        named = {each.type: each for each in redirect.children}
        if not ((body := named.get("heredoc_body")) and (start := named.get("heredoc_start"))):
            return None
        place = self._place(body)
        if re.search(r"""['"\\]""", self._place(start).text):
            return Word(literal(place), place)
        parts = self._parts(body, body.start_byte, body.end_byte, "heredoc")
        return Word(as_text(text_of_parts(parts)), place)

    def _assign(self, word: _Written) -> None:
        node, variables = word.node, self._runner.variables
        if not (found := _ASSIGNMENT.match(self._source.text, node.start_byte, word.end)):
            self.value(*word)
            return
        name, index, appends = found.groups()
        given = node.child_by_field_name("value")
        if given and given.type == "array":
            items = self.lists(each for each in given.named_children if each.type != "comment")
            strings = [each for fields in items for each in fields.words]
            value = either(Words(list(map(_item, each.words)), each.complete) for each in items)
        else:
            value = as_text(text_of_parts(self._parts(node, found.end(), word.end)))
            strings = []
        if index or (given and given.type == "array"):
            assigned = [word.value for word in strings] if not index else [value]
            set_keys(variables, name, index, assigned, appends=bool(appends))
        earlier = variables.get(name, UNKNOWN)
        if index or (appends and given and given.type == "array"):
            value = bounded(for_each(lambda old: _appended(old, value, index), earlier, either))
        elif appends:
            value = concatenation([as_text(earlier), value])
        if not (given and given.type == "array"):
            strings = [Word(value, self._place(*word))]
        self._runner.parsed.strings.extend(strings)
        variables[name] = value

    def _words(self, nodes: Iterable[Node]) -> list[_Written]:
        words: list[_Written] = []
        for node in nodes:
            if words and self._source.text[words[-1].end : node.start_byte] in ("", "\\\n"):
                words[-1] = _Written(words[-1].node, node.end_byte)
            elif node.end_byte > node.start_byte:
                words.append(_Written(node, node.end_byte))
        return words

    def _split(self, word: _Written) -> list[Fields]:
        return split(self._parts(word.node, word.node.start_byte, word.end), self._place(*word))

    def _parts(self, node: Node, start: int, end: int, quoting: Quoting = "none") -> list[Part]:
        reader = WordReader(self._runner.variables, self._substitute, self._source, node, end)
        return reader.read(start, quoting)

    def _is_assignment(self, word: _Written) -> bool:
        return word.node.type == "variable_assignment" and bool(self._name_in(word))

    def _name_in(self, word: _Written) -> str:
        found = _ASSIGNMENT.match(self._source.text, word.node.start_byte, word.end)
        return found[1] if found else ""

    def _place(self, node: Node, end: int | None = None) -> Place:
        size = len(self._source.text)
        return Place(self._source, min(node.start_byte, size), min(end or node.end_byte, size))


def _arguments_in(redirect: Node) -> list[Node]:
    """The grammar puts the arguments that follow a redirection inside it."""
    if redirect.type == "file_redirect":
        return redirect.children_by_field_name("destination")[1:]
    return redirect.children_by_field_name("argument")


def _item(word: Word) -> Word:
    """The value of `[key]=value`."""
    found = re.match(r"\[[^][]*\]=", text_of(word.value))
    return Word(substring(word.value, found.end()), word.place) if found else word


def _appended(earlier: Value, more: Value, index: str | None) -> Value:
    array = as_array(earlier) if earlier != "" else Array(())
    if index:  # Any item may be the new one.
        items = [either([item, more]) for item in array.items] or [more]
        return Array(items, exact=False)
    return either(extended(array, as_array(each)) for each in options(more))
