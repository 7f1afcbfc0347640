"""From what a program declares to usages, with those of the templates and objects inside it."""

import re
from collections.abc import Iterator

from tracker.model.releases import Pin
from tracker.model.usage import REMOTE_MODULE, Observation, Unresolved, Usage
from tracker.readers.pulumi.declarations import Declaration, Found, KubernetesObject, Unfollowed
from tracker.readers.pulumi.operations import JsonText, object_of
from tracker.readers.pulumi.sdk import camel_case
from tracker.readers.tree import Tree
from tracker.readers.values import UNKNOWN, Field, Object, Value, either, options

_DEPLOYMENT = re.compile(
    r"azure-native:resources:(?:Deployment(?:Stack)?(?:At\w+)?|TemplateSpecVersion)"
    r"|azure:\w+:\w*TemplateDeployment"
)
_POLICY = re.compile(r"azure-native:authorization:PolicyDefinition\w*|azure:policy:Definition")
_TEMPLATES = ("template", "mainTemplate", "templateBody", "templateContent")
_LINKS = ("templateLink", "templateSpecVersionId")


def observations_of(found: Found, tree: Tree, root: str, pin: Pin | None) -> Iterator[Observation]:
    if isinstance(found, Unfollowed):
        yield Unresolved(found.place.location(), found.reason, found.detail)
    elif isinstance(found, KubernetesObject):
        from tracker.readers.kubernetes.embedded import read_embedded

        yield from read_embedded(found.arguments, root, found.place, "")
    else:
        usages = found.usages(root, pin)
        yield from usages
        generic = (usage.arm_type or "" for usage in usages if isinstance(usage, Usage))
        deploys = "microsoft.resources/deployments" in map(str.lower, generic)
        if not found.member.reference and (deploys or _DEPLOYMENT.fullmatch(found.member.token)):
            yield from _deployed(found, tree, root)
        elif _POLICY.fullmatch(found.member.token):
            rule = _argument(found.arguments, "policyRule")
            if _may_deploy(rule):
                policy = object_of([Field("policyRule", rule)])
                yield from _template(policy, None, found, tree, root)


def _deployed(deployment: Declaration, tree: Tree, root: str) -> Iterator[Observation]:
    holder = either([deployment.arguments, _argument(deployment.arguments, "properties")])
    template = _argument(holder, *_TEMPLATES)
    if _argument(holder, *_LINKS) is not None:
        yield Unresolved(deployment.location, REMOTE_MODULE, "a linked ARM template")
    elif template is None:
        template = UNKNOWN
    if template is not None:
        parameters = _argument(holder, "parameters", "parametersContent", "parametersBody")
        yield from _template(template, parameters, deployment, tree, root)


def _template(
    template: Value, parameters: Value, holder: Declaration, tree: Tree, root: str
) -> Iterator[Observation]:
    from tracker.readers.deployments.embedded import read_embedded

    return read_embedded(template, tree, root, holder.place, holder.location.address, parameters)


def _argument(arguments: Value, *names: str) -> Value:
    """One of these arguments in any language's spelling, as data. None if none is written."""
    values = [
        one.value if isinstance(one, JsonText) else one
        for holder in options(arguments)
        if isinstance(holder, Object)
        for field in holder.fields.values()
        if camel_case(field.name) in names
        for one in options(field.value)
    ]
    return either(values) if values else None


def _may_deploy(rule: Value) -> bool:
    """Whether a policy rule is seen to have a remediation template."""
    if any(isinstance(one, str) and '"template"' in one for one in options(rule)):
        return True
    return _argument(_argument(_argument(rule, "then"), "details"), "deployment") is not None
