"""Templates that are kept inside other JSON: policies, exports, template specs and blueprints."""

import re

from tracker.readers.arm.operations import dig, member
from tracker.readers.arm.syntax import Quoted, Resource, Template
from tracker.readers.arm.template import declare_parameters, is_template
from tracker.readers.literals import converted
from tracker.readers.source import Place, Source
from tracker.readers.values import Array, Either, Field, Object, Unknown, Value, either, options

_TEMPLATE_KEYS = ("template", "maintemplate")
_ESCAPED = re.compile(r"\[\[+")


def stored_templates(json: Value, source: Source | None, *, expected: bool) -> list[Template]:
    """For each template at any depth, one that does nothing but deploy it.

    If a template is `expected` here, those that are unknown or only linked count too, so that
    reading them says so.
    """
    search = _Search(source, expected)
    search.visit(json)
    return search.found


def deployer(
    properties: Value, source: Source | None, place: Place | None = None, symbol: str = ""
) -> Template:
    """A template that makes one deployment, with these properties, at no API version."""
    body = Quoted(Object({"properties": Field("properties", properties)}))
    nested = member(properties, "template")
    deployment = Resource(
        symbol=symbol,
        place=place,
        body=body,
        type=None,
        version=None,
        nested=nested if isinstance(nested, Object) else None,
        implied=True,
    )
    return Template("arm", source, declarations=[deployment], nests_inner=True)


def deployment_of(template: Value, parameters: Value = None) -> Object:
    return Object(
        {"template": Field("template", template), "parameters": Field("parameters", parameters)}
    )


class _Search:
    def __init__(self, source: Source | None, expected: bool) -> None:
        self.found: list[Template] = []
        self._source = source
        self._expected = expected
        self._seen: set[Value] = set()
        self._unescaped: dict[Value, Value] = {}

    def visit(self, json: Value) -> None:
        if not isinstance(json, Array | Either | Object) or json in self._seen:
            return
        self._seen.add(json)
        if not isinstance(json, Object):
            for item in json.items if isinstance(json, Array) else json.options:
                self.visit(item)
        elif rule := json.fields.get("policyrule"):
            self._policy(rule.value, rule, member(json, "parameters"))
        elif then := json.fields.get("then"):
            self._policy(json, then, None)
        elif is_template(json, wrapped=True):
            self.found.append(deployer(deployment_of(json), self._source))
        elif not self._deployment(json):
            for field in json.fields.values():
                self.visit(field.value)

    def _deployment(self, holder: Object) -> bool:
        """Take an object that has a template, with the parameters beside it."""
        for field in filter(None, map(holder.fields.get, _TEMPLATE_KEYS)):
            if templates := list(filter(self._may_be_template, options(field.value))):
                for template in templates:
                    properties = deployment_of(template, member(holder, "parameters"))
                    self.found.append(deployer(properties, self._source, _key_place(field)))
                self.visit(member(holder, "linkedTemplates"))
                return True
        link = holder.fields.get("templatelink")
        if link and self._expected:
            self.found.append(deployer(holder, self._source, _key_place(link)))
        return bool(link and self._expected)

    def _may_be_template(self, json: Value) -> bool:
        if not isinstance(json, Object):
            return self._expected and isinstance(json, Unknown)
        return member(json, "resources") is not None if self._expected else is_template(json)

    def _policy(self, rules: Value, anchor: Field, parameters: Value) -> None:
        for details in options(dig(rules, "then", "details")):
            field = details.fields.get("deployment") if isinstance(details, Object) else None
            for properties in options(dig(details, "deployment", "properties")):
                if isinstance(properties, Object):
                    properties = self._unescape(properties)
                elif isinstance(properties, Unknown) and (field or self._expected):
                    properties = deployment_of(properties)
                else:
                    continue
                policy = deployer(
                    properties, self._source, _key_place(field or anchor), "deployment"
                )
                policy.remediation = True
                declare_parameters(policy, self._unescape(parameters))
                self.found.append(policy)

    def _unescape(self, json: Value) -> Value:
        """Policies that are meant to be pasted into a template are kept with their `[` doubled."""
        if isinstance(json, str):
            brackets = _ESCAPED.match(json)
            return converted(json, json[brackets.end() - 1 :]) if brackets else json
        if not isinstance(json, Array | Either | Object):
            return json
        if json not in self._unescaped:
            copy: Value
            if isinstance(json, Object):
                fields = json.fields.items()
                copy = Object(
                    {k: f.with_value(self._unescape(f.value)) for k, f in fields}, json.open
                )
            elif isinstance(json, Array):
                copy = Array([self._unescape(item) for item in json.items], json.exact)
            else:
                copy = either(map(self._unescape, json.options))
            self._unescaped[json] = copy
        return self._unescaped[json]


def _key_place(field: Field) -> Place | None:
    place = field.place
    if place and place.source.text.startswith('"', place.start):
        return Place(place.source, place.start, place.start + len(field.name) + 2)
    return place
