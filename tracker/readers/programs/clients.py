"""The API versions that a program chooses for a management SDK."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace
from tree_sitter import Node

from tracker.model.arm import API_VERSION
from tracker.model.usage import Observation, Unresolved, Usage
from tracker.readers.programs import forms
from tracker.readers.programs.call_sites import at_call_sites
from tracker.readers.programs.evaluator import Evaluator
from tracker.readers.programs.explained import Explained
from tracker.readers.programs.frames import Frame
from tracker.readers.programs.library import VERSION_KEY, Arguments
from tracker.readers.programs.purposes import is_only_text
from tracker.readers.programs.reach import reached_by
from tracker.readers.programs.texts import (
    Entries,
    Folded,
    Imported,
    Text,
    as_text,
    combinations,
    texts_in,
)
from tracker.readers.rest.requests import typed_usages
from tracker.readers.rest.urls import parse_url
from tracker.readers.sdks.services import go_clients, service_key, service_types
from tracker.readers.source import Place
from tracker.readers.syntax.nodes import text_of
from tracker.readers.values import HOLE

_VERSIONED = r"azure\.mgmt\.(?P<service>[\w.]+?)\.(?P<version>v20\d\d_\d\d_\d\d(?:_[a-z]+)?)\b"
_MANAGEMENT = (
    r"azure\.mgmt\.(?P<python>[a-z_\d.]+?)(?=\.(?:v20|aio\b|[A-Z]))|@azure/arm-(?P<js>[\w-]+)"
    r"|github\.com/Azure/azure-sdk-for-go/sdk/resourcemanager/(?P<go>\w+)/"
)
_CLIENT_CLASS = r"azure\.mgmt\.[\w.]+Client"
_CLIENT_NAME = r"\.([A-Z]\w+?)(?:Management)?Client"
_DATA_PLANE = r"(?i)azure\.(?!mgmt\.)|@azure/(?!arm-|core|ms-rest)|.*openai|.*azure-sdk-for-go/sdk/"
_BY_ID = re.compile(
    r"(?i)(?:begin_?)?(?:get|delete|update|create_?or_?update|check_?existence)_?by_?id(?:andwait|async)?"
)
_BY_NAME = re.compile(
    r"(?i)(?:begin_?)?(?:get|delete|update|create_?or_?update|check_?existence)(?:andwait|async)?"
)
_GENERIC_CLIENT = r"(?i)(?:\.resources|armresources(?:/v\d+)?\.NewClient\(\)|\.NewClient\(\))$"
_NAME_PARTS = ("resource_provider_namespace", "parent_resource_path", "resource_type")


class _Choice(NamedTuple):
    arm_type: str
    """With `HOLE` for what is not known."""
    version: Text


class Clients:
    def __init__(self, evaluator: Evaluator, explained: Explained, root: str) -> None:
        self._evaluator = evaluator
        self._code = evaluator.code
        self._explained = explained
        self._root = root
        self.calls: set[Node] = set()
        """The calls that were read as an SDK's, and so are no requests."""

    def observations(self, *, is_mocked: bool) -> Iterator[Observation]:
        with_version = set(reached_by(self._code, VERSION_KEY.pattern))
        for node, form in self._code.forms.items():
            if isinstance(form, forms.Import) and not is_mocked:
                yield from self._imported(node, form)
            elif isinstance(form, forms.Call) and (node in with_version or self._is_generic(form)):
                read = partial(self._choices, node, form)
                for choice, at, counts in at_call_sites(self._evaluator, node, read, _is_open):
                    self.calls.add(node)
                    self._explained.add(choice.version, node, at)
                    if counts and not is_mocked and not is_only_text(self._code, node):
                        # A call that adds nothing would only repeat what is unknown.
                        yield from self._observe(choice, node if _is_open(choice) else at)

    def _is_generic(self, call: forms.Call) -> bool:
        name = self._code.method(call)[1]
        return bool(
            _BY_ID.fullmatch(name) or (len(call.arguments) > 5 and _BY_NAME.fullmatch(name))
        )

    def _imported(self, node: Node, form: forms.Import) -> Iterator[Observation]:
        place = self._code.place(node)
        found = {m[0]: m for path in form.names.values() if (m := re.match(_VERSIONED, path))}
        if not found:  # `import a.b.c` only gives the name `a`.
            found = {match[0]: match for match in re.finditer(_VERSIONED, place.text)}
        for module, match in found.items():
            location, spelled = place.location(module), place.find(match["version"])
            for arm_type in self._types_of(match["service"]) or [""]:
                yield Usage(
                    self._code.language.sdk,
                    module,
                    self._root,
                    location,
                    arm_type=arm_type or None,
                    api_version=match["version"][1:].replace("_", "-"),
                    naming="properties",
                    complete=False,
                    version_origin=spelled.origin() if spelled else None,
                    owned=place.source.owned,
                )

    def _types_of(self, service: str) -> Sequence[str]:
        """The types whose operations the file names where those matter, else the service's own."""
        own = service_types(service)[:1]
        if not (clients := go_clients(service_key(service) or "")):
            return own
        text = self._code.source.text.replace("_", "")
        named = [
            t for name, t in clients.items() if re.search(rf"(?i)\.{name}\.|New{name}Client", text)
        ]
        return [f"{own[0].partition('/')[0]}/{each}" for each in named or [*clients.values()][:1]]

    def _observe(self, choice: _Choice, at: Node) -> Iterator[Observation]:
        place = self._code.place(at)
        for found in typed_usages(choice.arm_type, choice.version.as_value(), place, self._root):
            assert isinstance(found, Usage | Unresolved)
            yield replace(found, tool=self._code.language.sdk) if type(found) is Usage else found

    def _choices(self, node: Node, call: forms.Call, frame: Frame) -> list[_Choice]:
        receiver, name = self._code.method(call)
        callees = self._evaluator.value(call.callee, frame)
        path = next((thing.path for thing, _ in callees if isinstance(thing, Imported)), "")
        if not re.match(_MANAGEMENT, path) and call.arguments:
            # A function of the team's may make a client from its class.
            first = self._evaluator.value(call.arguments[0].value, frame)
            classes = (each.path for each, _ in first if isinstance(each, Imported))
            path = next((each for each in classes if re.fullmatch(_CLIENT_CLASS, each)), path)
        is_azure = re.match(_MANAGEMENT, path) or re.match(_DATA_PLANE, path)
        if not (is_azure or name == "SetApiVersion" or self._is_generic(call)):
            return []
        arguments, place = self._evaluator.arguments(call.arguments, frame), self._code.place(node)
        listed = arguments.listed.items
        named = arguments.api_version
        if name == "SetApiVersion" and len(listed) == 2:
            return [_Choice(kind.text, version) for kind, version in _each(listed, place)]
        owner = path.rpartition(".")[0] or text_of(receiver)[-80:]
        if re.search(_GENERIC_CLIENT, owner) or (_BY_ID.fullmatch(name) and _has_date(listed)):
            if _BY_ID.fullmatch(name):
                return _by_id(arguments, named, place)
            if _BY_NAME.fullmatch(name):
                return _by_name(arguments, named, place)
        if path.endswith(("Client", "ClientFactory")):
            named = named or _in_options(listed)
        if (package := re.match(_MANAGEMENT, path)) and "Client" in path:
            service = package[package.lastgroup or 0]
            # This one package has the clients of several services.
            if service == "resource" and (client := re.search(_CLIENT_NAME, path)):
                service = client[1]
            types = self._types_of(service) or [HOLE]
            return [_Choice(each, version) for each in types for version in texts_in(named)]
        if re.match(_DATA_PLANE, path):
            for version in texts_in(named or _in_options(listed)):
                self._explained.add(version, node)
        return []


