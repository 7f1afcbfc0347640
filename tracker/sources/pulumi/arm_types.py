"""Finding the ARM type behind an azure-native resource, which its SDK does not name.

A type is chosen on four kinds of evidence: names, URL parameters, versions and properties.
A wrong type is worse than none, so a weak or contested match is no match.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from tracker.model.arm import ArmType, namespace_of
from tracker.sources.pulumi.go_sdk import Member

# Where a product goes by another name in Pulumi than in its URLs. Applied in order.
_REWORDINGS = (
    (
        r"^web:WebApp(ApplicationSettings|AuthSettings\w*?|AzureStorageAccounts|BackupConfiguration"
        r"|ConnectionStrings|DiagnosticLogsConfiguration|Metadata|SitePushSettings"
        r"|SlotConfigurationNames)(Slot)?$",
        r"web:WebApp\2Config",
    ),
    (r"^web:WebApp(\w+)Slot$", r"web:WebAppSlot\1"),
    (r"^web:WebApp", "web:Site"),
    (r"^web:AppServicePlan", "web:Serverfarm"),
    (r"^web:AppServiceEnvironment", "web:HostingEnvironment"),
    (r"^app:(Certificate|DaprComponent)$", r"app:ManagedEnvironment\1"),
    (r"^(machinelearningservices:\w+)Container(Entity)?$", r"\1"),
    (r"^appplatform:Service$", "appplatform:Spring"),
    (r"^(cosmosdb|documentdb):DatabaseAccount(Sql|Gremlin|MongoDB|Cassandra|(?=Table))", r"\1:Api"),
    (r":(\w+?)(?:By|At|For)([A-Z]\w+)$", r":\2\1"),
    (r"(?<=[a-z\d])Controller$|(?<=^migrate:)(\w+)Operation$", r"\1"),
    (r"BlobAuditingPolicy$", "AuditingSettings"),
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SCOPES = {"resourceGroupName", "subscriptionId", "managementGroupId", "managementGroupName"}
_SCOPES |= {"scope", "resourceScope", "resourceUri"}
_TYPE_PARAMETERS = {"recordType", "endpointType", "parentResourcePath"}
"""URL parameters that hold a part of the type itself, so that the resource has no single type."""
_COMMON_PROPERTIES = {"id", "name", "type", "apiversion", "azureapiversion", "systemdata"}
_COMMON_PROPERTIES |= {"properties", "etag", "kind", "provisioningstate"}
_NO_EVIDENCE = 0.7
_LEAST_SCORE = 3.6
_LEAST_SCORE_ANY_NAMESPACE = 5.5
"""The lowest score for a module that is not named after a namespace, and so may match in any."""
_LEAST_LEAD = 0.25


class TypeMatcher:
    def __init__(self, types: Iterable[ArmType], namespaces: Iterable[str]) -> None:
        """Index the types. `namespaces` may include some with no types, such as retired services."""
        self._by_version: dict[str, list[ArmType]] = defaultdict(list)
        self._fields: dict[tuple[str, bool], list[tuple[str, int]]] = {}
        self._matches: dict[tuple[Member, frozenset[str]], str | None] = {}
        self._namespaces = {_module_of(namespace): namespace for namespace in namespaces}
        for arm_type in types:
            self._namespaces[_module_of(arm_type.name)] = arm_type.name.partition("/")[0]
            for version in arm_type.versions:
                self._by_version[version].append(arm_type)
        self._modules = set(self._namespaces)

    def types(self, resources: Mapping[Member, frozenset[str]]) -> dict[Member, str]:
        """Return the ARM types of one module's resources, each given with the inputs in its URL."""
        for key in resources.items():
            if key not in self._matches:
                self._matches[key] = self._match(*key)
        found = {key[0]: name for key in resources.items() if (name := self._matches[key])}
        # Every service has private endpoint connections, so a lone match in another namespace is
        # chance.
        if 2 * len(found) < len(resources):
            return {
                member: name for member, name in found.items() if member.modules & self._modules
            }
        return found

    def namespace(self, module: str, types: Iterable[str]) -> str | None:
        """Return a module's namespace, given the types found in it, or None unless it has just one."""
        modules = {_module_of(name) for name in types} or {module}
        return self._namespaces.get(modules.pop()) if len(modules) == 1 else None

    def _match(self, member: Member, parameters: frozenset[str]) -> str | None:
        ranked = [] if parameters & _TYPE_PARAMETERS else self._rank(member, parameters)
        least = _LEAST_SCORE if member.modules & self._modules else _LEAST_SCORE_ANY_NAMESPACE
        if not ranked or ranked[0][0] < least:
            return None
        contested = len(ranked) > 1 and ranked[0][0] - ranked[1][0] < _LEAST_LEAD
        return None if contested else ranked[0][1]

    def _rank(self, member: Member, parameters: frozenset[str]) -> list[tuple[float, str]]:
        modules = member.modules & self._modules or self._modules
        candidates = {
            arm_type.name: arm_type
            for version in member.versions
            for arm_type in self._by_version.get(version, ())
            if _module_of(arm_type.name) in modules
        }
        scored = (
            (self._score(member, parameters - _SCOPES, arm_type), name)
            for name, arm_type in candidates.items()
        )
        return sorted(scored, reverse=True)

    def _score(self, member: Member, parameters: frozenset[str], arm_type: ArmType) -> float:
        words = _words_of(member.module, member.name)
        segments = [_stems(segment) for segment in arm_type.name.split("/")[1:]] or [("",)]
        return (
            2 * _name_fit(words, segments)
            - _url_penalty(parameters, words, segments)
            + _version_fit(member, arm_type)
            + 3 * self._property_fit(member, arm_type)
        )

    def _property_fit(self, member: Member, arm_type: ArmType) -> float:
        flattened = "properties" not in member.outputs
        if (arm_type.name, flattened) not in self._fields:
            self._fields[arm_type.name, flattened] = [
                (field.lower(), mask)
                for path, mask in arm_type.properties.items()
                if "." not in (field := path.replace("properties.", "") if flattened else path)
            ]
        wanted = {member.api_version} & set(arm_type.versions) or member.versions
        bits = sum(1 << n for n, version in enumerate(arm_type.versions) if version in wanted)
        theirs = {field for field, mask in self._fields[arm_type.name, flattened] if mask & bits}
        theirs -= _COMMON_PROPERTIES
        ours = {output.lower() for output in member.outputs} - _COMMON_PROPERTIES
        if not ours or not theirs:  # Such as a map of settings, or a link with no body.
            return _NO_EVIDENCE
        # A type with several kinds has the properties of them all, so its extras count for little.
        shared = len(ours & theirs)
        return 0.8 * shared / len(ours) + 0.2 * shared / len(ours | theirs)


