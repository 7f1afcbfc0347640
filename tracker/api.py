"""One function for each command. They return results and raise `TrackerError`; none prints or exits.

What a single command needs is imported when it runs, since start-up is most of the time that a
small check takes.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from tracker.catalog.view import CatalogView
from tracker.errors import TrackerError, UsageError
from tracker.model.fix_result import FixResult
from tracker.model.lifecycle import Lifecycle
from tracker.model.query_results import Impact, Status, Upgrade
from tracker.model.report import Report, SourceState
from tracker.model.tools import CLIENT_TOOLS, require_tool
from tracker.model.usage import Unresolved
from tracker.pipeline import arguments
from tracker.pipeline.baseline import load_baseline
from tracker.pipeline.local_code import LocalCode, Selection
from tracker.pipeline.workspace import Workspace

if TYPE_CHECKING:
    from tracker.pipeline.against.base_commit import Against
    from tracker.pipeline.read_counts import ReadCounts
    from tracker.pipeline.report import Step
    from tracker.support.messages import Message

__all__ = ["Selection", "Workspace", "arguments"]

Log = Callable[[str], None]


class CheckResult(NamedTuple):
    """A report, with what `aztrack check` needs besides to print it and to choose its exit code."""

    report: Report
    new_unresolved: Sequence[Unresolved]
    """These unresolved places are not in the baseline. Without one, all are listed."""
    text_of: Callable[[str], str | None]
    """This function returns the text of a file, given its name in the report."""


def check_code(
    workspace: Workspace,
    selection: Selection,
    upgrade_to: Mapping[str, str],
    baseline_file: Path | None,
    *,
    against: str | None = None,
    for_html: bool = False,
) -> CheckResult:
    """Judge the selected code. `for_html` adds the inventory, the lifecycles and the news."""
    baseline = load_baseline(baseline_file) if baseline_file else None
    bases = _bases(against, selection, baseline_file)
    code = LocalCode(workspace, selection)
    # The rules are imported while the code is being read.
    from tracker.pipeline.local_report import judge_paths
    from tracker.pipeline.report import Policy

    policy = Policy(selection.pins, upgrade_to, inventory=for_html, background=for_html)
    notes: list[str] = []
    with closing(code), workspace.open_catalog(notes.append) as (store, view):
        report = judge_paths(workspace, code, view, policy)
        if bases:
            from tracker.pipeline.against.judge import judge_against

            report = judge_against(bases, report, code.tree, workspace, selection, view, policy)
        sources = workspace.source_ages(store)
    report = replace(report, sources=sources, notes=(*notes, *report.notes))
    if baseline:
        return CheckResult(
            baseline.mark(report), baseline.new_places(report.unresolved), code.tree.text_of
        )
    new = report.against.new_unresolved if report.against else report.unresolved
    return CheckResult(report, new, code.tree.text_of)


def fix_code(
    workspace: Workspace,
    selection: Selection,
    upgrade_to: Mapping[str, str],
    baseline_file: Path | None,
    *,
    against: str | None = None,
    unsafe: bool,
    verify: bool,
    diff: bool,
) -> tuple[FixResult, Sequence[Unresolved]]:
    """Fix the selected code. The unresolved places that the baseline lacks are returned too."""
    from tracker.rewrite.fix import fix

    baseline = load_baseline(baseline_file) if baseline_file else None
    result = fix(
        workspace,
        selection,
        upgrade_to,
        baseline,
        against=_bases(against, selection, baseline_file),
        unsafe=unsafe,
        verify=verify,
        write=not diff,
    )
    if result.against:
        return result, result.against.new_unresolved
    return result, baseline.new_places(result.unresolved) if baseline else result.unresolved


def inventory(workspace: Workspace, selection: Selection) -> Report:
    """Return a report of the selected code's declarations and ARM calls, with no findings."""
    code = LocalCode(workspace, selection)
    from tracker.pipeline.local_report import judge_paths
    from tracker.pipeline.report import Policy

    policy = Policy(selection.pins, findings=False, inventory=True)
    with closing(code), workspace.open_catalog() as (_, view):
        return judge_paths(workspace, code, view, policy)


