"""The HTTP request behind an SDK client's method, read off its generated text."""

import re
from typing import NamedTuple

from tracker.model.arm import API_VERSION
from tracker.sources.azurerm.go.declarations import Declaration
from tracker.sources.azurerm.go.program import Program
from tracker.sources.azurerm.go.syntax import Literal

_RECEIVER = re.compile(r"func \((\w+) ")
_PATH = re.compile(
    r"(?:WithPath(?:Parameters)?\(|\bPath: +)"
    r'(?:(?:fmt\.Sprintf\()?"(?P<text>[^"]*)"(?:, (?P<inner>\w+)\.ID\(\))?|(?P<id>\w+)\.ID\(\))'
)
_VERB = re.compile(r"(?:autorest\.As|http\.Method)(Get|Put|Patch|Post|Delete|Head)\b")
_VERSION = re.compile(r'(?:APIVersion :?=|"api-version":) +"([^"]+)"')
_BODY = re.compile(r"(?:WithJSON|\.Marshal)\((\w+)\)")
_ID_FORMAT = re.compile(r'fmtString := "([^"]*)"\s+return fmt\.Sprintf\(fmtString(.*)')
_DATA_PLANE_PACKAGE = re.compile(r"/giovanni/|/data-plane/")
_DEEPEST = 4


class Operation(NamedTuple):
    verb: str
    path: str
    """The URL path, with `{parameter}` or `{parameter.Field}` for each part that varies."""
    api_version: str
    body: str | None = None
    """The name of the method's parameter that is sent as the body."""


DATA_PLANE = Operation("", "", "")


class _Request(NamedTuple):
    operation: Operation
    id_parameter: str | None
    imports: tuple[str, ...]


def find_operation(program: Program, package: str, name: str, depth: int = 0) -> Operation | None:
    """Return the request that a method sends, itself or through other methods of its client."""
    if _DATA_PLANE_PACKAGE.search(package):
        return DATA_PLANE
    found = program.ask(_request_or_delegates, package, name)
    if isinstance(found, _Request):
        return _complete(program, package, name, found)
    client = name.partition(".")[0]
    for method in found if found and depth < _DEEPEST else ():
        if operation := find_operation(program, package, f"{client}.{method}", depth + 1):
            return operation
    return None


def _request_or_delegates(declaration: Declaration, _: str) -> _Request | tuple[str, ...]:
    text = declaration.text
    path, verb = _PATH.search(text), _VERB.search(text)
    if "WithCustomBaseURL" in text:
        return _Request(DATA_PLANE, None, ())
    if not path or not verb:
        receiver = _RECEIVER.match(text)
        return tuple(re.findall(rf"\b{receiver[1]}\.(\w+)\(", text)) if receiver else ()
    version, body = _VERSION.search(text), _BODY.search(text)
    operation = Operation(
        verb[1].upper(), path["text"] or "%s", version[1] if version else "", body and body[1]
    )
    return _Request(operation, path["id"] or path["inner"], tuple(declaration.imports.values()))


def _complete(program: Program, package: str, name: str, request: _Request) -> Operation | None:
    operation = request.operation
    if operation == DATA_PLANE:
        return DATA_PLANE
    path = operation.path
    if parameter := request.id_parameter:
        signature = program.signature(package, name)
        if not signature or parameter not in signature.names:
            return None
        kind = signature.types[signature.names.index(parameter)]
        template = program.ask(id_template, kind.package, f"{kind.name}.ID", parameter)
        path = path.replace("%s", template or "/{scope}", 1)
    # A hand-written client may borrow the connection, and so the version, of one that it imports.
    versions = (_default_version(program, each) for each in (package, *request.imports))
    version = operation.api_version or next(filter(None, versions), "")
    if not version:
        return None
    if not API_VERSION.fullmatch(version) and "/subscriptions/" not in path:
        return DATA_PLANE
    return operation._replace(path=path, api_version=version.lower())


def _default_version(program: Program, package: str) -> str | None:
    version = program.initializer(package, "defaultApiVersion")
    return str(version.value) if type(version) is Literal else None


def id_template(declaration: Declaration, parameter: str) -> str | None:
    """Return the text that an id's `ID` method formats, with `{parameter.Field}` for each name."""
    found = _ID_FORMAT.search(declaration.text)
    if not found:
        return None
    fields = iter(re.findall(r"\bid\.(\w+)", found[2]))
    return re.sub("%[sd]", lambda _: f"{{{parameter}.{next(fields, '')}}}", found[1])
