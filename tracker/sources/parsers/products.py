"""Microsoft's product names: which ARM types they stand for, and how a retirement is named."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache

from tracker.support.paths import DATA

_LONGEST_NAME = 80
_ASIDE = re.compile(r"\s*\([^)]*\)")


def scopes_of(products: Iterable[str]) -> tuple[str, ...]:
    """Return the ARM namespaces and types of the products that `products.toml` lists."""
    known = _table()
    return tuple(dict.fromkeys(s for product in products for s in known.get(_key(product), ())))


def scopes_named_in(text: str) -> tuple[str, ...]:
    """Return the ARM namespaces and types of every product that the text names."""
    words = f" {_key(text.replace('(', ' '))} "
    return scopes_of(name for name in _table() if f" {name} " in words)


def short_name(service: str, feature: str) -> str:
    """Return a name such as `Azure Maps (Gen1 price tier)`.

    Names go into the bundled catalog, which holds no upstream prose, so a whole sentence is left
    out.
    """
    feature = re.sub(r"(?i)^support for | retirement$", "", feature.strip())
    if "(" in feature and len(service + feature) > _LONGEST_NAME:
        feature = _ASIDE.sub("", feature)
    if feature.lower() in ("", "entire service"):
        return service
    return f"{service} ({feature if len(feature) <= _LONGEST_NAME else 'some features'})"


def _key(product: str) -> str:
    words = re.findall(r"[a-z0-9]+", _ASIDE.sub("", product).lower())
    return " ".join(w.removesuffix("s") for w in words if w not in ("azure", "microsoft", "ai"))


@cache
def _table() -> dict[str, list[str]]:
    table: dict[str, list[str]] = {}
    for scope, names in tomllib.loads((DATA / "products.toml").read_text("utf-8")).items():
        for name in names:
            table.setdefault(_key(name), []).append(scope)
    return table
