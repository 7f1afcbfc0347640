"""The builtins that set variables or print their arguments."""

import re

from tracker.readers.choices import for_each
from tracker.readers.scripts.commands import Command, Word
from tracker.readers.scripts.shell.variables import (
    ANY_ITEMS,
    ARGUMENTS,
    Variables,
    Words,
    as_array,
    concatenation,
    part_of,
)
from tracker.readers.strings import substring, text_of
from tracker.readers.values import UNKNOWN, Value, either

_READERS = ("read", "mapfile", "readarray", "getopts", "let")


def set_by_builtin(command: Command, stdin: Word | None, variables: Variables) -> bool:
    """Apply a builtin that changes variables. Return False for any other command."""
    texts = [text_of(word.value) for word in command.arguments]
    if command.name == "read" and stdin and "" in texts and re.search(r"d  \w+\Z", " ".join(texts)):
        variables[texts[-1]] = stdin.value  # With `-d ''` it takes a whole heredoc.
    elif command.name in _READERS:
        for text in texts:
            if found := re.match(r"([A-Za-z_]\w*)(?:\Z|[-+*/]?=|\+\+|--)", text):
                variables[found[1]] = UNKNOWN
    elif command.name == "printf" and texts[:1] == ["-v"] and texts[1:]:
        variables[texts[1]] = _formatted([word.value for word in command.arguments[2:]])
    elif command.name == "shift":
        count = texts[0] if texts else "1"
        shifted = for_each(lambda each: _shifted(each, count), variables[ARGUMENTS], either)
        variables[ARGUMENTS] = shifted
    elif command.name == "set":
        if "--" in texts:
            given = command.arguments[texts.index("--") + 1 :]
            is_known = command.complete and all(word.value is not UNKNOWN for word in given)
            variables[ARGUMENTS] = Words(given, is_known)
    else:
        return command.name in (":", "true", "return", "exit", "cd")
    return True


def printed(command: Command, stdin: Word | None) -> Value:
    """What `echo` or `cat <<EOF` gives to a substitution or a pipe."""
    values = [word.value for word in command.arguments]
    if command.name in ("which", "command") and values:
        return values[-1]
    if command.name == "cat" and stdin and not values:
        return stdin.value
    if command.name == "printf" and command.complete:
        return _formatted(values)
    if command.name != "echo" or not command.complete:
        return UNKNOWN
    values = values[1:] if values and values[0] in ("-n", "-e") else values
    return concatenation([each for value in values for each in (" ", value)][1:])


def _formatted(arguments: list[Value]) -> Value:
    """What `printf` makes of a format that has one `%s` for each argument."""
    pattern, *values = arguments or [UNKNOWN]
    text = text_of(pattern).removesuffix("\\n")
    slots = [found.start() for found in re.finditer("%", text)]
    if len(slots) != len(values) or text.count("%s") != len(slots):
        return UNKNOWN
    parts, start = [], 0
    for slot, value in zip(slots, values, strict=True):
        parts += [substring(pattern, start, slot), value]
        start = slot + 2
    return concatenation([*parts, substring(pattern, start, len(text))])


def _shifted(arguments: Value, count: str) -> Value:
    if not re.fullmatch(r"[0-9]{1,3}", count):
        return ANY_ITEMS
    return part_of(as_array(arguments), int(count))
