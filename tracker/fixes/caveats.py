"""A retirement notice's caveat, where it applies to the code."""

from collections.abc import Sequence

from tracker.analysis.api_status import FlaggedCalls
from tracker.analysis.feature_conditions import conditions_hold
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.tool_words import in_tool_words
from tracker.catalog.type_changes import type_changes
from tracker.model.arm import namespace_of
from tracker.model.retirements import Condition


def caveat(subject: Subject, flagged: FlaggedCalls, scope: Scope) -> str:
    """Return the caveat with a leading space, or "" if there is none or it does not apply.

    A caveat is about the types that the notice names, and not about their children.
    """
    retirement, call = flagged.status.retirement, flagged.call
    if not retirement or not retirement.notice.caveat or not call.own:
        return ""
    notice = retirement.notice
    if {call.arm_type.lower(), namespace_of(call.arm_type)}.isdisjoint(
        map(str.lower, notice.scopes)
    ):
        return ""
    if any(each.caveat == notice.caveat for each in type_changes(call.arm_type).defaults):
        return ""  # It is told with the property edits, where it applies.
    if notice.caveat_when and not _applies(notice.caveat_when, subject, call.arm_type, scope):
        return ""
    return f" {in_tool_words(retirement.notice.caveat, subject, call.arm_type)}"


def _applies(
    conditions: Sequence[Condition], subject: Subject, arm_type: str, scope: Scope
) -> bool:
    # A tool with arguments of its own decides what it sends for one that is left out.
    has_arguments = any(each.usage.naming == "arguments" for each in subject.declarations)
    if has_arguments and any(condition.test == "absent" for condition in conditions):
        return False
    return conditions_hold(subject, arm_type, conditions, scope)
