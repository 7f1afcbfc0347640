"""Finding the resources that a release registers."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracker.model.resources import PROVIDER_BLOCK
from tracker.sources.azurerm.definitions import Definer
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import Constant
from tracker.sources.azurerm.go.values import Applied, Named, Thing, Value, is_constant, options

Style = Literal["untyped", "typed", "framework", "provider"]

_PROVIDER_PACKAGES = ("internal/provider", "azurerm/internal/provider")
_PROVIDER = "AzureProvider"
_UNTYPED = {"SupportedResources": "", "SupportedDataSources": "data."}
_TYPED = {"Resources": "", "DataSources": "data."}
_FRAMEWORK = {
    "FrameworkResources": "",
    "FrameworkDataSources": "data.",
    "EphemeralResources": "ephemeral.",
}
SERVICE_LISTS: dict[str, tuple[Style, dict[str, str]]] = {
    "SupportedServices": ("untyped", _UNTYPED),
    "SupportedUntypedServices": ("untyped", _UNTYPED),
    "SupportedTypedServices": ("typed", _TYPED),
    "SupportedFrameworkServices": ("framework", _FRAMEWORK),
}


class Entry(NamedTuple):
    resource: str
    style: Style
    package: str
    name: str
    """The name of the function that returns an untyped resource, or else of the resource's Go type."""
    arguments: tuple[Constant, ...] = ()


class Registry(Definer):
    """An interpreter that evaluates the provider's lists of resources, but not the resources."""

    def __init__(self, program: Program, as_major: int = 0) -> None:
        super().__init__(program, as_major)
        self.unclear: list[str] = []
        """The lists that could not be worked out in full."""

    def call_named(self, function: Named, arguments: list[Value]) -> Value:
        signature = self.program.signature(function.package, function.name)
        if signature and [result.name for result in signature.results] == ["Resource"]:
            return Applied(function, arguments)
        return super().call_named(function, arguments)

    def entries(self) -> Iterator[Entry]:
        for package in _PROVIDER_PACKAGES:
            for name, (style, methods) in SERVICE_LISTS.items():
                if not self.program.keyword(package, name):
                    continue
                for _, service in self._members(self.call(Named(package, name), []), name):
                    yield from self._of_service(service, style, methods, name)

    def provider_block(self) -> Iterator[Entry]:
        for package in _PROVIDER_PACKAGES:
            if self.program.keyword(package, _PROVIDER):
                yield Entry(PROVIDER_BLOCK, "provider", package, _PROVIDER)

    def _of_service(
        self, service: Value, style: Style, methods: dict[str, str], listed_in: str
    ) -> Iterator[Entry]:
        if type(service) is not Thing or not any(self.has_member(service, m) for m in methods):
            where = service.type.package if type(service) is Thing else listed_in
            self.unclear.append(where)
            return
        for method, prefix in methods.items():
            if not self.has_member(service, method):
                continue
            where = f"{service.type.package}.{method}"
            for key, value in self._members(self.call_method(service, method, []), where):
                if entry := self._entry(style, key, value):
                    yield entry._replace(resource=prefix + entry.resource)
                else:
                    self.unclear.append(where)

    def _members(self, listed: Value, where: str) -> list[tuple[Constant, Value]]:
        if listed is not None and not (type(listed) is Thing and listed.complete):
            self.unclear.append(where)
        return [
            member
            for each in options(listed)
            if type(each) is Thing
            for member in (*each.fields.items(), *enumerate(each.items))
        ]

    def _entry(self, style: Style, key: Constant, value: Value) -> Entry | None:
        if style == "untyped":
            if type(value) is not Applied:
                return None
            constants = tuple(each for each in value.arguments if is_constant(each))
            if len(constants) < len(value.arguments):
                return None
            return Entry(str(key), style, value.function.package, value.function.name, constants)
        resource = value if type(value) is Thing else self.call(value, [])
        if type(resource) is not Thing:
            return None
        if self.has_member(resource, "ResourceType"):
            name = self.call_method(resource, "ResourceType", [])
        else:
            self.call_method(resource, "Metadata", [Thing(), Thing(), response := Thing()])
            name = response.fields.get("TypeName")
        if type(name) is not str:
            return None
        return Entry(name, style, resource.type.package, resource.type.name)