def explain(workspace: Workspace, name: str, on_note: Log = lambda _: None) -> Lifecycle:
    """Return the dated lifecycle of a type, an API version, a property, a resource or an argument."""
    from tracker.queries import explain

    with workspace.open_catalog(on_note) as (_, view):
        return explain.explain(name, view)


def changes(
    workspace: Workspace, selection: Selection, name: str, before: str, after: str, on_note: Log
) -> Upgrade:
    """Return what an upgrade of `name`, a tool or a registry module, changes.

    With no paths, every resource is covered. `on_note` gets what in the config could not be applied.
    """
    from tracker.analysis.clients.names import tool_of_package
    from tracker.pipeline.comparing_releases import compare_releases

    if name.lower() in CLIENT_TOOLS or tool_of_package(name):
        raise UsageError(
            f"the catalog does not hold the releases of {name}, so it cannot compare two. For the "
            "releases that are safe from a retirement, give `aztrack explain` a command or a package."
        )
    tool = require_tool(name.partition("/")[0])
    package = name.lower() if "/" in name else ""
    code = LocalCode(workspace, selection) if selection.paths else None
    with closing(code) if code else nullcontext(), workspace.open_catalog(on_note) as (_, view):
        return compare_releases(
            workspace, code, view, selection.pins, tool, package, before, after, on_note
        )


def affected(
    workspace: Workspace,
    selection: Selection,
    message: "Message",
    types: Sequence[str],
    activity_log: str | None,
    on_note: Log,
) -> Impact:
    """Return where the API versions in `message`, a notice or an activity log, are in use.

    With no paths and no team, every team's code is searched. `on_note` gets what in the config could
    not be applied.
    """
    from tracker.pipeline.read_counts import ReadCounts
    from tracker.queries.activity_log import is_activity_log, read_activity_log
    from tracker.queries.affected import as_notices, combined, impact_on
    from tracker.queries.notice_text import known_scopes, read_notice

    with workspace.open_catalog(on_note) as (store, view):
        if is_activity_log(message):
            return read_activity_log(message.parts[0], None, known_scopes(types, view), view)
        retiring = read_notice(message, types, view, selection.paths)
        notices = replace(view.notices, api=(*view.notices.api, *as_notices(retiring, view)))
        view = CatalogView(store, workspace.as_of, notices)
        has_log = activity_log is not None
        parts = [read_activity_log(activity_log or "", retiring, (), view)] if has_log else []
        counts, read = ReadCounts(), None
        config, pins = workspace.config, selection.pins
        if config and config.teams and not (selection.paths or selection.team):
            from tracker.pipeline.team_report import steps_by_team

            for team, steps in steps_by_team(workspace, config, view, pins, counts):
                parts.append(impact_on(steps, retiring, team))
            read = counts.coverage
        elif selection.paths or not has_log:
            with closing(LocalCode(workspace, selection)) as code:
                impact = impact_on(_steps(workspace, code, view, pins, on_note, counts), retiring)
            read = counts.coverage
            # Code that two teams list is read for each of them.
            parts.append(replace(impact, hits=tuple(dict.fromkeys(impact.hits))))
            if reason := code.why_incomplete(()):
                raise TrackerError(reason)
    return combined(retiring, parts, read, counts.was_read_after_all)


def status(workspace: Workspace) -> Status:
    """Return each source's age and state, and the retirement posts that no notice covers."""
    from tracker.model.retirements import FeatureRetirement
    from tracker.queries.uncovered_posts import uncovered_posts

    as_of = workspace.as_of
    with workspace.open_catalog() as (store, view):
        ages = workspace.source_ages(store)
        return Status(
            workspace.database,
            as_of,
            [(age, view.sources.get(age.name, SourceState(age.name))) for age in ages],
            uncovered_posts(view.posts, view.notices, store.all(FeatureRetirement), as_of),
        )


def sync(
    workspace: Workspace, names: Sequence[str], progress: Log, *, full: bool = False
) -> Iterator[SourceState]:
    """Yield each source's new state as it is synced. A failure is in its `error`."""
    from tracker.sources import sync

    sources = sync.select_sources(names, workspace.source_settings)
    notices = sync.select_notices(names, workspace.notice_sources)
    with workspace.open_store() as store:
        yield from sync.sync(
            store,
            sources,
            mirror=workspace.git_mirror,
            progress=progress,
            full=full,
            notices=notices,
        )


