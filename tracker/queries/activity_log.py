"""Finding who called a retiring API version in the JSON of `az monitor activity-log list`."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import parse_qs, urlsplit

import msgspec

from tracker.catalog.view import CatalogView
from tracker.errors import UsageError
from tracker.model.base import Value
from tracker.model.query_results import (
    UNCLEAR_USE,
    Caller,
    Impact,
    Retiring,
    RetiringVersions,
    Searched,
)
from tracker.model.resource_ids import type_in_id
from tracker.model.usage import Location, Unresolved
from tracker.queries.notices.service_health import health_notices, is_json
from tracker.support.messages import Message


class _Request(Value, frozen=True, rename="camel"):
    uri: str | None = None
    url: str | None = None
    client_ip_address: str | None = None


class _Event(Value, frozen=True, rename="camel"):
    caller: str | None = None
    claims: dict[str, object] | None = None
    http_request: _Request | None = None
    event_timestamp: str | None = None
    operation_id: str | None = None


class _Page(Value, frozen=True):
    value: list[_Event]


def is_activity_log(message: Message) -> bool:
    """Return whether it is JSON, other than Service Health's notices."""
    text = message.parts[0] if len(message.parts) == 1 else ""
    return is_json(text) and not health_notices(text)


def read_activity_log(
    text: str, retiring: Retiring | None, scopes: tuple[str, ...], view: CatalogView
) -> Impact:
    """Return the callers of the versions that a notice retires.

    With no notice, every version in `scopes` whose retirement the catalog knows counts.
    """
    try:
        log = msgspec.json.decode(text, type=list[_Event] | _Page)
    except msgspec.DecodeError as error:
        raise UsageError(
            f"this is not the JSON of `az monitor activity-log list` or of Service Health: {error}"
        ) from None
    calls = list(_calls(log.value if isinstance(log, _Page) else log))
    wanted = retiring or Retiring((RetiringVersions(scopes),))
    by_caller: dict[tuple[str, str, str, str], list[_Event]] = defaultdict(list)
    for event, arm_type, version in calls:
        announced = wanted.concerns(arm_type) and view.retirement(arm_type, version)
        if retiring.covers(arm_type, version) if retiring else announced:
            versions = view.arm_type(arm_type)
            application = str((event.claims or {}).get("appid") or "")
            by_caller[
                event.caller or "unknown",
                application,
                versions.name if versions else arm_type,
                version,
            ].append(event)

    callers = []
    for (caller, application, arm_type, version), events in sorted(
        by_caller.items(), key=lambda item: item[0]
    ):
        retirement = view.retirement(arm_type, version)
        addresses = {event.http_request.client_ip_address for event in events if event.http_request}
        callers.append(
            Caller(
                caller,
                application or None,
                tuple(sorted(filter(None, addresses))),
                arm_type,
                version,
                retirement.deadline.retires_on if retirement else None,
                # One call is logged as it begins and again as it ends.
                len({event.operation_id or number for number, event in enumerate(events)}),
                max((event.event_timestamp or "" for event in events), default="") or None,
            )
        )
    no_versions = Unresolved(
        Location("activity log"), "no event in it records an API version (httpRequest.uri)"
    )
    unclear = dict.fromkeys(
        Unresolved(no_versions.location, UNCLEAR_USE, f"{arm_type}@{version}")
        for _, arm_type, version in calls
        if wanted.may_cover(arm_type, version) and not wanted.covers(arm_type, version)
    )
    return Impact(
        wanted,
        callers=tuple(callers),
        unresolved=tuple(unclear) if calls else (no_versions,),
        searched=Searched(logged_calls=len(calls)),
    )


def _calls(events: list[_Event]) -> Iterator[tuple[_Event, str, str]]:
    for event in events:
        request = event.http_request or _Request()
        try:
            address = urlsplit(request.uri or request.url or "")
        except ValueError:
            continue
        if versions := parse_qs(address.query.lower()).get("api-version"):
            yield event, type_in_id(address.path) or "Microsoft.Resources", versions[0]
