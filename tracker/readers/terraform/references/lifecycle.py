"""`ignore_changes` and `replace_triggered_by`, whose entries name attributes and are not evaluated."""

from collections.abc import Iterator

from tracker.model.references import Step
from tracker.readers.base import BadFile
from tracker.readers.literals import plain
from tracker.readers.terraform.hcl import syntax
from tracker.readers.terraform.hcl.native import parse_template
from tracker.readers.terraform.hcl.syntax import Attribute, Constant, Expression, Name, Traversal
from tracker.readers.terraform.references.expressions import Reader
from tracker.readers.terraform.references.recorder import Site
from tracker.readers.terraform.references.referents import Referents


def read_ignored(attribute: Attribute, site: Site, resource: Referents) -> None:
    site = site._replace(kind="ignore_changes")
    for entry in _entries(attribute):
        name = entry.base if isinstance(entry, Traversal) else entry
        if not isinstance(entry, Name | Traversal) or not isinstance(name, Name):
            continue
        place = site.locate(entry.place)
        first = place.source.span(place.start, place.start + len(name.name)) if place else None
        rest = site.steps(entry, place) if isinstance(entry, Traversal) else []
        steps = (Step("name", name.name, first), *rest)
        for referent in resource:
            site.record(referent._replace(steps=steps), 0, place, static=len(steps), exact=True)


def read_triggers(attribute: Attribute, reader: Reader) -> None:
    reader = reader._replace(site=reader.site._replace(kind="replace_triggered_by"))
    for entry in _entries(attribute):
        reader.read(entry)


def _entries(attribute: Attribute) -> Iterator[Expression]:
    """An entry is in quotes in JSON, and in code from before Terraform 0.12."""
    listed = attribute.expression
    for entry in listed.items if isinstance(listed, syntax.Sequence) else ():
        if isinstance(entry, Constant):
            try:
                entry = parse_template(f"${{{plain(entry.value)}}}", attribute.place)
            except BadFile:
                continue
        yield entry
