"""The API retirements that reach a client, and whether its release is safe from each."""

from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

from tracker.analysis.clients.pinned import Client, Verdict, verdict
from tracker.analysis.subject import Subject
from tracker.catalog.precedence import EffectiveRetirement
from tracker.catalog.view import CatalogView, cached
from tracker.model.arm import named_date, namespace_of, within
from tracker.model.client_releases import ClientReleases
from tracker.model.resources import Call
from tracker.model.retirements import ApiRetirement
from tracker.model.tools import SDK_TOOLS
from tracker.model.usage import Usage


class Exposure(NamedTuple):
    """A client's call into the service of one notice."""

    client: Client
    notice: ApiRetirement
    arm_type: str
    """The call's type, or the notice's where only the call's namespace is known."""
    entry: ClientReleases | None
    verdict: Verdict

    @property
    def cause(self) -> str:
        """What tells its finding from the client's others. Ids are hashed from it."""
        return f"client {self.notice.id or (self.entry.notice if self.entry else '')}"

    @property
    def api_version(self) -> str | None:
        """The retiring version that it calls, if it is affected and that is known."""
        versions, before = self.notice.versions, self.notice.before
        only_one = versions[0] if len(versions) == 1 and not before else None
        return self.verdict.api_version or only_one

    def retirement(self, view: CatalogView) -> EffectiveRetirement[ApiRetirement] | None:
        """Another notice about the same versions may have moved or withdrawn the date."""
        called = self.api_version if self.verdict.state == "affected" else None
        return view.retirement(self.arm_type, called or a_version_of(self.notice))


def exposures(subject: Subject, view: CatalogView) -> Iterator[tuple[Usage, Exposure]]:
    for usage, _ in subject.declarations if subject.client_calls else ():
        client = Client.of(subject, usage)
        yield from ((usage, each) for each in exposures_of(client, subject.client_calls, view))


def exposures_of(client: Client, calls: tuple[Call, ...], view: CatalogView) -> list[Exposure]:
    """Return one for each notice, whatever its dates."""
    from tracker.analysis.clients.generic_commands import is_generic  # It loads the options.

    if is_generic(client.resource):
        return []  # It asks ARM for the type's newest version, whatever its own release.
    found: dict[ApiRetirement, Exposure] = {}
    for call in calls:
        reaching = _notices_reaching(view, call.arm_type, client.tool in SDK_TOOLS)
        for notice, arm_type in () if call.side else reaching:
            if notice not in found:
                entry = _entry_for(client, entries_of(view, notice))
                judged = verdict(client.pin, entry, notice) if entry else Verdict("unknown")
                found[notice] = Exposure(client, notice, arm_type, entry, judged)
    return list(found.values())


@cached
def entries_of(view: CatalogView, notice: ApiRetirement) -> list[ClientReleases]:
    def is_about(entry: ClientReleases) -> bool:
        arm_type, _, version = entry.notice.lower().partition("@")
        if version:
            return not notice.id and notice.rank >= 0 and notice.covers(arm_type, version)
        return arm_type == notice.id.lower()

    return list(filter(is_about, view.notices.clients))


def may_call(arm_type: str, scope: str, *, is_package: bool) -> bool:
    """A namespace stands for any type in it, and a package's type for its children too."""
    is_wide = is_package or "/" not in arm_type
    return within(arm_type, scope) or (is_wide and within(scope, arm_type))


def a_version_of(notice: ApiRetirement) -> str:
    """Return a version that a notice retires, which need not exist."""
    return notice.versions[0] if notice.versions else just_before(notice.before or "")


def just_before(api_version: str) -> str:
    day = named_date(api_version)
    return str(day - timedelta(1)) if day and day.year > 1 else ""


def retiring_versions(notice: ApiRetirement) -> str:
    """Return a phrase such as `before 2026-02-01`, to follow "API versions"."""
    return ", ".join([*notice.versions, *([f"before {notice.before}"] if notice.before else [])])


@cached
def _notices_reaching(
    view: CatalogView, arm_type: str, is_package: bool
) -> list[tuple[ApiRetirement, str]]:
    return [
        (notice, arm_type if within(arm_type, scope) else scope)
        for notice in view.api_notices_in(namespace_of(arm_type))
        for scope in notice.scopes
        if may_call(arm_type, scope, is_package=is_package)
    ]


def _entry_for(client: Client, entries: list[ClientReleases]) -> ClientReleases | None:
    """Of those for the client, the one with the longest fitting command counts."""
    command = f"{client.resource.lower()} "
    fitting = [
        (len(start), number, entry)
        for number, entry in enumerate(entries)
        if (entry.tool, entry.package.lower()) == (client.tool, client.package.lower())
        for start in entry.commands or ("",)
        if not start or command.startswith(f"{start.lower()} ")
    ]
    return max(fitting, key=lambda each: each[:2])[2] if fitting else None
