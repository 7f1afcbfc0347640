"""The properties that code reads from a deployed resource, which a new API version may lack."""

import re
from collections.abc import Iterator

from tracker.fixes.templates.files import File, files_in_scope
from tracker.model.usage import Usage
from tracker.readers.tree import Tree

_STEPS = r"""((?:!?\.\??\w+|!?\[[^\[\]\n]*\]|\.\*)*)"""
_STEP = re.compile(r"""\.\??([A-Za-z_]\w*)|\[\??["'](\w+)["']\]""")
_AFTER_CALL = re.compile(_STEPS)
_EXPORTED = re.compile(r"\b(?:properties|sku|identity)(?:\.\w+|\[[^\[\]\n]*\])+")


def read_paths(usage: Usage, file: File, tree: Tree) -> Iterator[str]:
    """Yield the dotted paths that may be read. An empty one stands for the whole resource."""
    header = file.text[file.start(usage.location) :].partition("\n")[0]
    if usage.tool == "azapi":
        yield from _in_terraform(usage, header, file, tree)
        return
    if symbol := re.match(r"resource\s+(\w+)", header):
        name = rf"(?<![\w.'/-]){symbol[1]}\b"
        for found in re.finditer(name + _STEPS, file.text):
            if path := _path(found[1]):
                yield path
        if re.search(rf"(?m)^(?:output|var) [^=\n]*= *{name} *$", file.text):
            yield ""
    yield from _referenced(file.text, usage.arm_type or "")


def _in_terraform(usage: Usage, header: str, file: File, tree: Tree) -> Iterator[str]:
    body = file.body(usage.location)
    for name in ("response_export_values", "replace_triggers_refs"):
        if body and (exports := body.get(name)):
            yield from (_path(f".{each}") for each in _EXPORTED.findall(file.value_of(exports)))
    address = r"\.".join(re.findall(r"[\w-]+", header)[1:3])
    pattern = rf"\b{address}(?:\[[^\n]*?\]|\.\*)?\.(?:output|body)\b\)?{_STEPS}"
    for each in files_in_scope(file, tree):
        yield from (_path(steps) for steps in re.findall(pattern, each.text))


def _referenced(text: str, arm_type: str) -> Iterator[str]:
    """Yield what is read from each `reference(…)` that does not name another type."""
    for call in re.finditer(r"(?i)\breference\s*\(", text):
        depth, end = 1, call.end()
        while depth and end < len(text):
            depth += (text[end] == "(") - (text[end] == ")")
            end += 1
        arguments = text[call.end() : end].lower()
        if "'microsoft." in arguments and arm_type.lower().partition("/")[0] not in arguments:
            continue
        steps = _AFTER_CALL.match(text, end)
        path = _path(steps[1]) if steps else ""
        yield path if "'full'" in arguments else f"properties.{path}".rstrip(".")


def _path(steps: str) -> str:
    return ".".join(name or key for name, key in _STEP.findall(steps))
