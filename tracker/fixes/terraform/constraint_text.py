"""Rewriting a Terraform version constraint, in the style in which it is written."""

import re
from typing import NamedTuple

from tracker.model.releases import release_order
from tracker.readers.terraform.pins import bounds_of

_PART = re.compile(r"(\s*)(~>|[!<>]?=|[<>]|)(\s*)(\S+)(\s*)")


class _Part(NamedTuple):
    """One comparison between commas, with its spaces."""

    before: str
    operator: str
    space: str
    number: str
    after: str

    def __str__(self) -> str:
        return "".join(self)

    @property
    def places(self) -> int:
        return self.number.partition("-")[0].count(".") + 1

    def allows(self, release: str) -> bool:
        return all(bound.allows(release) for bound in bounds_of(str(self)) or ())

    def to(self, operator: str, release: str) -> "_Part":
        """Return another comparison, whose number has as many places as this one if that is exact."""
        numbers = release.split(".")
        while len(numbers) > self.places and numbers[-1] == "0":
            numbers.pop()
        return self._replace(operator=operator, number=".".join(numbers))

    def pessimistic(self, release: str) -> "_Part":
        major, minor, *_ = release_order(release)
        return self._replace(number=release if self.places == 3 else f"{major}.{minor}")

    def following(self) -> "_Part":
        """Return it with the spaces that it has after a comma."""
        return self._replace(before=self.before or " ", after="")


def allowing(text: str, target: str, *, keep_floor: bool = False) -> str:
    """Change only the comparisons that refuse `target`.

    With `keep_floor`, a `~>` becomes a range that still allows all that it did.
    """
    parts: list[_Part] = []
    for part in _parts(text):
        if part.allows(target):
            parts.append(part)
        elif part.operator in ("", "=", "<="):
            parts.append(part._replace(number=target))
        elif part.operator == "<":
            whole_major = release_order(part.number)[1:3] == (0, 0)
            parts.append(part.to("<", next_major(target) if whole_major else _next_minor(target)))
        elif part.operator in (">", ">="):
            parts.append(part.to(">=", target))
        elif part.operator == "~>" and keep_floor and _is_below(part.number, target):
            ceiling = _next_minor(target) if part.places == 3 else next_major(target)
            parts += [part._replace(operator=">="), part.to("<", ceiling).following()]
        elif part.operator == "~>":
            parts.append(part.pessimistic(target))
    return _joined(parts) or f">= {target}"


def starting_at(text: str, target: str) -> str:
    """Raise the lowest release that a constraint allows to `target`, which it must allow."""
    parts = _parts(text)
    if any(part.operator == "<=" and not _is_below(target, part.number) for part in parts):
        return target
    for index, part in enumerate(parts):
        if part.operator in ("~>", ">", ">="):
            tilde = part.operator == "~>"
            parts[index] = part.pessimistic(target) if tilde else part.to(">=", target)
            return _joined(parts)
    if not parts:
        return f">= {target}"
    return _joined([parts[0].to(">=", target), parts[0].following(), *parts[1:]])


def ending_before(text: str, ceiling: str) -> str:
    """Make a constraint refuse `ceiling` and every later release."""
    parts = _parts(text)
    for index, part in enumerate(parts):
        if part.operator in ("<", "<="):
            parts[index] = part.to("<", ceiling)
            return _joined(parts)
    if not parts:
        return f"< {ceiling}"
    return _joined([*parts, parts[-1].to("<", ceiling).following()])


def next_major(release: str) -> str:
    return f"{release_order(release)[0] + 1}.0.0"


def _next_minor(release: str) -> str:
    major, minor, *_ = release_order(release)
    return f"{major}.{minor + 1}.0"


def _is_below(one: str, other: str) -> bool:
    return release_order(one) < release_order(other)


def _parts(text: str) -> list[_Part]:
    return [_Part(*match.groups()) for match in map(_PART.fullmatch, text.split(",")) if match]


def _joined(parts: list[_Part]) -> str:
    return ",".join(map(str, parts)).strip()
