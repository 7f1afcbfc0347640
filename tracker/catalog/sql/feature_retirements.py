"""The rows of `retirements` that are about types, properties, values and a tool's packages."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from tracker.catalog.sql.retirement_row import Origin, RetirementRow, in_force
from tracker.catalog.sql.rows import iso
from tracker.model.arm import within
from tracker.model.retirements import RUNTIME_PROPERTIES, Condition, FeatureRetirement, in_arm_words

_WHERE = {
    "resource": "",
    "element": " of the same element",
    "parent": " of the parent",
    "plan": " of the plan",
}


class _Target(NamedTuple):
    """One value that a notice names, or all that it is about where it names none."""

    notice: FeatureRetirement
    value: str | None

    @property
    def cause(self) -> Condition | None:
        return self.notice.conditions[0] if self.notice.conditions else None

    def includes(self, other: "_Target") -> bool:
        """Whether this notice applies wherever the other does. Both are about the same property."""
        mine, theirs = self.notice, other.notice
        if not (self.cause and other.cause):
            return within(theirs.arm_type, mine.arm_type)
        return (
            self.cause.property.lower() in ("runtime", other.cause.property.lower())
            and _includes_value(
                self.cause.test, self.value or "", other.cause.test, other.value or ""
            )
            and set(mine.conditions[1:]) <= set(theirs.conditions[1:])
            and set(mine.unless) <= set(theirs.unless)
        )

    def __str__(self) -> str:
        if not self.cause:
            return self.notice.arm_type
        cause = replace(self.cause, values=(self.value or "",))
        text = _in_words((cause, *self.notice.conditions[1:]), "and")
        unless = _in_words(self.notice.unless, "or")
        return f"{text} unless {unless}" if unless else text


def feature_rows(origins: Mapping[FeatureRetirement, Origin]) -> Iterator[RetirementRow]:
    """One for each type and value that a notice names, unless another notice overrides it there."""
    for targets in _competing_targets(origins):
        including = _including(targets)
        winners = [in_force(targets[n].notice for n in numbers) for numbers in including]
        included = defaultdict(list)
        for part, numbers, other in zip(targets, including, winners, strict=True):
            for number in numbers:
                included[number].append((part, other))
        for number, (target, winner) in enumerate(zip(targets, winners, strict=True)):
            if not winner or winner[0] is not target.notice:
                continue
            notice, deadline = winner
            exceptions = {
                str(part)
                for part, other in included[number]
                if not other or other[1].retires_on != deadline.retires_on
            }
            yield RetirementRow(
                "package" if ":" in notice.arm_type else "feature",
                notice.arm_type,
                feature=notice.name,
                property=_property_of(target.cause) if target.cause else None,
                test=target.cause.test if target.cause else None,
                value=target.value,
                only_if=_in_words(notice.conditions[1:], "and") or None,
                unless=_in_words(notice.unless, "or") or None,
                except_for="; ".join(sorted(exceptions)) or None,
                no_new_use_on=iso(notice.no_new_use_on),
                advice=in_arm_words(notice.remedy),
            ).announced_by(notice, deadline, origins[notice])


def _including(targets: Sequence[_Target]) -> list[list[int]]:
    """Return for each target the indexes of those that include it.

    Hundreds of AI models share a property, so only patterns and equal values are compared.
    """
    patterns: list[int] = []
    by_value: dict[str, list[int]] = defaultdict(list)
    for number, target in enumerate(targets):
        is_pattern = target.cause and target.cause.test in ("starts-with", "matches")
        (patterns if is_pattern else by_value[(target.value or "").lower()]).append(number)
    return [
        sorted(n for n in patterns + by_value[(t.value or "").lower()] if targets[n].includes(t))
        for t in targets
    ]


def _competing_targets(notices: Collection[FeatureRetirement]) -> Iterable[list[_Target]]:
    """Grouped by type and property. A whole type is grouped with its parents and children."""
    whole_types = {notice.arm_type.lower() for notice in notices if not notice.conditions}
    groups: dict[tuple[str, str], list[_Target]] = defaultdict(list)
    for notice in notices:
        arm_type = notice.arm_type.lower()
        if notice.conditions:
            cause = notice.conditions[0]
            values: Iterable[str | None] = dict.fromkeys(cause.values) or [None]
            name = _property_of(cause).lower()
            name = "runtime" if name in RUNTIME_PROPERTIES else name
            groups[arm_type, name] += (_Target(notice, v) for v in values)
        else:
            lineage = accumulate(arm_type.split("/"), "{}/{}".format)
            topmost = next(name for name in lineage if name in whole_types)
            groups[topmost, ""].append(_Target(notice, None))
    # Of whole types that tie, `check` takes the one nearest to the resource.
    return (
        sorted(targets, key=lambda target: -target.notice.arm_type.count("/"))
        for targets in groups.values()
    )


def _includes_value(test: str, wanted: str, other_test: str, other: str) -> bool:
    if test == "starts-with" and other_test in ("is", "starts-with"):
        return other.lower().startswith(wanted.lower())
    if test == "matches" and other_test == "is":
        return bool(re.fullmatch(wanted, other, re.IGNORECASE))
    return test == other_test and wanted.lower() == other.lower()


def _in_words(conditions: Sequence[Condition], conjunction: str) -> str:
    return f" {conjunction} ".join(map(_condition_in_words, conditions))


def _condition_in_words(condition: Condition) -> str:
    name = _property_of(condition) + _WHERE[condition.on]
    if condition.test in ("set", "absent"):
        text = f"{name} is {condition.test}"
    else:
        text = f"{name} {condition.test} {', '.join(condition.values)}"
    return f"{text} (or is unknown)" if condition.or_unknown else text


def _property_of(condition: Condition) -> str:
    return f"{condition.property}[{condition.key}]" if condition.key else condition.property
