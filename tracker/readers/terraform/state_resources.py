"""The resources in a plan or state, whichever of its three layouts it has."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from tracker.readers.base import BadFile
from tracker.readers.jsonc import Json, JsonObject, get

_INSTANCE_KEY = re.compile(r'\[(?:\d+|"(?:[^"\\]|\\.)*")\]')
_PROVIDER = re.compile(r'provider\["([^"]+)"\]|provider\.([\w-]+)')


class Record(NamedTuple):
    """One instance of a resource. The two masks mirror `values`, with `true` where they apply."""

    modules: tuple[str, ...]
    resource: str
    name: str
    provider: str
    offsets: tuple[int, int]
    """Where its `type` member starts and ends."""
    values: JsonObject
    sensitive: Json = None
    unknown: Json = None
    created: bool = False
    """The plan creates it, so whatever the provider will compute is still unknown."""

    @property
    def address(self) -> str:
        """The address without instance keys, which could be secrets."""
        return "".join(f"module.{name}." for name in self.modules) + f"{self.resource}.{self.name}"


def objects(value: Json, *path: str) -> list[JsonObject]:
    found = get(value, *path)
    return (
        [item for item in found if isinstance(item, JsonObject)] if isinstance(found, list) else []
    )


def records(document: Json) -> Iterator[Record]:
    if get(document, "encrypted_data"):
        raise BadFile("it is encrypted; give the output of `tofu show -json` instead")
    if get(document, "planned_values") or get(document, "resource_changes"):
        return _of_plan(document)
    if module := get(document, "values", "root_module"):
        return (_shown(entry, path, entry.get("values")) for path, entry in _entries(module))
    if get(document, "version") == 4:
        return _of_state_file(document)
    raise BadFile("it is neither `terraform show -json` output nor a state in format 4")


def _of_plan(plan: Json) -> Iterator[Record]:
    changes = {
        str(change.get("address")): change
        for change in objects(plan, "resource_changes")
        if not change.get("deposed")
    }
    planned = list(_entries(get(plan, "planned_values", "root_module")))
    addresses = {str(entry.get("address")) for _, entry in planned}
    # A data source that was read while planning is only in the prior state.
    for module, entry in _entries(get(plan, "prior_state", "values", "root_module")):
        if entry.get("mode") == "data" and str(entry.get("address")) not in addresses:
            planned.append((module, entry))
    for address, change in changes.items():
        if address not in addresses and get(change, "change", "after") is not None:
            planned.append((change.get("module_address"), change))
    for module, entry in planned:
        outcome = get(changes.get(str(entry.get("address"))), "change")
        actions = get(outcome, "actions")
        record = _shown(entry, module, entry.get("values") or get(outcome, "after"))
        yield record._replace(
            sensitive=get(outcome, "after_sensitive") or record.sensitive,
            unknown=get(outcome, "after_unknown"),
            created=isinstance(actions, list) and "create" in actions,
        )


def _entries(module: Json) -> Iterator[tuple[Json, JsonObject]]:
    """Each resource with its module's address."""
    for entry in objects(module, "resources"):
        yield get(module, "address"), entry
    for child in objects(module, "child_modules"):
        yield from _entries(child)


def _shown(entry: JsonObject, module: Json, values: Json) -> Record:
    kind = str(entry.get("type"))
    return Record(
        tuple(_INSTANCE_KEY.sub("", module).split(".")[1::2]) if isinstance(module, str) else (),
        f"data.{kind}" if entry.get("mode") == "data" else kind,
        str(entry.get("name")),
        str(entry.get("provider_name") or kind.partition("_")[0]),
        entry.offsets["type"][::2] if "type" in entry else (entry.offset, entry.offset + 1),
        values if isinstance(values, JsonObject) else JsonObject(),
        entry.get("sensitive_values"),
    )


def _of_state_file(state: Json) -> Iterator[Record]:
    for entry in objects(state, "resources"):
        provider = _PROVIDER.search(str(entry.get("provider")))
        for instance in objects(entry, "instances"):
            if not instance.get("deposed"):
                record = _shown(entry, entry.get("module"), _unwrapped(instance.get("attributes")))
                yield record._replace(
                    provider=(provider[1] or provider[2]) if provider else record.provider,
                    sensitive=_mask(instance.get("sensitive_attributes")),
                )


def _unwrapped(attributes: Json) -> Json:
    """An attribute of no fixed type, such as azapi's `body`, is stored beside its type."""
    if isinstance(attributes, JsonObject):
        for name, value in attributes.items():
            if isinstance(value, JsonObject) and value.keys() == {"type", "value"}:
                attributes[name] = value["value"]
    return attributes


def _mask(paths: Json) -> Json:
    """A state file lists paths. In the mask made of them, a list's indexes are keys."""
    mask = JsonObject()
    for path in paths if isinstance(paths, list) else ():
        keys = (step.get("value") for step in objects(path))
        steps = [key.get("value") if isinstance(key, JsonObject) else key for key in keys]
        inner: Json = mask
        for step in steps[:-1]:
            inner = (
                inner.setdefault(str(step), JsonObject())
                if isinstance(inner, JsonObject)
                else inner
            )
        if steps and isinstance(inner, JsonObject):
            inner[str(steps[-1])] = True
    return mask
