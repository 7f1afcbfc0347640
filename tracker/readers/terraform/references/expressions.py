"""Going through an expression, recording what it reads and working out what it holds."""

from collections.abc import Callable, Mapping, Sequence
from itertools import takewhile
from operator import attrgetter
from typing import NamedTuple, Protocol

from tracker.model.references import Step
from tracker.readers.literals import plain
from tracker.readers.source import Place
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.syntax import Call, Constant, Expression, Name, Traversal
from tracker.readers.terraform.references.recorder import Site, with_alternatives
from tracker.readers.terraform.references.referents import (
    Container,
    Referent,
    Referents,
    all_of,
    one_of,
    shared,
    stepped,
    wrapped,
)

_ALWAYS_TEXT = frozenset(("id", "name", "location", "resource_group_name"))
"""These are passed around everywhere, and where they go changes nothing, so they are not followed."""
_UNCHANGED = frozenset(("sensitive", "nonsensitive"))
_NO_SETS = {"concat": None, "coalescelist": None, "slice": 1, "index": 1}
"""Functions that refuse a set, with how many of their arguments that holds for, if not all."""
_NO_COLLECTIONS = frozenset(
    {"split", "replace", "lower", "upper", "title", "substr", "trim", "trimspace", "trimprefix"}
    | {"trimsuffix", "startswith", "endswith", "strcontains", "regex", "regexall", "tostring"}
    | {"tonumber", "tobool", "jsondecode", "base64encode", "base64decode", "cidrhost", "cidrsubnet"}
    | {"!", "&&", "||", "+", "-", "*", "/", "%", "<", "<=", ">", ">="}
)


class Names(Protocol):
    """A module, as its expressions see it."""

    def named(self, names: Sequence[str]) -> tuple[Referents, int]:
        """Return what the first of these names hold, such as `local.a`, and how many they are."""

    def template(self, path: Expression) -> tuple[Expression, Place] | None:
        """Return the parsed file that `templatefile` is given."""


