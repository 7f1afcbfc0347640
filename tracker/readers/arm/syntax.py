"""The tree into which both Bicep and ARM JSON are parsed."""

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from msgspec import Struct

from tracker.readers.source import Place, Source
from tracker.readers.values import Object, Unknown, Value


class _Node(Struct, gc=False):
    """Trees have no cycles, and the collector would spend longer on them than the parser."""


class Name(_Node):
    name: str


class Access(_Node):
    base: "Node"
    key: "Node"


class Builtin(_Node):
    """An operator or one of ARM's functions, by the function's name in lower case."""

    name: str
    arguments: "list[Node]"


class Invoke(_Node):
    """A call that may be to a user-defined function."""

    name: str
    arguments: "list[Node]"
    owner: "Node" = None


class Lambda(_Node):
    parameters: list[str]
    body: "Node"


class Spread(_Node):
    value: "Node"


class Entry(_Node):
    key: "Node"
    value: "Node"
    place: Place


class ObjectOf(_Node):
    entries: list[Entry | Spread]


class ArrayOf(_Node):
    items: "list[Node | Spread]"


class Repeat(_Node):
    """The head of a loop. ARM's `copy` names neither item nor index."""

    source: "Node"
    item: str = ""
    index: str = ""


class Loop(_Node):
    repeat: Repeat
    condition: "Node"
    body: "Node"


class Quoted(Struct):
    """JSON in which strings in square brackets are ARM expressions."""

    value: Value


Constant: TypeAlias = str | int | float | bool | Unknown | None
Node: TypeAlias = (
    Constant | Name | Access | Builtin | Invoke | Lambda | ObjectOf | ArrayOf | Loop | Quoted
)


class Lookup(Struct):
    """A `reference` or `list…` call that names its own API version."""

    target: Node
    version: Node
    place: Place | None


@dataclass(slots=True, kw_only=True)
class Declaration:
    symbol: str
    place: Place | None
    """The place of its header. None in a template that was itself computed."""
    body: Node
    condition: Node = True
    repeat: Repeat | None = None
    lookups: list[Lookup] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Module(Declaration):
    target: str
    """A path or a registry reference, as written."""


@dataclass(slots=True, kw_only=True)
class Resource(Declaration):
    type: Node
    """A nested resource may leave out its parent's type."""
    version: Node
    existing: bool = False
    children: "list[Resource]" = field(default_factory=list)
    nested: Object | None = None
    """The template written out in an ARM deployment, which its parent must not evaluate."""
    implied: bool = False
    """A deployment that Azure Policy makes, at an API version of its own choosing."""


@dataclass(slots=True)
class Template:
    tool: Literal["bicep", "arm"]
    source: Source | None
    """None for JSON that was itself computed."""
    defaults: dict[str, Node] = field(default_factory=dict)
    """Each parameter's default, or None. In ARM JSON the names are in lower case."""
    variables: dict[str, Node] = field(default_factory=dict)
    functions: dict[str, Lambda] = field(default_factory=dict)
    imports: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    """The file and the name there, which is None for `* as name`."""
    declarations: list[Declaration] = field(default_factory=list)
    lookups: list[Lookup] = field(default_factory=list)
    """The lookups outside any declaration."""
    has_extensions: bool = False
    nests_inner: bool = False
    """Nested templates have their own scope unless they say otherwise."""
    using: Module | None = None
    """In a .bicepparam file, the template that is given its `assignments`."""
    assignments: ObjectOf = field(default_factory=lambda: ObjectOf([]))
    extends: str | None = None


def is_lookup(function: str) -> bool:
    return function.lower().startswith(("reference", "list"))
