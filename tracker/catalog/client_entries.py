"""Laying the `[[client]]` entries of one file of notices over those of the files before it."""

import re
from collections.abc import Collection, Iterable, Mapping

from tracker.errors import did_you_mean
from tracker.model.client_releases import ClientReleases
from tracker.model.retirements import ApiRetirement

_SCRAPED = re.compile(r"\w+(\.\w+)+(/\w+)*@\d{4}-\d\d-\d\d[\w-]*")


class ClientEntries:
    def __init__(self) -> None:
        self._entries: dict[object, tuple[ClientReleases, ApiRetirement | None]] = {}

    def add(
        self,
        entries: Iterable[ClientReleases],
        notices: Mapping[str, ApiRetirement],
        known_ids: Collection[str],
    ) -> None:
        """`notices` are those in force, by id. Raises ValueError for an id that is not known."""
        for number, entry in enumerate(entries, 1):
            id_ = entry.notice.lower()
            if id_ not in known_ids and not _SCRAPED.fullmatch(id_):
                hint = did_you_mean(id_, notices, 1)
                raise ValueError(f"client[{number}]: no API notice is {id_}.{hint}")
            key = id_, entry.tool, entry.package.lower(), frozenset(entry.commands)
            self._entries[key] = entry, notices.get(id_)

    def in_force(self, notices: Mapping[str, ApiRetirement]) -> tuple[ClientReleases, ...]:
        """An entry ends with its notice, and when that is replaced by one about other versions."""
        return tuple(
            entry
            for entry, then in self._entries.values()
            if _versions(then) == _versions(notices.get(entry.notice.lower()))
        )


def _versions(notice: ApiRetirement | None) -> object:
    return notice and (set(notice.versions), notice.before)
