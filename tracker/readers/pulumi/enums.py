"""The values of azure-native's enum members.

A member's name does not give its value: Python's `STANDARD_LRS` is `Standard_LRS`, `STORAGE_V2` is
`StorageV2`, and `SOAP_TO_REST` is `http`. So they come from a table, which `scripts/pulumi_enums.py`
builds. A member that it lacks has no known value.
"""

import json
import lzma
import re
from functools import cache

from tracker.readers.pulumi.sdk import NATIVE, SdkName
from tracker.support.paths import DATA

TABLE = DATA / "pulumi_enums.json.xz"
"""By module, enum and member. The last two are spelled as by `key`."""

_SEPARATOR = re.compile(r"(?<!\d)_|_(?!\d)")


def key(name: str) -> str:
    """What a name's spellings in all languages share. `1_0` stays apart from `10`."""
    return _SEPARATOR.sub("", name).lower()


def member_key(enum: str, member: str) -> str:
    """A member that starts with a digit has its enum's name in front: `ServerVersion_14`."""
    return re.sub(rf"^{re.escape(key(enum))}_?(?=\d)", "", key(member))


def is_enum(name: SdkName) -> bool:
    """Whether it is one in some release. Another release may have a resource of that name."""
    return len(name.path) == 2 and key(name.path[1]) in _enums_of(name)


def member_value(name: SdkName) -> str | None:
    """The value of a name such as `storage.SkuName.STANDARD_LRS`."""
    if len(name.path) != 3:
        return None
    _, enum, member = name.path
    # Go adds `Enum` to a name that one of its own types has too, such as `WorkflowState`.
    members = _enums_of(name).get(key(enum)) or _enums_of(name).get(key(f"{enum}Enum"), {})
    return members.get(key(member), members.get(member_key(enum, member)))


def go_constant_value(package: SdkName, constant: str) -> str | None:
    """Go joins the names of the enum and its member: `KindStorageV2`, `SkuName_Standard_LRS`."""
    enums = _enums_of(package)
    values = {
        enums.get(key(constant[:end]), {}).get(key(constant[end:]))
        for end in range(1, len(constant))
        if not constant[end].islower()
    } - {None}
    return values.pop() if len(values) == 1 else None


def _enums_of(name: SdkName) -> dict[str, dict[str, str]]:
    return _table().get(key(name.path[0]), {}) if name.tool == NATIVE and name.path else {}


@cache
def _table() -> dict[str, dict[str, dict[str, str]]]:
    return json.loads(lzma.decompress(TABLE.read_bytes()))  # type: ignore[no-any-return]
