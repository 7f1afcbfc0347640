"""Finding the services that a sentence names, as products or as ARM names."""

import re
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from tracker.catalog.view import CatalogView
from tracker.model.arm import namespace_of
from tracker.sources.parsers.products import scopes_of

SERVICE = "\ue000"
"""Stands for a service's name in a masked sentence."""

_ARM_NAME = re.compile(r"\b[a-z]\w+(?:\.\w+)+(?:/\w+)*", re.IGNORECASE | re.ASCII)
_WORD = re.compile(r"[a-z][a-z0-9]*", re.IGNORECASE | re.ASCII)
_LONGEST_NAME = 6
_SHORT_NAMES = {
    "aca": "Container Apps",
    "acr": "Container Registry",
    "apim": "API Management",
    "avd": "Virtual Desktop",
    "cosmos": "Cosmos DB",
    "cosmosdb": "Cosmos DB",
    "fleet": "Kubernetes Fleet Manager",
    "kubernetes fleet": "Kubernetes Fleet Manager",
    "redis": "Cache for Redis",
}
# Products whose names are everyday words in a notice: "migrate your files", "privacy policy".
_EVERYDAY = re.compile(
    r"(?:automation|backup|batch|file|function|language|map|migrate|monitor|policy|search)s?"
)
_BEFORE_API = re.compile(
    r"(?: (?:rest|arm|control.plane|management|preview|resource provider))* (?:api|version|\d{4}-)"
    r"|:|$",
    re.IGNORECASE,
)
# A service that the catalog does not know by this name.
_OTHER_NAME = re.compile(
    r"\b(?:Azure|Microsoft)(?: (?!API|Version|Resource|REST|ARM|Management|Control)[A-Z]\w*)+"
    r"(?= (?:REST |control plane )?(?:API|[Vv]ersion))"
)
_ABBREVIATION = re.compile(r"^ \([a-z]{2,5}\)(?= (?:api|version))")


class Name(NamedTuple):
    at: int
    """Its offset in the masked sentence."""
    scopes: tuple[str, ...]
    written: bool
    """Whether it is an ARM name, and not a product's."""


class Services:
    def __init__(self, view: CatalogView) -> None:
        self._view = view

    @cached_property
    def _namespaces(self) -> set[str]:
        return {namespace_of(name) for name in self._view.type_names()}

    def mask(self, text: str) -> tuple[str, list[Name]]:
        """Return a sentence in lower case with `SERVICE` for each name, and what they name."""
        spans = list(self._arm_names(text))
        taken = {at for start, end, *_ in spans for at in range(start, end)}
        spans += self._products(text, [w for w in _WORD.finditer(text) if w.start() not in taken])
        taken = {at for start, end, *_ in spans for at in range(start, end)}
        spans += [
            (*other.span(), (), False)
            for other in _OTHER_NAME.finditer(text)
            if taken.isdisjoint(range(*other.span()))
        ]
        masked, names, done = "", [], 0
        for start, end, scopes, written in sorted(spans):
            masked += _ABBREVIATION.sub("", text[done:start].lower())
            names.append(Name(len(masked), scopes, written))
            masked, done = masked + SERVICE, end
        return masked + _ABBREVIATION.sub("", text[done:].lower()), names

    def having(self, versions: Collection[str], names: Iterable[Name]) -> tuple[str, ...]:
        """Return the named services that have one of the versions, or all if there are none.

        A service that lacks them is passed over, since a wrong guess would give a false "no".
        """
        fitting = [
            (scope, name.written)
            for name in names
            for scope in name.scopes
            if not versions or not self._view.versions_of(scope).isdisjoint(versions)
        ]
        written = [scope for scope, is_written in fitting if is_written]
        # A product covers more than its main type: AKS's notices cover its snapshots too.
        products = [
            other
            for scope, _ in fitting
            if namespace_of(scope) not in map(namespace_of, written)
            for other in self._view.retiring_with(scope)
        ]
        return tuple(dict.fromkeys(written + products))

    def _arm_names(self, text: str) -> Iterator[tuple[int, int, tuple[str, ...], bool]]:
        for match in _ARM_NAME.finditer(text):
            if (namespace := namespace_of(match[0])) in self._namespaces:
                known = self._view.arm_type(match[0].lower())
                yield *match.span(), (known.name if known else namespace,), True

    def _products(
        self, text: str, words: list[re.Match[str]]
    ) -> Iterator[tuple[int, int, tuple[str, ...], bool]]:
        """Yield the longest name that starts at each word."""
        done = 0
        for first, word in enumerate(words):
            for last in reversed(words[first : first + _LONGEST_NAME]):
                start, end = word.start(), last.end()
                if start >= done and (scopes := self._product(text, start, end)):
                    yield start, end, scopes, False
                    done = end

    def _product(self, text: str, start: int, end: int) -> tuple[str, ...]:
        written = text[start:end]
        if not re.fullmatch(r"[a-z][a-z0-9 -]*", written.lower()):
            return ()
        name = re.sub(r"^(?:(?:azure|microsoft) )+", "", written.lower())
        branded, about_api = name != written.lower(), bool(_BEFORE_API.match(text, end))
        if _EVERYDAY.fullmatch(name) and not branded:
            capitalised = start > 0 and written[0].isupper()
            if name == "migrate" or not (capitalised or about_api):
                return ()
        if scopes := scopes_of([_SHORT_NAMES.get(name, name)]):
            return scopes
        namespace = f"microsoft.{name.replace(' ', '')}"
        proper = branded or not written[1:].islower()
        return (namespace,) if proper and about_api and namespace in self._namespaces else ()
