"""The edits that put a retiring value's one successor in its place. They are never safe."""

from collections import defaultdict
from functools import cached_property

from tracker.analysis.feature_match import FeatureMatch
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.analysis.wording import listed
from tracker.fixes.versions_and_values.files import NeedsPerson
from tracker.fixes.versions_and_values.follow_ups import stale_templates
from tracker.fixes.versions_and_values.literals import value_replacements
from tracker.fixes.versions_and_values.successor_values import (
    Change,
    replaceable_matches,
    value_changes,
)
from tracker.model.findings import Finding
from tracker.model.spans import Origin
from tracker.model.tasks import Edit, Replacement
from tracker.model.usage import Location, Setting
from tracker.readers.tree import Tree

_Step = tuple[str, str] | None
"""A value and the one that takes its place, or None where that needs a person."""


def successor_edits(finding: Finding, subject: Subject, scope: Scope, tree: Tree) -> list[Edit]:
    places = set(finding.locations)
    matches = [
        match
        for match in replaceable_matches(subject, finding, scope)
        if match.location in places and match.value == finding.value
    ]
    edits, planner = [], _Planner(finding, scope, tree)
    for match in matches:
        try:
            edits.append(planner.edit(match, list(value_changes(match, subject, scope))))
        except NeedsPerson as reason:
            edits.append(reason.edit(match.location, finding.fix.summary))
    covered = {at for match in matches for at in (match.location, match.location.via)}
    rest = (at for at in finding.locations if matches and at not in covered)
    edits += (Edit(at, "manual", finding.fix.summary) for at in rest)
    return list(dict.fromkeys(edits))


class _Planner:
    """Makes a finding's edits. What holds for a literal is worked out once for all that share it."""

    def __init__(self, finding: Finding, scope: Scope, tree: Tree) -> None:
        self._finding, self._scope, self._tree = finding, scope, tree
        self._users: dict[tuple[Origin, ...], set[Location]] = {}
        self._alike: dict[object, set[Location]] = {}
        self._steps: dict[Subject, dict[Location, set[_Step]]] = {}
        self._results: dict[object, list[Replacement] | str] = {}

    def edit(self, match: FeatureMatch, changes: list[Change]) -> Edit:
        replacements: list[Replacement] = []
        for sent, old, new in changes:
            own = {each.mapped.setting.location for each, *step in changes if step == [old, new]}
            replacements += self._replacements(sent.mapped.setting, old, new, own)
        steps = listed(dict.fromkeys(f"{sent.mapped.name} to {new}" for sent, _, new in changes))
        return Edit(
            match.location.own,
            "unsafe",
            f"Change {steps}, which changes the resource and may replace it. "
            f"{self._finding.fix.summary}",
            tuple(dict.fromkeys(replacements)),
            follow_ups=tuple(stale_templates(replacements, self._tree)),
        )

    def _replacements(
        self, setting: Setting, old: str, new: str, own: set[Location]
    ) -> list[Replacement]:
        is_shared = not self._users_of(setting.origins) <= own
        alike = self._changing_alike(setting.origins, old, new) if is_shared else set()
        key = setting.values, setting.origins, old, new, frozenset(own - alike)
        if key not in self._results:
            try:
                self._results[key] = value_replacements(
                    setting, old, new, own | alike, self._scope, self._tree
                )
            except NeedsPerson as reason:
                self._results[key] = str(reason)
        if isinstance(result := self._results[key], str):
            raise NeedsPerson(result)
        return result

    def _users_of(self, origins: tuple[Origin, ...]) -> set[Location]:
        if origins not in self._users:
            spans = (span for origin in origins for span in origin.spans)
            users = (each for span in spans for each in self._scope.literals.settings_from(span))
            self._users[origins] = {each.location for each in users}
        return self._users[origins]

    def _changing_alike(self, origins: tuple[Origin, ...], old: str, new: str) -> set[Location]:
        """Return the settings, of those that share the literals, that this retirement changes alike."""
        if (key := (origins, old, new)) not in self._alike:
            users = self._users_of(origins)
            subjects = {each for at in users for each in self._subjects_at.get(at, ())}
            steps: dict[Location, set[_Step]] = defaultdict(set)
            for found in map(self._steps_in, subjects):
                for at in found.keys() & users:
                    steps[at] |= found[at]
            self._alike[key] = {
                at for at, own in steps.items() if (old, new) in own and None not in own
            }
        return self._alike[key]

    def _steps_in(self, subject: Subject) -> dict[Location, set[_Step]]:
        if subject not in self._steps:
            steps = self._steps[subject] = defaultdict(set)
            for match in replaceable_matches(subject, self._finding, self._scope):
                try:
                    for sent, old, new in list(value_changes(match, subject, self._scope)):
                        steps[sent.mapped.setting.location].add((old, new))
                except NeedsPerson:
                    steps[match.location].add(None)
        return self._steps[subject]

    @cached_property
    def _subjects_at(self) -> dict[Location, list[Subject]]:
        found = defaultdict(list)
        for subject in self._scope.root_subjects:
            for mapped in subject.written():
                found[mapped.setting.location].append(subject)
        return found
