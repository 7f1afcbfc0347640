"""Telling whether a secure parameter has a value that is known."""

from tracker.readers.arm.evaluate import Scope
from tracker.readers.deployments.context import RootContext
from tracker.readers.values import HOLE, Array, Either, Object, PartialString, Value


def knows_a_secret(scope: Scope, context: RootContext) -> bool:
    template = scope.template
    names = set(template.secure)
    for name, types in template.imported_types.items():
        files = (context.imported(template, template.imports[one][0]) for one in types)
        if any(file and file.template.has_secure_types for file in files):
            names.add(name)
    return any(_has_constant(scope.parameter(name), context) for name in sorted(names))


def _has_constant(value: Value, context: RootContext) -> bool:
    pending, seen = [value], set[Value]()
    while pending:
        one = pending.pop()
        context.spend(1)
        if isinstance(one, str | int | float):
            if one != "":
                return True
        elif isinstance(one, PartialString):
            if one.text.strip(HOLE):
                return True
        elif isinstance(one, Array | Either | Object) and one not in seen:
            seen.add(one)
            if isinstance(one, Object):
                pending += (field.value for field in one.fields.values())
            else:
                pending += one.items if isinstance(one, Array) else one.options
    return False
