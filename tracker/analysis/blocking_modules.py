"""The remote modules whose constraints keep a root from installing a release."""

from tracker.analysis.wording import listed
from tracker.model.requirements import Constraint, RemoteCall, Requirements
from tracker.model.tasks import Blocker


def forbidding(call: RemoteCall, tool: str, release: str) -> list[Constraint]:
    return [each for each in call.constraints if each.tool == tool and not each.allows(release)]


def constraint_blockers(
    requirements: Requirements | None, tool: str, release: str
) -> list[Blocker]:
    """Return one blocker for each of the team's calls that brings in such a constraint."""
    blockers = []
    for call in requirements.calls if requirements else ():
        if constraints := forbidding(call, tool, release):
            first = constraints[0]
            summary = f'It allows only {tool} "{first.text}" ({first.location.file}:{first.location.line}).'
            blockers.append(
                Blocker(call.location, call.source, summary, first.text, version=call.version)
            )
    return blockers


def blocking_modules(requirements: Requirements | None, tool: str, release: str) -> list[str]:
    blockers = constraint_blockers(requirements, tool, release)
    return list(dict.fromkeys(blocker.name for blocker in blockers))


def blocked_remark(requirements: Requirements | None, tool: str, release: str) -> str:
    """Return a sentence, with a leading space, if the root cannot install the release."""
    modules = blocking_modules(requirements, tool, release)
    if not modules:
        return ""
    return f" That is blocked here: {release} is not allowed by {listed(modules, 1)}."
