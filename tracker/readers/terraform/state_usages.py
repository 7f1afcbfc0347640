"""The usages in one plan or state."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.model.usage import Location, Note, Observation, Usage
from tracker.readers import jsonc
from tracker.readers.jsonc import Json, JsonObject, get
from tracker.readers.terraform import azapi
from tracker.readers.terraform.arguments import META_ARGUMENTS, Settings
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.decoding import decode_json
from tracker.readers.terraform.hcl.operations import UNKNOWN, Fields, Items, Val
from tracker.readers.terraform.hcl.syntax import Place
from tracker.readers.terraform.pins import read_lock_file
from tracker.readers.terraform.plan_configuration import constrained_pins, written_paths
from tracker.readers.terraform.state_resources import Record, records
from tracker.readers.terraform.usages import Declaration, Usages
from tracker.readers.tree import Tree

# Older states do not mark what the provider's schema calls sensitive.
_SECRET_NAME = re.compile(
    r"(?:password|secret|token|keys?|connection_?string|certificate|_raw|custom_?data)$",
    re.IGNORECASE,
)
_STATE_NOTE = Note(
    "A Terraform state does not show which azurerm arguments were written. Those that the provider "
    "may have filled in are judged for retiring features only; check the code or a plan for the rest."
)


def read_snapshot(tree: Tree, path: Path) -> Iterator[Observation]:
    """Raises BadFile."""
    document = jsonc.parse(tree.text(path))
    snapshot = _Snapshot(document, tree.name(path))
    for record in records(document.value):
        snapshot.add(record)
    locked, broken = read_lock_file(Files(tree), path.parent)
    pins = constrained_pins(document.value) | {
        tool: Pin(release) for tool, release in locked.items()
    }
    found = list(snapshot.usages.finish(pins))
    yield from (*found, *broken)
    has_arguments = any(isinstance(item, Usage) and item.tool == "azurerm" for item in found)
    if has_arguments and not get(document.value, "configuration"):
        yield _STATE_NOTE


class _Snapshot:
    def __init__(self, document: jsonc.Document, file: str) -> None:
        self.usages = Usages(file)
        self._document = document
        self._file = file

    def add(self, record: Record) -> None:
        tool = self.usages.tool_for(record.resource.removeprefix("data."), record.provider)
        if tool is None:
            return
        place = self._place(record.offset)
        declaration = Declaration(tool, record.resource, Location(*place, record.address))
        fields = self._fields(record.values, record.sensitive, record.unknown)
        if tool == "azurerm":
            self.usages.add(declaration, self._arguments(record, fields, place))
            return
        settings = Settings()
        for name in azapi.BODIES if azapi.has_properties(record.resource) else ():
            body = fields.members.get(name)
            body = _without_secrets(decode_json(body) if isinstance(body, str) else body)
            azapi.add_body(settings, body, fields.places.get(name, place))
        self.usages.add_azapi(declaration, fields.members.get("type"), settings)

    def _arguments(self, record: Record, fields: Fields, place: Place) -> Settings:
        written = written_paths(self._document.value, record)
        settings = Settings(written)
        for name, value in fields.members.items():
            if (
                name not in META_ARGUMENTS
                and name != "id"
                and (value is not UNKNOWN or name in written)
            ):
                at = fields.places.get(name, place)
                settings.add(name, at, _without_secrets(value, name), maps=False)
        return settings

    def _fields(self, values: JsonObject, sensitive: Json, unknown: Json) -> Fields:
        pending = (
            [k for k, mask in unknown.items() if mask is True]
            if isinstance(unknown, JsonObject)
            else []
        )
        members = {
            name: self._value(values.get(name), get(sensitive, name), get(unknown, name))
            for name in (*values, *pending)
        }
        return Fields(members, {name: self._place(values.key_offsets[name]) for name in values})

    def _value(self, value: Json, sensitive: Json, unknown: Json) -> Val:
        if unknown is not True and value in (None, "", [], {}):
            return None
        if unknown is True or sensitive is True:
            return UNKNOWN
        if isinstance(value, JsonObject):
            return self._fields(value, sensitive, unknown)
        if not isinstance(value, list):
            return value
        return Items(
            [
                self._value(item, get(sensitive, n) or get(sensitive, str(n)), get(unknown, n))
                for n, item in enumerate(value)
            ]
        )

    def _place(self, offset: int) -> Place:
        return self._file, *self._document.positions.at(offset)


def _without_secrets(value: Val, name: str = "") -> Val:
    if isinstance(value, Items):
        return Items([_without_secrets(item, name) for item in value.members])
    if isinstance(value, Fields):
        return Fields({k: _without_secrets(v, k) for k, v in value.members.items()}, value.places)
    return UNKNOWN if isinstance(value, str) and _SECRET_NAME.search(name) else value
