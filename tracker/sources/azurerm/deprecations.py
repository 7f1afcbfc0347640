"""What a deprecation message says: the successor, or that the argument does nothing."""

import re
from collections.abc import Collection

_CUE = re.compile(
    r"in favou?r of|(?:renamed|moved|changed) to|(?:replaced|super[sc]eded) (?:by|with)"
    r"|\b(?:use|using|switch to|migrate to)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"""[`'"]([a-z][\w.]*)[`'"]|\b([a-z][a-z0-9]*(?:[_.][a-z0-9]+)+)\b""")
_RENAME = re.compile(r"renamed|favou?r|super[sc]eded|replaced", re.IGNORECASE)
_INDEX = re.compile(r"\.\d+(?=\.|$)")
_SENTENCE_END = re.compile(r"\.\s|https?://")
_NO_EFFECT = re.compile(
    r"no longer (?:support|used|functional|configurable|has any)"
    r"|(?:not |non-)functional|(?:is|are) not used\b(?! (?:when|if))",
    re.IGNORECASE,
)


def says_it_does_nothing(message: str) -> bool:
    return bool(_NO_EFFECT.search(message))


def _suggested_replacements(message: str) -> list[tuple[str, list[str]]]:
    """Return each phrase that introduces a replacement, with the names in the rest of its sentence."""
    offers = []
    for cue in _CUE.finditer(message):
        sentence = _SENTENCE_END.split(message[cue.end() :], maxsplit=1)[0]
        names = [_INDEX.sub("", quoted or bare) for quoted, bare in _NAME.findall(sentence)]
        offers.append((cue[0], names))
    return offers


def successor_resource(resource: str, message: str) -> str | None:
    """Return the resource that the message recommends.

    It is None if several are named, since the right one then depends on the use.
    """
    prefix, dot, own_name = resource.rpartition(".")
    for _, names in _suggested_replacements(message):
        if others := {name for name in names if name.startswith("azurerm_")} - {own_name}:
            return prefix + dot + others.pop() if len(others) == 1 else None
    return None


def successor_argument(argument: str, message: str, arguments: Collection[str]) -> str | None:
    """Return the argument or resource that the message recommends, or None if it names several."""
    block, dot, own_name = argument.rpartition(".")
    for cue, names in _suggested_replacements(message):
        if any(name.startswith("azurerm_") for name in names):
            return names[0] if len(names) == 1 else None
        names = [name for name in names if name not in (argument, block)]
        found = [path for name in names if (path := _locate(name, argument, arguments))]
        # "`a` in the `b` block" names both; the inner one is meant.
        inner = {path for path in found if not any(o.startswith(f"{path}.") for o in found)}
        if inner:
            return inner.pop() if len(inner) == 1 else None
        # A new name may be announced before any release accepts it.
        if len(names) == 1 and _RENAME.search(cue) and names[0] != own_name and "_" in names[0]:
            return names[0] if "." in names[0] else block + dot + names[0]
    return None


def _locate(name: str, argument: str, arguments: Collection[str]) -> str | None:
    """Return the path of the argument called `name` that is nearest to `argument`."""
    parents = argument.split(".")[:-1]
    for depth in range(len(parents), -1, -1):
        path = ".".join([*parents[:depth], name])
        if path in arguments and path != argument:
            return path
    elsewhere = [path for path in arguments if path.endswith(f".{name}") and path != argument]
    return elsewhere[0] if len(elsewhere) == 1 else None
