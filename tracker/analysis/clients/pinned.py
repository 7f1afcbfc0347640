"""What the pin of a client says about whether it calls the API versions of a notice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.analysis.subject import Subject
from tracker.model.client_releases import ClientReleases, State, client_name, client_order
from tracker.model.releases import RELEASE, Pin, release_order
from tracker.model.retirements import ApiRetirement
from tracker.model.usage import Usage

_HIGHEST = 999_999


class Client(NamedTuple):
    """A command or a package in the code, with the pin that it is judged at."""

    tool: str
    package: str
    resource: str
    pin: Pin | None

    @classmethod
    def of(cls, subject: Subject, usage: Usage) -> "Client":
        """A subject's release is not its usage's where `--pin` or the config has given another."""
        written, judged = usage.pin, subject.pin
        as_written = written and judged and written.exact == judged.release
        if judged and not judged.assumed and not (as_written and usage.package == subject.package):
            return cls(subject.tool, subject.package, subject.resource, Pin(judged.release))
        return cls(subject.tool, usage.package, subject.resource, written)

    @property
    def name(self) -> str:
        return client_name(self.tool, self.package)

    @property
    def assumed(self) -> bool:
        return bool(self.pin and self.pin.among)


class Verdict(NamedTuple):
    state: State
    pins: tuple[Pin, ...] = ()
    """The pins that allow only affected releases, lowest first."""
    api_version: str | None = None
    """The API version that every allowed release calls, if there is one and it is known."""


def single_pins(pin: Pin | None) -> tuple[Pin, ...]:
    return (pin.among or (pin,)) if pin else ()


def exact_release(pin: Pin) -> str | None:
    """Return None too for a number that cannot be compared, such as `1.2.3.4`."""
    return pin.exact.removeprefix("v") if pin.exact and RELEASE.fullmatch(pin.exact) else None


def range_text(pin: Pin) -> str:
    bounds = ", ".join(f"{bound.comparison}{bound.release}" for bound in pin.bounds)
    return exact_release(pin) or bounds or pin.pep440


def verdict(pin: Pin | None, entry: ClientReleases, notice: ApiRetirement) -> Verdict:
    """Of several pins that may apply, one that is affected decides."""
    pins = single_pins(pin) or (Pin(),)
    allowed = [(each, allowed_releases(each, entry.boundaries)) for each in pins]
    states = [{entry.state(release, notice) for release in own} for _, own in allowed]
    affected = [pair for pair, own in zip(allowed, states, strict=True) if own == {"affected"}]
    affected.sort(key=lambda pair: client_order(pair[1][0]))
    called = {entry.called_by(release) for _, own in affected or allowed for release in own}
    version = called.pop() if len(called) == 1 else None
    if affected:
        return Verdict("affected", tuple(each for each, _ in affected), version)
    return Verdict("safe" if all(own == {"safe"} for own in states) else "unknown", (), version)


def allowed_releases(pin: Pin, boundaries: tuple[str, ...]) -> list[str]:
    """Return in order a release of each stretch between the boundaries that a pin reaches into.

    The catalog has no list of a client's releases, so these are numbers that may not exist.
    """
    if release := exact_release(pin):
        return [release]
    if pin.exact:
        return []
    named = [*(bound.release for bound in pin.bounds), *re.findall(r"\d[\w.]*\w|\d", pin.pep440)]
    named = [each for each in named if RELEASE.fullmatch(each)]
    # An installer takes a pre-release only where the range names one.
    numbers = {"0.0.0", f"{_HIGHEST}.0.0", *named}
    numbers.update(near for each in (*named, *boundaries) for near in _around(each))
    return sorted(filter(pin.allows, numbers), key=client_order)


def _around(release: str) -> Iterator[str]:
    major, minor, patch, _, _ = release_order(release)
    yield from (f"{major}.{minor}.{each}" for each in (patch - 1, patch, patch + 1) if each >= 0)
    if minor:
        yield f"{major}.{minor - 1}.{_HIGHEST}"
    elif major:
        yield f"{major - 1}.{_HIGHEST}.{_HIGHEST}"
