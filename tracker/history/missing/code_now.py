"""Looking in a team's code for what has become of a finding that is no longer reported."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec.structs import replace

from tracker.history.locations import declaring, first_call, folder_of
from tracker.history.missing.causes import SWITCHED_OFF, constraint_of, outcome_in
from tracker.history.missing.declarations import Declarations, Seen, root_key, usage_key
from tracker.history.missing.gaps import Gap, Gaps
from tracker.history.missing.unread_code import UnreadCode
from tracker.history.outcomes import (
    CATALOG_CHANGED,
    DELETED,
    Outcome,
    behind,
    least_settled,
    not_checked,
)
from tracker.history.team_state import (
    KnownFinding,
    Trace,
    place_key,
    place_kind,
    place_subject,
)
from tracker.model.arm import namespace_of
from tracker.model.coverage import NOT_READ
from tracker.model.findings import Finding
from tracker.model.named_calls import certain_types, written_version
from tracker.model.report import Report
from tracker.model.teams import WATCH_LIST
from tracker.model.tools import CALLING_TOOLS, COMMAND_TOOLS
from tracker.model.usage import REMOTE_MODULE, Location, Unresolved, Usage
from tracker.readers.not_read.signs import REST_CALL
from tracker.readers.rest.requests import UNKNOWN_VERSION

Subjects = Mapping[str, Collection[str]]
"""The `place_subject` of each place, by the key that the places of one file or declaration share."""


class CodeNow:
    """A team's code in one run: what was read of it, and what was not."""

    def __init__(
        self, report: Report, declarations: Declarations, unread: UnreadCode, watch: Sequence[str]
    ) -> None:
        self.declarations = declarations
        self._unread = unread
        self._gaps = Gaps(declarations, unread)
        self._watched = {entry.strip().lower() for entry in watch}
        self._assumed = {(pin.path, pin.tool, pin.release) for pin in report.roots if pin.assumed}
        self._places: dict[str, list[Unresolved]] = defaultdict(list)
        for place in report.unresolved:
            self._places[place_key(place)].append(place)
        self._unresolved_at = {place.location for place in report.unresolved}
        self._place_in = {
            place.location.file: place
            for place in reversed(report.unresolved)
            if place_kind(place) != REMOTE_MODULE and place.reason != REST_CALL
        }

    def trace(self, finding: Finding) -> Trace:
        """Return what a later run needs to know about a finding that this run reports."""
        root, places = finding.root, declaring(finding.locations)
        usages = [usage for at in places for usage in self.declarations.at(finding, root, at)]
        assumed = usages and (root, finding.tool, finding.release) in self._assumed
        own = set(places)
        settings = (each for usage in usages for each in usage.settings if each.location in own)
        origins = [usage.version_origin for usage in usages]
        origins += (origin for setting in settings for origin in setting.origins)
        files = {span.file for origin in origins if origin for span in origin.spans}
        files |= {root, *(at.file for at in finding.locations), *self._gaps.callers(root, places)}
        commands = self.declarations.commands(finding, usages)
        names = commands or (finding.resource,)
        mentions = [self._unread.mentions(name.lower()) for name in names]
        leading = sorted(
            file
            for file in files
            if not any(file in each for each in mentions) and not self._unread.is_unread(file)
        )
        return Trace(
            root,
            self._unread.prefix_of(root),
            constraint_of(usages[0].pin) if assumed else None,
            {file: size for file in leading if (size := self._unread.size_of(file))},
            commands=commands,
        )

    def seen(self, findings: Collection[KnownFinding]) -> tuple[str, ...]:
        """Return `TeamState.seen` for the findings that are remembered."""
        keys = {gap.key for known in findings for gap in self._gaps.of_files(known)}
        keys |= {
            gap.key
            for known in findings
            if known.unchecked
            for gap in self._gaps.of_last_files(known)
        }
        keys.update(map(root_key, self.declarations.roots))
        for resource in {name for known in findings for name in known.resources}:
            keys.update(gap.key for gap in self._gaps.of_resource(resource))
        for resource in {known.finding.resource for known in findings}:
            keys.update(map(usage_key, self.declarations.of(resource)))
        return tuple(sorted(keys))

    def is_in_place(self, known: KnownFinding, seen: Seen) -> bool:
        """Whether a finding's code is still where it was, so that the like elsewhere is a copy."""
        finding = known.finding
        return (
            any(self.declarations.at(finding, known.root, at) for at in finding.locations)
            or any(key in self._places for key in known.evidence)
            or any(_is_own(gap, known) for gap in self._all_gaps(known, seen))
        )

    def why_left_out(self, known: KnownFinding, seen: Seen) -> Outcome | None:
        """Return an outcome if a finding's code can be seen to be there, but was not judged."""
        outcomes = [*map(self._why_unjudged, self._all_gaps(known, seen))]
        return least_settled(outcomes) if outcomes else None

    def outcome(self, known: KnownFinding, seen: Seen, places_before: Subjects) -> Outcome:
        """Return what became of a finding. `places_before` are those of the last run."""
        finding, places = known.finding, declaring(known.finding.locations)
        if finding.root == WATCH_LIST:
            if any(at.address.strip().lower() in self._watched for at in places):
                return CATALOG_CHANGED
            return not_checked("it was taken off the watch list", deliberate=True)
        searched = self._is_searched(known)
        in_place = [self.declarations.at(finding, known.root, at) for at in places]
        found = [
            usages or self.declarations.moved(known, at, seen, renamed=searched)
            for at, usages in zip(places, in_place, strict=True)
        ]
        usages = [usage for each in found for usage in each]
        if not usages and not searched:
            left = known.trace.prefix.rstrip("/") if known.trace and known.trace.prefix else ""
            why = f"{left or known.root} is no longer in the team's paths or repositories"
            return not_checked(why, deliberate=True)
        gaps = self._all_gaps(known, seen)
        is_call = finding.tool in CALLING_TOOLS  # Several calls can have one address.
        if all(in_place) and not is_call:
            gaps = self._gaps.in_files(known, seen)  # Such a file may have given it its value.
        elif all(found) and finding.tool not in COMMAND_TOOLS:  # A like command proves nothing.
            gaps = [gap for gap in gaps if _is_own(gap, known)]
        else:
            # A file that is not read may have been changed to call a module that declares it.
            gaps += self._gaps.in_last_files(known, seen)
        outcome = least_settled(
            [
                *map(self._why_unjudged, gaps),
                *(() if all(found) else self._behind_places(known, seen, places_before)),
                *(self._unread_calls(known, places_before, usages) if is_call else ()),
                *(
                    outcome
                    for usage in usages
                    if not _only_repeats(usage, usages, finding.argument)
                    for outcome in self._read_again(known, usage)
                ),
                DELETED,
            ]
        )
        if all(found) and not gaps:
            return outcome._replace(
                known=known if all(in_place) else self._at_new_place(known, usages)
            )
        trace = known.trace or Trace(known.root, self._unread.prefix_of(known.root))
        last_in = {file: self._unread.size_of(file) or 0 for file in outcome.files}
        return outcome._replace(known=replace(known, trace=replace(trace, last_in=last_in)))

    def _is_searched(self, known: KnownFinding) -> bool:
        if known.trace:
            return self._unread.can_search(known.root, known.trace.prefix)
        return self._unread.lists(known.root)

    def _all_gaps(self, known: KnownFinding, seen: Seen) -> list[Gap]:
        return [*self._gaps.in_declarations(known, seen), *self._gaps.in_files(known, seen)]

    def _at_new_place(self, known: KnownFinding, usages: Sequence[Usage]) -> KnownFinding:
        root = usages[0].root
        places = tuple(sorted({usage.location for usage in usages if usage.root == root}))
        finding = replace(known.finding, locations=places)
        constraint = known.trace.constraint if known.trace else None
        trace = replace(self.trace(replace(finding, root=root)), constraint=constraint)
        return replace(known, finding=finding, trace=trace)

    def _read_again(self, known: KnownFinding, usage: Usage) -> list[Outcome]:
        outcomes = [outcome_in(known, *judged) for judged in self.declarations.judged(usage)]
        if outcomes or usage.tentative:
            return outcomes
        if usage.activation == "off" and usage.location not in self._unresolved_at:
            return [SWITCHED_OFF]  # The type of an azapi resource that is off is not worked out.
        return [self._why_unjudged(Gap("", usage.location.file))]

    def _why_unjudged(self, gap: Gap) -> Outcome:
        if left_out := self._unread.why_not_scanned(gap.file):
            outcome = left_out
        elif place := self._place_in.get(gap.file):
            outcome = not_checked(f"it is in {gap.file}, which is unresolved ({place.reason})")
        elif self._unread.has_reader(gap.file):
            why = f"it is still in {gap.file}, but switched off or not reached"
            outcome = not_checked(why, deliberate=True)
        else:
            outcome = not_checked(f"it is in {gap.file}, which is not read")
        return outcome._replace(evidence=(gap.key,) if gap.key else (), files=(gap.file,))

    def _behind_places(
        self, known: KnownFinding, seen: Seen, before: Subjects
    ) -> Iterator[Outcome]:
        """Yield an outcome for each module or file into which a missing declaration may have gone."""
        own = known.finding.locations
        files = {
            known.root,
            *(at.file for at in own),
            *(known.trace.last_in if known.trace else ()),
        }
        folders = {known.root, *(folder_of(at.file) for at in own)}
        calls = {first_call(at.address) for at in own} - {""}
        places = [(key, place) for key, alike in self._places.items() for place in alike]
        for key, place in sorted(places, key=lambda p: p[1].location.file not in files):
            at, kind = place.location.own, place_kind(place)
            is_close = at.file in files or first_call(place.location.address) in calls
            is_new = place_subject(place) not in before.get(key, ())
            if kind == NOT_READ and _is_about_another_service(place, known.finding):
                continue
            if key in known.evidence:
                yield behind(place)
            elif (at.address and "module" not in kind) or (kind == NOT_READ and seen is None):
                continue  # A state of shape 1 lists no file as not read, so all would seem new.
            elif kind == NOT_READ and is_new and _names_its_version(place, known.finding):
                yield behind(place)
            elif key in before:
                # Another version of a module can take over a declaration that was beside its call.
                if is_close and is_new and (place.module or kind == NOT_READ):
                    yield behind(place)
            elif is_close or folder_of(at.file) in folders or self._is_in_new_root(at, known, seen):
                yield behind(place)

    def _unread_calls(
        self, known: KnownFinding, before: Subjects, usages: Sequence[Usage]
    ) -> Iterator[Outcome]:
        """Yield an outcome for each sign that a call is still in its file, and is not understood."""
        finding = known.finding
        own = {at.file for at in finding.locations} | {*(known.trace.files if known.trace else ())}
        version = finding.api_version if finding.tool == "rest" else None
        with_version = {file for file in own if version and version in self._unread.code_of(file)}
        for key, alike in self._places.items():
            for place in alike:
                if place.location.file not in own or _is_about_another_service(place, finding):
                    continue
                is_new = place_subject(place) not in before.get(key, ())
                is_same_call = (
                    version
                    and place.reason == UNKNOWN_VERSION
                    and (place.detail.lower() == finding.resource.lower())
                )
                is_named = place.location.file in with_version
                if is_new or is_same_call or is_named or key in known.evidence:
                    yield behind(place)
        for file in () if usages else sorted(with_version):
            if f"/providers/{finding.resource.lower().partition('/')[0]}/" in self._unread.code_of(
                file
            ):
                why = f"{file} still names {version}, but no request was found there"
                yield not_checked(why)._replace(files=(file,))

    def _is_in_new_root(self, at: Location, known: KnownFinding, seen: Seen) -> bool:
        roots = (at.file, folder_of(at.file))
        return any(self.declarations.may_be_renamed(known.root, root, seen) for root in roots)


def _is_about_another_service(place: Unresolved, finding: Finding) -> bool:
    namespaces = set(map(namespace_of, certain_types(place.detail)))
    return bool(namespaces and finding.arm_type) and (
        namespace_of(finding.arm_type or "") not in namespaces
    )


def _names_its_version(place: Unresolved, finding: Finding) -> bool:
    return bool(finding.api_version) and written_version(place.detail) == finding.api_version


def _only_repeats(usage: Usage, usages: Sequence[Usage], argument: str | None) -> bool:
    """Whether it is the switched-off part of a declaration, and adds no value to this argument.

    That part repeats the arguments that are on, without working out their values.
    """
    if usage.activation != "off":
        return False
    on = (u for u in usages if u.location == usage.location and u.activation != "off")
    in_use = [each for u in on for each in u.settings if each.path == argument]
    written = {value for each in usage.settings if each.path == argument for value in each.values}
    return bool(in_use) and written <= {value for each in in_use for value in each.values}


def _is_own(gap: Gap, known: KnownFinding) -> bool:
    return (
        gap.key in known.evidence
        or any(at.file == gap.file for at in known.finding.locations)
        or (gap.file in known.trace.files if known.trace else folder_of(gap.file) == known.root)
    )
