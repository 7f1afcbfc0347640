"""Checking and building the URLs that the report links to."""

import re
from collections.abc import Mapping
from urllib.parse import quote, urlsplit, urlunsplit

from tracker.model.usage import Location

_WEB_ADDRESS = re.compile(r"https?://[^\x00-\x20\x7f-\x9f\\]+", re.IGNORECASE)


def web_url(url: str | None) -> str | None:
    """Return the URL without any credentials, or None unless it is plain http or https."""
    if not url or not _WEB_ADDRESS.fullmatch(url):
        return None
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    host = parts.netloc.rpartition("@")[2]
    return urlunsplit(parts._replace(netloc=host)) if host else None


def file_url(location: Location, links: Mapping[str, str]) -> str | None:
    """Return the URL at which a line can be read, or None if no prefix in `TeamReport.links` fits."""
    prefix = max((p for p in links if location.file.startswith(p)), key=len, default=None)
    if prefix is None:
        return None
    return web_url(f"{links[prefix]}{quote(location.file[len(prefix) :])}#L{location.line}")
