"""What a variable's type does to the resources and attributes that a module is given."""

from tracker.model.references import Step
from tracker.readers.literals import plain
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, Name, ObjectOf
from tracker.readers.terraform.references.expressions import Reader
from tracker.readers.terraform.references.referents import Referents


def keeps_value(kind: Expression | None) -> bool:
    """Whether a variable of this type is just what it was given. Any other type converts it."""
    return kind is None or (isinstance(kind, Name) and kind.name == "any")


def read_by_type(value: Referents, kind: Expression | None, reader: Reader) -> None:
    """Record what the conversion reads: an object type takes each of its attributes by name."""
    match kind if value else None:
        case Name("string" | "number" | "bool"):
            reader.take(value, Step("as-scalar"))
        case Call("list" | "set" | "map", [inner]):
            read_by_type(reader.take(value, Step("each")), inner, reader)
        case Call("object", [ObjectOf(members)]):
            for key, inner, _ in members:
                if isinstance(key, Constant):
                    _member(value, Step("name", str(plain(key.value))), inner, reader)


def _member(value: Referents, step: Step, kind: Expression, reader: Reader) -> None:
    match kind:
        case Call("optional", [inner, *_]):
            read_by_type(reader.guarded("optional").take(value, step), inner, reader)
        case _:
            read_by_type(reader.take(value, step), kind, reader)
