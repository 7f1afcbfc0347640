"""Posting a digest to a webhook. Its URL is a secret, so no error repeats any of it."""

import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

import requests
from urllib3 import Retry
from urllib3.exceptions import InvalidHeader

from tracker.digests.channel import NoAnswer
from tracker.errors import TrackerError
from tracker.model.digests import Digest
from tracker.support.version import __version__

_ATTEMPTS = 3
_LONGEST_WAIT = 60
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_HEADERS = {"Content-Type": "application/json", "User-Agent": f"aztrack/{__version__}"}


class Poster:
    """Posts to webhooks within their rate limits.

    A run shares one instance, since several teams may share a webhook.
    """

    def __init__(self, timeout: float) -> None:
        self._timeout = timeout
        self._not_before: dict[str, float] = {}

    def post(self, url: str, body: bytes) -> None:
        """Post a message, or raise.

        Only a 429 is retried, since after any other failure the message may have been posted.
        """
        _require_https(url)
        for _ in range(_ATTEMPTS):
            wait = self._not_before.get(url, 0) - time.monotonic()
            if wait > _LONGEST_WAIT:
                raise TrackerError(f"HTTP 429: the webhook asks for a wait of {wait:.0f} s")
            time.sleep(max(wait, 0))
            response = self._request(url, body)
            self._not_before[url] = time.monotonic() + _pause_after(response)
            if response.status_code != 429:
                break
        if not 200 <= response.status_code < 300:
            # Slack's errors are single words. Any other body may echo the URL.
            word = response.text.strip()
            plain = re.fullmatch(r"[a-z]+(_[a-z]+)+", word) and word not in url
            raise TrackerError(f"HTTP {response.status_code}" + (f" ({word})" if plain else ""))

    def _request(self, url: str, body: bytes) -> requests.Response:
        try:
            return requests.post(
                url, data=body, headers=_HEADERS, timeout=self._timeout, allow_redirects=False
            )
        except requests.exceptions.SSLError:
            raise TrackerError("TLS failed; the webhook's certificate may not be trusted") from None
        except requests.Timeout:
            raise NoAnswer(f"no answer in {self._timeout:g} s") from None
        except (OSError, ValueError) as error:
            raise TrackerError(f"the webhook cannot be reached ({type(error).__name__})") from None


@dataclass
class Webhook:
    name: str
    message: Callable[[Digest], bytes]
    url: Callable[[], str]
    poster: Poster
    suffix = ".json"

    def render(self, digest: Digest, recipients: Sequence[str]) -> bytes:
        return self.message(digest)

    def send(self, digest: Digest, recipients: Sequence[str]) -> Mapping[str, str]:
        self.poster.post(self.url(), self.message(digest))
        return {}


def _require_https(url: str) -> None:
    try:
        parts = urlsplit(url)
        if parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in _LOOPBACK):
            return
    except ValueError:
        pass
    raise TrackerError("the webhook's address must be an https:// URL")


def _pause_after(response: requests.Response) -> float:
    """Return the seconds to wait before the next post: `Retry-After`, or Slack's limit of one a second."""
    try:
        return Retry().parse_retry_after(response.headers.get("Retry-After", "1"))
    except InvalidHeader:
        return 1
