"""What a manifest or a lock file says about a package. Their parsers raise BadFile."""

import json
import tomllib
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.packages.ranges import exactly


class Listed(NamedTuple):
    name: str
    """In the one spelling that its package manager compares."""
    text: str
    """The version or constraint as it is written."""
    parse: Callable[[str], Pin | None] = exactly
    under: str | None = None
    """The property or alias that the text follows, if it does not follow the package's name."""
    picked_by: tuple[str, ...] = ()
    """The workspace folders or ranges that a lock file gives it to, or a catalog's accessors."""
    offset: int | None = None
    """Where the name is, if the parser can tell."""

    @property
    def pin(self) -> Pin | None:
        """None for a path, a URL or a constraint that is not understood."""
        return self.parse(self.text)


def listed(
    entries: Iterable[tuple[Any, Any]], parse: Callable[[str], Pin | None] = exactly
) -> list[Listed]:
    """From pairs of a name and a version, of any type that a malformed file may hold."""
    return [
        Listed(name, text.strip(), parse) if isinstance(text, str) else Listed(name, "")
        for name, text in entries
        if isinstance(name, str)
    ]


def load_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise BadFile("it is not valid JSON", getattr(error, "lineno", 1)) from None


def load_toml(text: str) -> Any:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        raise BadFile("it is not valid TOML") from None


def members(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else []


def elements(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