def _is_open(choice: _Choice) -> bool:
    return HOLE in choice.arm_type + choice.version.text


def _each(values: Sequence[Folded], place: Place) -> Iterator[list[Text]]:
    for things, _ in combinations([as_text(value, place) for value in values], place):
        yield [thing for thing in things if isinstance(thing, Text)]


def _has_date(values: Sequence[Folded]) -> bool:
    return any(API_VERSION.fullmatch(text.text) for value in values for text in texts_in(value))


def _in_options(values: Sequence[Folded], levels: int = 2) -> Folded:
    """Go has the version in the options inside a client's options."""
    for thing in (thing for value in values for thing, _ in value):
        if isinstance(thing, Entries) and levels:
            own = (value for key, value in thing.entries.items() if VERSION_KEY.fullmatch(key))
            if found := next(own, None) or _in_options([*thing.entries.values()], levels - 1):
                return found
    return ()


def _without_context(arguments: Arguments, place: Place) -> Sequence[Folded]:
    """Go's functions take a context first."""
    items = arguments.listed.items
    return items[1:] if place.source.path.suffix == ".go" else items


def _by_id(arguments: Arguments, named: Folded, place: Place) -> list[_Choice]:
    listed = _without_context(arguments, place)
    resource = arguments.named.get("resource_id") or (listed[0] if listed else ())
    version = named or (listed[1] if len(listed) > 1 else ())
    found = []
    for address, text in _each([resource, version], place) if version else ():
        url = parse_url(address.text)
        found.append(_Choice((url and url.arm_type) or HOLE, text))
    return found


def _by_name(arguments: Arguments, named: Folded, place: Place) -> list[_Choice]:
    """Its arguments are the group, the namespace, the parent's path, the type, the name and the version."""
    listed = dict(enumerate(_without_context(arguments, place)))
    parts = [arguments.named.get(key) or listed.get(n, ()) for n, key in enumerate(_NAME_PARTS, 1)]
    version = named or listed.get(5, ())
    found = []
    for *names, text in _each([*parts, version], place) if version else ():
        url = parse_url("/".join(["/providers", *(name.text for name in names), "name"]))
        found.append(_Choice((url and url.arm_type) or HOLE, text))
    return found
