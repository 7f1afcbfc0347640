"""Reading an expression once for each call of the function that it is in."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from typing import Generic, NamedTuple, TypeVar

from tree_sitter import Node

from tracker.readers.programs import forms
from tracker.readers.programs.evaluator import DEEPEST_CALL, Evaluator
from tracker.readers.programs.frames import Frame

T = TypeVar("T")


class Found(NamedTuple, Generic[T]):
    item: T
    at: Node
    """The expression, or the outermost call that was needed to work it out."""
    counts: bool
    """False where parameters leave it open, and the calls that are read too are all that there are."""


def at_call_sites(
    evaluator: Evaluator,
    node: Node,
    read: Callable[[Frame], Sequence[T]],
    is_open: Callable[[T], bool],
    calls: tuple[Node, ...] = (),
) -> Iterator[Found[T]]:
    """Read an expression with unknown parameters, and if that leaves it open, with each call's."""
    code, at = evaluator.code, calls[0] if calls else node
    items = read(reduce(Frame.enter, calls, evaluator.outermost))
    function = code.function_around(at)
    goes_on = any(map(is_open, items)) and len(calls) < DEEPEST_CALL and evaluator.follows_calls
    callers = code.callers.get(function, ()) if function and goes_on else ()
    callers = [call for call in callers if call not in calls]
    form = code.form(function)
    has_all_calls = bool(callers) and isinstance(form, forms.Function) and form.private
    for item in items:
        yield Found(item, at, not (has_all_calls and is_open(item)))
    for call in callers:
        yield from at_call_sites(evaluator, node, read, is_open, (call, *calls))
