"""Choosing the version of a registry module, as Terraform does."""

import re
from collections.abc import Iterable

from tracker.model.releases import Bound, release_order
from tracker.pipeline.modules.addresses import NotFetched
from tracker.readers.terraform.pins import bounds_of
from tracker.readers.terraform.sources import UNKNOWN_VERSION

_VERSION = re.compile(r"v?\d{1,9}(?:\.\d{1,9}){2}(?:-[A-Za-z0-9][\w.-]*)?(?:\+[\w.-]+)?", re.ASCII)


def by_version(names: Iterable[str]) -> dict[str, str]:
    """Return the tags or published versions that are releases, by their plain version."""
    return {_plain(name): name for name in sorted(names) if _VERSION.fullmatch(name)}


def tags_by_version(tags: Iterable[str], template: str) -> dict[str, str]:
    """Like `by_version`, for tags that are named as `template` is around its `{version}`."""
    before, _, after = template.partition("{version}")
    shape = re.compile(rf"{re.escape(before)}(.+){re.escape(after)}")
    inner = by_version(match[1] for match in map(shape.fullmatch, tags) if match)
    return {version: before + name + after for version, name in inner.items()}


def exact_version(constraint: str) -> str | None:
    """Return the version that a constraint names, if it allows no other."""
    bounds = _bounds(constraint)
    named = (_plain(bound.release) for bound in bounds if bound.comparison == "=")
    return next((v for v in named if all(bound.allows(v) for bound in bounds)), None)


def newest_allowed(constraint: str, versions: Iterable[str]) -> str | None:
    """A pre-release is chosen only where the constraint names it."""
    bounds, exact = _bounds(constraint), exact_version(constraint)
    releases = (version for version in versions if "-" not in version or version == exact)
    allowed = (version for version in releases if all(bound.allows(version) for bound in bounds))
    return max(allowed, key=release_order, default=None)


def _bounds(constraint: str) -> list[Bound]:
    if constraint == UNKNOWN_VERSION:
        raise NotFetched("its version could not be worked out; write it in the module block")
    bounds = bounds_of(re.sub(r"\+[\w.-]+", "", constraint))
    if bounds is None:
        raise NotFetched("its version is not a version constraint; correct it")
    return bounds


def _plain(version: str) -> str:
    major, minor, patch, _, label = release_order(version)
    return f"{major}.{minor}.{patch}" + (f"-{label}" if label else "")
