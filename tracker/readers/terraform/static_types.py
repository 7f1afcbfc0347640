"""The type of an expression, as far as the code tells it without the values of variables."""

from collections.abc import Iterable, Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from tracker.readers.literals import plain
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, Name, Traversal
from tracker.readers.terraform.module import Module

ANY = "any"
NULL = "null"
"""The type of a bare `null`, and of the elements of an empty list. It fits every other."""


class Collection(NamedTuple):
    kind: str
    element: "Type"


class AttributeOf(NamedTuple):
    """The type of a resource's attribute, which depends on the provider's release."""

    resource: str
    path: str


Type: TypeAlias = "str | Collection | AttributeOf | dict[str, Type]"
"""A dict is an object with those members."""
Bound: TypeAlias = "Mapping[str, Type]"
"""The types of the names that loops bind."""

_RETURNS: dict[str, Type] = {
    name: result
    for result, names in (
        ("string", "base64encode cidrhost cidrsubnet file filebase64 format join jsonencode lower"),
        ("string", "replace substr title tostring trim trimprefix trimspace trimsuffix upper"),
        ("number", "+ - * / % ceil floor length max min tonumber"),
        ("bool", "! && || == != < <= > >= alltrue anytrue can contains tobool"),
        (Collection("list", "string"), "cidrsubnets compact formatlist keys sort split"),
        (Collection("list", ANY), "concat distinct flatten range slice tolist values"),
        (Collection("set", ANY), "setintersection setsubtract setunion toset"),
        (Collection("map", ANY), "merge tomap zipmap"),
    )
    for name in names.split()
}
_ONE_OF_ITS_ARGUMENTS = ("try", "coalesce", "sensitive", "nonsensitive")


class StaticTypes:
    """The types of one module's expressions."""

    def __init__(self, module: Module) -> None:
        self._declarations, self._attributes = module.declarations, module.locals
        self._locals: dict[str, Type] = {}

    def of(self, expression: Expression, bound: Bound) -> Type:
        # Nearly all are one of these two, and `match` is slow to tell.
        if isinstance(expression, Constant):
            return type_of_constant(expression.value)
        if isinstance(expression, Traversal):
            base, steps = expression.base, expression.steps
            if isinstance(base, Name) and base.name not in bound:
                return self._reference(base.name, steps)
            return reduce(_member, steps, self.of(base, bound))
        match expression:
            case syntax.Template():
                return "string"
            case Name(name):
                return bound.get(name, ANY)
            case syntax.Sequence(items):
                return Collection("list", unified(self.of(item, bound) for item in items))
            case syntax.ObjectOf(members):
                return self._object(members, bound)
            case syntax.Conditional(_, then, otherwise):
                return unified(self.of(branch, bound) for branch in (then, otherwise))
            case syntax.For(key=key):
                return Collection("map" if key else "list", ANY)
            case Call(function, arguments, False) if function in _ONE_OF_ITS_ARGUMENTS:
                return unified(self.of(argument, bound) for argument in arguments)
            case Call("lookup", [holder, key, *_], False):
                return _member(self.of(holder, bound), key)
            case Call(function):
                return _RETURNS.get(function, ANY)
        return ANY

    def _object(
        self, members: Iterable[tuple[Expression, Expression, object]], bound: Bound
    ) -> Type:
        pairs = [(_name_in(key), self.of(value, bound)) for key, value, _ in members]
        named = {name: member for name, member in pairs if name is not None}
        return named if len(named) == len(pairs) else Collection("map", ANY)

    def _reference(self, root: str, steps: list[str | Expression]) -> Type:
        name, *rest = steps
        if not isinstance(name, str):
            return ANY
        if root == "var":
            variable = self._declarations.get(("variable", name))
            written = variable.attributes.get("type") if variable else None
            return reduce(_member, rest, _declared(written.expression) if written else ANY)
        if root == "local":
            return reduce(_member, rest, self._local(name))
        return _attribute(f"data.{name}", rest[1:]) if root == "data" else _attribute(root, rest)

    def _local(self, name: str) -> Type:
        if name not in self._locals:
            self._locals[name] = ANY  # For one that refers to itself.
            if attribute := self._attributes.get(name):
                self._locals[name] = self.of(attribute.expression, {})
        return self._locals[name]


def type_of_constant(value: object) -> str:
    if isinstance(value, str):
        return "string"
    return NULL if value is None else "bool" if isinstance(plain(value), bool) else "number"


def element_of(holder: Type) -> Type:
    if isinstance(holder, dict):
        return unified(holder.values())
    return holder.element if isinstance(holder, Collection) else ANY


def unified(types: Iterable[Type]) -> Type:
    """The type of a value that is of one of these types, or `any` where they differ."""
    found = [each for each in types if each != NULL]
    if not found or all(each == found[0] for each in found):
        return found[0] if found else NULL
    kinds = {each.kind if isinstance(each, Collection) else type(each) for each in found}
    if kinds <= {"list", "set"} or kinds <= {"map", dict}:
        kind = "list" if kinds <= {"list", "set"} else "map"
        return Collection(kind, unified(map(element_of, found)))
    return ANY


def spelled(kind: Type) -> tuple[str, AttributeOf | None]:
    """A type as `Entry.type` has it, and the attribute that its `any` stands for."""
    if isinstance(kind, str):
        return ANY if kind == NULL else kind, None
    if isinstance(kind, AttributeOf):
        return ANY, kind
    if isinstance(kind, Collection):
        element, attribute = spelled(kind.element)
        return f"{kind.kind}({element})", attribute
    return "object", None


def _declared(constraint: Expression) -> Type:
    match constraint:
        case Name("string" | "number" | "bool" as name):
            return name
        case Name("list" | "map" as kind):
            return Collection(kind, ANY)
        case Call("list" | "set" | "map" as kind, [inner]):
            return Collection(kind, _declared(inner))
        case Call("optional", [inner, *_]):
            return _declared(inner)
        case Call("object", [syntax.ObjectOf(members)]):
            return {_name_in(key) or "": _declared(inner) for key, inner, _ in members}
    return ANY


def _name_in(step: str | Expression) -> str | None:
    value = step.value if isinstance(step, Constant) else step
    return plain(value) if isinstance(value, str) else None


def _member(holder: Type, step: str | Expression) -> Type:
    if isinstance(step, syntax.Splat):
        return ANY
    if isinstance(holder, dict):
        return holder.get(_name_in(step) or "", ANY)
    return element_of(holder)


def _attribute(resource: str, steps: list[str | Expression]) -> Type:
    """`steps` follow the declaration's name. An index is left out, unless it ends them."""
    names = [step for step in steps if isinstance(step, str) and not step.isdigit()]
    is_plain = names and names[-1] is steps[-1] and syntax.Splat() not in steps
    if is_plain and resource.removeprefix("data.").startswith("azurerm_"):
        return AttributeOf(resource, ".".join(names))
    return ANY
