"""How alike a Terraform name and an ARM name are."""

import re
from functools import lru_cache

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_FILLER = {"azurerm", "data", "property", "enable", "enabled", "is", "in"}


@lru_cache(50_000)
def _words(name: str) -> frozenset[str]:
    words = (re.sub("ies$", "y", word.lower()).removesuffix("s") for word in _WORD.findall(name))
    return frozenset(words) - _FILLER


def likeness(one: str, other: str) -> float:
    """Return the share of words that two names have in common, from 0 to 1."""
    first, second = _words(one), _words(other)
    return len(first & second) / len(first | second) if first & second else 0.0
