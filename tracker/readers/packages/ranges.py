"""The version constraints of npm, Python and NuGet, as pins. None is one that is not understood."""

import re
from typing import cast

from tracker.model.releases import RELEASE, Bound, Comparison, Pin, release_order

_TERM = re.compile(r"(===?|~=|!=|<=|>=|[<>=^~])?\s*v?([\dxX*][\w.*+-]*)[\s,]*")
_PARTIAL = re.compile(r"((?:\d{1,9}\.?){0,3}?)(?:\.?[xX*])*")
_HYPHEN = re.compile(r"(\S+) +- +(\S+)")
_INTERVAL = re.compile(r"([\[(])\s*([^,\s]*)\s*(?:,\s*([^,\s]*)\s*)?([\])])")


def exactly(version: str) -> Pin | None:
    if not RELEASE.fullmatch(version):
        return None
    major, minor, patch, _, label = release_order(version)
    return Pin(f"{major}.{minor}.{patch}" + (f"-{label}" if label else ""))


def npm_range(constraint: str) -> Pin | None:
    """Of several alternatives the highest counts, since npm installs the newest release."""
    alternatives = _HYPHEN.sub(r">=\1 <=\2", constraint.replace("latest", "*")).split("||")
    pins = [pin for text in alternatives if (pin := _terms(text, partial_is_range=True))]
    return max(pins, key=_floor, default=None)


def python_specifier(constraint: str) -> Pin | None:
    """PEP 440, with Poetry's `^`, `~` and bare versions."""
    return _terms(constraint.strip("() "), partial_is_range=False)


def nuget_range(constraint: str) -> Pin | None:
    """NuGet takes the lowest release that a range allows, and the newest only for a `*`."""
    interval = _INTERVAL.fullmatch(constraint.strip())
    if not interval:
        return _terms(constraint.removesuffix("-*"), partial_is_range=False)
    opening, low, high, closing = interval.groups()
    if opening == "[" and low and "*" not in low:
        return exactly(low)
    lower = f">{'=' * (opening == '[')}{low}" if low else ""
    upper = f"<{'=' * (closing == ']')}{high}" if high else ""
    return _terms(f"{lower} {upper}", partial_is_range=False)


def _floor(pin: Pin) -> tuple[int, int, int, bool, str]:
    lower = [bound.release for bound in pin.bounds if bound.comparison in (">", ">=")]
    return max(map(release_order, [pin.exact or "0", *lower]))


def _terms(text: str, *, partial_is_range: bool) -> Pin | None:
    if _TERM.sub("", text).strip():
        return None
    bounds: list[Bound] = []
    for operator, version in _TERM.findall(text):
        expanded = _bounds(operator, version, partial_is_range)
        if expanded is None:
            return None
        bounds += expanded
    exact = next((bound.release for bound in bounds if bound.comparison == "="), None)
    return exactly(exact) if exact else Pin(bounds=tuple(bounds))


def _bounds(operator: str, version: str, partial_is_range: bool) -> list[Bound] | None:
    partial = _PARTIAL.fullmatch(version)
    if not partial and not RELEASE.fullmatch(version):
        return None
    numbers = [int(n) for n in re.findall(r"\d+", partial[1])] if partial else []
    numbers = numbers if partial else list(release_order(version)[:3])
    if not numbers:
        return []
    low = ".".join(map(str, [*numbers, 0, 0][:3])) if partial else version

    def after(count: int) -> str:
        kept = numbers[: max(count, 1)]
        return ".".join(map(str, [*kept[:-1], kept[-1] + 1, 0, 0][:3]))

    kept = {"^": 1, "~": 2, "~=": len(numbers) - 1}.get(operator)
    if kept is not None:
        return [Bound(">=", low), Bound("<", after(kept))]
    comparison = cast(Comparison, "=" if operator in ("", "==", "===") else operator)
    if len(numbers) == 3 or not (partial_is_range or version[-1] in "xX*"):
        return [Bound(comparison, low)]
    return {
        "=": [Bound(">=", low), Bound("<", after(3))],
        "<=": [Bound("<", after(3))],
        ">": [Bound(">=", after(3))],
        "!=": [],  # A gap cannot be expressed, and the pin is marked as assumed in any case.
    }.get(comparison, [Bound(comparison, low)])