class Reader(NamedTuple):
    names: Names | None
    site: Site
    bound: Mapping[str, Referents]
    """`self`, `each`, and the variables of loops."""

    def read(self, expression: Expression | None) -> Referents:
        if isinstance(expression, Traversal):
            return self._traversal(expression)
        match expression:
            case Name(name):
                return self.bound.get(name, ())
            case Call():
                return self._call(expression)
            case syntax.Template(parts):
                for part in parts:
                    self.take(self.read(part), Step("as-scalar"), part)
            case syntax.Sequence(items):
                return wrapped(all_of([self.read(item) for item in items]), Container.LIST)
            case syntax.ObjectOf(members):
                return tuple(each for key, value, _ in members for each in self._member(key, value))
            case syntax.Conditional(Call("can") as condition, then, otherwise):
                value = self.attempts([condition, then, otherwise], "can")
                return tuple(each for each in value if not each.steps)
            case syntax.Conditional(condition, then, otherwise):
                self.take(self.read(condition), Step("as-scalar"), condition)
                return self._converted([then, otherwise])
            case syntax.For():
                return self._for(expression)
        return ()

    def take(self, value: Referents, step: Step, written: Expression | None = None) -> Referents:
        """Take a step that a function or a loop takes. `written` is the value's expression."""
        results = []
        for referent in value:
            if result := stepped(referent, step):
                place = written.place if isinstance(written, Traversal | Name) else None
                exact = not referent.inside and step.kind != "name"
                self.site.record(result, len(referent.steps), self.site.locate(place), exact=exact)
                results.append(result)
        return _followed(results)

    def binding(self, names: Mapping[str, Referents]) -> "Reader":
        return self._replace(bound={**self.bound, **names})

    def guarded(self, guard: str) -> "Reader":
        return self._replace(site=self.site._replace(guard=guard))

    def _traversal(self, traversal: Traversal) -> Referents:
        names: list[str] = []
        for number, step in enumerate(traversal.steps):
            if not isinstance(step, str):
                self.read(step)
            elif number == len(names):
                names.append(step)
        base, used = traversal.base, 0
        direct = isinstance(base, Name) and base.name == "self"
        if isinstance(base, Name) and base.name not in self.bound and self.names:
            value, used = self.names.named([base.name, *names])
            direct, used = base.name not in ("local", "var", "module"), used - 1
        else:
            value = self.read(base)
        if not value:
            return ()
        place = self.site.locate(traversal.place)
        steps = self.site.steps(traversal, place, used)
        constant = len(list(takewhile(attrgetter("name"), steps)))
        splats = [step.span for step in steps if step.kind == "splat"]
        results = []
        for referent in value:
            if result := _along(referent, steps):
                static = max(constant - len(referent.inside), 0) if direct else 0
                splat = splats[0] if len(splats) == len(result.inside) == 1 else None
                self.site.record(
                    result,
                    len(referent.steps),
                    place,
                    static=static,
                    exact=not result.inside,
                    splat=splat,
                )
                results.append(result)
        return _followed(results)

    def _member(self, key: Expression, value: Expression) -> Referents:
        self.read(key)
        held = self.read(value)
        return wrapped(held, str(plain(key.value))) if isinstance(key, Constant) else ()

    def _for(self, loop: syntax.For) -> Referents:
        element = self.take(self.read(loop.collection), Step("each"), loop.collection)
        inner = self.binding(dict.fromkeys(loop.names, ()) | {loop.names[-1]: element})
        inner.read(loop.key)
        inner.read(loop.condition)
        value = inner.read(loop.value)
        value = wrapped(value, Container.LIST) if loop.grouped else value
        return wrapped(value, Container.MAP if loop.key else Container.LIST)

    def _converted(self, choices: Sequence[Expression]) -> Referents:
        """Terraform converts these to one type, so an attribute's own type no longer tells."""
        values = [self.read(choice) for choice in choices if not _is_empty(choice)]
        return tuple(each for each in one_of(values) if not each.steps) if all(values) else ()

    def _call(self, call: Call) -> Referents:
        name, arguments = call.function, call.arguments
        if special := _SPECIAL.get(name):
            return special(self, arguments) if arguments else ()
        if name == "coalesce":
            return self._converted(arguments)
        values = [self.read(argument) for argument in arguments]
        if call.spread or not any(values):
            return ()
        if name in _NO_COLLECTIONS or name in _NO_SETS:
            step = Step("as-list" if name in _NO_SETS else "as-scalar", name)
            for value, argument in list(zip(values, arguments, strict=True))[: _NO_SETS.get(name)]:
                self.take(value, step, argument)
        return self._result(name, values, arguments)

    def _result(self, name: str, values: list[Referents], arguments: list[Expression]) -> Referents:
        first = values[0]
        if name in _UNCHANGED:
            return first
        if name in ("one", "element"):
            return self.take(first, Step("each" if name == "one" else "index"), arguments[0])
        if name in ("values", "tolist", "toset"):
            return wrapped(self.take(first, Step("each"), arguments[0]), Container.LIST)
        if name in ("concat", "merge"):
            around = Container.LIST if name == "concat" else Container.MAP
            given = [v for v, each in zip(values, arguments, strict=True) if not _is_empty(each)]
            return tuple(each for each in all_of(given) if each.inside[:1] == (around,))
        return ()

    def attempts(self, arguments: list[Expression], guard: str = "try") -> Referents:
        """`try`, whose last argument has nothing to fall back on."""
        sites = [self.site._replace(found=[], guard=guard) for _ in arguments[:-1]]
        sites.append(self.site._replace(found=[]))
        values = [
            self._replace(site=site).read(argument)
            for site, argument in zip(sites, arguments, strict=True)
            if not _is_empty(argument)
        ]
        self.site.found.extend(with_alternatives(site.found for site in sites))
        return one_of(values)

    def can(self, arguments: list[Expression]) -> Referents:
        self.guarded("can").read(arguments[0])
        return ()

    def lookup(self, arguments: list[Expression]) -> Referents:
        value, *rest = [self.read(argument) for argument in arguments]
        key = plain(arguments[1].value) if rest and isinstance(arguments[1], Constant) else None
        if not value or not isinstance(key, str):
            return self.take(tuple(each for each in value if each.inside), Step("index"))
        step = Step("name", key, self.site.key_span(arguments[1]), quoted=True)
        if len(arguments) < 3:
            return self.take(value, step, arguments[0])
        found = self.guarded("lookup").take(value, step, arguments[0])
        return found if _is_empty(arguments[2]) else shared(found)

    def templatefile(self, arguments: list[Expression]) -> Referents:
        given = [self.read(argument) for argument in arguments][-1]
        if given and self.names and (file := self.names.template(arguments[0])):
            names = {name for each in given for name in each.inside[:1] if isinstance(name, str)}
            bound = {name: shared(self.take(given, Step("name", name))) for name in names}
            Reader(None, self.site._replace(place=file[1]), bound).read(file[0])
        return ()


_SPECIAL: dict[str, Callable[[Reader, list[Expression]], Referents]] = {
    "try": Reader.attempts,
    "can": Reader.can,
    "lookup": Reader.lookup,
    "templatefile": Reader.templatefile,
}


def _along(referent: Referent, steps: Sequence[Step]) -> Referent | None:
    """The steps after a splat apply to each element, and give a list."""
    lists: tuple[Container, ...] = ()
    for step in steps:
        result = stepped(referent, step)
        if result is None:
            return None
        referent = result
        if step.kind == "splat":
            lists += (Container.LIST,)
    return referent._replace(inside=(*lists, *referent.inside)) if lists else referent


def _followed(referents: Sequence[Referent]) -> Referents:
    return tuple(
        each for each in referents if not each.steps or each.steps[-1].name not in _ALWAYS_TEXT
    )


def _is_empty(expression: Expression) -> bool:
    match expression:
        case Constant(None) | syntax.Sequence([]) | syntax.ObjectOf([]):
            return True
    return False
