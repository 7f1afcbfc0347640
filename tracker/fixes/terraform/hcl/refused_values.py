"""Changing a refused value where it is written: in the argument, or in the one input behind it."""

import re
from collections.abc import Iterator

from tracker.fixes.terraform.hcl.bodies import Body, Item
from tracker.fixes.terraform.hcl.drafts import Draft, Splice
from tracker.fixes.terraform.hcl.expressions import Expr, Unwritable
from tracker.fixes.terraform.hcl.modules import ModuleText, is_json
from tracker.fixes.terraform.hcl.site import Site
from tracker.fixes.terraform.steps import Revalue, hcl_literal
from tracker.model.base import as_text
from tracker.model.spans import Span
from tracker.readers.terraform.hcl.syntax import Block

_INPUT = re.compile(r"(var|local)\.([\w-]+)")
_SHARED = "the value comes from elsewhere, and other code may use it too"


def change_value(site: Site, item: Item, step: Revalue, draft: Draft) -> None:
    if step.new is None and _matches(item.value, step):
        draft.cuts.append(item)
        return
    new = "null" if step.new is None else hcl_literal(step.new)
    here = [each for each in _constants(item.value) if _matches(each, step)]
    if here and step.new is None and item.value.items:
        raise Unwritable("the value is one of a list")
    # Each item is replaced alone, so that the edits for a list's other items do not overlap.
    for each in here:
        start = item.value_start + item.value.offset_of(each)
        draft.replace(item, start, start + len(each.text), new)
    origins = [
        origin
        for setting in site.evidence.settings_at(item.location)
        for value, origin in zip(setting.values, setting.origins, strict=False)
        if as_text(value).lower() == step.old.lower() and value != step.new
    ]
    if not here and not origins:
        raise Unwritable("the value is computed")
    for origin in origins:
        if not origin.editable or not origin.spans:
            raise Unwritable("the value is computed")
        for span in origin.spans:
            if not _is_inside(span, item):
                splice = _at_origin(site.module, item.value, span, new)
                if splice not in draft.splices:
                    draft.splices.append(splice)
            elif not here:
                raise Unwritable("the value is part of a larger expression")


def _matches(value: Expr, step: Revalue) -> bool:
    constant = value.constant
    return constant is not None and as_text(constant).lower() == step.old.lower()


def _constants(value: Expr) -> Iterator[Expr]:
    """Yield the parts of an expression that can be its value, or an item of it."""
    parts = (value.branches or [])[1:] or value.items or value.arguments("try", "coalesce", "toset")
    if lookup := value.arguments("lookup"):
        parts = lookup[2:]
    for part in parts or ():
        yield from _constants(part)
    if not parts:
        yield value


def _is_inside(span: Span, item: Item) -> bool:
    source = item.place.source
    return span.file == source.name and item.start <= source.offsets(span)[0] < item.end


def _at_origin(module: ModuleText, value: Expr, span: Span, new: str) -> Splice:
    """Raises Unwritable unless the literal reaches nothing but this argument."""
    path = module.files.tree.path(span.file)
    source, file = module.files.source(path), module.files.parsed(path)
    start, end = source.offsets(span)
    if is_json(path) or not isinstance(file, Block) or file.place.source.text != source.text:
        raise Unwritable(f"the value is written in {span.file}")
    holder = next(_holders(file, start), None)
    inputs = [m for each in _constants(value) if (m := _INPUT.fullmatch(each.bare.text))]
    there = module if path.parent == module.folder else ModuleText(module.files, path.parent)
    for match in inputs if holder else ():
        assert holder
        if module.uses(match[0]) == 1 and _leads_to(holder, there, match[0], module):
            return Splice(file.place.source, start, end, new)
    raise Unwritable(_SHARED)


def _holders(file: Block, offset: int) -> Iterator[tuple[str, str]]:
    """Yield the kind and name of the input whose value is, or lists, the literal at an offset."""
    for block in (file, *file.blocks):
        for item in Body(block).items:
            if not item.block and item.start <= offset < item.end:
                if block is file:
                    yield "tfvars", item.name
                elif block.kind == "variable" and item.name == "default":
                    yield "var", block.labels[0]
                elif block.kind in ("locals", "module"):
                    yield block.kind.removesuffix("s"), item.name


def _leads_to(holder: tuple[str, str], there: ModuleText, used: str, module: ModuleText) -> bool:
    """Whether an input is the one that the argument uses, or is only passed on to that one."""
    kind, name = holder
    if kind == "module":
        return used == f"var.{name}"
    reference = f"{'var' if kind == 'tfvars' else kind}.{name}"
    if there is module:
        return reference == used
    # A file of variables can be in another folder than its root.
    if not there.paths:
        return kind == "tfvars" and reference == used and module.module.has_backend
    passed = (
        there.argument(call, used.removeprefix("var.")) for call in there.module.all("module")
    )
    return there.uses(reference) == 1 and any(each and each.text == reference for each in passed)
