"""Commands that run another command or a script."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tracker.readers.scripts.commands import (
    POWERSHELLS,
    SHELLS,
    ClientPins,
    Language,
    Word,
    only_prints,
    program_name,
)
from tracker.readers.scripts.pins.versions import image_pins
from tracker.readers.strings import text_of

# For each, the options that take a value, and how many words then come before the command.
_WRAPPERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U --user --group --chdir", 0),
    "doas": ("-u -C", 0),
    "env": ("-u -C --unset --chdir", 0),
    "time": ("-f -o --format --output", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "xargs": ("-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs", 0),
    "watch": ("-n --interval", 0),
    "nice": ("-n --adjustment", 0),
    "stdbuf": ("-i -o -e", 0),
    "flock": ("-w -E --timeout", 1),
    "exec": ("-a", 0),
    **dict.fromkeys(("nohup", "command", "builtin", "setsid", "winpty", "coproc"), ("", 0)),
}
_CONTAINERS = ("docker", "podman", "nerdctl")
_RUNS_ITS_ARGUMENTS = (
    r"retr|run|exec|try|eval|time|wait|until|call|invoke|quiet|silent|backoff|^ssh$"
)
_TAKES_NAMES = (
    r"grep|^(?:which|command|type|hash|man|alias|complete|apt|apt-get|brew|pip3?|git|sed|test)$"
)


class Inline(NamedTuple):
    language: Language
    words: Sequence[Word]
    """Those that hold the script. With none, it is read from the standard input."""
    arguments: Sequence[Word] = ()


def wrapped(name: str, arguments: Sequence[Word]) -> Sequence[Word] | None:
    """The words that `sudo` or the like runs, which may start with `NAME=value`."""
    if name.startswith("python") and [w.value for w in arguments[:2]] == ["-m", "azure.cli"]:
        return [arguments[1]._replace(value="az"), *arguments[2:]]
    if name not in _WRAPPERS:
        return None
    with_value, operands = _WRAPPERS[name]
    at = 0
    while at < len(arguments) and (text := text_of(arguments[at].value)).startswith("-"):
        if name == "command" and text in ("-v", "-V"):
            return None
        at += 2 if text in with_value.split() else 1
    return arguments[at + operands :]


def inline_script(name: str, arguments: Sequence[Word]) -> Inline | None:
    """The script that a shell is given as text. One that is given a file has none."""
    if name not in (*SHELLS, *POWERSHELLS, "su"):
        return None
    texts = [text_of(word.value) for word in arguments]
    if name in POWERSHELLS:
        for at, text in enumerate(texts):
            if len(text) > 1 and "-command".startswith(text.lower()):
                return Inline("powershell", () if texts[at + 1 :] == ["-"] else arguments[at + 1 :])
        return Inline("powershell", ()) if all(t.startswith("-") for t in texts) else None
    for at, text in enumerate(texts):
        if re.fullmatch(r"-[a-z]*c[a-z]*", text):
            return Inline("shell", arguments[at + 1 : at + 2], arguments[at + 3 :])
        is_setting = at and re.fullmatch(r"-[a-z]*o", texts[at - 1])
        if not (text.startswith("-") or is_setting or name == "su" or "-s" in texts[:at]):
            return None
    return Inline("shell", ())


def in_container(name: str, arguments: Sequence[Word]) -> tuple[Sequence[Word], ClientPins] | None:
    """What `docker run`, `docker exec` or `kubectl exec` runs, if that is az or a shell."""
    texts = [text_of(word.value) for word in arguments]
    if name not in (*_CONTAINERS, "kubectl") or not {"run", "exec"} & set(texts[:6]):
        return None
    for at in range(2, len(texts)):
        is_program = program_name(texts[at]) in ("az", *SHELLS, *POWERSHELLS)
        if is_program and texts[at - 1] not in ("--name", "--entrypoint", "-v", "-w"):
            pins = {key: pin for w in arguments[:at] for key, pin in image_pins(w.value).items()}
            return arguments[at:], pins
    return None


def az_among(name: str, arguments: Sequence[Word]) -> Sequence[Word]:
    """The az command that is passed to a wrapper whose code is not at hand: `retry 3 az …`.

    It is one word if it is in quotes.
    """
    if only_prints(name) or re.search(_TAKES_NAMES, name):
        return ()
    runs = re.search(_RUNS_ITS_ARGUMENTS, name)
    texts = [text_of(word.value) for word in arguments]
    for at, text in enumerate(texts):
        if text == "az" and re.fullmatch(r"[a-z][a-z-]*", "".join(texts[at + 1 : at + 2])):
            has_option = any(each.startswith("-") for each in texts[at + 2 :])
            return arguments[at:] if runs or has_option else ()
        if runs and re.match(r"az [a-z][a-z-]* +[a-z-]", text):
            return arguments[at : at + 1]
    return ()
