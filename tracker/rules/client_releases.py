"""`api-retiring` and `api-retired` for a CLI or an SDK whose pinned release calls such a version."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.analysis.announcements import announcement
from tracker.analysis.clients.pinned import exact_release, range_text
from tracker.analysis.clients.retirements import Exposure, exposures, retiring_versions
from tracker.analysis.findings import cap_if_assumed, finding, finding_id, whole_client
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed
from tracker.fixes.client_releases import client_fix
from tracker.model.findings import Finding
from tracker.model.tools import COMMAND_TOOLS
from tracker.model.usage import Location

ASSUMED_PIN = "The pin is assumed: nothing shows that these commands run with it."


def judge_client_releases(subject: Subject, scope: Scope) -> Iterator[Finding]:
    """All commands of one tool in a root share a finding for each notice."""
    places: dict[object, list[tuple[Location, Exposure]]] = defaultdict(list)
    for usage, exposure in exposures(subject, scope.view):
        if exposure.verdict.state == "affected":
            places[exposure.notice, exposure.client].append((usage.location, exposure))
    for alike in places.values():
        yield from _finding(subject, alike[0][1], [at for at, _ in alike], scope)


def client_finding_id(subject: Subject, exposure: Exposure, root: str) -> str:
    return finding_id(whole_client(subject, root), "api-retiring", exposure.cause)


def _finding(
    subject: Subject, exposure: Exposure, locations: Sequence[Location], scope: Scope
) -> Iterator[Finding]:
    client, entry, retirement = exposure.client, exposure.entry, exposure.retirement(scope.view)
    if not (entry and retirement):
        return
    announced = announcement(retirement, scope)
    release = exact_release(exposure.verdict.pins[0])
    called = f"{exposure.arm_type}@{exposure.api_version}"
    if not exposure.api_version:
        called = f"{exposure.arm_type} at an API version {retiring_versions(exposure.notice)}"
    alike = [exposure, *_of_other_commands(exposure, scope)]
    message = f"{_pinned(exposure, alike)} calls {called}, which {announced.phrase}."
    if entry.only:
        message += f" Only some operations do, and the code may use none of them: {entry.only}."
    if client.assumed:
        message += f" {ASSUMED_PIN}"
    yield finding(
        whole_client(subject, subject.root, release),
        "api-retired" if announced.has_passed else "api-retiring",
        exposure.cause,
        cap_if_assumed(announced.severity, assumed=client.assumed or bool(entry.only)),
        message + announced.remarks,
        client_fix(exposure, scope.view, alike),
        locations,
        (*announced.evidence, entry.url),
        arm_type=exposure.arm_type,
        api_version=exposure.api_version,
        **announced.fields,
    )


def _of_other_commands(exposure: Exposure, scope: Scope) -> Iterator[Exposure]:
    tool = exposure.client.tool
    for subject in scope.subjects if tool in COMMAND_TOOLS else ():
        for _, each in exposures(subject, scope.view) if subject.tool == tool else ():
            if each.notice == exposure.notice:
                yield each


def _pinned(exposure: Exposure, alike: Sequence[Exposure]) -> str:
    """Name the release, and the places that pin it for any of the commands that share the finding."""
    client, pin = exposure.client, exposure.verdict.pins[0]
    name = f"{client.name} {range_text(pin)}".strip()
    if not exact_release(pin):
        name = f"Every release of {name}"
    pins = [other for each in alike for other in each.verdict.pins if other == pin]
    spans = (span for each in pins for origin in each.origins for span in origin.spans)
    places = [f"{file}:{line}" for file, line in sorted({(s.file, s.line) for s in spans})]
    return f"{name} (pinned in {listed(places, 2)})" if places else name
