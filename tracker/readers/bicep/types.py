"""What the types of a Bicep file's parameters say: which are nullable, and which are secure."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from msgspec import Struct

from tracker.readers.arm.syntax import Template


class TypeText(Struct, gc=False):
    tokens: list[str]
    """Without its strings."""
    secure: bool

    @property
    def has_secure_part(self) -> bool:
        return self.secure or (
            "secure" in self.tokens
            and any(pair == ("secure", "(") for pair in pairwise(self.tokens))
        )


def describe_parameters(
    template: Template, parameters: Mapping[str, TypeText], types: Mapping[str, TypeText]
) -> None:
    secure_types = {name for name, text in types.items() if text.has_secure_part}
    template.has_secure_types = bool(secure_types)
    for name, text in parameters.items():
        tokens = text.tokens
        if len(tokens) == 1 and tokens[0] in types:
            tokens = types[tokens[0]].tokens
        if tokens[-1:] == ["?"] or (tokens[-1:] == ["null"] and len(tokens) > 1):
            template.nullable.add(name)
        if tokens and tokens[1:] in ([], ["?"]):
            template.kinds[name] = tokens[0]
        names = set(_names_in(text, types)) if secure_types or template.imports else set()
        if text.has_secure_part or names & secure_types:
            template.secure.add(name)
        elif imported := names & template.imports.keys():
            template.imported_types[name] = imported


def _names_in(text: TypeText, types: Mapping[str, TypeText]) -> Iterator[str]:
    """The words of a type, and of the file's own types that it is made of."""
    pending, seen = [text], set[str]()
    while pending:
        words = set(pending.pop().tokens) - seen
        seen |= words
        pending += (types[word] for word in words & types.keys())
        yield from words
