"""Which parameters, and members of them, pass unchanged into the properties of a module's resources.

Expressions are evaluated to the arguments that they may copy. An array stands for its items, since
neither settings nor properties have indexes in their paths.
"""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from tracker.readers.arm.expression_parser import ACCESS, Expression, Function
from tracker.sources.avm.compiled import DEPLOYMENTS, Json, members_of, parse, resources_of

_BODY = ("properties", "sku", "kind", "identity", "zones", "plan", "extendedLocation")
_ANY_OF = frozenset(
    ("coalesce", "union", "shallowmerge", "createarray", "concat", "flatten", "array")
)


class Flow(NamedTuple):
    argument: str
    """A parameter, or the dotted path to a member of one."""
    arm_type: str
    path: str
    always: bool
    """Whether the value is passed unconditionally, so that the parameter's default is sent too."""


class _Copy(NamedTuple):
    argument: str
    always: bool = True


class _Record(NamedTuple):
    members: Mapping[str, Callable[[], "_Sources"]]
    always: bool = True


_Sources: TypeAlias = list[_Copy | _Record]
"""Everything that a value may be, as far as it holds an argument."""


def flows_in(template: Json, wanted: Callable[[str], bool]) -> Iterator[Flow]:
    """The flows into resources of the `wanted` types, also in nested templates."""
    given = _Record({name: partial(_argument, name) for name in template.get("parameters", {})})
    return _Scope(template, [given]).flows(wanted)


def _argument(name: str) -> _Sources:
    return [_Copy(name)]


def _sometimes(sources: _Sources) -> _Sources:
    return [one._replace(always=False) for one in sources]


def _member(sources: _Sources, name: str) -> _Sources:
    found: _Sources = []
    for one in sources:
        if isinstance(one, _Copy):
            found.append(_Copy(f"{one.argument}.{name}", False))
        elif name in one.members:
            inner = one.members[name]()
            found += inner if one.always else _sometimes(inner)
    return found


def _leaves(sources: _Sources, path: tuple[str, ...]) -> Iterator[tuple[_Copy, str]]:
    for one in sources:
        if isinstance(one, _Copy):
            yield one, ".".join(path)
        else:
            for name in one.members:
                yield from _leaves(_member([one], name), (*path, name))


class _Scope:
    def __init__(self, template: Json, given: _Sources) -> None:
        self._template = template
        self._given = given
        self._variables = members_of(template.get("variables", {}))
        self._known: dict[tuple[str, str], _Sources] = {}

    def flows(self, wanted: Callable[[str], bool]) -> Iterator[Flow]:
        for resource in resources_of(self._template):
            arm_type, properties = resource["type"], resource.get("properties")
            if arm_type.lower() == DEPLOYMENTS:
                if properties and isinstance(nested := properties.get("template"), dict):
                    passed = properties.get("parameters", {})
                    given = _Record({k: partial(self._passed, v) for k, v in passed.items()}, False)
                    yield from _Scope(nested, [given]).flows(wanted)
            elif wanted(arm_type) and not resource.get("existing"):
                body = self._json({key: resource[key] for key in _BODY if key in resource})
                for copy, path in _leaves(body, ()):
                    yield Flow(copy.argument, arm_type, path, copy.always)

    def _passed(self, entry: Any) -> _Sources:
        return _member(self._json(entry), "value")

    def _json(self, value: Any) -> _Sources:
        if isinstance(value, str):
            return self._evaluate(parse(value), {})
        if isinstance(value, dict):
            members = members_of(value).items()
            return [
                _Record(
                    {k: partial(self._json, v) for k, v in members if isinstance(parse(k), str)}
                )
            ]
        items = value if isinstance(value, list) else ()
        return _sometimes([one for item in items for one in self._json(item)])

    def _evaluate(self, expression: Expression, bound: Mapping[str, _Sources]) -> _Sources:
        if not isinstance(expression, Function):
            return []
        evaluate = partial(self._evaluate, bound=bound)
        match expression:
            case Function("parameters" | "variables" as kind, (str(name),)):
                return self._named(kind, name)
            case Function("lambdavariables", (str(name),)):
                return bound.get(name, [])
            case Function("createobject", parts):
                pairs = zip(parts[::2], parts[1::2], strict=True)
                return [_Record({k: partial(evaluate, v) for k, v in pairs if isinstance(k, str)})]
            case Function(name, (whole, *keys)) if name in (ACCESS, "tryget"):
                return _access(evaluate(whole), keys)
            case Function("map", (items, Function("lambda", (str(item), *_, body)))):
                return _sometimes(self._evaluate(body, {**bound, item: evaluate(items)}))
            case Function("filter" | "string", (part, *_)) | Function("format", ("{0}", part)):
                return _sometimes(evaluate(part))
            case Function("if", (_, *parts)):
                return _sometimes([one for part in parts for one in evaluate(part)])
            case Function(name, parts) if name in _ANY_OF and not _joins_strings(expression):
                return _sometimes([one for part in parts for one in evaluate(part)])
        return []

    def _named(self, kind: str, name: str) -> _Sources:
        if (kind, name) not in self._known:
            self._known[kind, name] = []
            is_parameter = kind == "parameters"
            found = (
                _member(self._given, name)
                if is_parameter
                else self._json(self._variables.get(name))
            )
            self._known[kind, name] = found
        return self._known[kind, name]


def _joins_strings(call: Function) -> bool:
    return call.name == "concat" and any(isinstance(part, str) for part in call.arguments)


def _access(sources: _Sources, keys: list[Expression]) -> _Sources:
    for key in keys:
        if isinstance(key, str):
            sources = _member(sources, key)
        elif isinstance(key, int) or key.name == "copyindex":
            sources = _sometimes(sources)
        else:  # A look-up in a table, which gives something other than its key.
            return []
    return sources
