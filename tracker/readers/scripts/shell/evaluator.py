"""Walking a script's statements in order. Every branch is read, whether or not it can run."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from tracker.readers.scripts.commands import Parsed, Script, Word
from tracker.readers.scripts.shell.conditions import decide, matches
from tracker.readers.scripts.shell.running import Function, Runner
from tracker.readers.scripts.shell.simple_commands import SimpleCommands
from tracker.readers.scripts.shell.syntax import parse_shell
from tracker.readers.scripts.shell.variables import (
    ANY_ITEMS,
    ARGUMENTS,
    Variables,
    after_branches,
    any_of,
)
from tracker.readers.source import Place, Source
from tracker.readers.strings import substring, text_of
from tracker.readers.strings.assembled import AssembledSource, Piece
from tracker.readers.values import UNKNOWN, Value, either, options

_DEEPEST = 60
_WORDS = ("string", "concatenation", "expansion")


def parse(script: Script) -> Parsed:
    runner = Runner(script, _walk)
    _walk(runner, script.source)
    runner.run_unread_functions()
    runner.parsed.commands.sort(key=lambda each: each.place.source.position(each.place.start))
    return runner.parsed


def _walk(runner: Runner, source: Source) -> None:
    syntax = parse_shell(source.text)
    size = len(source.text)
    runner.parsed.unparsed.extend(Place(source, a, min(b, size)) for a, b in syntax.unparsed)
    walker = _Walker(runner, source)
    for statement in syntax.statements:
        before = None if syntax.is_whole else dict(runner.variables)
        walker.statement(statement)
        if before is not None:
            kept = {name: value for name, value in before.items() if name in runner.variables}
            earlier = runner.variables | kept
            runner.variables = after_branches([earlier, runner.variables], statement.start_byte)


class _Walker:
    def __init__(self, runner: Runner, source: Source) -> None:
        self._runner = runner
        self._source = source
        self._simple = SimpleCommands(runner, source, self._output_of)

    def statement(
        self, node: Node, redirects: Sequence[Node] = (), stdin: Word | None = None
    ) -> None:
        runner = self._runner
        if runner.depth > _DEEPEST:
            runner.parsed.unparsed.append(self._place(node))
            return
        runner.depth += 1
        match node.type:
            case "command":
                self._simple.run(node, redirects, stdin)
            case "list":
                self._list(node, redirects)
            case "pipeline":
                self._pipeline(node.named_children, redirects, stdin)
            case "redirected_statement":
                self._redirected(node, stdin)
            case _:
                self._simple.input_from(redirects)
                self._block(node)
        runner.depth -= 1

    def _block(self, node: Node) -> None:
        match node.type:
            case "variable_assignment":
                self._simple.assign(node)
            case "declaration_command" | "unset_command":
                self._simple.declare(node)
            case "if_statement":
                self._choose(node, self._if_branches(node))
            case "case_statement":
                self._choose(node, self._case_branches(node))
            case "for_statement" | "while_statement" | "c_style_for_statement":
                self._loop(node)
            case "function_definition":
                self._define(node)
            case "subshell":
                with self._runner.subshell():
                    self._all(node.named_children)
            case kind if kind in _WORDS:
                self._simple.value(node)
            case _:
                self._all(node.named_children)

    def _all(self, nodes: Sequence[Node]) -> None:
        for node in nodes:
            self.statement(node)

    def _output_of(self, code: Node | Place) -> Value:
        runner = self._runner
        outer, runner.output = runner.output, []
        with runner.subshell():
            if isinstance(code, Node):
                self._all(code.named_children)
            elif code.text.strip() and runner.depth < _DEEPEST:
                runner.depth += 4
                _walk(runner, AssembledSource([Piece(code.text, code)]))
                runner.depth -= 4
        printed, runner.output = runner.output, outer
        if len(printed) != 1:
            return UNKNOWN
        text = text_of(printed[0])
        return substring(printed[0], 0, len(text.rstrip("\n"))) if "\n" in text else printed[0]

    def _redirected(self, node: Node, stdin: Word | None) -> None:
        # After a loop or an `if`, a here-string is not in the grammar's field for redirections.
        redirects = [each for each in node.children if each.type.endswith("_redirect")]
        # The grammar puts the rest of a heredoc's line inside its redirection.
        rest = [each for redirect in redirects for each in redirect.named_children]
        piped = [n for each in rest if each.type == "pipeline" for n in each.named_children]
        printed = len(self._runner.output)
        if not (body := node.child_by_field_name("body")):
            self._simple.input_from(redirects)
        elif piped:
            self._pipeline(piped, (), self._stage(body, redirects, stdin))
        else:
            self.statement(body, redirects, stdin)
        if any(self._place(each).text.startswith((">", "1>", "&>")) for each in redirects):
            del self._runner.output[printed:]
        self._all([each for r in redirects for each in r.children_by_field_name("right")])

    def _pipeline(self, stages: list[Node], redirects: Sequence[Node], stdin: Word | None) -> None:
        for stage in stages:
            stdin = self._stage(stage, redirects if stage == stages[-1] else (), stdin)
        self._runner.output.append(stdin.value if stdin else UNKNOWN)

    def _stage(self, node: Node, redirects: Sequence[Node], stdin: Word | None) -> Word | None:
        runner = self._runner
        outer, runner.output = runner.output, []
        with runner.subshell():
            self.statement(node, redirects, stdin)
        printed, runner.output = runner.output, outer
        return Word(printed[0], self._place(node)) if len(printed) == 1 else None

    def _list(self, node: Node, redirects: Sequence[Node]) -> None:
        """`a && b || c`, which the grammar nests as deep as it is long."""
        runner, steps = self._runner, []
        while node.type == "list" and len(inner := _without_comments(node.children)) == 3:
            steps.append((inner[1].type, inner[2]))
            node = inner[0]
        self._all(node.named_children if node.type == "list" else [node])
        status = decide(node, self._simple.value)
        outcomes = []
        for left, (operator, step) in reversed(list(enumerate(steps))):
            before = dict(runner.variables)
            self.statement(step, () if left else redirects)
            if status is not None and status != (operator == "&&"):
                runner.variables = before
                continue
            if status is None:
                outcomes.append(before)
            # An assignment succeeds.
            is_assignment = status is not None and step.type == "variable_assignment"
            status = True if is_assignment else None
        runner.variables = after_branches([*outcomes[-8:], runner.variables], self._spelling(node))

    def _if_branches(self, node: Node) -> Iterator[tuple[bool | None, list[Node]]]:
        clauses = [each for each in node.children if each.type in ("elif_clause", "else_clause")]
        for clause in (node, *clauses):
            inner = [each for each in clause.children if each not in clauses]
            then = next((at for at, each in enumerate(inner) if each.type == "then"), 0)
            tests = [each for each in inner[:then] if each.is_named]
            self._all(tests)
            holds = decide(tests[-1], self._simple.value) if tests else True
            yield holds, [each for each in inner[then:] if each.is_named]

    def _case_branches(self, node: Node) -> Iterator[tuple[bool | None, list[Node]]]:
        subject = node.child_by_field_name("value")
        value = self._simple.value(subject) if subject else UNKNOWN
        for item in node.named_children:
            if item != subject:
                nodes = item.children_by_field_name("value")
                patterns = [self._simple.value(each) for each in nodes]
                holds = True if "*" in patterns else matches(value, patterns)
                yield holds, [each for each in item.named_children if each not in nodes]

    def _choose(self, node: Node, branches: Iterator[tuple[bool | None, list[Node]]]) -> None:
        runner, is_decided = self._runner, False
        outcomes: list[Variables] = []
        for holds, body in branches:
            before = dict(runner.variables)
            self._all(body)
            exits = body and re.match(r"exit\b", self._place(body[-1]).text)
            if holds is not False and not (is_decided or exits):
                outcomes.append(runner.variables)
            is_decided |= holds is True
            runner.variables = before
        if not (is_decided and outcomes):
            outcomes.append(runner.variables)
        runner.variables = after_branches(outcomes, self._spelling(node))

    def _loop(self, node: Node) -> None:
        runner, text = self._runner, self._place(node).text
        name, listed = node.child_by_field_name("variable"), node.children_by_field_name("value")
        items = self._simple.lists(listed) if listed else None
        before = dict(runner.variables)
        # The body is read once, so what it changes may already have changed when it starts.
        for changed in {*re.findall(r"(?<![\w-])(\w+)(?:=|\+\+)", text)} & before.keys():
            if not re.search(rf"\b{changed}=[\"']?(?:[\w. -]*[\"']?\s|\$\{{?{changed}\b)", text):
                runner.variables[changed] = either([before[changed], UNKNOWN])
        if re.search(r"\bshift\b", text):
            runner.variables[ARGUMENTS] = ANY_ITEMS
        if name:
            values = [word.value for fields in items or () for word in fields.words]
            is_whole = items and all(fields.complete for fields in items)
            values = [_unless_pattern(each) for value in values for each in options(value)]
            if not is_whole:
                values.append(UNKNOWN)
            runner.variables[self._place(name).text] = any_of(values)
        self._all([each for each in node.named_children if each not in (name, *listed)])
        runner.variables = after_branches([before, runner.variables], self._spelling(node))

    def _define(self, node: Node) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name and body:
            self._runner.define(self._place(name).text, Function(partial(self.statement, body)))

    def _spelling(self, node: Node) -> object:
        return self._source.position(node.start_byte)

    def _place(self, node: Node) -> Place:
        return Place(self._source, node.start_byte, min(node.end_byte, len(self._source.text)))


def _without_comments(nodes: list[Node]) -> list[Node]:
    return [node for node in nodes if node.type != "comment"]


def _unless_pattern(item: Value) -> Value:
    """`*.json` and `{1..3}` stand for other words."""
    return UNKNOWN if re.search(r"\*|\{.*(?:,|\.\.).*\}", text_of(item)[:200]) else item
