"""Taking likely secrets out of readings before they are cached."""

import re
import zlib
from collections.abc import Iterable

from msgspec.structs import replace

from tracker.model.app_settings import is_runtime_word
from tracker.model.base import Scalar
from tracker.model.retirements import Condition
from tracker.model.usage import Reading, Setting, Usage

_SECRET_NAME = re.compile(
    r"(passw(or)?d|pwd|passphrase|secret|token|credentials?|keys?|connection_?strings?"
    r"|(custom|user)_?data|(^|\.)value)(_wo)?$"
    r"|((app|protected)_?settings|environment_?variables|secure_?\w+)\.",
    re.IGNORECASE,
)
# Under any name, a URL or a connection string can hold a secret.
_SECRET_SHAPE = re.compile(r"://|\w=")
_LONGEST_NAMED_VALUE = 80
_RESOURCE_ID = re.compile(r"/(subscriptions|providers)/[\w./()-]+", re.IGNORECASE)
_SETTING_NAME = re.compile(r"(settings|variables)\.name$", re.IGNORECASE)
_SITE_CONFIG = re.compile(r"microsoft\.web/(static)?sites/(.+/)?config", re.IGNORECASE)
_NOT_CAMEL_CASE = re.compile(r"properties\.([A-Z]|\w*_)")


class Redaction:
    """Blanks the values that may be secrets, apart from those that a notice names."""

    def __init__(self, conditions: Iterable[Condition] = ()) -> None:
        named = {
            Condition(_where_kept(each), each.test, each.values)
            for each in conditions
            if each.values and (_is_about_secrets(each) or _may_name_unusual_value(each))
        }
        ordered = sorted(named, key=repr)
        self.checksum = f"{zlib.crc32(repr(ordered).encode(errors='replace')):08x}"
        """It changes when other values would be kept."""
        self._by_path_end: dict[str, list[Condition]] = {}
        for condition in ordered:
            self._by_path_end.setdefault(condition.property, []).append(condition)

    def applied_to(self, reading: Reading) -> Reading:
        groups = (reading.usages, reading.inactive, reading.providers)
        usages, inactive, providers = (tuple(map(self._usage, group)) for group in groups)
        return replace(reading, usages=usages, inactive=inactive, providers=providers)

    def _usage(self, usage: Usage) -> Usage:
        is_map = _declares_app_settings(usage)
        settings = (
            self._setting(each, in_map=is_map and each.path.startswith("properties."))
            for each in usage.settings
        )
        return replace(usage, settings=tuple(settings))

    def _setting(self, setting: Setting, *, in_map: bool) -> Setting:
        path = setting.path
        secret = in_map or bool(_SECRET_NAME.search(path) and not _SETTING_NAME.search(path))
        values = tuple(self._value(value, path, secret=secret) for value in setting.values)
        if values == setting.values and not setting.entries:
            return setting
        entries = tuple(self._setting(entry, in_map=True) for entry in setting.entries)
        return replace(setting, values=values, entries=entries)

    def _value(self, value: Scalar, path: str, *, secret: bool) -> Scalar:
        if not isinstance(value, str) or not value or is_runtime_word(value):
            return value
        # A built-in policy is named by its id or its display name, and both are long.
        is_name = path == "display_name" or _RESOURCE_ID.fullmatch(value)
        if not secret and (_is_usual(value) or (is_name and not _SECRET_SHAPE.search(value))):
            return value
        letters = "" if secret else _letters(path)
        parts = (
            condition.matching_part(value) or ""
            for end, conditions in self._by_path_end.items()
            if letters.endswith(end)
            for condition in conditions
        )
        part = max(parts, key=len, default="")
        return value if len(part) == len(value) else f"{part}…"


def _is_usual(value: str) -> bool:
    return len(value) <= _LONGEST_NAMED_VALUE and not _SECRET_SHAPE.search(value)


def _is_about_secrets(condition: Condition) -> bool:
    return bool(condition.key or _SECRET_NAME.search(condition.property))


def _may_name_unusual_value(condition: Condition) -> bool:
    return condition.test in ("starts-with", "matches") or not all(map(_is_usual, condition.values))


def _where_kept(condition: Condition) -> str:
    """Return how the paths end at which the condition's values are kept, in any tool's spelling."""
    if _is_about_secrets(condition):
        return ""
    names = [name for name in condition.property.split(".") if name != "properties"]
    return _letters("".join(names[-2:]))


def _letters(path: str) -> str:
    return re.sub("properties|[._]", "", path.lower())


def _declares_app_settings(usage: Usage) -> bool:
    """An app's `config` holds app settings where its properties are not named as ARM's are."""
    if "ApplicationSettings" in usage.resource:
        return True
    is_config = _SITE_CONFIG.fullmatch(usage.arm_type or "")
    return bool(is_config) and any(_NOT_CAMEL_CASE.match(each.path) for each in usage.settings)
