"""Running the code that declares resources and their schemas."""

from tracker.sources.azurerm.go.interpreter import Interpreter
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value
from tracker.sources.azurerm.packages import is_conversion, is_interpreted

INPUT_TAG = "tfschema"


class Definer(Interpreter):
    """An interpreter for schema code.

    Library calls are kept as `Applied`, so that a validator's list of values can be read.
    """

    def __init__(self, program: Program) -> None:
        super().__init__(program, INPUT_TAG)
        self.results: dict[tuple[str, str], Value] = {}
        """What to take as the result of a function, by package and name, without running it."""

    def call_named(self, function: Named, arguments: list[Value]) -> Value:
        if (function.package, function.name) in self.results:
            return self.results[function.package, function.name]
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
