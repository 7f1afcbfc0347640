"""The resources and arguments that are written but switched off, which Terraform validates too."""

from collections.abc import Container, Iterator, Mapping

from tracker.model.usage import Location
from tracker.readers.settings import EMPTY_LIST, Settings
from tracker.readers.terraform.arguments import META_ARGUMENTS
from tracker.readers.terraform.hcl.syntax import Attribute, Block, Constant
from tracker.readers.terraform.module import written_name
from tracker.readers.values import UNKNOWN, Value


def switched_off_settings(
    block: Block, location: Location, in_use: Mapping[Location, Container[str]]
) -> Settings | None:
    """All that a resource block writes, or None if `in_use` has every path of it already."""
    written = list(_written(block, ""))
    if location in in_use and all(path in in_use[location] for path, _ in written):
        return None
    settings = Settings()
    for path, part in written:
        if isinstance(part, Block):
            settings.add_block(path, part.place)
        else:
            settings.add_argument(path, _constant(part), part.place)
    return settings


def _written(block: Block, prefix: str) -> Iterator[tuple[str, Attribute | Block]]:
    for name, attribute in block.attributes.items():
        if prefix or name not in META_ARGUMENTS:
            yield prefix + name, attribute
    for child in block.blocks:
        name = written_name(child)
        if prefix or name not in META_ARGUMENTS:
            yield prefix + name, child
            for content in child.children("content") if child.kind == "dynamic" else [child]:
                yield from _written(content, f"{prefix}{name}.")


def _constant(attribute: Attribute) -> Value:
    """Like `terraform validate`, this knows no variable. `null` counts as a switch that is off."""
    match attribute.expression:
        case Constant(value):
            return EMPTY_LIST if value is None else value
    return UNKNOWN
