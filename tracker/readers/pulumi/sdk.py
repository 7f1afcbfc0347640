"""Names inside Pulumi's Azure SDKs, the same in every language."""

import re
from typing import Self

from msgspec.structs import replace

from tracker.model.base import Value

NATIVE = "pulumi-azure-native"
CLASSIC = "pulumi-azure"

_VERSION = re.compile(r"v(\d{4})(\d\d)(\d\d)([a-z]*)", re.IGNORECASE)
_LOCAL_PACKAGE = re.compile(r"azure[-_]?native[-_][a-z0-9]+[-_](v\d{8}[a-z]*)", re.IGNORECASE)
_PACKAGE = re.compile(r"azure([-_]?native)?", re.IGNORECASE)
_FUNCTION = re.compile(r"((?:get|list)[A-Z]\w*?)(?:Output)?")
_VERSIONED_MODULES_END = "3.0.0"
_NOT_MODULES = {"config", "inputs", "provider", "types", "utilities", "_utilities"}


def camel_case(name: str) -> str:
    """`vnet_subnet_id`, `VnetSubnetId` and `from_` as Pulumi's schema spells them."""
    first, *rest = name.split("_")
    return first[:1].lower() + first[1:] + "".join(word[:1].upper() + word[1:] for word in rest)


def _api_version(name: str) -> str | None:
    match = _VERSION.fullmatch(name)
    return "-".join(filter(None, match.groups())).lower() if match else None


class Member(Value, frozen=True):
    """A resource or function."""

    tool: str
    module: str
    name: str
    api_version: str | None = None
    reference: bool = False
    spelling_ends: str | None = None

    @property
    def token(self) -> str:
        """Pulumi's type token, without a version and without the file name that classic tokens repeat."""
        return f"{self.tool.removeprefix('pulumi-')}:{self.module}:{self.name}"


class SdkName(Value, frozen=True):
    """An SDK, or something reached from it by imports and dots."""

    tool: str
    api_version: str | None = None
    path: tuple[str, ...] = ()
    spelling_ends: str | None = None

    def child(self, *names: str) -> Self:
        version, path = self.api_version, list(self.path)
        for name in names:
            if named := _api_version(name):
                version = named
            elif name == "enums" and path == ["types"]:
                path = []
            elif len(path) > 1 and _is_file_of(path[-1], name):
                path[-1] = name
            elif name not in ("index", "_enums"):
                path.append(name)
        ends = self.spelling_ends if version == self.api_version else _VERSIONED_MODULES_END
        return replace(self, api_version=version, path=tuple(path), spelling_ends=ends)

    def resource(self) -> Member | None:
        """The resource that constructing this name declares, if any."""
        match self.path:
            case (_, name) if name[:1].isupper() and not name.endswith(("Args", "ArgsDict")):
                return self._member(name, reference=False)
        return None

    def lookup(self) -> Member | None:
        """The function or the existing resource that calling this name reads, if any."""
        match self.path:
            case (_, name, "get" | "Get") if name[:1].isupper():
                return self._member(name, reference=True)
            case (_, name) | (_, name, "Invoke" | "InvokeAsync"):
                function = _FUNCTION.fullmatch(camel_case(name))
                return self._member(function[1], reference=True) if function else None
        return None

    @property
    def module(self) -> Self:
        return replace(self, path=self.path[:1])

    @property
    def is_module(self) -> bool:
        """Whether it is an SDK, or one of its modules of resources."""
        return len(self.path) < 2 and _NOT_MODULES.isdisjoint(map(str.lower, self.path))

    def _member(self, name: str, *, reference: bool) -> Member | None:
        # Python adds an underscore to a module that is named like a keyword.
        module = self.path[0].lower().rstrip("_")
        if module in _NOT_MODULES:
            return None
        return Member(self.tool, module, name, self.api_version, reference, self.spelling_ends)


def _is_file_of(file: str, name: str) -> bool:
    return file[:1].islower() and camel_case(name).lower().startswith(camel_case(file).lower())


def sdk_named(package: str) -> SdkName | None:
    """The SDK with this package name, less its `pulumi` prefix, in any language's spelling."""
    if local := _LOCAL_PACKAGE.fullmatch(package):
        return SdkName(NATIVE, _api_version(local[1]))
    match = _PACKAGE.fullmatch(package)
    return SdkName(NATIVE if match[1] else CLASSIC) if match else None


def local_version(text: str) -> str | None:
    """The API version of a locally generated SDK that is named anywhere in a path."""
    local = _LOCAL_PACKAGE.search(text)
    return _api_version(local[1]) if local else None


def token_name(token: str) -> SdkName | None:
    """`azure-native:web/v20220301:WebApp`, `azure:core/resourceGroup:ResourceGroup` and the like."""
    package, *rest = token.split(":")
    sdk = sdk_named(package)
    return sdk.child(*"/".join(rest).split("/")) if sdk and rest else None
