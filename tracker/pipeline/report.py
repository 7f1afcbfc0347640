"""Running the rules over what the readers found, to make a report."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from sys import intern
from typing import TYPE_CHECKING, Self

from msgspec.structs import replace

from tracker.analysis.blocking_modules import blocking_modules
from tracker.analysis.calls import resolve
from tracker.analysis.clients.names import pin_name
from tracker.analysis.clients.unknown_releases import UnknownReleases
from tracker.analysis.pins import Pins, RootPins, known_release
from tracker.analysis.scope import Scope
from tracker.analysis.subject import Subject
from tracker.catalog.view import CatalogView
from tracker.errors import UsageError
from tracker.fixes.recommended_release import recommended_release
from tracker.model.findings import Finding, Thresholds, urgency
from tracker.model.releases import RELEASE
from tracker.model.report import (
    InventoryItem,
    PreviewFeature,
    Report,
    RootPin,
    unread_row_notes,
)
from tracker.model.tasks import Task
from tracker.model.usage import Note, Reading, Unresolved
from tracker.pipeline.planning import Planning, plan_roots
from tracker.pipeline.read_counts import ReadCounts
from tracker.queries.news import news_for, unread_rows_for
from tracker.queries.preview_lifecycles import preview_features
from tracker.rules.runner import judge_subjects, merge

if TYPE_CHECKING:
    from tracker.config import Config
    from tracker.config.teams import Team


@dataclass(frozen=True)
class Policy:
    """The options with which code is judged, and which parts of the report to fill in."""

    pins: Mapping[str, str] = field(default_factory=dict)
    """The release to judge each tool as, whatever the files say."""
    upgrade_to: Mapping[str, str] = field(default_factory=dict)
    thresholds: Thresholds = field(default_factory=Thresholds)
    findings: bool = True
    tasks: bool = True
    inventory: bool = False
    background: bool = False
    """Whether to fill in `Report.preview_features` and `Report.news`.

    They are background reading for the HTML report and the digests, and slow to work out.
    """
    root_pins: RootPins = field(default_factory=dict)
    """The release to judge single roots as, by a task's `root`, `tool` and `package`. It beats `pins`."""
    root_targets: RootPins = field(default_factory=dict)
    """The release to plan single roots' tasks for, if not the one in `root_pins`."""

    def for_team(self, config: "Config | None", team: "Team | None") -> Self:
        """Add the config's thresholds and the team's own settings. Pins that are already set win."""
        if config is None:
            return self
        if team is None:
            return dataclasses.replace(self, thresholds=config.thresholds)
        pins = {pin_name(tool): release.removeprefix("v") for tool, release in team.pins.items()}
        pins.update(self.pins)
        return dataclasses.replace(self, pins=pins, thresholds=config.thresholds_of(team))


Step = Scope | Unresolved | Note
"""One item of resolved code: subjects to judge, a place that could not be resolved, or a note."""


def check(
    readings: Iterable[Reading],
    view: CatalogView,
    policy: Policy,
    counts: ReadCounts | None = None,
    planning: Planning | None = None,
) -> Report:
    """Judge what the readers found. The report's `sources` are left to `Workspace.source_ages`.

    Calls that share `counts` have running totals as their `Report.read`. Tasks are made only with
    `planning`, and are left for `final_tasks` to merge and order.
    """
    counts = counts or ReadCounts()
    for tool, release in policy.upgrade_to.items():
        # Where a tool's packages are numbered apart, the release applies to those that have it.
        if (releases := view.releases(tool)).all:
            known_release(releases, tool, release)
        elif not RELEASE.fullmatch(release):
            raise UsageError(f"{release!r} is not a release of {tool}")
    findings: list[Finding] = []
    tasks: list[Task] = []
    roots: list[RootPin] = []
    inventory: list[InventoryItem] = []
    features: dict[str, PreviewFeature] = {}
    unresolved: set[Unresolved] = set()
    unknown_releases = UnknownReleases()
    notes: dict[str, None] = {}
    arm_types: set[str] = set()
    pins = Pins(view, policy.pins, policy.root_pins)
    targets = {**policy.root_pins, **policy.root_targets}
    for reading in readings:
        judged = []
        for step in _steps(reading, view, policy, pins, counts):
            if isinstance(step, Unresolved):
                unresolved.add(step)
            elif isinstance(step, Note):
                notes[step.text] = None
            else:
                unknown_releases.add(step)
                if step.declared:
                    recommended = recommended_release(step) if policy.findings else None
                    roots.append(_root_pin(step, recommended))
                if policy.findings:
                    judged.append((step, judge_subjects(step)))
                inventory += _inventory(step) if policy.inventory else ()
                if policy.background:
                    features |= {feature.finding_id: feature for feature in preview_features(step)}
                arm_types |= {c.arm_type for s in step.in_use for c in s.calls if not c.side}
        findings += (found for _, own in judged for found, _ in own)
        if planning and policy.findings and policy.tasks:
            tasks += plan_roots(
                judged, reading.requirements, view, policy.upgrade_to, targets, planning
            )

    unread = unread_rows_for(arm_types, view) if policy.findings else []
    report = Report(
        view.as_of,
        tuple(merge(findings)),
        tuple(dict.fromkeys(roots)),
        (*unresolved, *unknown_releases.places),
        (*(f"{note} See {url}" for url, note in unread_row_notes(unread).items()), *notes),
        inventory=tuple(inventory),
        preview_features=tuple(features.values()),
        news=tuple(news_for(arm_types, view)) if policy.background and arm_types else (),
        read=counts.coverage,
        unread_rows=tuple(unread),
        tasks=tuple(tasks),
    )
    return in_order(report)


