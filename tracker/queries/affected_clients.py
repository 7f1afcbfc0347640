"""Whether a CLI or an SDK, whose API versions the code does not name, calls those of a notice."""

from collections.abc import Iterator, Sequence

from tracker.analysis.clients.pinned import Client, exact_release
from tracker.analysis.clients.retirements import Exposure, exposures_of, just_before, may_call
from tracker.analysis.clients.unknown_releases import advice, why_unknown
from tracker.analysis.findings import with_own_lines
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.fixes.client_releases import client_fix
from tracker.model.arm import namespace_of
from tracker.model.client_releases import State
from tracker.model.findings import Fix
from tracker.model.query_results import UNCLEAR_USE, Hit, Retiring, RetiringVersions
from tracker.model.resources import Call
from tracker.model.tools import COMMAND_TOOLS, SDK_TOOLS
from tracker.model.usage import Unresolved, Usage, marked


def client_impact(
    subject: Subject, retiring: Retiring, view: CatalogView, team: str | None
) -> Iterator[Hit | Unresolved]:
    """Yield a hit for each declaration that is affected, and a place for each that may be."""
    for usage, _ in subject.declarations:
        client = Client.of(subject, usage)
        found = [
            outcome
            for call in subject.client_calls
            for part in (*retiring.certain, *retiring.possible)
            if not call.arm_type or _concerns(part, call.arm_type, client)
            if (outcome := _outcome(usage, client, call, part, retiring, view, team))
        ]
        yield from [each for each in found if isinstance(each, Hit)][:1] or found[:1]


def _concerns(part: RetiringVersions, arm_type: str, client: Client) -> bool:
    is_package = client.tool in SDK_TOOLS
    return not part.scopes or any(may_call(arm_type, s, is_package=is_package) for s in part.scopes)


def _outcome(
    usage: Usage,
    client: Client,
    call: Call,
    part: RetiringVersions,
    retiring: Retiring,
    view: CatalogView,
    team: str | None,
) -> Hit | Unresolved | None:
    def undecided(reason: str) -> Unresolved:
        return Unresolved(
            usage.location, reason, call.arm_type or client.resource, only_version=True
        )

    # A package is known by its namespace, which another service may share.
    exposures = exposures_of(client, (call,), view)
    known = [each for each in exposures if each.entry and _concerns(part, each.arm_type, client)]
    states = [(_state(each, part, view), each) for each in known]
    for state, exposure in states:
        if state == "affected" and exposure.entry and exposure.entry.only:
            return undecided(f"only some operations of {client.name} call such a version")
        if state == "affected":
            is_sure = part in retiring.certain
            return _hit(usage, exposure, part, view, team) if is_sure else undecided(UNCLEAR_USE)
    if any(state == "safe" for state, _ in states):
        reason = f"the release of {client.name} is assumed, and others may call such a version"
        return undecided(f"{reason}; pass --pin") if client.assumed else None
    for exposure in known:
        if _within_notice(part, exposure, view):
            why = f"{why_unknown(exposure)}{advice(exposure, view.as_of)}"
            return undecided(f"the service's API versions retire, and {why}")
    if not call.arm_type:
        return undecided("it is not known which service this calls, or at which API version")
    return undecided(f"it is not known at which API version {client.name} calls this service")


def _state(exposure: Exposure, part: RetiringVersions, view: CatalogView) -> State:
    """What is known of a release for one notice holds for a pasted one as far as they agree."""
    state, called = exposure.verdict.state, exposure.verdict.api_version
    if state == "safe" and _within_notice(part, exposure, view):
        return "safe"
    if state != "affected":
        return "unknown"
    possible = [called] if called else _in_notice(exposure, part, view)
    if all(map(part.includes, possible)):
        return "affected"
    is_its_only_version = called and exposure.entry and not exposure.entry.only
    return "safe" if is_its_only_version else "unknown"


def _within_notice(part: RetiringVersions, exposure: Exposure, view: CatalogView) -> bool:
    """Whether the catalog's notice retires every version that the pasted one does."""
    asked = set(filter(part.includes, _versions(exposure, part, view)))
    is_open = bool(part.between and not part.between[1])
    return bool(asked) and not is_open and asked.issubset(_in_notice(exposure, part, view))


def _in_notice(exposure: Exposure, part: RetiringVersions, view: CatalogView) -> Sequence[str]:
    covers, arm_type = exposure.notice.covers, exposure.arm_type
    return [each for each in _versions(exposure, part, view) if covers(arm_type, each)]


def _versions(exposure: Exposure, part: RetiringVersions, view: CatalogView) -> set[str]:
    """Return the service's versions, with the ends of both notices' ranges."""
    floors = filter(None, (part.before, exposure.notice.before))
    ends = {*part.versions, *(part.between or ()), *map(just_before, floors)} - {""}
    return view.versions_of(namespace_of(exposure.arm_type)) | ends


def _hit(
    usage: Usage, exposure: Exposure, part: RetiringVersions, view: CatalogView, team: str | None
) -> Hit:
    client, optional = exposure.client, usage.activation == "optional"
    fix = Fix(f"Move to a release of {client.name} that calls none of the notice's versions.")
    return Hit(
        team,
        client.tool,
        exact_release(exposure.verdict.pins[0]),
        client.assumed,
        client.tool if client.tool in COMMAND_TOOLS else client.resource,
        exposure.arm_type,
        exposure.api_version or "",
        marked(with_own_lines([usage.location]), usage.activation),
        client_fix(exposure, view) if _within_notice(part, exposure, view) else fix,
        optional,
        left_off=optional and (usage.deployed or not usage.owned),
    )
