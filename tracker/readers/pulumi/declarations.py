"""The declarations that each language's parser finds, and their conversion to usages."""

import re
from dataclasses import dataclass

from msgspec.structs import replace

from tracker.model.arm import API_VERSION
from tracker.model.releases import Pin
from tracker.model.spans import COMPUTED, Origin
from tracker.model.usage import Unresolved, Usage
from tracker.readers.literals import origin_of, written
from tracker.readers.pulumi.operations import (
    as_string,
    member_of,
)
from tracker.readers.pulumi.sdk import CLASSIC, Member
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.values import UNKNOWN, Value, options

_IMPORT = re.compile(r"pulumi[-_./]azure", re.IGNORECASE)
_GENERIC = "azure-native:resources:resource"
_GENERIC_ADDRESS = {
    "apiversion",
    "parentresourcepath",
    "resourcegroupname",
    "resourcename",
    "resourceprovidernamespace",
    "resourcetype",
}


@dataclass(frozen=True)
class Declaration:
    member: Member
    place: Place
    name: str | None = None
    arguments: Value = UNKNOWN
    tentative: bool = False
    pin: Pin | None = None
    """Set where the declaration or its import decides the release itself."""

    def usages(self, root: str, pin: Pin | None) -> list[Usage | Unresolved]:
        member = self.member
        location = self.place.location(f"{member.name}.{self.name}" if self.name else member.name)
        usage = Usage(member.tool, member.token, root, location, pin, owned=self.place.source.owned)
        if member.token.lower() == _GENERIC and not member.reference:
            return self._generic(usage)
        settings = Settings()
        settings.add_body(UNKNOWN if member.reference else self.arguments)
        usage = replace(
            usage,
            api_version=member.api_version,
            settings=settings.finish(location),
            naming="arguments" if member.tool == CLASSIC else "flattened",
            complete=settings.complete,
            reference=member.reference,
            spelling_ends=member.spelling_ends,
            tentative=self.tentative,
            version_origin=self._version_origin(member.api_version) if member.api_version else None,
        )
        return [usage]

    def _version_origin(self, api_version: str) -> Origin:
        """Find `20220301` in the declaration, or else in the file's imports of Pulumi's SDKs."""
        source = self.place.source
        found = re.finditer(
            rf"(?<=[vV]){api_version.replace('-', '')}\b", source.text, re.IGNORECASE
        )
        places = [Place(source, *match.span()) for match in found]
        own = [place for place in places if self.place.start <= place.start < self.place.end]
        imports = (p for p in places if _IMPORT.search(source.line(source.position(p.start)[0])))
        chosen = own or list(imports)
        return origin_of(written(api_version, *chosen)) if chosen else COMPUTED

    def _generic(self, usage: Usage) -> list[Usage | Unresolved]:
        """`resources.Resource` is given its type and version as arguments."""
        namespace, leaf, parents = (
            as_string(member_of(self.arguments, key))
            for key in ("resourceProviderNamespace", "resourceType", "parentResourcePath")
        )
        asked = options(member_of(self.arguments, "apiVersion"))
        versions = [one for one in asked if isinstance(one, str) and API_VERSION.fullmatch(one)]
        if not (namespace and leaf and parents is not None and versions) or UNKNOWN in asked:
            reason = "the type or API version of a generic Pulumi resource is not a constant"
            return [Unresolved(usage.location, reason)]
        segments = [part for part in parents.split("/") if part][::2]
        settings = Settings()
        settings.add_body(self.arguments, skip=_GENERIC_ADDRESS)
        return [
            replace(
                usage,
                arm_type="/".join([namespace, *segments, leaf]),
                api_version=version.lower(),
                settings=settings.finish(usage.location),
                naming="flattened",
                complete=settings.complete,
                version_origin=origin_of(version, version),
            )
            for version in versions
        ]


@dataclass(frozen=True)
class Unfollowed:
    """A place that reaches into an Azure SDK in a way that cannot be followed."""

    reason: str
    place: Place


Found = Declaration | Unfollowed
COMPUTED_CLASS = "the Pulumi resource class is chosen at run time"
