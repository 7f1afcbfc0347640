"""From a URL or a resource id, in any language, to the ARM call that it makes."""

import re
from collections.abc import Iterator

from tracker.model.named_calls import describe_call
from tracker.model.resource_ids import type_in_id
from tracker.model.usage import Observation, Unresolved, Usage
from tracker.readers.literals import origin_of
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.strings import text_of
from tracker.readers.values import HOLE, Value, options

_ARM_HOST = r"(?i)https?://management\.(?:azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)"
_VERSION = r"(?i)[?&]api-version=([^&#\s]*)"


def request_usages(
    url: Value, place: Place, root: str, *, version: Value = None, body: Value = None
) -> Iterator[Observation]:
    """Yield the calls of a URL or a resource id. Any other string, a data plane's too, has none.

    `version` is for an API version that is given apart from the URL.
    """
    for text in map(text_of, options(url)):
        if re.match("(?i)https?://", text) and not re.match(_ARM_HOST, text):
            continue
        arm_type = type_in_id(text.partition("?")[0])
        named = re.search(_VERSION, text)
        if arm_type and named:
            yield _observe(arm_type, named[1], text, place, root, body)
        elif arm_type and version is not None:
            yield from typed_usages(arm_type, version, place, root, body=body)


def typed_usages(
    arm_type: str, version: Value, place: Place, root: str, *, body: Value = None
) -> Iterator[Observation]:
    """Yield the calls to a type, or to a namespace, at an API version."""
    for text in map(text_of, options(version)):
        yield _observe(arm_type, text, text, place, root, body)


def _observe(
    arm_type: str, version: str, holder: str, place: Place, root: str, body: Value
) -> Observation:
    location = place.location(arm_type)
    if HOLE in version or not version:
        reason = "the API version is only known when the code runs"
        return Unresolved(location, reason, describe_call(arm_type, None), only_version=True)
    settings = Settings()
    settings.add_body(body, place)
    return Usage(
        "rest",
        arm_type,
        root,
        location,
        arm_type=arm_type,
        api_version=version.lower(),
        settings=settings.finish(location),
        naming="properties",
        complete=False,
        version_origin=origin_of(holder, version),
    )
