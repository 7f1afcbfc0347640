"""Flattening an evaluated body into the settings that it holds."""

from collections.abc import Callable, Collection

from tracker.model.base import Scalar
from tracker.model.usage import Location, Setting
from tracker.readers.arm.operations import Array, Either, Record, Source, Value, options
from tracker.readers.base import MAX_NESTING, BadFile

# Their keys are the user's own, not part of any schema.
_OPAQUE = frozenset(("tags", "userassignedidentities", "policyrule", "maintemplate"))
_SCALARS = (str, bool, int, float)
_HOLDERS = (Array, Either)


def locate(source: Source | None, offset: int, outer: Location, address: str) -> Location:
    """What was computed has no place of its own, and takes that of what holds it."""
    if source is None:
        return Location(outer.file, outer.line, outer.column, address)
    return Location(source.name, *source.positions.at(offset), address)


def settings_of(
    body: Value, declared: Location, skipped: Collection[str], spend: Callable[[int], None]
) -> tuple[Setting, ...]:
    """`skipped` holds paths in lower case."""
    flattener = _Flattener(declared.address, skipped, spend)
    for record in options(body):
        if type(record) is Record:
            flattener.visit(record, "", declared, 0)
    return tuple(flattener.found.values())


class _Flattener:
    def __init__(
        self, address: str, skipped: Collection[str], spend: Callable[[int], None]
    ) -> None:
        self.found: dict[tuple[str, Location], Setting] = {}
        self._address = address
        self._skipped = skipped
        self._spend = spend

    def visit(self, record: Record, prefix: str, outer: Location, depth: int) -> None:
        if depth > MAX_NESTING:
            raise BadFile(f"a value is nested more than {MAX_NESTING} deep")
        self._spend(len(record.fields))
        for key, field in record.fields.items():
            path = prefix + field.name
            if (depth < 2 and path.lower() in self._skipped) or (value := field.value) is None:
                continue
            scalars, records, unknown = _contents(value, self._spend)
            location = locate(field.source, field.offset, outer, self._address)
            setting = Setting(path, location, scalars, unknown)
            earlier = self.found.setdefault((path, location), setting)
            if earlier is not setting:  # Another pass of a loop.
                scalars = _distinct([*earlier.values, *scalars])
                self.found[path, location] = Setting(
                    path, location, scalars, unknown or earlier.unknown
                )
            for inner in () if key in _OPAQUE else records:
                self.visit(inner, path + ".", location, depth + 1)


def _contents(
    value: Value, spend: Callable[[int], None]
) -> tuple[tuple[Scalar, ...], list[Record], bool]:
    """The constants and objects in a value, through arrays, and whether there may be more."""
    if isinstance(value, _SCALARS):
        return (value,), [], False
    if type(value) is Record:
        return (), [value], value.open
    if not isinstance(value, _HOLDERS):
        return (), [], True
    scalars: list[Scalar] = []
    records: dict[Record, None] = {}
    unknown = False
    pending: list[Value] = [value]
    while pending:
        one = pending.pop()
        if isinstance(one, _SCALARS):
            scalars.append(one)
        elif type(one) is Record:
            records[one] = None
            unknown |= one.open
        elif isinstance(one, _HOLDERS):
            inner = one.items if isinstance(one, Array) else one.options
            spend(len(inner))
            pending += reversed(inner)
        elif one is not None:
            unknown = True
    return _distinct(scalars), list(records), unknown


def _distinct(scalars: list[Scalar]) -> tuple[Scalar, ...]:
    return tuple({(type(one), one): one for one in scalars}.values()) if scalars else ()
