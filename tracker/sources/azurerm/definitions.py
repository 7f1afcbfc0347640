"""Running the code that declares resources and their schemas."""

import re

from tracker.sources.azurerm.go.interpreter import Interpreter
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value
from tracker.sources.azurerm.packages import is_conversion, is_interpreted

INPUT_TAG = "tfschema"

_SWITCH = re.compile(r"([A-Z][a-z]+)PointOh\w*")
_NUMBERS = (
    *("Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten"),
    *("Eleven", "Twelve", "Thirteen", "Fourteen", "Fifteen", "Sixteen", "Seventeen", "Eighteen"),
)


class Definer(Interpreter):
    """An interpreter for schema code.

    Library calls are kept as `Applied`, so that a validator's list of values can be read.
    """

    def __init__(self, program: Program, as_major: int = 0) -> None:
        """The switches of the major releases up to `as_major` are taken to be on."""
        super().__init__(program, INPUT_TAG)
        self.switches_off: set[int] = set()
        """The major releases whose switch the code asked for, and found off."""
        self._as_major = as_major
        self.results: dict[tuple[str, str], Value] = {}
        """What to take as the result of a function, by package and name, without running it."""

    def call_named(self, function: Named, arguments: list[Value]) -> Value:
        if (function.package, function.name) in self.results:
            return self.results[function.package, function.name]
        if not arguments and (major := _switched_major(function)):
            on = major <= self._as_major or self.enter(function, arguments)
            if on is False:
                self.switches_off.add(major)
            return on
        keyword = self.program.keyword(function.package, function.name)
        converts = keyword == "type" or is_conversion(function.package, function.name)
        if converts and len(arguments) == 1:
            return arguments[0]
        if keyword == "func" and is_interpreted(function.package, function.name):
            return self.enter(function, arguments)
        return Applied(function, arguments)

    def select(self, owner: Value, name: str) -> Value:
        """Return a field's value. A bool that a struct literal leaves out is false."""
        omitted = type(owner) is Thing and owner.complete and name not in owner.fields
        value = super().select(owner, name)
        if omitted and type(owner) is Thing and type(value) is Thing and value.type.name == "bool":
            value = owner.fields[name] = False
        return value


def _switched_major(function: Named) -> int | None:
    """Return the major release that a function such as `features.FivePointOhBeta` switches on."""
    found = _SWITCH.fullmatch(function.name) if function.package.endswith("/features") else None
    return _NUMBERS.index(found[1]) if found and found[1] in _NUMBERS else None
