"""Pulumi programs in YAML."""

import re
from collections.abc import Iterator

from tracker.model.releases import Pin
from tracker.readers.packages.ranges import exactly
from tracker.readers.pulumi.declarations import Declaration, Found
from tracker.readers.pulumi.expressions import (
    NULL,
    UNKNOWN,
    Entry,
    Expression,
    constant,
    list_of,
    object_of,
)
from tracker.readers.pulumi.sdk import Member, token_name
from tracker.readers.yaml_nodes import Fields, Items, Node, Text, walk

_REFERENCE = re.compile(r"\$\{([\w-]+)\}")


def declarations(program: Fields, project: Fields) -> Iterator[Found]:
    """`project` is Pulumi.yaml, which is usually the program too."""
    components = _children(program.get("components")).values()
    for body in (program, *components):
        yield from _Program(body, project).declarations()


def _children(node: Node | None) -> dict[str, Fields]:
    entries = node.entries.items() if isinstance(node, Fields) else ()
    return {key: value for key, (_, value) in entries if isinstance(value, Fields)}


class _Program:
    def __init__(self, body: Fields, project: Fields) -> None:
        self._body = body
        self._project = project
        self._resources = _children(body.get("resources"))
        self._variables: dict[str, Expression] = {}

    def declarations(self) -> Iterator[Found]:
        for label, resource in self._resources.items():
            name = token_name(resource.text("type") or "")
            if name and resource.get("get"):
                member = name.child("get").lookup()
            else:
                member = name.resource() if name else None
            if member:
                at = resource.entries["type"][1]
                arguments = self._value(resource.get("properties"))
                pin = self._pin(member, resource)
                yield Declaration(member, at.line, at.column, label, arguments, pin=pin)
        for section in filter(None, map(self._body.get, ("variables", "resources", "outputs"))):
            for node in walk(section):
                if isinstance(node, Fields):
                    yield from self._invocations(node)

    def _invocations(self, node: Fields) -> Iterator[Found]:
        for key, (at, call) in node.entries.items():
            if key.lower().startswith("fn::") and isinstance(call, Fields):
                token = call.text("function") if key.lower() == "fn::invoke" else key[4:]
                if (name := token_name(token or "")) and (member := name.lookup()):
                    yield Declaration(member, at.line, at.column, pin=self._pin(member, call))

    def _pin(self, member: Member, declaration: Fields) -> Pin | None:
        """Its own option, its provider's, any other in the program, or the project's package."""
        package = member.tool.removeprefix("pulumi-")
        named = _REFERENCE.fullmatch(declaration.text("options", "provider") or "")
        provider = [self._resources[named[1]]] if named and named[1] in self._resources else []
        # Pulumi refuses a program that asks for two versions of one package.
        others = [
            resource
            for resource in self._resources.values()
            if f"{resource.text('type')}:".startswith(
                (f"{package}:", f"pulumi:providers:{package}:")
            )
        ]
        versions = [
            *(fields.text("options", "version") for fields in (declaration, *provider, *others)),
            self._project.text("packages", package, "version"),
            self._project.text("packages", package, "source"),
            self._project.text("packages", package),
        ]
        pins = (exactly(version.rpartition("@")[2]) for version in versions if version)
        return next(filter(None, pins), None)

    def _value(self, node: Node | None) -> Expression:
        match node:
            case Text() if reference := _REFERENCE.fullmatch(node.text):
                return self._variable(reference[1])
            case Text():
                return UNKNOWN if "${" in node.text else constant(node.value)
            case Items():
                return list_of(map(self._value, node.items))
            case Fields() if any(key.lower().startswith("fn::") for key in node.entries):
                return UNKNOWN
            case Fields():
                return object_of(
                    Entry(key, at.line, at.column, self._value(value))
                    for key, (at, value) in node.entries.items()
                )
        return NULL

    def _variable(self, name: str) -> Expression:
        if name not in self._variables:
            self._variables[name] = UNKNOWN  # What a variable that refers to itself comes to.
            if variable := self._body.get("variables", name):
                self._variables[name] = self._value(variable)
            elif default := self._project.get("config", name, "default"):
                # A stack may set another value.
                self._variables[name] = self._value(default).opened()
        return self._variables[name]
