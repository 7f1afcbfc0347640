"""Finding the notices in Service Health's JSON.

Alerts, the activity log, the Resource Health API and Resource Graph each wrap an event in their own
way, and queries rename its fields, so an event is recognised by its fields at any depth.
"""

import json
import re
from collections.abc import Iterator, Mapping

from tracker.support.html_text import without_markup

_SERVICES = ("service", "servicename", "impactedservice")
_TITLES = ("trackingid", "title", "defaultlanguagetitle")
_OWN_BODIES = ("communication", "defaultlanguagecontent", "articlecontent")
_BODIES = (*_OWN_BODIES, "summary", "description", "header")
_ACTIONS = ("message", "actiontext")
_START = re.compile(r'\s*(?:\[\s*[\]{]|\{\s*["}])')


def is_json(text: str) -> bool:
    """Return whether the text starts as JSON does. It may be cut short."""
    return bool(_START.match(text))


def health_notices(text: str) -> list[str]:
    """Return the plain text of each event, with its services first.

    An activity log has no notices, even if some of its events are from Service Health.
    """
    document = _parsed(text)
    records = document.get("value") if isinstance(document, dict) else document
    for record in records if isinstance(records, list) else ():
        logged = isinstance(record, dict) and (record.get("caller") or record.get("httpRequest"))
        if logged and not any(_events(record)):
            return []
    return list(dict.fromkeys(map(_text, _events(document))))


def _parsed(value: object) -> object:
    """Decode a string that holds JSON, as `impactedServices` does. Other values are kept."""
    if isinstance(value, str) and is_json(value):
        try:
            return json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return value
    return value


def _events(value: object) -> Iterator[Mapping[str, object]]:
    match _parsed(value):
        case {"columns": [*columns], "rows": [*rows]}:
            names = [str(c.get("name")) if isinstance(c, dict) else "" for c in columns]
            for row in rows:
                yield from _events(isinstance(row, list) and dict(zip(names, row, strict=False)))
        case dict() as fields:
            keys = {_key(name) for name, field in fields.items() if isinstance(field, str)}
            has_body = not keys.isdisjoint(_BODIES) or "article" in fields
            if not keys.isdisjoint(_OWN_BODIES) or (has_body and not keys.isdisjoint(_TITLES)):
                yield fields
            else:
                yield from _events(list(fields.values()))
        case list() as items:
            for item in items:
                yield from _events(item)


def _text(event: Mapping[str, object]) -> str:
    strings = list(_strings("", event))
    texts = (
        without_markup(text)
        for wanted in (_SERVICES, _TITLES, _BODIES, _ACTIONS)
        for key, text in strings
        if key in wanted
    )
    return "\n\n".join(dict.fromkeys(texts))


def _strings(key: str, value: object) -> Iterator[tuple[str, str]]:
    match _parsed(value):
        case str() as text:
            yield key, text
        case dict() as fields:
            for name, field in fields.items():
                yield from _strings(_key(name), field)
        case list() as items:
            for item in items:
                yield from _strings(key, item)


def _key(name: str) -> str:
    """Resource Graph calls a projected `properties.Title` `properties_Title`."""
    return name.lower().removeprefix("properties_")
