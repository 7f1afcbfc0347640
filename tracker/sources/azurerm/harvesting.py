"""Working out which releases are new, and adding them to what is known."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import count

import msgspec

from tracker.model.arm import ArmType
from tracker.model.next_major import NextMajor
from tracker.model.releases import Release, release_order
from tracker.model.resources import HistoryBuilder, ResourceHistory
from tracker.sources.azurerm.go.checkout import Checkout
from tracker.sources.azurerm.next_major import NextMajorBuilder
from tracker.sources.azurerm.outcomes import Job, Outcome
from tracker.sources.azurerm.packages import is_read
from tracker.sources.azurerm.releases import TOOL, dated_releases, tagged_commits
from tracker.sources.base import Context, Harvest, SourceError
from tracker.support.git_repository import Repository

PARSER = 5

_ID_LENGTH = 12
_BLOBS_PER_TRANSFER = 40_000


class _Cursor(msgspec.Struct):
    commits: dict[str, str] = {}
    """The start of the commit id that each release was analysed at."""
    problems: dict[str, list[str]] = {}
    checked: bool = False
    """Whether the catalog had ARM types to check the bindings against."""


def harvest(context: Context) -> Harvest:
    repository = context.repository()
    commits = tagged_commits(repository)
    upstream_on = repository.head().day
    cursor = msgspec.json.decode(context.cursor.get("state", "{}"), type=_Cursor)
    if not cursor.checked and cursor.commits and context.catalog.all(ArmType):
        cursor = _Cursor()
    new = {
        release: commit
        for release, commit in commits.items()
        if cursor.commits.get(release) != commit[:_ID_LENGTH]
    }
    if not new:
        return Harvest(None, upstream_on=upstream_on)

    types = context.catalog.all(ArmType)
    outcomes = _analyse(context, repository, Job(str(repository.folder), new, types))
    # A release that was not understood is tried again next time.
    new = {release: new[release] for outcome in outcomes for release in outcome.releases}
    if not new:
        raise SourceError(_problem_message(*next(iter(_problems(outcomes).items()))))
    # A release stays when its tag goes: teams have it pinned, and a mirror may merely lag.
    kept = [release for release in cursor.commits if release not in new]
    if kept:
        old_problems = {
            problem: [release for release in affected if release in kept]
            for problem, affected in cursor.problems.items()
        }
        histories, next_major = context.previous(ResourceHistory), context.previous(NextMajor)
        outcomes.insert(0, Outcome(kept, histories, old_problems, next_major))
    releases = [release for release in context.previous(Release) if release.version in kept]
    releases += dated_releases(repository, new)
    releases.sort(key=lambda release: release_order(release.version))
    problems = _problems(outcomes)
    analysed = cursor.commits | {release: commit[:_ID_LENGTH] for release, commit in new.items()}
    return Harvest(
        [*releases, *_merged(outcomes), *_merged_next_major(outcomes)],
        {"state": msgspec.json.encode(_Cursor(analysed, problems, bool(types))).decode()},
        upstream_on=upstream_on,
        problems=[_problem_message(problem, affected) for problem, affected in problems.items()],
    )


def _analyse(context: Context, repository: Repository, job: Job) -> list[Outcome]:
    # Imported here so that a sync with nothing new does not load the Go parser.
    from tracker.sources.azurerm.workers import analyse

    context.progress(f"releases to read: {len(job.commits)}")
    repository.fetch(job.commits.values())
    if not repository.in_place:
        _prefetch(repository, job.commits.values())
    done = count(1)
    return analyse(
        job, lambda release: context.progress(f"{release} ({next(done)} of {len(job.commits)})")
    )


def _prefetch(repository: Repository, commits: Iterable[str]) -> None:
    checkout = Checkout(repository)
    blobs: set[str] = set()
    for commit in commits:
        checkout.move_to(commit)
        blobs.update(checkout.new_blobs(is_read))
    ordered = sorted(blobs)
    for start in range(0, len(ordered), _BLOBS_PER_TRANSFER):
        repository.prefetch(ordered[start : start + _BLOBS_PER_TRANSFER])


def _merged(outcomes: Sequence[Outcome]) -> Iterable[ResourceHistory]:
    builder = HistoryBuilder(TOOL, (release for each in outcomes for release in each.releases))
    for outcome in outcomes:
        builder.keep(outcome.histories, outcome.releases)
    histories = sorted((h for outcome in outcomes for h in outcome.histories), key=_last_release)
    return builder.histories({history.resource: history.url for history in histories})


def _merged_next_major(outcomes: Sequence[Outcome]) -> Iterable[NextMajor]:
    builder = NextMajorBuilder(release for each in outcomes for release in each.releases)
    for outcome in outcomes:
        builder.keep(outcome.next_major, outcome.releases)
    return builder.facts()


def _last_release(history: ResourceHistory) -> tuple[object, ...]:
    return max(release_order(entry.spans[-1][1]) for entry in history.outlines)


def _problems(outcomes: Sequence[Outcome]) -> dict[str, list[str]]:
    """Return the releases that have each problem, with the latest problems first."""
    merged: dict[str, list[str]] = defaultdict(list)
    for outcome in outcomes:
        for problem, releases in outcome.problems.items():
            merged[problem] += releases
    found = {
        text: sorted(merged[text], key=release_order) for text in sorted(merged) if merged[text]
    }
    latest = sorted(found, key=lambda text: release_order(found[text][-1]), reverse=True)
    return {text: found[text] for text in latest}


def _problem_message(problem: str, releases: Sequence[str]) -> str:
    if len(releases) == 1:
        return f"{releases[0]}: {problem}"
    return f"{len(releases)} releases from {releases[0]} to {releases[-1]}: {problem}"
