"""Saying, once for each root, that a client may call an API version which is going to retire."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from tracker.analysis.clients.pinned import exact_release, single_pins
from tracker.analysis.clients.retirements import Exposure, a_version_of, exposures
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.model.arm import namespace_of
from tracker.model.client_releases import client_order
from tracker.model.retirements import show_date
from tracker.model.usage import Unresolved

_NONE_KNOWN = "999999"


class UnknownReleases:
    """A root's scripts and templates are read apart, so its places are gathered until the end."""

    def __init__(self) -> None:
        self._found: dict[object, list[tuple[str, Unresolved]]] = defaultdict(list)

    def add(self, scope: Scope) -> None:
        for subject in scope.in_use:
            for key, safe, place in _unknown_in(subject, scope.view):
                self._found[key].append((safe, place))

    @property
    def places(self) -> list[Unresolved]:
        """Commands can differ in their safe release. The first place with the highest is given."""
        in_order = (sorted(own, key=lambda each: each[1].location) for own in self._found.values())
        return [max(own, key=lambda each: client_order(each[0]))[1] for own in in_order]


def _unknown_in(subject: Subject, view: CatalogView) -> Iterator[tuple[object, str, Unresolved]]:
    found = list(exposures(subject, view))
    with_entry = {each.notice for _, each in found if each.entry}
    for usage, exposure in found:
        retirement = exposure.retirement(view) if exposure.verdict.state == "unknown" else None
        day = retirement.deadline.retires_on if retirement else None
        if not (retirement and day and day > view.as_of):
            continue
        # Several sources can announce one retirement, and only one of them has the entries.
        version = a_version_of(exposure.notice)
        if not exposure.entry and any(n.covers(exposure.arm_type, version) for n in with_entry):
            continue
        service = exposure.notice.scopes[0].partition("/")[0]
        precision = retirement.deadline.precision
        when = f"{'in' if precision == 'month' else 'on'} {show_date(day, precision)}"
        reason = (
            f"API versions of {service} retire {when}, and {why_unknown(exposure)}"
            f"{advice(exposure, view.as_of)}"
        )
        key = subject.root, exposure.client.name.lower(), namespace_of(service), day
        safe = (exposure.entry and exposure.entry.first_safe) or _NONE_KNOWN
        yield key, safe, Unresolved(usage.location, reason, exposure.arm_type, only_version=True)


def why_unknown(exposure: Exposure) -> str:
    name, pins = exposure.client.name, single_pins(exposure.client.pin)
    if not exposure.entry:
        return f"it is not known which of them {name} calls"
    if not pins:
        return f"the release of {name} is not known"
    if all(map(exact_release, pins)):
        return f"it is not known whether the pinned release of {name} calls them"
    return f"the pin of {name} does not tell whether it calls them"


def advice(exposure: Exposure, day: date) -> str:
    """Return a clause, with its semicolon, on the release that is safe."""
    if not exposure.entry:
        return ""
    if safe := exposure.entry.safe_release(day):
        return f"; {safe} and later are safe"
    return "; no release is known to be safe"
