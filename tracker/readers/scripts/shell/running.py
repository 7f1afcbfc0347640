"""Running one command: a builtin, a function, a wrapper or a program."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from tracker.readers.scripts.commands import (
    ClientPins,
    Command,
    Parsed,
    Script,
    Word,
    program_name,
)
from tracker.readers.scripts.shell import wrappers
from tracker.readers.scripts.shell.builtins import printed, set_by_builtin
from tracker.readers.scripts.shell.splitting import Fields
from tracker.readers.scripts.shell.variables import (
    ANY_ITEMS,
    ARGUMENTS,
    Variables,
    Words,
    concatenation,
)
from tracker.readers.source import Place, Source
from tracker.readers.strings import substring, text_of
from tracker.readers.strings.assembled import source_of
from tracker.readers.values import HOLE, UNKNOWN, Array, Value, options

_MOST_COMMANDS = 20_000
"""Past this, a function is read once more for any arguments, and not at each call."""
_MOST_NESTING = 12
_MOST_SCRIPTS = 8
_AZ_VARIABLE = r'(?i)"?\$\{?(?:az|azure_?cli)(?:_?(?:cli|cmd|bin|path|exe))?\}?"?'

_Input = Word | None


class Function:
    def __init__(self, run: Callable[[], None]) -> None:
        self.run = run
        self.is_called = False
        self.is_running = False
        self.is_passed_over = False
        """Some call of it was not followed."""

    @property
    def is_unread(self) -> bool:
        return self.is_passed_over or not self.is_called


class Runner:
    """The state of a running shell, and all that it has been seen to run."""

    def __init__(self, script: Script, walk: Callable[["Runner", Source], None]) -> None:
        given = Array(script.arguments, exact=False)
        self.variables: Variables = {**script.environment, ARGUMENTS: given}
        self.exported = set(script.environment)
        self.locals: Variables = {}
        """What the running function's local variables hide."""
        self.output: list[Value] = []
        """What each command of the current substitution has printed."""
        self._scripts: list[Script] = []
        self.parsed = Parsed([], [], [], self._scripts)
        self._functions: dict[str, Function] = {}
        self._defined: list[Function] = []
        self.depth = 0
        """How deep the current statement lies, through calls too."""
        self._walk = walk
        self._pins: ClientPins = {}
        self._commands = 0
        self._nesting = 0
        self._az_commands = 0

    @property
    def _is_past_limit(self) -> bool:
        return self._commands > _MOST_COMMANDS

    @contextmanager
    def subshell(self) -> Iterator[None]:
        outer, hidden = self.variables, self.locals
        self.variables, self.locals = dict(outer), {}
        yield
        self.variables, self.locals = outer, hidden

    def run(self, fields: Fields, place: Place, stdin: _Input, *, functions: bool = True) -> None:
        if not fields.words:
            return
        self._commands += 1
        if self._nesting > _MOST_NESTING:
            self.parsed.unparsed.append(place)
            return
        self._nesting += 1
        first, *arguments = fields.words
        is_az = first.value is UNKNOWN and re.fullmatch(_AZ_VARIABLE, first.place.text)
        for name in ["az"] if is_az else dict.fromkeys(map(text_of, options(first.value))):
            command = Command(name, tuple(arguments), _shown_at(fields, place), fields.complete)
            if functions and name in self._functions:
                self._call(command, stdin)
            else:
                self._run(command, stdin)
        self._nesting -= 1

    def define(self, name: str, function: Function) -> None:
        self._functions[name] = function
        self._defined.append(function)

    def run_script(self, text: Word) -> None:
        """Read a script that runs later or elsewhere, with none of this one's variables."""
        outer = self.output, self._functions
        self.output, self._functions = [], {}
        with self.subshell():
            self.variables = {ARGUMENTS: ANY_ITEMS}
            self._run_text([text])
        self.output, self._functions = outer

    def run_unread_functions(self) -> None:
        """Another script may call them, with any arguments. Callers come below what they call."""
        done: set[Function] = set()
        while pending := [each for each in self._defined if each.is_unread and each not in done]:
            for function in reversed(pending):
                if function.is_unread:
                    done.add(function)
                    with self.subshell():
                        self._enter(function, ANY_ITEMS)

    def _run(self, command: Command, stdin: _Input) -> None:
        name, arguments = program_name(command.name), command.arguments
        if (inner := wrappers.wrapped(name, arguments)) is not None:
            # xargs adds arguments of its own, unless it fills in those that are there.
            adds = name == "xargs" and not any(text_of(w.value)[:2] == "-I" for w in arguments)
            self._run_wrapped(
                inner, command._replace(complete=command.complete and not adds), stdin
            )
        elif name in ("eval", "trap"):
            self._run_text(arguments if name == "eval" else arguments[:1])
        elif name == "alias":
            for word in arguments:
                if found := re.match(r"[\w.-]+=(?=az [a-z])", text_of(word.value)):
                    text = concatenation([substring(word.value, found.end()), ' "$@"'])
                    self.run_script(Word(text, word.place))
        elif inline := wrappers.inline_script(name, arguments):
            self._run_inline(inline, stdin)
        elif not set_by_builtin(command, stdin, self.variables):
            self._record(command, stdin)
            self.output.append(printed(command, stdin))
            if container := wrappers.in_container(name, arguments):
                outer, self._pins = self._pins, container[1]
                self._run_wrapped(container[0], command, stdin)
                self._pins = outer
            elif name == "ssh" and stdin:
                self.run_script(stdin)
            elif name != "az":
                self._run_az_among(command, stdin)

    def _environment(self) -> Variables:
        return {name: self.variables.get(name, UNKNOWN) for name in self.exported}

    def _record(self, command: Command, stdin: _Input) -> None:
        self._az_commands += program_name(command.name) == "az"
        environment = self._environment()
        self.parsed.commands.append(
            command._replace(environment=environment, pins=self._pins, stdin=stdin)
        )

    def _run_wrapped(self, words: Sequence[Word], wrapper: Command, stdin: _Input) -> None:
        with self.subshell():
            while words and (found := re.match(r"(\w+)=", text_of(words[0].value))):
                self.variables[found[1]] = substring(words[0].value, found.end())
                self.exported.add(found[1])
                words = words[1:]
            if wrapper.name == "watch" and len(words) == 1:
                self._run_text(words)
            else:
                fields = Fields(list(words), wrapper.complete)
                self.run(fields, wrapper.place, stdin, functions=wrapper.name == "time")

    def _run_az_among(self, command: Command, stdin: _Input) -> None:
        words = wrappers.az_among(program_name(command.name), command.arguments)
        if len(words) == 1:
            self._run_text(words)
        elif words:
            self._run_wrapped(words, command, stdin)

    def _run_inline(self, inline: wrappers.Inline, stdin: _Input) -> None:
        words = inline.words or ([stdin] if stdin else [])
        if inline.language == "powershell":
            environment = self._environment()
            for source in _sources(words):
                self._scripts.append(Script(source, "powershell", environment, self._pins))
            self.output.append(UNKNOWN)
            return
        with self.subshell():
            self.variables[ARGUMENTS] = Words(inline.arguments, exact=False)
            self._run_text(words)

    def _run_text(self, words: Sequence[Word]) -> None:
        for source in _sources(words):
            if self._is_past_limit:
                self.parsed.unparsed.append(Place(source, 0, len(source.text)))
            else:
                self._walk(self, source)

    def _call(self, command: Command, stdin: _Input) -> None:
        function, before = self._functions[command.name], self._az_commands
        if function.is_running or self._is_past_limit or self._nesting > _MOST_NESTING - 4:
            function.is_passed_over |= not function.is_running
            self.output.append(UNKNOWN)
        else:
            self._enter(function, Words(command.arguments, command.complete))
        if self._az_commands == before:
            self._record(command, stdin)
            self._run_az_among(command, stdin)

    def _enter(self, function: Function, arguments: Array) -> None:
        outer, self.locals = self.locals, {ARGUMENTS: self.variables[ARGUMENTS]}
        self.variables[ARGUMENTS] = arguments
        function.is_called = function.is_running = True
        function.run()
        function.is_running = False
        self.variables.update(self.locals)
        self.locals = outer


def _sources(words: Sequence[Word]) -> Iterator[Source]:
    """The scripts that some words may make, when they are joined with spaces."""
    ways = [options(word.value) for word in words]
    for number in range(min(max(map(len, ways), default=0), _MOST_SCRIPTS)):
        chosen = [(each[number % len(each)], w.place) for each, w in zip(ways, words, strict=True)]
        if any(text_of(value).strip(f"{HOLE} ") for value, _ in chosen):
            yield source_of(chosen)


def _shown_at(fields: Fields, place: Place) -> Place:
    """Where the command's first argument is written, which for a wrapper is at its call."""
    if len(fields.words) < 2:
        return place
    name, first, last = (fields.words[at].place for at in (0, 1, -1))
    adjoins = name.source is first.source and 0 <= first.start - name.end <= 80
    start = name if adjoins and ";" not in name.source.text[name.end : first.start] else first
    if start.source is place.source and place.start <= start.start < place.end:
        return Place(place.source, start.start, place.end)
    on_one_line = last.source is first.source and last.start >= first.start
    on_one_line = on_one_line and "\n" not in first.source.text[first.start : last.end]
    return Place(start.source, start.start, last.end if on_one_line else first.end)
