"""Giving a version constraint to a root that has none for a provider."""

import re
from collections.abc import Sequence
from textwrap import indent

from tracker.fixes.terraform.hcl.bodies import Body, end_of_comments, indent_at, line_start
from tracker.fixes.terraform.parsed_files import files_of
from tracker.model.tasks import Edit, Replacement
from tracker.readers.source import Place
from tracker.readers.terraform.hcl.syntax import Attribute, Block, ObjectOf
from tracker.readers.terraform.module import is_override
from tracker.readers.tree import Tree

_SOURCES = {"azurerm": "hashicorp/azurerm", "azapi": "Azure/azapi"}
_Insertion = tuple[Place, int, str]
"""The place to report, and an offset in its file with the text to put there."""


def new_constraint(root: str, tool: str, constraint: str, tree: Tree) -> Edit | None:
    """Return None where a person has to choose the place, as in JSON or in a block of one line."""
    files = files_of(tree)
    parsed = {path: files.parsed(path) for path in files.code(tree.path(root))}
    blocks = {path: file for path, file in parsed.items() if isinstance(file, Block)}
    plain = {p: f for p, f in blocks.items() if p.suffix in (".tf", ".tofu") and not is_override(p)}
    # A module can have only one required_providers block.
    others = (file for path, file in blocks.items() if path not in plain)
    elsewhere = any("required_providers" in file.place.source.text for file in others)
    if elsewhere or not plain or len(blocks) < len(parsed):
        return None
    if (insertion := _insertion(list(plain.values()), tool, constraint)) is None:
        return None
    place, offset, text = insertion
    summary = f'Add the constraint "{constraint}" on {tool}, since the root has none.'
    return Edit(
        place.location(), "safe", summary, (Replacement(place.source.name, offset, offset, text),)
    )


def _insertion(files: Sequence[Block], tool: str, constraint: str) -> _Insertion | None:
    version = f'version = "{constraint}"'
    entry = f'{tool} = {{\n\tsource  = "{_SOURCES[tool]}"\n\t{version}\n}}\n'
    required = _block("required_providers", entry)
    settings = [block for file in files for block in file.children("terraform")]
    written = (each for terraform in settings for each in terraform.children("required_providers"))
    if block := next(written, None):
        for name, attribute in block.attributes.items():
            if name == tool or re.search(rf'(?i)[/"]{tool}"', attribute.place.text):
                return _into_entry(attribute, version)
        return _into_block(Body(block), entry)
    if settings:
        return _into_block(Body(settings[0]), required)
    return _into_file(files, tool, _block("terraform", required))


def _block(name: str, content: str) -> str:
    """Each tab stands for one level of the file's own indentation."""
    inner = indent(content, "\t")
    return f"{name} {{\n{inner}}}\n"


def _into_entry(entry: Attribute, version: str) -> _Insertion | None:
    value, text = entry.expression, entry.place.source.text
    if not isinstance(value, ObjectOf) or not value.members:
        return None
    first = value.members[0][2]
    if "\n" not in entry.place.text:
        return entry.place, first.end, f", {version}"
    line_end = end_of_comments(text, first.end + text.startswith(",", first.end))
    if not text.startswith("\n", line_end):
        return None
    return entry.place, line_end + 1, f"{indent_at(text, first.start)}{version}\n"


def _into_block(body: Body, code: str) -> _Insertion | None:
    if body.is_one_line:
        return None
    gap = "\n" if body.items and body.block.kind == "terraform" else ""
    text = gap + indent(code.replace("\t", body.unit), body.indent)
    return body.block.place, line_start(body.source.text, body.end), text


def _into_file(files: Sequence[Block], tool: str, code: str) -> _Insertion | None:
    """It goes above the provider block or the first block, unless a comment is on that."""
    blocks = [block for file in files for block in file.blocks]
    providers = (block for block in blocks if block.kind == "provider" and block.labels == [tool])
    in_main = (block for block in blocks if block.place.source.path.stem == "main")
    block = next(providers, None) or next(in_main, None) or next(iter(blocks), None)
    if block is None:
        return None
    text, code = block.place.source.text, code.replace("\t", Body(block).unit)
    above = text[: block.place.start]
    if not above.strip() or above.endswith("\n\n"):
        return block.place, line_start(text, block.place.start), f"{code}\n"
    return block.place, len(text), f"\n{code}" if text.endswith("\n") else f"\n\n{code[:-1]}"
