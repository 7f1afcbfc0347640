"""The hosts that a module's source may lead to."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from tracker.pipeline.modules.addresses import GITHUB, PUBLIC_REGISTRIES, NotFetched

_PUBLIC = (GITHUB, f"codeload.{GITHUB}", *PUBLIC_REGISTRIES)


class Hosts:
    """GitHub, the public registries and the config's `module_hosts`, for one command."""

    def __init__(self, listed: Iterable[str], mirror: str | None) -> None:
        self.mirror = mirror
        self._listed = [host.lower() for host in listed]
        self._silent: set[str] = set()

    def require(self, host: str) -> None:
        """Raise unless `host` may be contacted. A listed name with no port allows every port."""
        name, _, port = host.partition(":")
        spellings = [name, host] if port else [name, f"{name}:443", f"{name}:22"]
        listed = any(fnmatchcase(each, entry) for entry in self._listed for each in spellings)
        if host in _PUBLIC and self.mirror:
            raise NotFetched(
                f"the git mirror stands for {host}, and holds only repositories; "
                "give its repository under [[modules]]"
            )
        if not (listed or host in _PUBLIC):
            raise NotFetched(
                f"the host {host} is not allowed; add it to module_hosts in the config"
            )

    def require_answering(self, host: str) -> None:
        """Raise if `host` has timed out already, so that each of its modules does not wait again."""
        if host in self._silent:
            raise self.timed_out(host)

    def timed_out(self, host: str) -> NotFetched:
        self._silent.add(host)
        return NotFetched(f"{host} did not answer in time; check the network and try again")
