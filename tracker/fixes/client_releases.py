"""The fix for a CLI or an SDK whose release calls a retiring API version."""

from tracker.analysis.clients.retirements import Exposure
from tracker.catalog.view import CatalogView
from tracker.model.findings import Fix
from tracker.model.retirements import in_arm_words


def client_fix(exposure: Exposure, view: CatalogView) -> Fix:
    entry, name = exposure.entry, exposure.client.name
    if entry and (release := entry.safe_release(view.as_of)):
        return Fix(f"Upgrade to {name} {release} or later.{client_caveat(exposure)}", release)
    if entry and entry.replacement:
        summary = f"No release of {name} is safe. Move to {entry.replacement}."
        return Fix(summary + client_caveat(exposure))
    if entry and entry.unknown_from and not entry.first_safe:
        return Fix(
            f"No release of {name} is known to be safe. Nothing is known of those from "
            f"{entry.unknown_from} on, so check which API version the newest calls."
        )
    return Fix(f"No release of {name} is known to have left this version. Upgrade when one has.")


def client_caveat(exposure: Exposure) -> str:
    """Return the notice's caveat with a leading space. The code does not show if it applies."""
    caveat = in_arm_words(exposure.notice.caveat)
    return f" {caveat}" if caveat else ""
