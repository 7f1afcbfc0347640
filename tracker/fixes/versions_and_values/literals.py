"""Changing a setting's value where it is written."""

import re
from collections.abc import Collection

from tracker.analysis.scope import Scope
from tracker.fixes.versions_and_values.files import NeedsPerson, editable_spans, file_named
from tracker.fixes.versions_and_values.option_values import option_replacement
from tracker.fixes.versions_and_values.other_uses import extents_of, refuse_other_uses
from tracker.model.base import as_text
from tracker.model.spans import COMPUTED, Span
from tracker.model.tasks import Replacement
from tracker.model.tools import COMMAND_TOOLS
from tracker.model.usage import Location, Setting
from tracker.readers.tree import Tree


def value_replacements(
    setting: Setting, old: str, new: str, changing: Collection[Location], scope: Scope, tree: Tree
) -> list[Replacement]:
    """Return what changes one of a setting's values. Raises NeedsPerson.

    `changing` are the places of all the settings that may get the new value with it.
    """
    origins = [
        origin
        for value, origin in zip(setting.values, setting.origins, strict=False)
        if as_text(value) == old
    ]
    found = []
    for span in (span for origin in origins or [COMPUTED] for span in editable_spans(origin)):
        users = scope.literals.settings_from(span)
        if other := next((each for each in users if each.location not in changing), None):
            raise NeedsPerson(f"{other.path} of {other.location.address} gets the same literal")
        if scope.subjects[0].tool in ("rest", *COMMAND_TOOLS):
            found.append(option_replacement(span, old, new, [setting, *users], tree))
            continue
        known = [extent for each in (setting, *users) for extent in extents_of(each.location, tree)]
        refuse_other_uses(span, new, known, tree)
        found.append(_replacement(span, old, new, tree))
    return found


def is_written_in(setting: Setting) -> bool:
    """Return whether all of a setting's values are written at the setting itself."""
    place = setting.location.span
    spans = [span for origin in setting.origins for span in origin.spans or [None]]
    return not setting.unknown and all(place and span and _holds(place, span) for span in spans)


def _holds(outer: Span, inner: Span) -> bool:
    return outer.file == inner.file and outer.start_byte <= inner.start_byte < outer.end_byte


def _replacement(span: Span, old: str, new: str, tree: Tree) -> Replacement:
    file = file_named(span.file, tree)
    start, end = file.source.offsets(span)
    text = file.text[start:end]
    if text[1:-1] == old and text[0] == text[-1] and text[0] in "'\"`":
        if new in ("true", "false") and old not in ("true", "false"):
            return file.replacing(start, end, new)
        return file.replacing(start + 1, end - 1, new)
    if text != old:
        raise NeedsPerson("it is not written as a plain literal")
    if file.name.endswith((".yaml", ".yml")) or _kind(old) == _kind(new):
        return file.replacing(start, end, new)
    quote = "'" if ".bicep" in file.name else '"'
    return file.replacing(start, end, f"{quote}{new}{quote}")


def _kind(value: str) -> str:
    if value in ("true", "false"):
        return "bool"
    # `3.10` and `10.0` would lose their last digit as numbers.
    return "number" if re.fullmatch(r"\d+(\.\d*[1-9])?", value) else "string"
