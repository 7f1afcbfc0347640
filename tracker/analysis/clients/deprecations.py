"""Whether a package's deprecation holds for its pin, and what to say about it."""

from tracker.analysis.clients.pinned import allowed_releases, exact_release
from tracker.catalog.package_deprecations import deprecations
from tracker.catalog.view import CatalogView
from tracker.model.client_releases import client_order
from tracker.model.package_deprecations import PackageDeprecation
from tracker.model.releases import Pin, release_order

_NO_SUCCESSOR = "Check whether its service is retiring."


def holds_for(deprecation: PackageDeprecation, pin: Pin | None) -> bool:
    """Where only old releases are deprecated, a range must allow no later major version."""
    last = deprecation.up_to
    if last is None or pin is None:
        return last is None
    if release := exact_release(pin):
        return client_order(release) <= client_order(last)
    allowed = allowed_releases(pin, (last,))
    return (
        bool(allowed)
        and client_order(allowed[0]) <= client_order(last)
        and release_order(allowed[-1])[0] <= release_order(last)[0]
    )


def describe(deprecation: PackageDeprecation, view: CatalogView) -> tuple[str, str]:
    """Return what the list said on the day, and the remedy."""
    name, last, ends = deprecation.name, deprecation.up_to, deprecation.support_ends
    which = f"{name} up to {last}" if last else name
    message = f"Microsoft has listed {which} as deprecated since {deprecation.known_on}."
    if ends and (deprecation.end_known_on or deprecation.known_on) <= view.as_of:
        message += f" Its support {'ended' if ends <= view.as_of else 'ends'} on {ends}."
    return message, _remedy(deprecation, view)


def _remedy(deprecation: PackageDeprecation, view: CatalogView) -> str:
    if deprecation.up_to:
        return f"Move to the current major version of {deprecation.name}."
    replacement, seen = deprecation.replacement, set()
    while replacement and replacement not in seen:
        seen.add(replacement)
        ended = [each for each in deprecations(view, replacement) if not each.up_to]
        if not ended:
            return f"Move to {replacement}."
        if not ended[0].replacement:
            return f"Its replacement, {replacement}, is deprecated too. {_NO_SUCCESSOR}"
        replacement = ended[0].replacement
    return f"The list names no replacement. {_NO_SUCCESSOR}"
