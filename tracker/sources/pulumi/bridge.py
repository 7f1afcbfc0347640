"""How Pulumi's Terraform bridge names azurerm's resources and arguments in one release."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Set
from typing import Self, TypeVar

import msgspec
from msgspec.structs import replace

from tracker.model.base import Value
from tracker.sources.base import SourceError

T = TypeVar("T")
Renames = tuple[tuple[str, str], ...]
"""Pairs of an argument's path and the name that Pulumi gives its last part."""

_KEY = re.compile(r'(\t*)(?:prov\.\w+[(\[])?"(\w+)"(?::\s+\{|,|\] =)')
_NAME = re.compile(r'(?:^\t*|\{)Name: +"(\w+)"')
_DATA_SOURCES = re.compile(r"\t*(DataSources:|prov\.RenameDataSource)")
_RESOURCES = re.compile(r"\t*(Resources:|prov\.(RenameResource|Resources))")
_PLURALS = (
    (r"index$", "indices"),
    (r"(alias|us|ss|x|ch|sh)$", r"\1es"),
    (r"([^aeiouy])y$", r"\1ies"),
    (r"sis$", "ses"),
    (r"s$", "s"),
    (r"$", "s"),
)


class _Field(Value, frozen=True, rename="camel"):
    max_items_one: bool | None = None
    elem: "_Field | None" = None
    fields: dict[str, "_Field"] = {}


class _Alias(Value, frozen=True, rename="camel"):
    name: str
    in_codegen: bool = False


class _Entry(Value, frozen=True):
    current: str
    past: tuple[_Alias, ...] = ()
    fields: dict[str, _Field] = {}


class _Aliasing(Value, frozen=True):
    resources: dict[str, msgspec.Raw]
    datasources: dict[str, msgspec.Raw] = {}


class _Metadata(Value, frozen=True, rename="kebab"):
    auto_aliasing: _Aliasing


class Naming(Value, frozen=True):
    """Pulumi's names for one azurerm resource."""

    token: str
    old_tokens: tuple[str, ...]
    """Deprecated names that still work."""
    lists: frozenset[str]
    """The paths that may hold several items, which are named in the plural."""
    renames: Renames

    def among(self, paths: Set[str]) -> Self:
        """Return the naming for a resource with these arguments.

        A list keeps its singular name if another argument has the plural.
        """
        return replace(self, lists=frozenset(p for p in self.lists if _plural(p) not in paths))

    def argument(self, path: str) -> str:
        names = path.split(".")
        return ".".join(self._name(".".join(names[: n + 1])) for n in range(len(names)))

    def _name(self, path: str) -> str:
        if renamed := dict(self.renames).get(path):
            return renamed
        if path in self.lists:
            path = _plural(path)
        first, *rest = path.rpartition(".")[2].split("_")
        return first + "".join(word[:1].upper() + word[1:] for word in rest)


def _plural(name: str) -> str:
    pattern, ending = next(rule for rule in _PLURALS if re.search(rule[0], name))
    return re.sub(pattern, ending, name, count=1)


def entries(metadata: bytes) -> dict[str, bytes]:
    """Return each resource's part of bridge-metadata.json, unparsed, since few differ by release."""
    aliasing = _decode(metadata, _Metadata).auto_aliasing
    data_sources = {f"data.{name}": raw for name, raw in aliasing.datasources.items()}
    return {name: bytes(raw) for name, raw in (aliasing.resources | data_sources).items()}


def naming(entry: bytes, legacy: bytes | None, renames: Renames) -> Naming:
    """Return a resource's Pulumi names.

    `legacy` is the entry of its former token, which the bridge lists separately.
    """
    current = _decode(entry, _Entry)
    old = [alias.name for alias in current.past if alias.in_codegen]
    if legacy:
        old.append(_decode(legacy, _Entry).current)
    token = _short(current.current)
    # Catalog keys ignore case, so a token that was only respelled is the same one.
    others = {_short(name) for name in old if _short(name).lower() != token.lower()}
    return Naming(token, tuple(sorted(others)), frozenset(_lists(current.fields, "")), renames)


def renames(source: str) -> dict[str, Renames]:
    """Return the `Name:` overrides in resources.go by resource, reading nesting from gofmt's indents."""
    found: dict[str, list[tuple[str, str]]] = defaultdict(list)
    keys: list[tuple[int, str]] = []
    prefix = ""
    for line in filter(None, source.splitlines()):
        prefix = "data." if _DATA_SOURCES.match(line) else "" if _RESOURCES.match(line) else prefix
        depth = len(line) - len(line.lstrip("\t"))
        keys = [key for key in keys if key[0] < depth]
        if key := _KEY.match(line):
            keys.append((depth, key[2]))
        if len(keys) > 1 and (name := _NAME.search(line)):
            found[prefix + keys[0][1]].append((".".join(key for _, key in keys[1:]), name[1]))
    return {resource: tuple(pairs) for resource, pairs in found.items()}


def _decode(content: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(content, type=kind)
    except msgspec.DecodeError as error:
        raise SourceError(f"bridge-metadata.json has changed shape: {error}") from None


def _short(token: str) -> str:
    """Return a token without its file, which no program names: `azure:core:ResourceGroup`."""
    return re.sub(r"/[^:]*", "", token)


def _lists(fields: Mapping[str, _Field], above: str) -> Iterator[str]:
    for name, field in fields.items():
        if field.max_items_one is False:
            yield above + name
        yield from _lists((field.elem or field).fields, f"{above}{name}.")
