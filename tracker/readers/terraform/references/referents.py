"""Which resource, or which attribute of one, a value holds. Nothing is evaluated."""

from collections.abc import Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from tracker.model.references import Step, StepKind


class Container(Enum):
    LIST = "list"
    MAP = "map"


class Referent(NamedTuple):
    resource: str
    address: str
    steps: tuple[Step, ...] = ()
    inside: tuple[Container | str, ...] = ()
    """What is around it, outermost first: a list or a map of its like, or an object's member."""
    shared: bool = False
    """See `AttributeReference.shared`."""


Referents = tuple[Referent, ...]
"""All that is known to be in one value. It is empty for nearly every value."""


def wrapped(value: Iterable[Referent], around: Container | str) -> Referents:
    return tuple(each._replace(inside=(around, *each.inside)) for each in value)


def shared(value: Iterable[Referent]) -> Referents:
    return tuple(each._replace(shared=True) for each in value)


def stepped(referent: Referent, step: Step) -> Referent | None:
    """Return what a step leads to, or None where that is something else or cannot be told."""
    if not referent.inside:
        if referent.steps or step.kind == "name":
            resource, address, steps, inside, is_shared = referent
            return Referent(resource, address, (*steps, step), inside, is_shared)
        return referent if step.kind == "splat" else None
    around = referent.inside[0]
    if step.kind == "splat" and around is not Container.LIST:
        return referent  # A splat makes a list of one out of anything else.
    if isinstance(around, str):
        fits = step.kind == "name" and step.name == around
    else:
        fits = step.kind in _OPENING[around]
    return referent._replace(inside=referent.inside[1:]) if fits else None


_OPENING: dict[Container, tuple[StepKind, ...]] = {
    Container.LIST: ("index", "splat", "each"),
    Container.MAP: ("index", "name", "each"),
}


def one_of(values: Sequence[Referents]) -> Referents:
    """Return what is in a value that may be any of these."""
    joined = tuple(dict.fromkeys(each for value in values for each in value))
    return joined if _alike(values) else shared(joined)


def all_of(values: Sequence[Referents]) -> Referents:
    """Return what each element of a collection holds. Unless they are alike, that cannot be told."""
    return one_of(values) if _alike(values) else ()


def _alike(values: Sequence[Referents]) -> bool:
    shapes = {
        frozenset((each.resource, each.inside, *(s.name for s in each.steps)) for each in value)
        for value in values
    }
    return len(shapes) <= 1
