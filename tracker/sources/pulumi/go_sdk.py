"""What the generated Go files of azure-native say about a resource or a function."""

import re

from tracker.model.arm import API_VERSION
from tracker.model.base import Value

_TOKEN = re.compile(
    r'ctx\.(?:RegisterResource|Invoke(?:Output|PackageRaw)?)\("(azure-native:\w+:\w+)"'
)
# gofmt indents a line that follows a list, as part of the last item.
_DEFAULT = re.compile(
    r"^// +(?:API Version:|Azure REST API version:|Uses Azure REST API version) (\d[\w.-]*\w)", re.M
)
_OTHERS = re.compile(r"^// +Other available API versions: (.*)", re.M)
_ALIAS = re.compile(r'"azure-native:(\w+)(?:/v(\d{4})(\d\d)(\d\d)([a-z]*))?:(\w+)"')
_DECLARATION = re.compile(r"^(?:type|func) ", re.M)
_STRUCT = re.compile(r"^type (\w+) struct \{\n(.*?)^\}", re.M | re.S)
_FIELD = re.compile(r'`pulumi:"(\w+)"`')
_REQUIRED_TEXT = re.compile(r' string +`pulumi:"(\w+)"`')


class Member(Value, frozen=True):
    """A resource or a function of one module, at its default version."""

    module: str
    name: str
    api_version: str | None
    """The default API version.

    It is None for the few members that the provider implements itself, such as blobs.
    """
    versions: frozenset[str] = frozenset()
    """Every API version that the SDK mentions for this member."""
    modules: frozenset[str] = frozenset()
    """The member's module and the modules that it was moved from."""
    required: frozenset[str] = frozenset()
    """The inputs that are text and must be given."""
    outputs: frozenset[str] = frozenset()
    deprecated: bool = False

    @property
    def token(self) -> str:
        return f"azure-native:{self.module}:{self.name}"

    @property
    def function(self) -> bool:
        return self.name[0].islower()


def parse_member(source: str) -> Member | None:
    """Return the resource or function that a Go file registers, or None if it registers neither."""
    token, declaration = _TOKEN.search(source), _DECLARATION.search(source)
    if not token or not declaration:
        return None
    _, module, name = token[1].split(":")
    # Fields have comments of their own, which can speak of other API versions.
    comment = source[: declaration.start()]
    default = _DEFAULT.search(comment)
    aliases = _ALIAS.findall(source)
    versions = {"-".join(filter(None, alias[1:5])) for alias in aliases if alias[1]}
    if others := _OTHERS.search(comment):
        versions.update(API_VERSION.findall(others[1]))
    if default:
        versions.add(default[1])
    structs = dict(_STRUCT.findall(source))
    # Of the two `…Args` structs, the first has the tags.
    inputs = next((body for title, body in structs.items() if title.endswith("Args")), "")
    return Member(
        module,
        name,
        default[1].lower() if default else None,
        frozenset(version.lower() for version in versions),
        frozenset({module, *(alias[0] for alias in aliases)}),
        frozenset(_REQUIRED_TEXT.findall(inputs)),
        frozenset(_FIELD.findall(structs.get(name, ""))),
        "\n// Deprecated:" in comment,
    )
