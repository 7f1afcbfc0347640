"""The id of a declared resource in an ARM URL, which tells the type that is called."""

import re

from tracker.model.resource_ids import AZURERM_NAMESPACE
from tracker.readers.strings import text_of
from tracker.readers.values import HOLE, ResourceId, Value

# An id follows the host, or starts a word. A name follows a type, so it is never found here.
_BEFORE = rf"""(?:management\.[\w.]+/?|(?:^|[\s"'=])(?:{HOLE}/?)?)$"""
_IN_URL = r"""[^\s?"']*\?(?:\S*&)?api-version=(?!\d\.\d)"""
_BEFORE_OPTION = r"""\s(?:--ids?|-ResourceId)[ =]+["']?$"""
_VERSION_OPTION = r"(?:[^\n]|[\\`]\n)*(?:--api-version|-ApiVersion)"
_REACH = 400


def text_between(before: str, value: Value, after: str) -> str:
    """Return a value as it is put into a string between two texts."""
    if type(value) is not ResourceId or "ersion" not in after:
        return text_of(value)
    before, after = before[-_REACH:], after[:_REACH]
    in_url = re.search(_BEFORE, before) and re.match(_IN_URL, after)
    if not (in_url or (re.search(_BEFORE_OPTION, before) and re.match(_VERSION_OPTION, after))):
        return HOLE
    tool, _, resource = value.target.resource.rpartition(":")
    arm_type = f"{AZURERM_NAMESPACE}/{resource.removeprefix('data.')}" if tool else resource
    namespace, *names = arm_type.split("/")
    path = "".join(f"/{name}/{HOLE}" for name in names)
    return f"/subscriptions/{HOLE}/providers/{namespace}{path}"
