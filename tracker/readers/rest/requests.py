"""From a URL or a resource id, in any language, to the ARM call that it makes."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from tracker.model.arm import API_VERSION
from tracker.model.named_calls import UNKNOWN_TYPE
from tracker.model.spans import Origin
from tracker.model.usage import Observation, Setting, Unresolved, Usage
from tracker.readers.base import BadFile
from tracker.readers.literals import one_origin, origin_of
from tracker.readers.rest.urls import ArmUrl, parse_url
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.strings import text_of
from tracker.readers.values import HOLE, Value, options

UNKNOWN_VERSION = "the API version is only known when the code runs"

_WITHOUT_RESOURCE_BODY = {"get", "head", "delete", "post", "options"}
_ARM_TYPE = r"[A-Za-z][A-Za-z0-9]*(?:\.[A-Za-z0-9]+)+(?:/[A-Za-z][\w-]*)*"
_NUMBERED_VERSION = r"\d\.\d(?:-preview)?"

_Call = tuple[str | None, str, str]
"""A type, a version, and the string that the version is written in."""


def request_usages(
    url: Value,
    place: Place,
    root: str,
    *,
    version: Value = None,
    body: Value = None,
    method: Value = None,
    to_arm: bool = False,
) -> Iterator[Observation]:
    """Yield the calls of a URL or a resource id. Any other string, a data plane's too, has none.

    `version` is for an API version that is given apart from the URL. `method` is None for a string
    that is not seen to be sent, which then makes no call unless it has a version. `to_arm` says that
    a URL whose host and type are both unknown is probably ARM's, and so is unresolved.
    """
    calls: list[_Call] = []
    for text in map(text_of, options(url)):
        if parsed := parse_url(text):
            calls += (
                (arm_type, found, holder)
                for arm_type in _with_unknown(parsed.arm_type)
                for found, holder in _versions(parsed, text, version, sent=method is not None)
                if parsed.is_arm != "perhaps" or (to_arm and _may_be_arms(found))
            )
    return _observations(calls, place, root, body, method)


def typed_usages(
    arm_type: str,
    version: Value,
    place: Place,
    root: str,
    *,
    body: Value = None,
    method: Value = None,
) -> Iterator[Observation]:
    """Yield the calls to a type, or to a namespace, at an API version. The type may have holes."""
    namespace = arm_type.partition("/")[0]
    known = namespace if re.fullmatch(_ARM_TYPE, namespace) else None
    types = [arm_type] if re.fullmatch(_ARM_TYPE, arm_type) else _with_unknown(known)
    calls = [(each, text, text) for each in types for text in map(text_of, options(version))]
    return _observations(calls, place, root, body, method)


def _with_unknown(arm_type: str | None) -> list[str | None]:
    """The notices about a whole namespace can be applied, but not those about one of its types."""
    return [arm_type] if not arm_type or "/" in arm_type else [arm_type, None]


def _versions(url: ArmUrl, text: str, given: Value, *, sent: bool) -> Iterator[tuple[str, str]]:
    if url.version is not None:
        yield url.version, text
    elif given is not None:
        yield from ((each, each) for each in map(text_of, options(given)))
    # ARM refuses a request without a version, so something that was not seen adds one.
    elif url.is_arm != "perhaps" and (sent or url.open_query):
        yield HOLE, text


def _may_be_arms(version: str) -> bool:
    return HOLE in version or bool(API_VERSION.fullmatch(version))


def _observations(
    calls: Iterable[_Call], place: Place, root: str, body: Value, method: Value
) -> Iterator[Observation]:
    origins: dict[tuple[str, str], list[Origin]] = {}
    unresolved: dict[tuple[str, str], None] = {}
    for arm_type, version, holder in calls:
        # Anything else is not shown or kept, since it may be a secret.
        is_known = API_VERSION.fullmatch(version) or re.fullmatch(_NUMBERED_VERSION, version)
        if not is_known:
            unresolved[UNKNOWN_VERSION, arm_type if arm_type and "/" in arm_type else ""] = None
        elif not arm_type:
            unresolved[UNKNOWN_TYPE, version.lower()] = None
        else:
            origins.setdefault((arm_type, version.lower()), []).append(origin_of(holder, version))
    for reason, detail in unresolved:
        yield Unresolved(place.location(), reason, detail, only_version=True)
    methods = {text_of(each).lower() for each in options(method)}
    reference = methods <= _WITHOUT_RESOURCE_BODY
    for (arm_type, version), found in origins.items():
        yield Usage(
            "rest",
            arm_type,
            root,
            place.location(arm_type),
            arm_type=arm_type,
            api_version=version,
            settings=() if reference else _settings(body, place, arm_type),
            naming="properties",
            complete=False,
            reference=reference,
            deletes=methods == {"delete"},
            version_origin=one_origin(found),
        )


def _settings(body: Value, place: Place, arm_type: str) -> tuple[Setting, ...]:
    settings = Settings()
    with suppress(BadFile):  # The usage is not complete anyway.
        settings.add_body(body, place)
    return settings.finish(place.location(arm_type))
