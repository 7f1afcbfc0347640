"""The ways in which a release can refuse code, or do something else with it."""

from typing import Literal

BreakKind = Literal[
    "resource",
    "argument",
    "value",
    "required",
    "case",
    "type",
    "syntax",
    "count",
    "id",
    "invalid",
    "conflict",
    "required-with",
    "one-of",
    "reference",
    "ignore-changes",
]
"""resource, argument, value: the release does not have it.
required: it must be set, and is left out or `null`.
case: the release takes the value only in another letter case.
type: the value cannot be converted to the argument's type.
syntax: an attribute is written where the release has a block, or the reverse.
count: there are too many or too few blocks, or items in a list.
id: the value is the id of another type of resource than the release takes.
invalid: the value fails another check, such as a range or a pattern.
conflict: it is set together with an argument that it excludes.
required-with: it is set without an argument that it needs.
one-of: none is set of some arguments, of which one must be.
reference: the code reads an attribute that the release lacks, or in a way that its type refuses.
ignore-changes: the same holds for an entry of `ignore_changes`.
"""

BehaviourKind = Literal[
    "default", "feature", "replacement", "environment", "reset", "switch", "value"
]
"""default: an argument that is left out gets another value.
feature: the same, in a block of the provider's `features` that is itself left out.
replacement: a change to an argument in use now replaces the resource.
environment: an argument that is left out must now come from an environment variable.
reset: an argument that is left out no longer keeps the value that the resource has.
switch: a block that was off without its `enabled` is now on.
value: an attribute that the code reads holds another value.
"""
