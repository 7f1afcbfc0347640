"""The templates that a resource deploys, or stores for Azure to deploy later."""

from collections.abc import Iterator
from pathlib import Path

from tracker.readers.arm import functions
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.operations import dig, member
from tracker.readers.arm.stored import stored_templates
from tracker.readers.arm.syntax import Template
from tracker.readers.arm.template import arguments_in
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.frame import Expression, Frame
from tracker.readers.deployments.links import LINKED_TEMPLATE, link_targets
from tracker.readers.source import Place
from tracker.readers.values import UNKNOWN, Field, Object, Value, options

STORING_TYPES = {
    "microsoft.authorization/policydefinitions": "policyrule",
    "microsoft.authorization/policydefinitions/versions": "policyrule",
    "microsoft.resources/templatespecs/versions": "maintemplate",
    "microsoft.blueprint/blueprints/artifacts": "template",
    "microsoft.solutions/applicationdefinitions": "maintemplate",
    "microsoft.securityinsights/contenttemplates": "maintemplate",
    "microsoft.operationalinsights/workspaces/providers/contenttemplates": "maintemplate",
}
"""The property in which each type stores a template."""


class Nested:
    """What one resource's properties hold. Each thing comes with the frame in which to read it."""

    def __init__(self, properties: Expression, frame: Frame, context: RootContext) -> None:
        self._properties = properties
        self._frame = frame
        self._context = context

    def has_own_scope(self) -> bool:
        usual = self._frame.usual
        scope = dig(self._properties(usual), "expressionEvaluationOptions", "scope")
        return scope.lower() == "inner" if isinstance(scope, str) else usual.template.nests_inner

    def arguments(self, scope: Scope) -> Value:
        given = self._properties(scope)
        linked = member(given, "parametersLink") is not None
        return UNKNOWN if linked else arguments_in(member(given, "parameters"))

    def templates(self) -> Iterator[tuple[Value, Frame]]:
        return self._context.alternatives(
            self._frame,
            lambda scope: options(member(self._properties(scope), "template")),
            _resources_place,
        )

    def links(self) -> Iterator[tuple[Path | str, Frame]]:
        source = self._frame.usual.template.source
        return self._context.alternatives(
            self._frame,
            lambda scope: link_targets(self._properties(scope), source),
            lambda target: None if target == LINKED_TEMPLATE or "…" in str(target) else target,
        )

    def stored(self, key: str) -> Iterator[tuple[Template, Frame]]:
        def deployers(scope: Scope) -> Iterator[Template]:
            for holder in options(self._properties(scope)):
                expected = scope is self._frame.usual
                yield from stored_templates(_with_member(holder, key), None, expected=expected)

        return self._context.alternatives(
            self._frame, deployers, lambda deployer: deployer.declarations[0].place
        )


def _with_member(holder: Value, key: str) -> Value:
    """The properties of a resource that stores a template, with that member even if it is unknown."""
    stored = member(holder, key)
    if isinstance(stored, str) and stored.lstrip().startswith("{"):
        stored = functions.call("json", [stored])
    fields = holder.fields if isinstance(holder, Object) else {}
    return Object(fields | {key: (fields.get(key) or Field(key, None)).with_value(stored)})


def _resources_place(template: Value) -> Place | None:
    field = template.fields.get("resources") if isinstance(template, Object) else None
    return field.place if field else None
