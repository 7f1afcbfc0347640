"""The edits for an `api-*` finding in code that names its API version.

A version and the changes that it needs in the body are one edit, so neither is written alone.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tracker.analysis.scope import Scope
from tracker.analysis.subject import Declared, Subject
from tracker.analysis.wording import listed
from tracker.catalog.arm_listing import unlisted
from tracker.catalog.versions import VersionSet
from tracker.fixes.candidates import Candidates, version_candidates
from tracker.fixes.property_edits import PropertyEdit, describe_edits, needed_edits
from tracker.fixes.versions_and_values.azapi_schema import schema_changes
from tracker.fixes.versions_and_values.bodies import Body
from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.differences import Differences
from tracker.fixes.versions_and_values.files import NeedsPerson
from tracker.fixes.versions_and_values.requests import change_request_literal, for_request_body
from tracker.fixes.versions_and_values.version_literals import (
    change_literal,
    may_be_overridden,
    write_at_declarations,
)
from tracker.model.arm import version_order
from tracker.model.findings import Finding
from tracker.model.locations import Location, Position
from tracker.model.tasks import Edit
from tracker.model.usage import Usage
from tracker.readers.tree import Tree

_WITH_BODIES = ("bicep", "arm", "azapi")


def api_version_edits(finding: Finding, subject: Subject, scope: Scope, tree: Tree) -> list[Edit]:
    version = finding.fix.api_version
    if version is None or finding.fix.argument or subject.timeline:
        return []
    if not all(_takes_any_version(usage) for usage, _ in subject.declarations):
        return []
    groups: list[list[Declared]] = []
    grouped: set[int] = set()
    for declaration in subject.declarations:
        if id(declaration) not in grouped:
            group = scope.literals.sharing_version((subject, declaration))
            groups.append(group)
            grouped.update(id(each) for _, each in group)
    move = _Move(subject, version, scope, tree)
    return [edit for group in groups for edit in move.edits(group)]


def _takes_any_version(usage: Usage) -> bool:
    """An SDK or an operator has only some versions, but Pulumi's generic resource takes any."""
    return usage.tool in (*_WITH_BODIES, "rest") or (
        usage.tool == "pulumi-azure-native" and usage.arm_type is not None
    )