def export_catalog(workspace: Workspace, file: Path) -> list[str]:
    """Write a snapshot of the catalog, and return the names of the sources in it."""
    from tracker.catalog.bundle import export_snapshot

    with workspace.open_store() as store:
        return export_snapshot(store, file)


def import_catalog(workspace: Workspace, file: Path, *, force: bool = False) -> list[str]:
    """Load the sources that are newer in a snapshot, or with `force` all, and return their names."""
    from tracker.catalog.bundle import import_snapshot

    with workspace.open_store() as store:
        return import_snapshot(store, file, force=force)


def build_catalog(
    workspace: Workspace,
    file: Path,
    skip: Sequence[str],
    progress: Log,
    consume_states: Callable[[Iterator[SourceState]], None],
) -> list[str]:
    """Sync into a new catalog, write its facts to `file`, and return the sources' names.

    It starts empty, apart from the bundled facts of the sources whose upstreams keep no history.
    `consume_states` must exhaust the iterator, which does the sync. If it raises, nothing is
    written.
    """
    from tempfile import TemporaryDirectory

    from tracker.catalog.bundle import export_snapshot, open_store
    from tracker.catalog.database import Database
    from tracker.catalog.store import Store
    from tracker.sources.sync import select_sources, sync

    skipped = {source.name for source in select_sources(skip, {})} if skip else set()
    sources = [s for s in select_sources((), workspace.source_settings) if s.name not in skipped]
    with TemporaryDirectory() as folder, Database(Path(folder, "catalog.db")) as database:
        store = Store(database)
        if cumulative := {source.name for source in sources if source.cumulative}:
            with open_store(Path(folder, "bundled.db")) as bundled, database.writing():
                for name, state in bundled.states().items():
                    if name in cumulative:
                        store.save(state, bundled.rows(name))
        consume_states(sync(store, sources, mirror=workspace.git_mirror, progress=progress))
        return export_snapshot(store, file, facts_only=True)


class RunOutcome(NamedTuple):
    complete: bool
    written: Sequence[Path] = ()
    """After a dry run, these are the report's first page and the digests."""
    report: Path | None = None
    """After a real run, this is the report's first page, if it could be written."""


def run(
    workspace: Workspace, on_failure: Log, progress: Log, *, offline: bool, dry_run: bool
) -> RunOutcome:
    """Sync, check every team, record the changes, write the report and send the digests."""
    from tracker.job.run import Run

    with workspace.open_store() as store:
        job = Run(workspace.with_progress(progress), store, on_failure, progress)
        if dry_run:
            written = job.dry_run()
            return RunOutcome(job.complete, written)
        job.execute(offline=offline)
        return RunOutcome(job.complete, report=job.report)


def schedule(workspace: Workspace, log: Log, *, offline: bool) -> None:
    """Do `run` at the times in the config, and return on SIGTERM or SIGINT."""
    from tracker.job.scheduler import run_on_schedule

    run_on_schedule(workspace, log, offline=offline)


def _bases(ref: str | None, selection: Selection, baseline_file: Path | None) -> "Against | None":
    if ref is None:
        return None
    if baseline_file:
        raise UsageError("give --against or --baseline, not both")
    from tracker.pipeline.against.base_commit import find_bases

    return find_bases(ref, selection.paths)


def _steps(
    workspace: Workspace,
    code: LocalCode,
    view: CatalogView,
    pins: Mapping[str, str],
    on_note: Log,
    counts: "ReadCounts | None" = None,
) -> "Iterator[Step]":
    """Yield the code's scopes and unresolved places, and then pass its notes to `on_note`."""
    from tracker.pipeline.report import Policy, scopes

    for owner, readings in code.by_team():
        policy = Policy(pins).for_team(workspace.config, owner.team if owner else None)
        yield from scopes(readings, view, policy, counts)
    for note in code.notes:
        on_note(note)