@cache
def _module_of(arm_type: str) -> str:
    return namespace_of(arm_type).removeprefix("microsoft.").replace(".", "")


@cache
def _stems(name: str) -> tuple[str, ...]:
    """Return a name's words, cut so that singular and plural agree."""
    words = (word.lower() for word in _WORD.findall(name))
    return tuple(re.sub(r"(?<=..)(ies|y|ves|f|s*e?s*)$", "", word) for word in words) or ("",)


@cache
def _words_of(module: str, name: str) -> tuple[str, ...]:
    token = f"{module}:{name}"
    for pattern, replacement in _REWORDINGS:
        token = re.sub(pattern, replacement, token)
    return _stems(token.partition(":")[2])


@cache
def _likeness(ours: tuple[str, ...], theirs: tuple[str, ...]) -> float:
    """Return the share of letters in shared words.

    Letters are counted since some URLs run their words together.
    """
    left, right = "".join(ours), "".join(theirs)
    shared = max(
        sum(len(word) for word in ours if word in right),
        sum(len(word) for word in theirs if word in left),
    )
    return min(1.0, 2 * shared / (len(left) + len(right) or 1))


def _name_fit(words: tuple[str, ...], segments: Sequence[tuple[str, ...]]) -> float:
    """Score a resource's name against a type.

    A name ends with its type's last segment, and may start with words of the others.
    """
    leaf = max(_likeness(words[start:], segments[-1]) for start in range(len(words)))
    path = "".join(word for segment in segments for word in segment)
    exact_bonus = 0.15 if "".join(words) == "".join(segments[-1]) else 0
    return (leaf + sum(word in path for word in words) / len(words)) / 2 + exact_bonus


def _url_penalty(
    parameters: frozenset[str], words: tuple[str, ...], segments: Sequence[tuple[str, ...]]
) -> float:
    """Return a penalty for URL parameters and type segments that do not pair up.

    Each segment normally has a parameter that is named after it.
    """
    names = [_stems(re.sub(r"(?<=.)(Name|Id)$", "", name)) for name in sorted(parameters)]
    pairs = [
        (_likeness(name, segment), n, s)
        for n, name in enumerate(names)
        for s, segment in enumerate(segments)
    ]
    paired: dict[int, tuple[int, float]] = {}
    for likeness, n, s in sorted(pairs, key=lambda pair: -pair[0]):
        if s not in paired and all(n != taken for taken, _ in paired.values()):
            paired[s] = n, likeness
    spelled = "".join(words)
    # An extension resource has parameters for whatever it extends, however many.
    penalty = 1.25 if len(names) > len(paired) else 0.0
    penalty += 0.3 * sum(not fit for _, fit in paired.values())
    for s, segment in enumerate(segments):
        named = sum(word in spelled for word in segment) / len(segment)
        # A singleton, such as `blobServices/default`, has no parameter.
        penalty += 0.75 * (1 - max(named, paired[s][1])) if s in paired else 1 - 0.7 * named
    return penalty


def _version_fit(member: Member, arm_type: ArmType) -> float:
    newest = max(member.versions)
    theirs = {version for version in arm_type.versions if version <= newest}
    overlap = len(member.versions & theirs) / len(member.versions | theirs)
    return (member.api_version in theirs) + overlap
