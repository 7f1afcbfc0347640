"""The provider behind each resource of a root, and its pin."""

from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import Bound, Pin
from tracker.readers.base import BadFile
from tracker.readers.terraform.hcl.operations import Fields
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.instance import Instance
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.pins import PROVIDERS, bounds_of, tool_of


class Providers:
    def __init__(self, root: Instance, locked: dict[str, str]) -> None:
        self._sources: dict[Path, dict[str, str]] = {}
        bounds: dict[str, list[Bound]] = {tool: [] for tool in PROVIDERS}
        for instance in _each_module(root):
            for tool, bound in self._requirements(instance):
                bounds[tool].append(bound)
        self.pins = {
            tool: Pin(locked[tool]) if tool in locked else Pin(None, tuple(dict.fromkeys(found)))
            for tool, found in bounds.items()
        }

    def source(self, module: Module, resource: Block) -> str:
        name = resource.literal("provider") or resource.labels[0].partition("_")[0]
        name = name.partition(".")[0]
        return self._sources.get(module.folder, {}).get(name, name)

    def _requirements(self, instance: Instance) -> Iterator[tuple[str, Bound]]:
        sources = self._sources[instance.module.folder] = {}
        constraints = []
        for name, attribute in instance.module.requirements:
            version = instance.scope.value(attribute)
            if isinstance(version, Fields):
                if isinstance(source := version.members.get("source"), str):
                    sources[name] = source
                version = version.members.get("version")
            if isinstance(version, str | int | float):
                constraints.append((name, str(version), attribute.place))
        for name, constraint, place in constraints:
            if tool := tool_of(sources.get(name, name)):
                bounds = bounds_of(constraint)
                if bounds is None:
                    cause = f"the version constraint of {tool} is malformed"
                    instance.scope.limits.refuse(place, BadFile(cause))
                yield from ((tool, bound) for bound in bounds or ())


def _each_module(root: Instance) -> list[Instance]:
    """Even a module under `count = 0` constrains the release."""
    instances = [root]
    seen = {root.module.folder}
    for instance in instances:
        for call in instance.module.all("module"):
            module = instance.callee(call)
            if isinstance(module, Module) and module.folder not in seen:
                seen.add(module.folder)
                instances.append(instance.child(call, module, instance.scope))
    return instances
