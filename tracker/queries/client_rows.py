"""What the entries of API notices say of each client's releases, as `explain` lists it."""

from collections.abc import Iterable

from tracker.analysis.clients.retirements import entries_of
from tracker.catalog.view import CatalogView
from tracker.model.client_releases import ClientReleases
from tracker.model.lifecycle import ClientRow
from tracker.model.retirements import ApiRetirement


def client_rows(notices: Iterable[ApiRetirement], view: CatalogView) -> tuple[ClientRow, ...]:
    return tuple(client_row(e, view) for notice in notices for e in entries_of(view, notice))


def client_row(entry: ClientReleases, view: CatalogView) -> ClientRow:
    end = entry.unknown_from or entry.first_safe
    limits = (entry.first_affected and f"from {entry.first_affected}", end and f"before {end}")
    return ClientRow(
        entry.notice,
        entry.tool,
        entry.package or None,
        entry.commands,
        (", ".join(filter(None, limits)) or "all") if entry.has_affected else None,
        entry.only or None,
        entry.safe_release(view.as_of),
        entry.replacement or None,
        entry.url,
    )
