"""What dotted names mean in C#, by a file's `using` directives and those of its project."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from tracker.readers.pulumi.evaluator import Definition
from tracker.readers.pulumi.sdk import SdkName, sdk_named

_DOTTED = re.compile(r"[\w\s]+(?:(?:\.|::)[\w\s]+)*\??")

Dotted = tuple[str, ...]


def split(dotted: str) -> Dotted:
    """Empty for anything but a plain name."""
    names = re.findall(r"\w+", dotted) if _DOTTED.fullmatch(dotted) else []
    return tuple(names[1:] if names[:1] == ["global"] else names)


@dataclass
class Usings:
    namespaces: list[Dotted] = field(default_factory=list)
    aliases: dict[str, Dotted] = field(default_factory=dict)

    def add(self, target: str, alias: str = "") -> None:
        if alias:
            self.aliases[alias] = split(target)
        else:
            self.namespaces.append(split(target))


@dataclass
class ProjectNames:
    """What all the files of a project share."""

    usings: Usings = field(default_factory=Usings)
    types: dict[str, list[tuple[Dotted, Definition]]] = field(
        default_factory=lambda: defaultdict(list)
    )
    """The project's own types, each with its namespace."""


@dataclass
class FileNames:
    project: ProjectNames
    usings: Usings = field(default_factory=Usings)
    namespaces: list[Dotted] = field(default_factory=list)
    """Those that the file declares."""

    def own_types(self, name: str) -> list[Definition]:
        """The project's types of this name that the file can see."""
        return [
            definition
            for namespace, definition in self.project.types.get(name, ())
            if namespace in self._opened
            or any(own[: len(namespace)] == namespace for own in self.namespaces or [()])
        ]

    def in_sdk(self, dotted: str) -> list[tuple[SdkName, bool]]:
        """Each thing in an SDK that a dotted name may stand for, and whether that is a guess."""
        first, *rest = split(dotted) or [""]
        alias = self.usings.aliases.get(first, self.project.usings.aliases.get(first))
        if alias is not None or first == "Pulumi":
            name = _sdk_name((*(alias or [first]), *rest))
            return [(name, False)] if name else []
        if not first or self.own_types(first):
            return []
        inside_pulumi = any(own[:1] == ("Pulumi",) for own in self.namespaces)
        if inside_pulumi and (name := _sdk_name(("Pulumi", first, *rest))):
            return [(name, True)]
        opened = filter(None, map(_sdk_name, dict.fromkeys(self._opened)))
        return [(namespace.child(first, *rest), True) for namespace in opened if namespace.path]

    @property
    def _opened(self) -> list[Dotted]:
        return [*self.usings.namespaces, *self.project.usings.namespaces]


def _sdk_name(names: Dotted) -> SdkName | None:
    sdk = sdk_named(names[1]) if len(names) > 1 and names[0] == "Pulumi" else None
    return sdk.child(*names[2:]) if sdk else None
