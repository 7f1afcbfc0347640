"""The default API version of every azure-native resource and function, in every release."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from tracker.model.arm import ArmType, PublishedVersion
from tracker.model.releases import Release, release_order
from tracker.model.resources import Call, HistoryBuilder, Outline, ResourceHistory, Shape
from tracker.sources.base import Context, Harvest, SourceError
from tracker.sources.parsers.tags import dated_releases, digest, release_tags
from tracker.sources.pulumi.arm_types import TypeMatcher
from tracker.sources.pulumi.go_sdk import Member, parse_member
from tracker.support.git_repository import Repository

PARSER = 3
TOOL = "pulumi-azure-native"

_HOME = "https://github.com/pulumi/pulumi-azure-native"
_DOCS = "https://www.pulumi.com/registry/packages/azure-native/api-docs"
_NOT_MEMBERS = ("init.go", "pulumiTypes", "pulumiEnums", "pulumiUtilities")
# These take their ARM type as an input, so their default version belongs to no service.
_GENERIC = {"azure-native:resources:Resource", "azure-native:resources:getResource"}
# Other members with no default version do call ARM, at a version that the SDK does not show.
_WITHOUT_ARM = {
    "azure-native:authorization:getClientConfig",
    "azure-native:authorization:getClientToken",
    "azure-native:storage:Blob",
    "azure-native:storage:StorageAccountStaticWebsite",
}


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    tags = release_tags(repository)
    cursor = {"tags": digest(tags)}
    if cursor == context.cursor:
        return Harvest(None)
    types = context.catalog.all(ArmType)
    if not types:
        raise SourceError("the catalog has no ARM types to match; sync bicep-types first")

    earlier = context.previous(Release) if context.cursor else []
    releases = {release.version: release for release in earlier if release.version in tags}
    builder = HistoryBuilder(TOOL, tags)
    builder.keep(context.previous(ResourceHistory) if releases else [], releases)
    new = {version: commit for version, commit in tags.items() if version not in releases}
    releases |= dated_releases(repository, TOOL, _HOME, new)
    namespaces = sorted({version.namespace for version in context.catalog.all(PublishedVersion)})
    sdk = _Sdk(repository, TypeMatcher(types, namespaces))
    for count, version in enumerate(new, 1):
        context.progress(f"{version} ({count} of {len(new)})")
        shapes = sdk.shapes(tags[version])
        if not any(call.arm_type for shape in shapes.values() for call in shape.calls):
            raise SourceError(
                f"no resource of {version} has a default API version and a known type"
            )
        builder.add(version, shapes)

    histories = list(builder.histories(_Links()))
    return Harvest(
        [*(releases[version] for version in tags), *histories],
        cursor,
        max(release.released_on for release in releases.values()),
        list(_unknown_type_problems(histories, max(tags, key=release_order))),
    )


class _Links(dict[str, str]):
    def __missing__(self, token: str) -> str:
        return f"{_DOCS}/{'/'.join(token.lower().split(':')[1:])}/"


def _unknown_type_problems(histories: Iterable[ResourceHistory], newest: str) -> Iterator[str]:
    shapes = [(history.resource, shape) for history in histories if (shape := history.at(newest))]
    gaps = [
        token
        for token, shape in shapes
        if not shape.outline.data_plane and not any("/" in call.arm_type for call in shape.calls)
    ]
    if gaps:
        yield (
            f"{len(gaps)} of the {len(shapes)} resources and functions of {newest} have no "
            f"known ARM type, such as {', '.join(gaps[:3])}"
        )


class _Sdk:
    """A reader of releases in turn, which reuses the files and modules that have not changed."""

    def __init__(self, repository: Repository, matcher: TypeMatcher) -> None:
        self._repository = repository
        self._matcher = matcher
        self._members: dict[str, Member | None] = {}
        self._modules: dict[tuple[str, ...], dict[str, Shape]] = {}

    def shapes(self, commit: str) -> dict[str, Shape]:
        modules = self._listing(commit)
        blobs = {blob: path for files in modules for path, blob in files.items()}
        self._repository.prefetch(blobs.keys() - self._members.keys())
        self._members = {
            blob: self._members[blob] if blob in self._members else self._read(path, blob)
            for blob, path in blobs.items()
        }
        self._modules = {
            key: self._modules[key] if key in self._modules else self._module(key)
            for key in (tuple(files.values()) for files in modules)
        }
        return {token: shape for found in self._modules.values() for token, shape in found.items()}

    def _listing(self, commit: str) -> list[dict[str, str]]:
        """Return each module's Go files, without its versioned packages (nine tenths of the tree)."""
        git = self._repository.git
        folders = git("ls-tree", "-d", "--name-only", commit).decode().split()
        listing = git("ls-tree", commit, "--", *(f"{folder}/" for folder in folders)).decode()
        modules: dict[str, dict[str, str]] = defaultdict(dict)
        for line in listing.splitlines():
            about, _, path = line.partition("\t")
            folder, _, name = path.partition("/")
            if name.endswith(".go") and not name.startswith(_NOT_MEMBERS):
                modules[folder][path] = about.rpartition(" ")[2]
        return list(modules.values())

    def _read(self, path: str, blob: str) -> Member | None:
        # Leaving a missing file out would say that the release dropped a resource.
        return parse_member(self._repository.required_text(blob, path))

    def _module(self, blobs: Sequence[str]) -> dict[str, Shape]:
        members = {member.name: member for blob in blobs if (member := self._members[blob])}
        resources = {
            member: _parameters(member, members)
            for member in members.values()
            if member.api_version and not member.function
        }
        types = self._matcher.types(resources)
        for member in members.values():
            owners = _owners(member, resources) if member.function else []
            if len({types.get(owner) for owner in owners}) == 1 and owners[0] in types:
                types[member] = types[owners[0]]
        module = next((member.module for member in members.values()), "")
        namespace = self._matcher.namespace(module, types.values())
        return {m.token: _shape(m, types.get(m, namespace)) for m in members.values()}


def _parameters(resource: Member, members: Mapping[str, Member]) -> frozenset[str]:
    """Return the inputs that make up a resource's URL, which are those that its getter requires."""
    if getter := members.get(f"get{resource.name}") or members.get(f"list{resource.name}"):
        return getter.required
    # Pulumi makes up the resource's own name, so that input is not among the required.
    return resource.required - resource.outputs | {resource.name}


def _owners(function: Member, resources: Mapping[Member, frozenset[str]]) -> list[Member]:
    """Return the resources whose URL a function may act on, preferring one that it is named after."""
    names = {name for name in function.required if name.endswith("Name")}
    subject = function.name.removeprefix("get").removeprefix("list")
    fitting = [
        resource
        for resource, parameters in resources.items()
        if resource.api_version == function.api_version and names <= parameters <= function.required
    ]
    if named := [resource for resource in fitting if subject.startswith(resource.name)]:
        return [max(named, key=lambda resource: len(resource.name))]
    return [resource for resource in fitting if resources[resource] - {"resourceGroupName"}]


def _shape(member: Member, arm_type: str | None) -> Shape:
    """Return a member's call and outline. `arm_type` may be only a namespace if the type is unknown."""
    called = "" if member.token in _GENERIC else arm_type or ""
    return Shape(
        (Call(called, member.api_version, own=True),) if member.api_version else (),
        outline=Outline(
            member.deprecated, arguments_known=False, data_plane=member.token in _WITHOUT_ARM
        ),
    )
