"""What each language's parser finds, and how that becomes a usage."""

from dataclasses import dataclass, replace

from tracker.model.arm import API_VERSION
from tracker.model.releases import Pin
from tracker.model.usage import Location, Unresolved, Usage
from tracker.readers.pulumi.expressions import UNKNOWN, Expression, settings_of
from tracker.readers.pulumi.sdk import CLASSIC, Member

_GENERIC = "azure-native:resources:resource"
_GENERIC_ADDRESS = {
    "apiVersion",
    "parentResourcePath",
    "resourceGroupName",
    "resourceName",
    "resourceProviderNamespace",
    "resourceType",
}


@dataclass(frozen=True)
class Declaration:
    member: Member
    line: int
    column: int
    name: str | None = None
    arguments: Expression = UNKNOWN
    tentative: bool = False
    pin: Pin | None = None
    """Where the declaration or its import decides that itself."""

    def usages(self, file: str, root: str, pin: Pin | None) -> list[Usage | Unresolved]:
        member = self.member
        address = f"{member.name}.{self.name}" if self.name else member.name
        location = Location(file, self.line, self.column, address)
        if member.token.lower() == _GENERIC and not member.reference:
            return self._generic(location, root, pin)
        arguments = UNKNOWN if member.reference else self.arguments
        usage = Usage(
            member.tool,
            member.token,
            root,
            location,
            pin,
            api_version=member.api_version,
            settings=settings_of(arguments, file, address),
            naming="arguments" if member.tool == CLASSIC else "flattened",
            complete=not arguments.unknown,
            reference=member.reference,
            spelling_ends=member.spelling_ends,
            tentative=self.tentative,
        )
        return [usage]

    def _generic(self, location: Location, root: str, pin: Pin | None) -> list[Usage | Unresolved]:
        """`resources.Resource` is given its type and version as arguments."""
        given = self.arguments
        namespace, leaf, parents = (
            given.member(key).text
            for key in ("resourceProviderNamespace", "resourceType", "parentResourcePath")
        )
        asked = given.member("apiVersion")
        versions = [str(v).lower() for v in asked.constants if API_VERSION.fullmatch(str(v))]
        if not (namespace and leaf and parents is not None and versions) or asked.unknown:
            reason = "the type or API version of a generic Pulumi resource is not a constant"
            return [Unresolved(location, reason)]
        segments = [part for part in parents.split("/") if part][::2]
        body = replace(
            given, entries=tuple(e for e in given.entries if e.key not in _GENERIC_ADDRESS)
        )
        return [
            Usage(
                self.member.tool,
                self.member.token,
                root,
                location,
                pin,
                arm_type="/".join([namespace, *segments, leaf]),
                api_version=version,
                settings=settings_of(body, location.file, location.address),
                naming="flattened",
                complete=not given.unknown,
            )
            for version in versions
        ]


@dataclass(frozen=True)
class Gap:
    """A place that reaches into an Azure SDK in a way that cannot be followed."""

    reason: str
    line: int
    column: int


Found = Declaration | Gap
COMPUTED = "the Pulumi resource class is chosen at run time"
