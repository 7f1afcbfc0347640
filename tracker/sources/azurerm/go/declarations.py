"""Cutting gofmt'd files into top-level declarations, which is far cheaper than parsing them."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property

_START = re.compile(r"\n(?=(?:func|type|var|const|import)[ (])")
_HEAD = re.compile(r"(\w+) ?(?:\((?:\w+ )?\*?(\w+)(?:\[[^\]]*\])?\) )?(\w+)?")
_GROUP_MEMBER = re.compile(r"^\t(\w+)", re.MULTILINE)
_IMPORT = re.compile(r'^(?:import |\t)(?:(\w+) )?"([^"]+)"', re.MULTILINE)
_MAJOR_VERSION = re.compile(r"/v\d+$")


class Declaration:
    def __init__(
        self, keyword: str, text: str, package: str, file: str, imports: Mapping[str, str]
    ) -> None:
        self.keyword = keyword
        self.text = text
        self.package = package
        self.file = file
        self._file_imports = imports

    @cached_property
    def imports(self) -> dict[str, str]:
        """Return the imported packages that this declaration may use, by their local names."""
        return {name: path for name, path in self._file_imports.items() if f"{name}." in self.text}

    def same_as(self, other: "Declaration | None") -> bool:
        return self is other or (
            other is not None and self.text == other.text and self.imports == other.imports
        )


def split(
    source: str, package: str, file: str, locate: Callable[[str], str]
) -> Iterator[tuple[str, Declaration]]:
    """Yield a file's declarations by name, with a method as `Type.Method`.

    `locate` turns an import path into a package.
    """
    imports: dict[str, str] = {}
    for chunk in _START.split(source.replace("\r\n", "\n"))[1:]:
        head = _HEAD.match(chunk)
        assert head
        keyword, receiver, name = head.groups()
        if keyword == "import":
            for alias, path in _IMPORT.findall(chunk):
                imports[alias or _MAJOR_VERSION.sub("", path).rpartition("/")[2]] = locate(path)
            continue
        # What follows the closing bracket is the next declaration's comment.
        end = chunk.rfind("\n}\n" if name else "\n)\n")
        text = chunk[: end + 3] if end > 0 else chunk + "\n"
        declaration = Declaration(keyword, text, package, file, imports)
        if name:
            yield (f"{receiver}.{name}" if receiver else name), declaration
        else:
            for member in _GROUP_MEMBER.findall(text):
                yield member, declaration
