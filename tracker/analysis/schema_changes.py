"""How the schema of a resource got stricter between two releases, whichever code uses it."""

from collections.abc import Iterator

from tracker.analysis.terraform_types import convertible, described, type_of
from tracker.catalog.timelines import ResourceTimeline
from tracker.catalog.tool_releases import ReleaseSet
from tracker.model.arm import outermost
from tracker.model.breaks import BreakKind
from tracker.model.query_results import Break
from tracker.model.resources import Argument, Attribute, Limits

_Found = Iterator[tuple[BreakKind, str]]


def schema_changes(timeline: ResourceTimeline, old: ReleaseSet, new: ReleaseSet) -> Iterator[Break]:
    """Removed and newly required arguments are left to `find_incompatibilities`."""
    gone = []
    existing = {name for name, listing in timeline.listings.items() if listing.overlaps(old)}
    groups: set[frozenset[str]] = set()
    for name in timeline.attributes:
        was, now = timeline.attribute(name, old), timeline.attribute(name, new)
        if isinstance(was, Attribute) and timeline.lacking_attribute(name).overlaps(new):
            gone.append(was)
        if not (was and now and was.type and now.type):
            continue
        found = list(_read_differently(was, now))
        if isinstance(was, Argument) and isinstance(now, Argument):
            found = [*(list(_other_form(was, now)) or found), *_fewer_values(was, now)]
            found += _new_combinations(was, now, existing, groups)
        yield from (Break(kind, name, None, None, edit) for kind, edit in found)
    for attribute in outermost(gone, lambda each: each.name):
        then = (
            f"refer to {attribute.successor} in place of" if attribute.successor else "do without"
        )
        edit = f"{then} the attribute {attribute.name}"
        yield Break("reference", attribute.name, None, attribute.successor, edit)


def _read_differently(was: Argument | Attribute, now: Argument | Attribute) -> _Found:
    before, after = type_of(was), type_of(now)
    if not convertible(before, after):
        yield "type", f"read {now.name} as {after}, and no longer as {before}"
    elif before.startswith("list") and after.startswith("set"):
        yield "type", f"do not index {now.name}, which becomes a set"


def _other_form(was: Argument, now: Argument) -> _Found:
    before, after = (each.syntax if each.block else "attribute" for each in (was, now))
    if after not in (before, "either"):
        yield "syntax", f"write {now.name} as {described(after)}"
    elif not convertible(type_of(was), type_of(now)) or (was.type == "bool" and now.values):
        yield "type", f"give {now.name} {type_of(now)} in place of {type_of(was)}"
    elif now.max_items and not 0 < was.max_items <= now.max_items:
        yield "count", f"give {now.name} at most {now.max_items}"
    elif now.min_items > max(was.min_items, was.block):
        yield "count", f"give {now.name} at least {now.min_items}"


def _fewer_values(was: Argument, now: Argument) -> _Found:
    kept = set(map(str.lower, now.values))
    if kept and (dropped := [value for value in was.values if value.lower() not in kept]):
        spelled = ", ".join(f'"{value}"' for value in dropped)
        yield "value", f"do without {now.name} = {spelled}"
    respelled = any(value not in now.values and value.lower() in kept for value in was.values)
    if now.exact_case and (respelled or (was.values and not was.exact_case)):
        yield "case", f"write the value of {now.name} in the letter case that the provider lists"
    if was.limits and now.limits and _is_narrower(was.limits, now.limits):
        yield "invalid", f"check the value of {now.name} against its new range, length or pattern"
    if now.id_of and was.id_of and now.id_of.lower() != was.id_of.lower():
        yield "id", f"give {now.name} the id of a {now.id_of} in place of a {was.id_of}"


def _is_narrower(was: Limits, now: Limits) -> bool:
    least = ((was.minimum, now.minimum), (was.min_length, now.min_length))
    most = ((was.maximum, now.maximum), (was.max_length, now.max_length))
    return (
        any(new is not None and (old is None or new > old) for old, new in least)
        or any(new is not None and (old is None or new < old) for old, new in most)
        or now.pattern not in (None, was.pattern)
    )


def _new_combinations(
    was: Argument, now: Argument, existing: set[str], seen: set[frozenset[str]]
) -> _Found:
    """`seen` gathers the pairs and groups, since each of their members names them."""
    for other in sorted(existing.intersection(now.conflicts_with) - set(was.conflicts_with)):
        if (pair := frozenset(("conflict", now.name, other))) not in seen:
            seen.add(pair)
            yield "conflict", f"do not set {now.name} together with {other}"
    if needed := sorted(set(now.required_with) - {now.name, *was.required_with}):
        yield "required-with", f"set {', '.join(needed)} with {now.name}"
    group = frozenset(now.one_of)
    is_stricter = not (was.required or (was.one_of and group.issuperset(was.one_of)))
    if group and is_stricter and group not in seen:
        seen.add(group)
        yield "one-of", f"set one of {', '.join(sorted(group))}"
