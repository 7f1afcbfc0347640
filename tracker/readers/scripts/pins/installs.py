"""The releases of the az CLI and of Python's management packages that a command installs."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from tracker.model.releases import Pin
from tracker.model.usage import Usage
from tracker.readers.scripts.commands import Command, only_prints, program_name
from tracker.readers.scripts.pins.versions import AZ, PinChanges, specifier_pin, version_pin
from tracker.readers.sdks.names import canonical, tool_of
from tracker.readers.strings import substring, text_of
from tracker.readers.values import Value, options

_PYTHON = r"pip[\d.]*|pipx|pipenv|python[\d.]*|py|uv|poetry"
_SYSTEM = (
    r"apt(?:-get|itude)?|yum|t?dnf|microdnf|zypper|apk|brew|conda|(?:micro)?mamba"
    r"|choco|winget|scoop|asdf|mise"
)
_VERBS = frozenset(("install", "reinstall", "add", "upgrade", "downgrade", "use", "global", "set"))
_REQUIREMENT = r"(?i)azure[-_]cli(?:\[[\w,]*\])?\s*(?=[=<>~!]|$)"
_MANAGEMENT = r"(?i)(azure[-_]mgmt[\w-]*)(?:\[[\w,]*\])?\s*(?=[=<>~!])"
# `azure-cli=2.81.0-1~jammy` for apt, `azure-cli-2.81.0-1.el9` for yum, `azure-cli@2.81.0` for mise.
_PACKAGE = r"(?i)(?:azure-cli|Microsoft\.AzureCLI)(?:$|==?|@|-(?![a-z]))"
_INSTALLER = r"(?i)/azure-cli[-_](?=.*\.(?:msi|deb|rpm|zip)$)"
_NEWEST = r"(?i)aka\.ms/InstallAzureCLI"


def installed_by(commands: Iterable[Command]) -> PinChanges:
    """The last install counts."""
    pins = [pin for command in commands for pin in _cli_installs(command)]
    return {AZ: pins[-1]} if pins else {}


def _cli_installs(command: Command) -> Iterator[Pin | None]:
    """Yield the pin if a command installs the CLI, or None if that is the newest or is not known."""
    program = program_name(command.name)
    words = [word.value for word in command.arguments]
    texts = list(map(text_of, words))
    installs = not _VERBS.isdisjoint(texts)
    if installs and re.fullmatch(_PYTHON, program):
        yield from (specifier_pin(rest) for _, rest in _after(_REQUIREMENT, words))
    elif installs and re.fullmatch(_SYSTEM, program):
        for number, rest in _after(_PACKAGE, words):
            yield version_pin(rest if text_of(rest) else _version_apart(words, number))
    elif program == "az":
        yield from [None] if texts[:1] == ["upgrade"] else ()
    elif not only_prints(program):
        for word, text in zip(words, texts, strict=True):
            if found := re.search(_INSTALLER, text):
                yield version_pin(substring(word, found.end(), text.rindex(".")))
            elif re.search(_NEWEST, text):
                yield None


def installed_packages(command: Command, root: str) -> Iterator[Usage]:
    """Those that pip is given with a version. Any other is seen through its imports."""
    texts = (text_of(word.value) for word in command.arguments)
    if not re.fullmatch(_PYTHON, program_name(command.name)) or _VERBS.isdisjoint(texts):
        return
    for value, place in (
        (v, word.place) for word in command.arguments for v in options(word.value)
    ):
        if (found := re.match(_MANAGEMENT, text_of(value))) and (tool := tool_of(found[1])):
            name, pin = canonical(found[1]), specifier_pin(substring(value, found.end()))
            if pin:
                yield Usage(tool, name, root, place.location(name), pin, name, complete=False)


def requirements_files(command: Command) -> Iterator[Value]:
    """The files that a command gives to `pip install -r`."""
    words = [word.value for word in command.arguments]
    if re.fullmatch(_PYTHON, program_name(command.name)):
        for option, value in pairwise(words):
            if text_of(option) in ("-r", "--requirement"):
                yield value


def _after(pattern: str, words: Sequence[Value]) -> Iterator[tuple[int, Value]]:
    """The number of each word that starts with a pattern, and the rest of that word."""
    for number, word in enumerate(words):
        for each in options(word):
            if found := re.match(pattern, text_of(each)):
                yield number, substring(each, found.end())


def _version_apart(words: Sequence[Value], package: int) -> Value:
    """After an option, as for Chocolatey and winget, or after the package, as for asdf."""
    for number, rest in _after(r"--version(?:=|$)|-v$", words):
        return rest if text_of(rest) else next(iter(words[number + 1 :]), None)
    return next(iter(words[package + 1 :]), None)
