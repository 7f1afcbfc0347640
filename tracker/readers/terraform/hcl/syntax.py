"""What a file is parsed into, whether it is written in HCL or in JSON."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from tracker.model.base import Scalar
from tracker.readers.literals import plain
from tracker.readers.source import Place
from tracker.readers.values import Value


class Expression(Struct):
    """Its repr leaves out where it is written, since conditions are matched by their reprs."""


class Constant(Expression):
    value: Scalar | None


class Known(Expression):
    """A value that was worked out elsewhere."""

    value: Value


class Name(Expression):
    name: str
    place: Place | None = None
    """Known where the name is the whole expression."""

    def __repr__(self) -> str:
        return f"Name({self.name!r})"


class Splat(Expression):
    """The step `[*]`: the steps after it apply to each element."""


class Traversal(Expression):
    base: Expression
    steps: list[str | Expression]
    place: Place | None = None
    written: list[Place] | None = None
    """Where each step is. None where the whole is only names and dots, and `place` tells."""

    def __repr__(self) -> str:
        return f"Traversal({self.base!r}, {self.steps!r})"

    def step_places(self) -> list[Place]:
        """Each with its dot or its brackets."""
        if self.written is not None or self.place is None:
            return self.written or []
        places, (base, *names) = [], self.place.text.split(".")
        end = self.place.start + len(base)
        for name in names:
            start, end = end, end + len(".") + len(name)
            places.append(Place(self.place.source, start, end))
        return places


class Template(Expression):
    parts: list[Expression]
    first_line: int | None = None
    """For a heredoc, the line on which its text begins."""


class Sequence(Expression):
    items: list[Expression]


class ObjectOf(Expression):
    members: list[tuple[Expression, Expression, Place]]


class Call(Expression):
    """A function or an operator."""

    function: str
    arguments: list[Expression]
    spread: bool = False


class Conditional(Expression):
    condition: Expression
    then: Expression
    otherwise: Expression


class For(Expression):
    names: list[str]
    """The value's name, after the key's if there is one."""
    collection: Expression
    value: Expression
    key: Expression | None = None
    condition: Expression | None = None
    grouped: bool = False
    place: Place | None = None


class Attribute(Struct):
    place: Place
    content: Expression | Callable[[], Expression]
    """Most attributes outside Azure resources are never looked at, so they are converted late."""

    @property
    def expression(self) -> Expression:
        if not isinstance(self.content, Expression):
            self.content = self.content()
        return self.content

    def heredoc_line(self) -> int | None:
        """The first line of the value if it is a heredoc. Known once the attribute has been evaluated."""
        return self.content.first_line if isinstance(self.content, Template) else None


class Block(Struct):
    """A block, or with no kind a whole file."""

    kind: str
    labels: list[str]
    place: Place
    """The header of a top-level block, and the whole of a nested one."""
    attributes: dict[str, Attribute] = {}
    blocks: list["Block"] = []

    def children(self, kind: str) -> list["Block"]:
        return [block for block in self.blocks if block.kind == kind]

    def constant(self, name: str) -> Scalar | None:
        """The value of an attribute that is a constant, with its place."""
        attribute = self.attributes.get(name)
        return (
            attribute.content.value
            if attribute and isinstance(attribute.content, Constant)
            else None
        )

    def literal(self, name: str) -> str | None:
        """An attribute that is plain text, or the first name in it if it is a bare reference."""
        if name not in self.attributes:
            return None
        with suppress(RecursionError):  # Whatever is nested that deeply is not plain.
            match self.attributes[name].expression:
                case Constant(str(text)) | Name(text) | Traversal(Name(text)):
                    return plain(text)
        return None
