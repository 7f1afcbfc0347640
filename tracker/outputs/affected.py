"""The text output of `aztrack affected`."""

from collections.abc import Iterator

from tracker.model.phrases import count
from tracker.model.query_results import Impact, Retiring
from tracker.outputs.terminal import bold, dim, safe, where, wrap
from tracker.outputs.text import unresolved_text

_HEADLINES = {
    "yes": ("Yes, affected.", "red"),
    "no": ("No, not affected.", "green"),
    "cannot tell": ("Cannot tell.", "yellow"),
}


def impact_text(impact: Impact) -> Iterator[str]:
    yield bold(*_HEADLINES[impact.answer])
    yield wrap(_question(impact.retiring), "looked for: ")
    yield ""
    for hit in impact.hits:
        team = f"{hit.team}: " if hit.team else ""
        assumed = "(assumed)" if hit.assumed else None
        release = " ".join(filter(None, (hit.tool, hit.release, assumed)))
        yield f"{bold(f'{team}{hit.arm_type}@{hit.api_version}')}  {dim(release)}"
        yield from (f"  --> {where(place)}  {dim(place.address)}" for place in hit.locations)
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


def _question(retiring: Retiring) -> str:
    """Describe what was looked for, so that the user can see if the notice was misread."""
    floor = [f"every version before {retiring.before}"] if retiring.before else []
    versions = ", ".join([*retiring.versions, *floor]) or "every version with an announced end"
    return f"{versions}, in {', '.join(retiring.scopes) or 'any service (narrow it with --type)'}"
