"""azurerm's histories and changes, in the names and release numbers of Pulumi's classic provider.

In a mask, bit n stands for the nth Pulumi release.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from msgspec.structs import replace

from tracker.model.masks import lowest, runs
from tracker.model.releases import Release, release_order
from tracker.model.resources import Argument, Call, Change, During, Outline, ResourceHistory
from tracker.sources.pulumi.bridge import Naming

TOOL = "pulumi-azure"

_DOCS = "https://www.pulumi.com/registry/packages/azure/api-docs"
_FILLED_IN = ("name", "location")
"""Arguments that Pulumi does not require.

It generates a name, and takes a location from its config or the resource group.
"""

T = TypeVar("T")
_Part = Outline | Call | Argument


def _wrapped(release: Release) -> str:
    return (release.wraps or "").removeprefix("azurerm ")


def _without_hcl_rules(argument: Argument) -> Argument:
    """Return an argument without the rules that need not hold for a Pulumi program.

    Pulumi has types of its own, and fills in or leaves out arguments before azurerm checks which
    are set together. The rules on each value hold as they are.
    """
    return replace(
        argument,
        type="",
        syntax="block",
        min_items=0,
        max_items=0,
        conflicts_with=(),
        required_with=(),
        one_of=(),
    )


class Translation:
    def __init__(
        self,
        releases: Sequence[Release],
        namings: Mapping[str, Mapping[Naming, int]],
        histories: Iterable[ResourceHistory],
    ) -> None:
        """`releases` are in number order; `namings` are by azurerm resource, each with its mask."""
        self._releases = releases
        self._versions = [release.version for release in releases]
        self._histories = {h.resource: h for h in histories if h.resource in namings}
        self._paths = {
            resource: frozenset(entry.item.name for entry in history.arguments)
            for resource, history in self._histories.items()
        }
        self._masks: dict[tuple[tuple[str, str], ...], int] = {}
        self._namings: dict[str, dict[Naming, int]] = {}
        for resource, history in self._histories.items():
            self._namings[resource] = defaultdict(int)
            for naming, mask in namings[resource].items():
                self._namings[resource][naming.among(self._names(history, mask))] |= mask

    def histories(self) -> Iterator[ResourceHistory]:
        items: dict[str, dict[_Part, int]] = defaultdict(lambda: defaultdict(int))
        spellings: dict[str, str] = {}
        for resource, history in self._histories.items():
            for naming, named in self._namings[resource].items():
                for token in (naming.token, *naming.old_tokens):
                    spellings[token.lower()] = token
                    for item, mask in self._items(history, naming, named, token):
                        items[token.lower()][item] |= mask
        for key in sorted(items):
            yield ResourceHistory(
                TOOL,
                spellings[key],
                f"{_DOCS}/{'/'.join(key.split(':')[1:])}/",
                self._entries(items[key], Outline),
                self._entries(items[key], Call),
                self._entries(items[key], Argument),
            )

    def changes(self, changes: Iterable[Change]) -> Iterator[Change]:
        """Yield each azurerm change in the first Pulumi release that has it, then Pulumi's renames."""
        first_with = cache(self._first_with)
        for change in changes:
            if (index := first_with(change.release)) is None:
                continue
            moved = replace(change, tool=TOOL, release=self._versions[index], known_on=None)
            if not change.resource:
                yield moved
                continue
            # What a release removed is named as in the release before it.
            before = self._naming(change.resource, (1 << index) - 1)
            after = self._naming(change.resource, 1 << index) or before
            if after:
                old = (before or after) if change.kind in ("removed", "renamed") else after
                yield replace(
                    moved,
                    resource=old.token,
                    argument=self._mention(change.resource, old, change.argument),
                    successor=self._token(change.successor, 1 << index)
                    or self._mention(change.resource, after, change.successor),
                )
        for resource in self._histories:
            # Early metadata leaves out the lists of data sources, which would pass for renames.
            if not resource.startswith("data."):
                yield from self._renames(resource)

    def _items(
        self, history: ResourceHistory, naming: Naming, named: int, token: str
    ) -> Iterator[tuple[_Part, int]]:
        spell = cache(naming.argument)
        for outline, mask in self._within(history.outlines, named):
            own = replace(outline, attributes_known=False)  # Outputs are not translated.
            if token == naming.token:
                yield replace(own, successor=self._token(outline.successor, mask)), mask
            else:
                yield replace(own, deprecated=True, successor=naming.token), mask
        for call, mask in self._within(history.calls, named):
            when, unless = (name and spell(name) for name in (call.when, call.unless))
            yield replace(call, when=when, unless=unless), mask
        for argument, mask in self._within(history.arguments, named):
            translated = replace(
                _without_hcl_rules(argument),
                name=spell(argument.name),
                required=argument.required and argument.name not in _FILLED_IN,
                successor=self._token(argument.successor, mask)
                or self._mention(history.resource, naming, argument.successor),
            )
            yield translated, mask

    def _renames(self, resource: str) -> Iterator[Change]:
        """Yield the names that Pulumi changed by itself, as when a list became a single block."""
        namings = self._namings[resource]
        history = self._histories[resource]
        for new, mask in namings.items():
            first = lowest(mask)
            old = self._naming(resource, first >> 1)
            if not old:
                continue
            release = self._releases[first.bit_length() - 1]
            change = Change(TOOL, release.version, old.token, "renamed", release.url)
            kept = {token.lower() for token in (new.token, *new.old_tokens)}
            for token in (old.token, *old.old_tokens):
                if token.lower() not in kept:
                    yield replace(change, resource=token, successor=new.token)
            in_both = self._names(history, first) & self._names(history, first >> 1)
            differing = (old.lists ^ new.lists) | dict(set(old.renames) ^ set(new.renames)).keys()
            for path in sorted(differing & in_both):
                was, now = old.argument(path), new.argument(path)
                if was != now:
                    yield replace(change, argument=was, successor=now)

    def _names(self, history: ResourceHistory, within: int) -> set[str]:
        return {argument.name for argument, _ in self._within(history.arguments, within)}

    def _within(self, entries: Iterable[During[T]], named: int) -> Iterator[tuple[T, int]]:
        for entry in entries:
            if entry.spans not in self._masks:
                self._masks[entry.spans] = sum(
                    1 << n
                    for n, release in enumerate(self._releases)
                    if entry.covers(_wrapped(release))
                )
            if mask := self._masks[entry.spans] & named:
                yield entry.item, mask

    def _entries(self, items: Mapping[Any, int], kind: type[T]) -> tuple[During[T], ...]:
        entries = (
            During[T](item, tuple(runs(mask, self._versions)))
            for item, mask in items.items()
            if isinstance(item, kind)
        )
        return tuple(sorted(entries, key=lambda entry: repr(entry.item)))

    def _first_with(self, azurerm: str) -> int | None:
        """Return the index of the first Pulumi release with the changes of an azurerm release.

        The result is None for a release such as 3.117.0, since Pulumi went from 3.116.0 to 4.x.
        """
        order = release_order(azurerm)
        for index, release in enumerate(self._releases):
            theirs = release_order(_wrapped(release))
            if theirs >= order:
                return index if theirs[0] == order[0] and (index or theirs == order) else None
        return None

    def _naming(self, resource: str, within: int) -> Naming | None:
        """Return the resource's naming in the newest of the releases in the mask `within`."""
        masks = {mask & within: naming for naming, mask in self._namings.get(resource, {}).items()}
        return masks[max(masks)] if any(masks) else None

    def _token(self, resource: str | None, within: int) -> str | None:
        naming = self._naming(resource or "", within) or self._naming(resource or "", -1)
        return naming.token if naming else None

    def _mention(self, resource: str, naming: Naming, name: str | None) -> str | None:
        """Return Pulumi's name for an argument in a changelog, which may give only its path's end."""
        if not name:
            return None
        paths = self._paths[resource]
        longer = (path for path in paths if path.endswith(f".{name}"))
        path = name if name in paths else min(longer, default=name)
        return ".".join(naming.argument(path).split(".")[-name.count(".") - 1 :])
