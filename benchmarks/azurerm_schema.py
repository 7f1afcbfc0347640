"""Compare the catalog's azurerm arguments and attributes with what the provider itself reports.

Usage: azurerm_schema.py DATABASE RELEASE=SCHEMA.json...
Each file is the output of `terraform providers schema -json` with that release installed, or the
`.release/provider-schema.json` of that tag, which also says what forces replacement.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tracker.catalog.database import Database
from tracker.catalog.store import Store
from tracker.model.resources import PROVIDER_BLOCK, ResourceHistory, Shape

GOAL = 0.999
SHOWN = 20
KINDS = {
    "resource_schemas": "",
    "data_source_schemas": "data.",
    "ephemeral_resource_schemas": "ephemeral.",
}
SDK_TYPES = {"TypeInt": "number", "TypeFloat": "number"}

Marks = dict[str, Any]
"""What is said of one path. A mark that the provider's side lacks is not compared."""
Paths = Iterator[tuple[str, Marks]]


def of_catalog(shape: Shape) -> Paths:
    for each in shape.arguments:
        marks = ("type", "required", "deprecated", "syntax", "max_items", "forces_replacement")
        yield each.name, {"settable": True} | {mark: getattr(each, mark) for mark in marks}
    for each in shape.attributes:
        yield each.name, {"settable": False, "type": each.type, "deprecated": each.deprecated}


def of_block(block: dict[str, Any], prefix: str = "") -> Paths:
    for name, attribute in block.get("attributes", {}).items():
        marks = {"deprecated": "deprecated" in attribute}
        if prefix or name != "id":  # The plugin SDK calls the `id` that it adds optional.
            marks["settable"] = "optional" in attribute or "required" in attribute
        if marks.get("settable"):
            marks["required"] = "required" in attribute
        yield from of_type(attribute["type"], prefix + name, marks)
    for name, nested in block.get("block_types", {}).items():
        yield (
            prefix + name,
            {
                "settable": True,
                "type": nested["nesting_mode"].replace("single", "object"),
                "required": "min_items" in nested,
                "deprecated": "deprecated" in nested["block"],
                "syntax": "block",
                "max_items": nested.get("max_items", 0),
            },
        )
        yield from of_block(nested["block"], f"{prefix}{name}.")


def of_type(kind: Any, path: str, marks: Marks) -> Paths:
    """The members of an object type have only their types, and not whether they can be set."""
    match kind:
        case ["list" | "set" as nesting, ["object", members]]:
            syntax = {"syntax": "either"} if marks.get("settable") else {}
            yield path, marks | syntax | {"type": nesting}
            for name, member in members.items():
                yield from of_type(member, f"{path}.{name}", {})
        case _:
            yield path, marks | {"type": type_name(kind)}


def type_name(kind: Any) -> str:
    if isinstance(kind, str):
        return kind
    return "object" if kind[0] == "object" else f"{kind[0]}({type_name(kind[1])})"


def of_release_file(members: dict[str, Any], prefix: str = "", *, settable: bool = True) -> Paths:
    for name, member in members.items():
        can_set = settable and bool(member.get("optional") or member.get("required"))
        marks = {"settable": can_set, "type": sdk_type(member)}
        if can_set:
            marks["forces_replacement"] = member.get("forceNew", False)
            marks["max_items"] = member.get("maxItems", 0)
        yield prefix + name, marks
        if marks["type"] in ("list", "set"):
            children = member["elem"]["schema"] or {}
            yield from of_release_file(children, f"{prefix}{name}.", settable=can_set)


def sdk_type(member: dict[str, Any]) -> str:
    kind = SDK_TYPES.get(member["type"], member["type"].removeprefix("Type").lower())
    element = member.get("elem") or {}
    if kind not in ("list", "set", "map") or (kind != "map" and "schema" in element):
        return kind
    inner = sdk_type(element) if "type" in element else "string"
    return f"{kind}({inner}(object))" if inner in ("list", "set") else f"{kind}({inner})"


def reported(file: Path) -> dict[str, dict[str, Marks]]:
    """Return the paths of each resource in either kind of file."""
    document = json.loads(file.read_text())
    if provider := document.get("providerSchema"):
        return {PROVIDER_BLOCK: dict(of_release_file(provider["schema"]))} | {
            prefix + name: {"id": {}} | dict(of_release_file(resource["schema"]))
            for kind, prefix in (("resources", ""), ("dataSources", "data."))
            for name, resource in provider[kind].items()
        }
    [provider] = document["provider_schemas"].values()
    return {PROVIDER_BLOCK: dict(of_block(provider["provider"]["block"]))} | {
        prefix + name: dict(of_block(resource["block"]))
        for kind, prefix in KINDS.items()
        for name, resource in provider.get(kind, {}).items()
    }


def compare(release: str, file: Path, shapes: Mapping[str, Shape]) -> bool:
    real = {
        f"{resource}:{path}": marks
        for resource, paths in reported(file).items()
        for path, marks in paths.items()
        if path.partition(".")[0] != "timeouts"
    }
    ours = {
        f"{resource}:{path}": marks
        for resource, shape in shapes.items()
        for path, marks in of_catalog(shape)
    }
    faults = dict.fromkeys(real.keys() - ours.keys(), "missing")
    faults |= dict.fromkeys(ours.keys() - real.keys(), "extra")
    for path in real.keys() & ours.keys():
        if wrong := [mark for mark, value in real[path].items() if ours[path].get(mark) != value]:
            faults[path] = " and ".join(wrong)
    total = len(real.keys() | ours.keys())
    agreement = 1 - len(faults) / total
    exported = sum(not marks["settable"] for marks in ours.values())
    print(
        f"{release}: {agreement:.3%} of {total} paths agree; {exported} are exported only; "
        f"differences: {dict(Counter(faults.values())) or 'none'}"
    )
    for path in sorted(faults)[:SHOWN]:
        print(f"  {faults[path]}: {path}")
    return agreement >= GOAL


def main() -> int:
    builds = [argument.partition("=") for argument in sys.argv[2:]]
    if not builds or not all(file for _, _, file in builds):
        print(__doc__, file=sys.stderr)
        return 2
    with Database(Path(sys.argv[1])) as database:
        histories = Store(database).all(ResourceHistory, "azurerm")
    passed = True
    for release, _, file in builds:
        shapes = {each.resource: shape for each in histories if (shape := each.at(release))}
        passed &= compare(release, Path(file), shapes)
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
