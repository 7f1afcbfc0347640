"""The management packages that Microsoft has deprecated."""

from datetime import date

from tracker.model.base import Fact


class PackageDeprecation(Fact, frozen=True):
    collection = "package_deprecation"

    name: str
    known_on: date
    """The day from which Microsoft's list said so."""
    url: str
    up_to: str | None = None
    """The last deprecated release, where later ones have the same name. None if all are."""
    support_ends: date | None = None
    end_known_on: date | None = None
    """The day from which the list gave that date."""
    replacement: str | None = None
    """Another package's name."""

    @property
    def key(self) -> str:
        return self.name
