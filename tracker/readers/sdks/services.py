"""The ARM namespaces and types that each service's management packages call."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Any

from tracker.readers.sdks.names import service_of
from tracker.support.bundled import bundled_table


def package_types(name: str) -> tuple[str, ...] | None:
    """What a package calls in ARM, its own first. None if its service is not known."""
    service = service_of(name)
    if bundled := _table()["bundles"].get(service):
        return tuple(dict.fromkeys(each for part in bundled for each in service_types(part)))
    return service_types(service) if service_key(service) else None


def service_types(service: str) -> tuple[str, ...]:
    """Empty for a service that is not known."""
    return tuple(_table()["services"].get(service_key(service), ()))


@cache
def service_key(service: str) -> str | None:
    """A service's one name, from any language's: `KeyVault`, `resource.policy`, `web/armweb`."""
    folder, _, package = service.lower().replace("/arm", "/").rpartition("/")
    for candidate in (folder + package, package):
        key = re.sub(r"[\W_]", "", re.sub(r"^resource(?=[-_.])", "resources", candidate))
        key = _table()["other_names"].get(key, key)
        if key in _table()["services"]:
            return str(key)
    return None


def go_clients(folder: str) -> Mapping[str, str]:
    """The type of each client in one of Go's old packages, where the namespace is too wide."""
    clients: Mapping[str, str] = _table()["go_clients"].get(folder, {})
    return clients


@cache
def _table() -> dict[str, Any]:
    return bundled_table("sdk_services.toml")
