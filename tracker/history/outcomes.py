"""What can become of a finding that a run no longer reports."""

from typing import Literal, NamedTuple

from tracker.history.team_state import KnownFinding, place_key, place_kind, place_subject
from tracker.model.usage import REMOTE_MODULE, Unresolved


class Outcome(NamedTuple):
    """`resolved`: it was fixed or deleted.

    `no-longer-checked`: the cause may well be there, but cannot be judged.
    `no-longer-reported`: the code was read and is not fixed, but no rule objects to it now.
    """

    kind: Literal["resolved", "no-longer-checked", "no-longer-reported"]
    why: str
    evidence: tuple[str, ...] = ()
    deliberate: bool = False
    """See `Unchecked` for these."""
    files: tuple[str, ...] = ()
    """The files that the evidence is in."""
    known: KnownFinding | None = None
    """For one that is no longer checked, the finding with what is now known of where it is."""


def resolved(why: str) -> Outcome:
    return Outcome("resolved", why)


def not_checked(why: str, *, deliberate: bool = False) -> Outcome:
    return Outcome("no-longer-checked", why, deliberate=deliberate)


def behind(place: Unresolved) -> Outcome:
    """Return the outcome of a finding that an unresolved place may be hiding."""
    if place_kind(place) == REMOTE_MODULE:
        why = f"it may now be in the remote module {place_subject(place)}, which was not read"
    else:
        why = f"{place.location.file} is unresolved ({place.reason})"
    return not_checked(why)._replace(evidence=(place_key(place),), files=(place.location.file,))


def not_reported(why: str) -> Outcome:
    return Outcome("no-longer-reported", why)


def least_settled(outcomes: list[Outcome]) -> Outcome:
    """Return the outcome of a finding from those of its declarations: all must be fixed."""
    order = ("no-longer-checked", "no-longer-reported", "resolved")
    first = min(outcomes, key=lambda outcome: (order.index(outcome.kind), outcome.deliberate))
    return first._replace(
        evidence=tuple(sorted({key for o in outcomes for key in o.evidence})),
        files=tuple(file for o in outcomes for file in o.files),
    )


DELETED = resolved("its code was deleted")
FIXED = resolved("the code was read again and the cause is gone")


CATALOG_CHANGED = not_reported("it is still in use, but the catalog or a notice has changed")
