"""The provider behind each resource of a root, and its pin."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.literals import origin_of, plain
from tracker.readers.terraform.hcl.operations import get_member
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.instance import Instance
from tracker.readers.terraform.module import CALL_KINDS, Module
from tracker.readers.terraform.pins import PROVIDERS, bounds_of, tool_of
from tracker.readers.values import Object

_META_ARGUMENTS = ("alias", "version")


class Providers:
    def __init__(self, root: Instance, locked: dict[str, Pin]) -> None:
        self._sources: dict[Path, dict[str, str]] = {}
        instances = _each_module(root)
        self.modules = [instance.module for instance in instances]
        constraints = [pair for each in instances for pair in self._requirements(each)]
        self.pins = {
            tool: _combined(locked.get(tool), [pin for name, pin in constraints if name == tool])
            for tool in PROVIDERS
        }

    def source(self, module: Module, resource: Block) -> str:
        name = resource.literal("provider") or resource.labels[0].partition("_")[0]
        name = name.partition(".")[0]
        return self._sources.get(module.folder, {}).get(name, name)

    def blocks(self, module: Module) -> list[Block]:
        """The azurerm provider blocks that Terraform validates, each with only its own arguments.

        It passes over one that is empty, and an alias that nothing uses. An alias is a second label.
        """
        found = []
        for (name, alias), block in module.providers.items():
            attributes = {k: v for k, v in block.attributes.items() if k not in _META_ARGUMENTS}
            if (
                tool_of(self._sources.get(module.folder, {}).get(name, name)) == "azurerm"
                and (attributes or block.blocks)
                and (alias is None or module.mentions(f"{name}.{alias}"))
            ):
                labels = [name, alias] if alias else [name]
                found.append(replace(block, labels=labels, attributes=attributes))
        return found

    def _requirements(self, instance: Instance) -> Iterator[tuple[str, Pin]]:
        sources = self._sources[instance.module.folder] = {}
        constraints = []
        for name, attribute in instance.module.requirements:
            version = instance.scope.value(attribute)
            if isinstance(version, Object):
                if isinstance(source := get_member(version, "source"), str):
                    sources[name] = plain(source)
                version = get_member(version, "version")
            if isinstance(version, str | int | float):
                constraints.append((name, version, attribute.place))
        for name, constraint, place in constraints:
            if tool := tool_of(sources.get(name, name)):
                bounds = bounds_of(str(plain(constraint)))
                if bounds is None:
                    cause = f"the version constraint of {tool} is malformed"
                    instance.scope.limits.refuse(place, BadFile(cause))
                yield tool, Pin(None, tuple(bounds or ()), origins=(origin_of(constraint),))


def _combined(locked: Pin | None, constraints: list[Pin]) -> Pin:
    """The lock file decides the release, but an upgrade has to change the constraints too."""
    origins = tuple(origin for pin in constraints for origin in pin.origins)
    if locked:
        return Pin(locked.exact, origins=locked.origins + origins)
    bounds = dict.fromkeys(bound for pin in constraints for bound in pin.bounds)
    return Pin(None, tuple(bounds), origins=origins)


def _each_module(root: Instance) -> list[Instance]:
    """One instance of every module, since even one under `count = 0` constrains the release."""
    instances = [root]
    seen = {root.module.folder}
    for instance in instances:
        for call in instance.module.all(*CALL_KINDS):
            module = instance.callee(call)
            if isinstance(module, Module) and module.folder not in seen:
                seen.add(module.folder)
                instances.append(instance.child(call, module, instance.scope))
    return instances
