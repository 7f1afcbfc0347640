"""Dockerfiles. Each stage is a job, which starts with the steps of the stage that it is built on."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import tree_sitter_containerfile
from tree_sitter import Language, Node, Parser

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.script_files import language_of_file
from tracker.readers.scripts.hosts.steps import (
    Context,
    Install,
    Job,
    Run,
    Texts,
    language_of,
    run_words,
)
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT, json_string, part, substituted
from tracker.readers.scripts.pins.versions import image_pins
from tracker.readers.source import Place
from tracker.readers.strings import literal

_BACKTICK_ESCAPES = r"(?i)(?:#.*\n)*?#\s*escape\s*=\s*`"
# Docker also drops the comments and empty lines that follow.
_CONTINUATION = r"{}[ \t]*\n(?:[ \t]*(?:#.*)?\n)*"
_VARIABLE = r"\$(?:(\w+)|\{(\w+)(?::?-([^{}]*))?\}|\{[^{}]*\})"
_QUOTES = r"""\A["']|["']\Z"""


@dataclass
class _Stage:
    context: Context
    steps: list[Run | Install] = field(default_factory=list)
    shell: str = "sh"
    starts: dict[str, Node] = field(default_factory=dict)
    """The last ENTRYPOINT and CMD."""


def docker_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    """The caller's `inputs` are build arguments."""
    yield from _Dockerfile(file, caller.inputs).jobs()


class _Dockerfile:
    def __init__(self, file: HostFile, arguments: Texts) -> None:
        self._file, self._arguments = file, arguments
        self._escape = "`" if re.match(_BACKTICK_ESCAPES, file.source.text) else "\\"
        self._before_stages = self._stage = _Stage(Context())
        self._named: dict[str, _Stage] = {}

    def jobs(self) -> Iterator[Job]:
        text = re.sub(rf"{re.escape(self._escape)}(?=[ \t]*\n)", r"\\", self._file.source.text)
        stages = []
        for node in _parser().parse(f"{text}\n".encode()).root_node.named_children:
            if node.type == "from_instruction":
                self._start_stage(node)
                stages.append(self._stage)
            else:
                self._instruction(node)
        for stage in stages or [self._stage]:
            self._stage = stage
            yield [*stage.steps, *self._start_command()]

    def _instruction(self, node: Node) -> None:
        stage = self._stage
        match node.type.removesuffix("_instruction"):
            case "arg" | "env":
                self._set(node)
            case "shell":
                stage.shell = next((word.text for word in self._words(node)), "sh")
            case "run":
                stage.steps += self._runs(node)
            case "copy" | "add":
                self._copy(node)
            case "entrypoint" | "cmd":
                stage.starts[node.type] = node
            case "onbuild" | "healthcheck":
                stage.steps += self._runs(node.named_children[-1]) if node.named_children else []

    def _start_stage(self, node: Node) -> None:
        known = self._before_stages.context.environment
        specs = _children(node, "image_spec")
        image = _filled(self._text(specs[0]), known) if specs else UNKNOWN_TEXT
        if base := self._named.get(image.text.lower()):
            self._stage = replace(base, steps=base.steps[:], starts={})
        else:
            self._stage = _Stage(Context(), [Install(image_pins(literal(image)))])
        for alias in _children(node, "image_alias"):
            self._named[self._text(alias).text.lower()] = self._stage

    def _set(self, node: Node) -> None:
        environment = dict(self._stage.context.environment)
        for pair in _children(node, "arg_pair", "env_pair"):
            text = self._text(pair)
            if not (found := re.match(r"([^\s=]+)(?:=|\s+|$)", text.text)):
                continue
            name, written = found[1], part(text, found.end())
            value = substituted(written, _QUOTES, lambda _: "")
            if not written.text.startswith("'"):
                value = _filled(value, environment)
            if pair.type == "arg_pair" and found[0] == name:
                value = self._before_stages.context.environment.get(name, UNKNOWN_TEXT)
            environment[name] = (
                self._arguments.get(name, value) if pair.type == "arg_pair" else value
            )
        self._stage.context = replace(self._stage.context, environment=environment)

    def _runs(self, node: Node) -> Iterator[Run]:
        context, language = self._stage.context, language_of(self._stage.shell) or "shell"
        if words := self._words(node):
            yield run_words(words, context)
        for command in _children(node, "shell_command"):
            code, blocks = self._text(command), _children(node, "heredoc_block")
            if blocks and re.fullmatch(r"(?:(?:/\S*/)?(?:ba)?sh +(?:-\w+ +)*)?<<\S+\s*", code.text):
                body = self._heredoc(blocks[0])
                named = language_of_file("", body.text)
                if named or not body.text.startswith("#!"):
                    self._file.mark_read(body)
                    yield Run(body, named or language, context)
            else:
                place = self._place(command.start_byte, (blocks or [command])[-1].end_byte)
                self._file.mark_read(place)
                yield Run(place if blocks else code, language, context)

    def _copy(self, node: Node) -> None:
        """A script that a later step runs is looked for where it was copied from."""
        context = self._stage.context
        paths = [word.text for word in self._words(node)] or [
            _filled(self._text(path), context.environment).text for path in _children(node, "path")
        ]
        for body in map(self._heredoc, _children(node, "heredoc_block")):
            if language := language_of_file("".join(paths[-1:]), body.text):
                self._file.mark_read(body)
                self._stage.steps.append(Run(body, language, context))
        found = [folder for path in paths[:-1] if (folder := self._folder_of(path))]
        folders = tuple(dict.fromkeys((*found, *context.folders)))
        self._stage.context = replace(context, folders=folders)

    def _folder_of(self, source: str) -> Path | None:
        """The build's context is not known. It is the Dockerfile's folder or one above."""
        files, folders = self._file.files, self._file.folders
        if "*" in source:
            source = source.partition("*")[0].rpartition("/")[0]
        file = files.find(source, folders)
        return file.parent if file else files.find_folder(source, folders)

    def _start_command(self) -> Iterator[Run]:
        starts = self._stage.starts
        nodes = [
            starts[key] for key in ("entrypoint_instruction", "cmd_instruction") if key in starts
        ]
        words = [self._words(node) for node in nodes]
        if len(words) == 2 and all(words):
            yield run_words(words[0] + words[1], self._stage.context)
            # An entry point that is a script usually ends by running its arguments.
            nodes = nodes[1:] if not language_of(words[0][0].text) else []
        for node in nodes:
            yield from self._runs(node)

    def _words(self, node: Node) -> list[Place]:
        """Those of the JSON form."""
        words: list[Place] = []
        for array in _children(node, "json_string_array"):
            self._file.mark_read(self._place(array.start_byte, array.end_byte))
            strings = _children(array, "json_string")
            words += (json_string(self._place(each.start_byte, each.end_byte)) for each in strings)
        return words

    def _heredoc(self, block: Node) -> Place:
        ends = [end.start_byte for end in _children(block, "heredoc_end")] or [block.end_byte]
        return self._place(min(block.start_byte + 1, ends[0]), ends[0])

    def _text(self, node: Node) -> Place:
        place = self._place(node.start_byte, node.end_byte)
        return substituted(place, _CONTINUATION.format(re.escape(self._escape)), lambda _: "")

    def _place(self, start: int, end: int) -> Place:
        source = self._file.source
        start, end = (min(source.from_utf8(at), len(source.text)) for at in (start, end))
        return Place(source, start, end)


def _filled(text: Place, known: Texts) -> Place:
    def value(found: re.Match[str]) -> Place:
        named = known.get(found[1] or found[2], UNKNOWN_TEXT)
        is_unset = named is UNKNOWN_TEXT or not named.text
        return (
            part(text, *found.span(3)) if is_unset and found[3] and "$" not in found[3] else named
        )

    return substituted(text, _VARIABLE, value)


def _children(node: Node, *types: str) -> list[Node]:
    return [child for child in node.named_children if child.type in types]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_containerfile.language()))
