"""What every host makes of its file: jobs, which are steps that run in turn on one machine."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from tracker.readers.scripts.commands import POWERSHELLS, SHELLS, ClientPins, Language
from tracker.readers.scripts.hosts.text import between, joined_by, made_up, substituted
from tracker.readers.scripts.pins.versions import PinChanges
from tracker.readers.source import Place

Texts = Mapping[str, Place]

_SHELL = "|".join(SHELLS)
_POWERSHELL = "|".join(POWERSHELLS)


@dataclass(frozen=True)
class Context:
    """Where a step runs, and what it passes to a script file or a template."""

    environment: Texts = field(default_factory=dict)
    pins: ClientPins = field(default_factory=dict)
    folders: tuple[Path, ...] = ()
    """Where a relative path may start, the most likely first."""
    inputs: Texts = field(default_factory=dict)


class Run(NamedTuple):
    code: Place
    language: Language
    context: Context
    own_pins: PinChanges = {}
    """What the step itself asks for, whatever is installed."""


class Call(NamedTuple):
    """A step that runs a script file, a template, a composite action or another workflow."""

    file: Path
    context: Context
    own_pins: PinChanges = {}


class Include(NamedTuple):
    """A file that was read as part of this one."""

    file: Path


class Install(NamedTuple):
    """What the machine gets without a script: an image, a package or a dev container's feature."""

    pins: PinChanges


Step = Run | Call | Include | Install
Job = Sequence[Step]


def language_of(program: str) -> Language | None:
    """`program` may have a folder and arguments: `/usr/bin/env bash -e {0}`."""
    found = re.match(
        rf"(?i)\s*(?:\S*[/\\])?(?:env\s+(?:-\S+\s+)*)?(?:{_SHELL}|({_POWERSHELL}))(?:\.exe)?(?!\S)",
        program,
    )
    return None if not found else "powershell" if found[1] else "shell"


def run_words(words: Sequence[Place], context: Context) -> Run:
    """A program and its arguments, which no shell splits."""
    language = language_of(words[0].text) if words else None
    for number, word in enumerate(words[:-1] if language else ()):
        if language == "shell" and re.fullmatch(r"-[a-z]*c[a-z]*", word.text):
            return Run(words[number + 1], language, context)
        if language == "powershell" and word.text.lower() in ("-c", "-command"):
            return Run(joined_by(" ", words[number + 1 :]), language, context)
    return Run(joined_by(" ", map(_quoted, words)) if words else made_up(""), "shell", context)


def _quoted(word: Place) -> Place:
    if re.fullmatch(r"[\w./:=@,+-]+", word.text):
        return word
    return between("'", substituted(word, "'", lambda _: "'\\''"), "'")
