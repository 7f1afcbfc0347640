"""Failures that reach the user as one line and an exit code."""

from collections.abc import Iterable

_AS_GOOD = 0.08


class TrackerError(Exception):
    """The job could not be completed."""

    exit_code = 3


class UsageError(TrackerError):
    """The call or the config is wrong."""

    exit_code = 2


class SourceError(TrackerError):
    """An upstream failed, came back empty or changed shape. The last good facts stay."""


def did_you_mean(name: str, known: Iterable[str], count: int = 3) -> str:
    """A sentence naming the nearest known names, with a leading space; empty if none is near."""
    from difflib import SequenceMatcher, get_close_matches

    spellings = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(name.lower(), spellings, n=count)
    ratios = [SequenceMatcher(None, match, name.lower()).ratio() for match in near]
    near = [
        match for match, ratio in zip(near, ratios, strict=True) if ratio >= ratios[0] - _AS_GOOD
    ]
    return f" Did you mean {', '.join(spellings[match] for match in near)}?" if near else ""
