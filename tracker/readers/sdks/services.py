"""The ARM namespaces and types that each service's management packages call."""

import re
import tomllib
from functools import cache
from typing import Any

from tracker.readers.sdks.names import service_of
from tracker.support.paths import DATA


def package_types(name: str) -> tuple[str, ...]:
    return service_types(service_of(name))


def service_types(service: str) -> tuple[str, ...]:
    namespace = _table()["namespaces"].get(re.sub(r"[\W_]", "", service.lower()))
    return (namespace,) if namespace else ()


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((DATA / "go_services.toml").read_text("utf-8"))
