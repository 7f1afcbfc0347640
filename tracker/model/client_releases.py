"""Which releases of the az CLI, Az PowerShell or a management SDK call a notice's API versions."""

import re
from datetime import date
from typing import Literal

from tracker.errors import did_you_mean
from tracker.model.arm import API_VERSION
from tracker.model.base import Value
from tracker.model.releases import RELEASE, release_order
from tracker.model.retirements import ApiRetirement
from tracker.model.tools import CLIENT_TOOLS, COMMAND_TOOLS, SDK_TOOLS

State = Literal["affected", "safe", "unknown"]


def client_name(tool: str, package: str) -> str:
    """Return the name of what has the release numbers."""
    return package or ("Az" if tool == "az-powershell" else tool)


def client_order(release: str) -> tuple[object, ...]:
    """Like `release_order`, but `b9` comes before `b25`."""
    *numbers, label = release_order(release)
    return *numbers, re.sub(r"\d+", lambda digits: digits[0].zfill(9), label.lower())


class ClientReleases(Value, frozen=True, kw_only=True):
    """A `[[client]]` entry of a file of notices. docs/notices.md describes its keys."""

    notice: str
    """An API notice's id or, since a scraped one has none, a `Type@version` that it retires."""
    tool: str
    package: str = ""
    commands: tuple[str, ...] = ()
    """The commands or groups that it is about. It then beats an entry without any."""
    url: str
    first_safe: str | None = None
    released_on: date | None = None
    """The first day on which `first_safe` is known to have been out."""
    first_affected: str | None = None
    unknown_from: str | None = None
    calls: dict[str, str] = {}
    """The API version that each release calls, as do those after it up to the next one here."""
    only: str = ""
    """The operations that are affected, if not all are."""
    replacement: str = ""
    """The package to move to, where none of its own releases is safe."""

    def __post_init__(self) -> None:
        if self.tool not in CLIENT_TOOLS:
            hint = did_you_mean(self.tool, CLIENT_TOOLS, 1)
            raise ValueError(f"tool must be one of {', '.join(CLIENT_TOOLS)}.{hint}")
        if self.tool in SDK_TOOLS and not self.package:
            raise ValueError(f"{self.tool} needs a package")
        if self.tool == "az" and self.package:
            raise ValueError("az has no packages")
        if self.commands and self.tool not in COMMAND_TOOLS:
            raise ValueError("commands is for az and az-powershell; use only")
        if not re.fullmatch(r"https?://\S+", self.url):
            raise ValueError("url must be a link that starts with https://")
        if not all(map(RELEASE.fullmatch, self.boundaries)):
            raise ValueError('releases must be single numbers in quotes, such as "2.90.0"')
        if not all(map(API_VERSION.fullmatch, self.calls.values())):
            raise ValueError("calls must give an API version for each release")
        if not (self.first_safe or self.unknown_from or self.replacement):
            raise ValueError("give first_safe, unknown_from or replacement")
        limits = filter(None, (self.first_affected, self.unknown_from, self.first_safe))
        if (order := list(map(client_order, limits))) != sorted(set(order)):
            raise ValueError("first_affected, unknown_from and first_safe must rise in that order")

    @property
    def name(self) -> str:
        return client_name(self.tool, self.package)

    @property
    def boundaries(self) -> tuple[str, ...]:
        """The releases at which `state` can change."""
        limits = (self.first_affected, self.unknown_from, self.first_safe)
        return (*(limit for limit in limits if limit is not None), *self.calls)

    @property
    def has_affected(self) -> bool:
        """Whether any release is known to be affected."""
        return self.unknown_from is None or client_order(self.unknown_from) > client_order("0")

    def safe_release(self, day: date) -> str | None:
        """Return the first safe release, if it was out on that day."""
        return self.first_safe if (self.released_on or day) <= day else None

    def state(self, release: str, notice: ApiRetirement) -> State:
        def reaches(limit: str | None) -> bool:
            return limit is not None and client_order(release) >= client_order(limit)

        if reaches(self.first_safe) or not reaches(self.first_affected or release):
            return "safe"
        if reaches(self.unknown_from):
            return "unknown"
        called = self.called_by(release)
        return "safe" if called and not notice.covers(notice.scopes[0], called) else "affected"

    def called_by(self, release: str) -> str | None:
        """Return the API version that a release below the first safe one calls, if it is known."""
        order = client_order(release)
        if any(order >= client_order(end) for end in (self.unknown_from, self.first_safe) if end):
            return None
        reached = (start for start in self.calls if client_order(start) <= order)
        start = max(reached, key=client_order, default=None)
        return self.calls[start].lower() if start else None
