"""Working each named value out once, and noticing those that depend on themselves."""

from collections.abc import Callable, Hashable, Mapping

from tracker.readers.base import BadFile
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.syntax import Attribute
from tracker.readers.values import UNKNOWN, Unknown, Value

_UNDER_WAY = Unknown()


class Memo:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = _UNDER_WAY
            try:
                self._values[key] = work_out()
            except (BadFile, RecursionError):
                self._values[key] = UNKNOWN
                raise
        value = self._values[key]
        return UNKNOWN if value is _UNDER_WAY else value

    def local(self, name: str, attributes: Mapping[str, Attribute], scope: Scope) -> Value:
        if name not in attributes:
            return UNKNOWN
        if self._values.get(name) is _UNDER_WAY:
            self._limits.refuse(attributes[name].place, BadFile(f"local.{name} refers to itself"))
        return self.get(name, lambda: scope.value(attributes[name]))
