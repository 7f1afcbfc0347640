"""The text output of `aztrack affected`."""

from collections.abc import Iterator

from tracker.model.phrases import count
from tracker.model.query_results import Impact, Retiring, RetiringVersions
from tracker.outputs.coverage import coverage_line
from tracker.outputs.terminal import bold, dim, safe, where, wrap
from tracker.outputs.text import unresolved_text

_HEADLINES = {
    "yes": ("Yes, affected.", "red"),
    "no": ("No, not affected.", "green"),
    "cannot tell": ("Cannot tell.", "yellow"),
}
_OPTIONAL = "It is off by default, and a caller can switch it on."
_LEFT_OFF = (
    "It is off in these files. You are affected if a pipeline passes the input that turns it on."
)


def impact_text(impact: Impact) -> Iterator[str]:
    yield bold(*_HEADLINES[impact.answer])
    yield from (wrap(question, "looked for: ") for question in _questions(impact.retiring))
    yield ""
    for hit in impact.hits:
        team = f"{hit.team}: " if hit.team else ""
        assumed = "(assumed)" if hit.assumed else None
        release = " ".join(filter(None, (hit.tool, hit.release, assumed)))
        called = "@".join(filter(None, (hit.arm_type, hit.api_version)))
        yield f"{bold(f'{team}{called}')}  {dim(release)}"
        yield from (f"  --> {where(place)}  {dim(place.address)}" for place in hit.locations)
        if hit.optional:
            yield wrap(_LEFT_OFF if hit.left_off else _OPTIONAL, "  optional: ")
        yield wrap(hit.fix.summary, "  fix: ")
        yield ""
    for caller in impact.callers:
        end = f", which ends on {caller.retires_on}" if caller.retires_on else ""
        yield bold(caller.caller) + (
            dim(f"  application {caller.application}") if caller.application else ""
        )
        yield safe(
            f"  {count(caller.calls, 'call')} to {caller.arm_type}@{caller.api_version}{end}"
        )
        yield dim(
            f"  last seen {caller.last_seen or '?'} from {', '.join(caller.addresses) or '?'}"
        )
        yield ""
    yield from unresolved_text(impact.unresolved)
    for note in impact.notes:
        # A command is on a line of its own, which is not wrapped, so that it can be copied.
        text, *commands = note.split("\n")
        yield wrap(text, "note: ")
        yield from (f"      {safe(command)}" for command in commands)
    yield from _coverage(impact)


def _questions(retiring: Retiring) -> Iterator[str]:
    """Describe what was looked for, so that the user can see if the notice was misread."""
    for scopes in dict.fromkeys(part.scopes for part in retiring.certain):
        parts = [part for part in retiring.certain if part.scopes == scopes]
        listed = Retiring(tuple(part for part in parts if not _is_open_range(part))).versions
        phrases = dict.fromkeys([*listed, *filter(None, map(_unlisted, parts))])
        versions = ", ".join(phrases) or "every version with an announced end"
        yield f"{versions}, in {', '.join(scopes) or 'any service (narrow it with --type)'}"


def _is_open_range(part: RetiringVersions) -> bool:
    return bool(part.between and not part.between[0] and not part.before)


def _unlisted(part: RetiringVersions) -> str | None:
    kept = dict.fromkeys(v for v in part.exempt if not part.before or v < part.before)
    exempt = f" except {' and '.join(kept)}" if kept else ""
    if part.before:
        return f"every version before {part.before}{exempt}"
    if part.between and _is_open_range(part):
        limit = f" up to {part.between[1]}" if part.between[1] else ""
        return f"every {'preview' if part.previews_only else 'version'}{limit}{exempt}"
    return None


def _coverage(impact: Impact) -> Iterator[str]:
    """Say what was read and what was not."""
    searched = impact.searched
    if searched.logged_calls is not None:
        yield f"Read {count(searched.logged_calls, 'logged call')} with an API version."
    if elsewhere := searched.places.difference(impact.unresolved):
        yield f"Not listed: {count(len(elsewhere), 'place')} about other services or versions."
    if impact.coverage:
        yield coverage_line(impact.coverage)