class _Move:
    """The move of one subject's declarations to a version."""

    def __init__(self, subject: Subject, version: str, scope: Scope, tree: Tree) -> None:
        self._subject, self._version, self._scope, self._tree = subject, version, scope, tree
        self._edits_at: dict[Subject, dict[Location, list[int]]] = {}

    def edits(self, group: list[Declared]) -> Iterator[Edit]:
        """Yield the edits for the subject's part of some declarations that share a literal."""
        own = {_place(each) for each in group if each[0] is self._subject}
        refusing = [each for each in group if not self._accepts(each[0])]
        if self._subject.tool == "rest":
            yield self._of_requests(group, refusing)
            return
        together = None if refusing else self._edit(group, shared=True)
        if together and together.safety != "manual":
            yield together
            return
        for place in sorted(own):
            alike = [each for each in group if _place(each) == place]
            if any(_place(each) == place for each in refusing):
                reason = NeedsPerson("that version lacks something that an input can set")
                yield reason.edit(alike[0][1].usage.location, self._summary(alike))
                continue
            apart = self._edit(alike, shared=False)
            is_alone = len(alike) == len(group)
            yield together if together and is_alone and apart.safety == "manual" else apart

    def _of_requests(self, group: list[Declared], refusing: list[Declared]) -> Edit:
        """A request cannot be given a version of its own for certain, so all move or none does."""
        if not refusing:
            return self._edit(group, shared=True)
        own = [each for each in group if each[0] is self._subject]
        types = listed((subject.resource for subject, _ in refusing), 3)
        reason = NeedsPerson(
            f"the same literal is the version of {types}, which that does not suit"
        )
        return reason.edit(own[0][1].usage.location, self._summary(own))

    def _accepts(self, subject: Subject) -> bool:
        if subject is self._subject:
            return True
        compatible = self._candidates_of(subject).compatible
        return any(version.name == self._version for version in compatible)

    def _candidates_of(self, subject: Subject) -> Candidates[VersionSet]:
        return version_candidates(subject, subject.calls[0], self._scope)

    def _edits_in(self, subject: Subject, places: set[Location]) -> list[PropertyEdit]:
        edits = self._candidates_of(subject).edits
        if subject not in self._edits_at:
            self._edits_at[subject] = defaultdict(list)
            for number, edit in enumerate(edits):
                self._edits_at[subject][edit.location].append(number)
        numbers = (number for at in places for number in self._edits_at[subject].get(at, ()))
        return [edits[number] for number in sorted(numbers)]

    def _edit(self, moving: list[Declared], *, shared: bool) -> Edit:
        usages = [declaration.usage for _, declaration in moving]
        at = usages[0].location
        by_place: dict[object, list[Declared]] = defaultdict(list)
        for each in moving:
            by_place[_place(each), each[0].calls[0].arm_type].append(each)
        try:
            if not shared and any(map(self._has_other_versions, usages)):
                raise NeedsPerson("the declaration can have several versions")
            write = change_literal if shared else write_at_declarations
            if any(usage.tool == "rest" for usage in usages) and shared:
                write = change_request_literal
            changes = write(usages, self._version, self._tree)
            for alike in by_place.values():
                changes.extend(self._of_declaration(alike))
        except NeedsPerson as reason:
            return reason.edit(at, self._summary(moving))
        return changes.edit(at.own, self._summary(moving), self._tree)

    def _of_declaration(self, alike: list[Declared]) -> Changes:
        scope, tree, (subject, (usage, _)) = self._scope, self._tree, alike[0]
        versions = scope.view.arm_type(subject.calls[0].arm_type)
        target = versions and versions.only(self._version)
        if versions is None or not target or target.first is None:
            raise NeedsPerson("the catalog does not describe that version")
        subjects = dict.fromkeys(subject for subject, _ in alike)
        edits = (edit for each in subjects for edit in self._candidates_of(each).edits)
        if usage.owned and usage.tool in _WITH_BODIES:
            differences = Differences(versions, usage.api_version or "", target)
            body = Body([declaration for _, declaration in alike], differences, scope, tree)
            own = (edit for each in subjects for edit in self._edits_in(each, body.places))
            changes = body.changes(list(dict.fromkeys(own)))
            if changes.replacements and may_be_overridden(usage, tree):
                changes.doubts.append("a caller may still ask for the old version")
            changes.extend(schema_changes(subject, usage, target.first, scope, tree))
        elif usage.tool == "rest":
            changes = for_request_body(needed_edits(edits, target))
        elif needed_edits(edits, target):
            raise NeedsPerson("its body cannot be rewritten")
        else:
            changes = Changes(doubts=["what reads the resource's properties was not checked"])
        if changes.replacements and self._has_other_versions(usage):
            raise NeedsPerson("the same body is also sent at another version")
        if target.first.preview:
            changes.doubts.append("it is a preview")
        if unlisted(scope.view, versions.name, self._version):
            changes.doubts.append("ARM has stopped listing it")
        if version_order(self._version) < version_order(usage.api_version or ""):
            changes.doubts.append("it is an older version")
        if usage.resource == "azapi_resource_action":
            changes.doubts.append("Terraform runs the action again")
        return changes

    def _has_other_versions(self, usage: Usage) -> bool:
        return len(self._scope.literals.versions_at(usage.location)) > 1

    def _summary(self, moving: Sequence[Declared]) -> str:
        types = listed((subject.calls[0].arm_type for subject, _ in moving), 3)
        old, steps = moving[0][1].usage.api_version, []
        for subject in dict.fromkeys(subject for subject, _ in moving):
            call = subject.calls[0]
            places = {
                at
                for each, (usage, _) in moving
                if each is subject
                for at in (usage.location, *(setting.location for setting in usage.settings))
            }
            if versions := self._scope.view.arm_type(call.arm_type):
                own = self._edits_in(subject, places)
                steps.append(
                    describe_edits(subject, versions.name, own, versions.only(self._version))
                )
        return f"Change {types} from {old} to {self._version}.{''.join(dict.fromkeys(steps))}"


def _place(declared: Declared) -> Position:
    """A module's declaration is at one place, however often the module is called."""
    return declared[1].usage.location.position