def in_order(report: Report) -> Report:
    """Return the report with its lists sorted, so that the same input prints the same output."""
    return replace(
        report,
        findings=tuple(sorted(report.findings, key=urgency)),
        roots=tuple(sorted(report.roots, key=lambda root: (root.path, root.tool, root.package))),
        unresolved=tuple(sorted(report.unresolved, key=lambda p: (p.location, p.reason, p.detail))),
        inventory=tuple(sorted(report.inventory, key=lambda item: (item.root, item.location))),
        news=tuple(sorted(report.news, key=lambda post: (post.known_on, post.id), reverse=True)),
    )


def scopes(
    readings: Iterable[Reading], view: CatalogView, policy: Policy, counts: ReadCounts | None = None
) -> Iterator[Step]:
    """Group each root's subjects by tool and pin. Unresolved places and notes come in between."""
    pins = Pins(view, policy.pins, policy.root_pins)
    for reading in readings:
        yield from _steps(reading, view, policy, pins, counts)


def _steps(
    reading: Reading, view: CatalogView, policy: Policy, pins: Pins, counts: ReadCounts | None
) -> Iterator[Step]:
    if counts:
        counts.add_files(reading)
    yield from reading.unresolved
    yield from map(Note, reading.notes)
    groups: dict[object, list[Subject]] = defaultdict(list)
    for step in resolve(reading.all_usages, view, pins):
        if isinstance(step, Subject):
            groups[step.root, step.tool, step.package, step.pin].append(step)
        else:
            yield step
    by_root: dict[str, list[Subject]] = defaultdict(list)
    for subjects in groups.values():
        by_root[subjects[0].root] += subjects
    requirements = {each.root: each for each in reading.requirements}
    for subjects in groups.values():
        if counts:
            counts.add_declarations(subjects)
        root, tool = subjects[0].root, subjects[0].tool
        if view.lacks_schemas(tool):
            yield Note(
                f"An older aztrack synced the catalog, so {tool}'s types, attributes, defaults and "
                "provider block are not judged, and `fix` moves no root. Run `aztrack sync`."
            )
        yield Scope(
            view,
            subjects,
            policy.thresholds,
            policy.upgrade_to,
            whole_root=by_root[root],
            requirements=requirements.get(root),
        )


def _root_pin(scope: Scope, recommended: str | None) -> RootPin:
    subject = scope.subjects[0]
    release, assumed = (subject.pin.release, subject.pin.assumed) if subject.pin else (None, False)
    blocked_by = (
        blocking_modules(scope.requirements, subject.tool, recommended) if recommended else ()
    )
    return RootPin(
        intern(subject.root),
        intern(subject.tool),
        release,
        assumed,
        recommended,
        intern(subject.package),
        tuple(blocked_by),
    )


def _inventory(scope: Scope) -> Iterator[InventoryItem]:
    on = {
        (usage.location, subject.main_call)
        for subject in scope.subjects
        for usage, _ in subject.declarations
        if usage.activation == "on"
    }
    for subject in scope.in_use:
        optional = subject.activation == "optional"
        release = subject.pin.release if subject.pin else None
        calls = tuple(
            sorted(subject.all_calls, key=lambda call: (not call.own, call.side, call.arm_type))
        )
        for usage, settings in subject.declarations:
            if optional and (usage.location, subject.main_call) in on:
                continue
            arguments = {
                mapped.setting.path: mapped.properties[0].path if mapped.properties else None
                for mapped in settings
                if not mapped.setting.defaulted
            }
            yield InventoryItem(
                subject.tool,
                subject.resource,
                subject.root,
                usage.location,
                release,
                calls,
                tuple(arguments.items()),
                optional,
            )
