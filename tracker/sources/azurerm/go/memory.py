"""Reading and writing the fields and elements of Go structs, slices and maps."""

import re
from functools import cache

from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import ANY, Constant, Field, Type
from tracker.sources.azurerm.go.values import (
    Named,
    Picked,
    Test,
    Thing,
    Value,
    is_constant,
    join,
    options,
    plain,
    sources_of,
)


@cache
def tag_name(tag: str, key: str) -> str | None:
    """Return the name that a struct tag gives a field under a key such as `json`."""
    found = re.search(rf'\b{key}:"([^",]*)', tag)
    return found[1] if found else None


def _beneath(path: str, name: str) -> str:
    return f"{path}.{name}" if path else name


class Memory:
    def __init__(self, program: Program, input_tag: str) -> None:
        """`input_tag` is the struct tag that names the input which a field is decoded from."""
        self._program = program
        self._input_tag = input_tag

    def select(self, value: Value, name: str) -> Value:
        if type(value) is not Thing:
            return join(self.select(o, name) for o in options(value) if type(o) is Thing)
        if name in value.fields:
            return value.fields[name]
        route = self._program.route_to(value.type, name)
        if route is None:
            return value.fields.setdefault(name, Thing(sources=sources_of([value], 0)))
        if not route:
            owner = self._program.declarer(value.type, name)
            return Named(owner.package, f"{owner.name}.{name}", value)
        part = self._field(value, route[0])
        return part if route[0].name == name else self.select(part, name)

    def set_field(self, value: Value, name: str, new: Value, *, certain: bool) -> None:
        for thing in options(value):
            if type(thing) is not Thing:
                continue
            route = None if name in thing.fields else self._program.route_to(thing.type, name)
            if route and route[0].name != name:
                self.set_field(self._field(thing, route[0]), name, new, certain=certain)
            elif certain and thing is value:
                thing.fields[name] = new
            else:
                old = self._field(thing, route[0]) if route else thing.fields.get(name, Thing())
                thing.fields[name] = join([old, new])

    def index(self, value: Value, key: Value) -> Value:
        if type(value) is not Thing:
            return join(self.index(o, key) for o in options(value) if type(o) is Thing)
        key = plain(key)
        if is_constant(key) and key in value.fields:
            return value.fields[key]
        if type(key) is str and value.input is not None:
            return Thing(input=_beneath(value.input, key))
        if type(key) is int and value.complete and 0 <= key < len(value.items):
            return value.items[key]
        if type(key) is Thing and key.input and value.complete and value.fields:
            return join(
                Picked(entry, (Test(key.input, name, True),)) if is_constant(entry) else entry
                for name, entry in value.fields.items()
            )
        if type(key) is str and value.built and not value.items:
            return Thing(value.type.element or ANY)
        return self.element(value)

    def set_index(self, value: Value, key: Value, new: Value, *, certain: bool) -> None:
        key = plain(key)
        for thing in options(value):
            if type(thing) is not Thing:
                continue
            exact = certain and thing is value
            if type(key) is not str:
                thing.items.append(new)
                if thing.type.name == "map":
                    thing.sources |= sources_of([key])
                thing.complete = False
            elif exact:
                thing.fields[key] = new
            else:
                thing.complete &= key in thing.fields
                thing.fields[key] = join([thing.fields.get(key, Thing()), new])

    def delete(self, value: Value, key: Value, *, certain: bool) -> None:
        if type(value) is Thing:
            if certain and type(key) is str:
                value.fields.pop(key, None)
            else:
                value.complete = False

    def element(self, value: Value) -> Value:
        """Return a value that stands for any element of a slice or map."""
        if type(value) is not Thing:
            return join(self.element(o) for o in options(value) if type(o) is Thing)
        if value.built and (value.items or value.fields):
            return join([*value.items, *value.fields.values()])
        if not value.items:
            container = self._program.underlying(value.type) if value.type.package else value.type
            kind = (container and container.element) or ANY
            item = Thing(kind, input=value.input, sources=value.sources)
            if value.built:
                return item
            value.items.append(item)
        return join(value.items)

    def key(self, value: Value) -> Value:
        """Return a value that stands for any key of a slice or map."""
        maps = [o for o in options(value) if type(o) is Thing and o.type.name != "[]"]
        names: list[Constant] = [name for each in maps if each.built for name in each.fields]
        return join([*names, Thing(sources=sources_of(maps, depth=0))])

    def assert_type(self, value: Value, kind: Type) -> Value:
        if type(value) is not Thing:
            return join(
                self.assert_type(o, kind) if type(o) is Thing else o for o in options(value)
            )
        if value.built or value.type == kind:
            return value
        if value.input is not None:
            return Thing(kind, input=value.input)
        if not kind.package:
            return value
        # One unknown value may be tried as several types, so each gets its own view.
        for view in value.items:
            if type(view) is Thing and view.type == kind:
                return view
        value.items.append(view := Thing(kind, sources=value.sources))
        return view

    def _field(self, owner: Thing, field: Field) -> Value:
        if field.name not in owner.fields:
            part = Thing(field.type, sources=owner.sources)
            if owner.input is not None:
                name = tag_name(field.tag, self._input_tag)
                if name or field.embedded:
                    part.input = _beneath(owner.input, name) if name else owner.input
            owner.fields[field.name] = part
        return owner.fields[field.name]
