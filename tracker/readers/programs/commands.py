"""The az commands that a program runs, as scripts."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import takewhile

from tree_sitter import Node

from tracker.readers.literals import written
from tracker.readers.programs import forms
from tracker.readers.programs.call_sites import Found, at_call_sites
from tracker.readers.programs.code import Code
from tracker.readers.programs.evaluator import Evaluator
from tracker.readers.programs.frames import Frame
from tracker.readers.programs.purposes import is_only_text
from tracker.readers.programs.reach import reached_by
from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Items,
    Option,
    Text,
    as_text,
    combined,
    concatenated,
    constant,
    given,
    join,
    texts_in,
)
from tracker.readers.scripts.commands import ClientPins, Script
from tracker.readers.source import Place
from tracker.readers.strings.assembled import AssembledSource, Piece
from tracker.readers.syntax.nodes import text_of
from tracker.readers.values import HOLE

_RUNS = re.compile(
    r"(?i)\w*(?:run|exec|spawn|shell|cmd|command)\w*|(?:check_)?call|check_output|popen|system|sh"
    r"|get(?:status)?output|start|processstartinfo|\w*\$"
)
_PULUMI_STEPS = ("create", "update", "delete")
_TESTING = r"(?:t|b|suite|s)\.Run$"
_STARTS_AZ = (
    r"(?:^|[\n;&|(]|\s(?:-c|/[cC])\s['\"]?)\s*(?:sudo\s+)?(?:\S*[/\\])?az(?:\.cmd|\.exe)?\s"
)
_UNKNOWN_IN_NAME = rf"""(?:\S*az\S*\s[a-z\s-]*?)?(?<!-)['"]?(?:{HOLE}|\$@)"""
_PLAIN_WORD = r"[\w./:=,@+-]+"


def scripts_in(evaluator: Evaluator, pins: ClientPins) -> Iterator[tuple[Script, Found[Text]]]:
    """Yield each command line that has az in it, as a script and as the string that it came from."""
    code = evaluator.code
    for node in reached_by(code, r"\baz\b"):
        form = code.form(node)
        if not isinstance(form, forms.Call) or node in code.called:
            continue
        if not _RUNS.fullmatch(code.method(form)[1]) or is_only_text(code, node):
            continue
        if re.match(_TESTING, text_of(form.callee)):
            continue
        seen = set()
        read = partial(_command_lines, evaluator, node, form)
        for found in at_call_sites(evaluator, node, read, _is_open):
            line, at, counts = found
            if counts and re.search(_STARTS_AZ, line.text) and line.pieces not in seen:
                seen.add(line.pieces)
                anchor = at if at != node else _statement_at(code, line.pieces[0].place)
                source = AssembledSource(_in_order(line, code.place(anchor)))
                yield Script(source, "shell", pins=pins), found


def _is_open(line: Text) -> bool:
    """Whether the program, or the words that name its command, are not all known."""
    known = line.text.partition(HOLE)[0].partition("$@")[0]
    return " -" not in known and bool(re.match(_UNKNOWN_IN_NAME, line.text))


def _command_lines(evaluator: Evaluator, node: Node, call: forms.Call, frame: Frame) -> list[Text]:
    name, place = evaluator.code.method(call)[1], evaluator.code.place(node)
    listed, named = evaluator.arguments(call.arguments, frame)
    items = listed.items[1:] if name == "CommandContext" else listed.items
    options = (thing for value in items for thing, _ in value if isinstance(thing, Entries))
    named = {**next(options, Entries()).entries, **named}
    first = named.get("args") or named.get("FileName") or (items[0] if items else ())
    rest = named.get("Arguments") or named.get("ArgumentList")
    # The call's own options come after the program's arguments.
    more = [*takewhile(lambda each: not any(type(t) is Entries for t, _ in each), items[1:])]
    is_program = all(not re.search(r"\s", each.text) for each in texts_in(first))
    if name == "Command" and (steps := [named[key] for key in _PULUMI_STEPS if key in named]):
        lines: Folded = [option for step in steps for option in step]
    elif not (is_program and any(texts_in(first)) and (rest or more)):
        lines = _line(first, place)
    elif rest or _holds_all_arguments(more[0]) or (len(more) == 1 and listed.exact):
        space = [Option(constant(" ", place))]
        lines = concatenated([first, space, _line(rest or more[0], place)], place)
    else:
        lines = _line([Option(Items((first, *more), listed.exact))], place)
    return _fullest([*texts_in(lines)])


def _holds_all_arguments(value: Folded) -> bool:
    return any(isinstance(t, Items) or (isinstance(t, Text) and " " in t.text) for t, _ in value)


def _line(command: Folded, place: Place) -> Folded:
    """A list of words becomes the line that a shell would split into them."""
    found: list[Option] = []
    for option in command:
        if isinstance(words := option.thing, Items):
            texts = [as_text(each, place) for each in words.items]
            found += given(combined(texts, place, partial(_quoted, words, place)), option.choices)
        else:
            found += as_text([option], place)
    return found


def _quoted(listed: Items, place: Place, *words: Text) -> Text:
    quote, parts = constant("'", place), []
    for word in words:
        if word.text == HOLE and not listed.exact:
            parts.append(constant('"$@"', place))
        elif re.fullmatch(_PLAIN_WORD, word.text):
            parts.append(word)
        else:
            pieces = tuple(Piece(text.replace("'", "'\\''"), at) for text, at in word.pieces)
            parts += [quote, Text(pieces, (word,)), quote]
        parts.append(constant(" ", place))
    return join(parts)


def _fullest(lines: Sequence[Text]) -> list[Text]:
    """Options that are added under conditions give a line for each combination. Keep the longest."""
    pieces = [set(line.pieces) for line in lines]
    return [
        line for line, own in zip(lines, pieces, strict=True) if not any(own < p for p in pieces)
    ]


def _statement_at(code: Code, place: Place) -> Node:
    node = code.node_at(place.start)
    outer = (
        each for each in code.ancestors(node) if each.type.endswith(("statement", "declaration"))
    )
    return next(outer, node)


def _in_order(line: Text, anchor: Place) -> list[Piece]:
    """What is written outside a statement counts as a value that is filled in there."""
    found, at = [], anchor.start
    for text, place in line.pieces:
        if text == place.text and at <= place.start and place.end <= anchor.end:
            found.append(Piece(text, place))
            at = place.end
        else:
            value = written(text, place) if text == place.text else text
            found.append(Piece(value, Place(anchor.source, at, at)))
    return found
