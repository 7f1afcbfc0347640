"""Each root as it is judged: on disk, and again with edits that exist only in memory."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from tracker.analysis.clients.pinned import single_pins
from tracker.analysis.pins import RootPins
from tracker.catalog.view import CatalogView
from tracker.model.coverage import files_read
from tracker.model.findings import Finding
from tracker.model.locations import Position
from tracker.model.report import Report, RootPin
from tracker.model.requirements import Requirements
from tracker.model.tasks import Task
from tracker.model.tools import CLIENT_TOOLS
from tracker.model.usage import Reading, Unresolved
from tracker.pipeline.local_code import LocalCode
from tracker.pipeline.local_report import judge_paths
from tracker.pipeline.report import Policy
from tracker.pipeline.workspace import Workspace


@dataclass
class Root:
    """What is kept of a root's readings and its report. A Terragrunt stack is one, with all its units."""

    name: str
    files: set[Path] = field(default_factory=set)
    """With links followed, so that roots which share a file have the same path for it."""
    units: set[str] = field(default_factory=set)
    """The names that its findings and tasks have as their `root`."""
    places: set[Position] = field(default_factory=set)
    """Where each declaration starts."""
    api_versions: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """By a declaration's address."""
    requirements: dict[str, Requirements] = field(default_factory=dict)
    """By unit."""
    unresolved: list[Unresolved] = field(default_factory=list)
    releases: list[RootPin] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    waived: list[Finding] = field(default_factory=list)
    tasks: list[Task] = field(default_factory=list)

    @property
    def declarations(self) -> Counter[str]:
        """How many there are in each file."""
        return Counter(file for file, _, _ in self.places)

    def lock_is_behind(self, task: Task) -> bool:
        """Whether the constraints refuse the locked release, as after a move whose lock file waits."""
        required = self.requirements.get(task.root)
        lock = required.lock(task.tool) if required else None
        constraints = required.own(task.tool) if required else []
        return lock is not None and not all(each.allows(lock.release) for each in constraints)


class Roots:
    """The roots of some code. One is read again only for content and pins that it has not yet had."""

    def __init__(
        self,
        workspace: Workspace,
        code: LocalCode,
        view: CatalogView,
        policy: Policy,
        path_of: Callable[[str], Path],
    ) -> None:
        self._judge = partial(judge_paths, workspace, view=view)
        self._code = code
        self._policy = policy
        self._path_of = path_of
        self._known: dict[object, Root] = {}
        self.on_disk: dict[str, Root] = {}

    def judge_disk(self, wanted: Callable[[str], bool] | None = None) -> Report:
        """Fill `on_disk`."""
        report, self.on_disk = self._judged({}, self._policy, wanted)
        return report

    def files_by_root(self, wanted: Callable[[str], bool]) -> dict[str, set[Path]]:
        """Return the files that each root reads, without judging any."""
        found: dict[str, Root] = {}
        for _, readings in self._code.again({}, wanted, partial(self._record, found)).by_team():
            deque(readings, maxlen=0)
        return {name: root.files for name, root in found.items()}

    def edited(
        self, contents: Mapping[Path, bytes], pins: RootPins, targets: RootPins
    ) -> dict[str, Root]:
        """Return the roots that these contents or pins concern, as they are judged with them."""
        keys = {}
        for name, root in self.on_disk.items():
            files = frozenset((path, contents[path]) for path in root.files if path in contents)
            pinned = frozenset(
                (key, pins[key], targets[key]) for key in pins if key[0] in root.units
            )
            if files or pinned:
                keys[name] = name, files, pinned
        if new := {name for name, key in keys.items() if key not in self._known}:
            policy = replace(self._policy, root_pins=pins, root_targets=targets)
            _, found = self._judged(contents, policy, new.__contains__)
            self._known |= {keys[name]: found.get(name, Root(name)) for name in new}
        return {name: self._known[key] for name, key in keys.items()}

    def _judged(
        self, contents: Mapping[Path, bytes], policy: Policy, wanted: Callable[[str], bool] | None
    ) -> tuple[Report, dict[str, Root]]:
        roots: dict[str, Root] = {}
        code = self._code.again(contents, wanted, partial(self._record, roots))
        report = self._judge(code, policy=policy)
        of_unit: dict[str, Root] = defaultdict(lambda: Root(""))
        of_unit |= {unit: root for root in roots.values() for unit in root.units}
        for release in report.roots:
            of_unit[release.path].releases.append(release)
        for found in report.findings:
            of_unit[found.root].findings.append(found)
        for found in filter(None, (item.finding for item in report.waived)):
            of_unit[found.root].waived.append(found)
        for task in report.tasks:
            of_unit[task.root].tasks.append(task)
        return report, roots

    def _record(self, roots: dict[str, Root], reading: Reading) -> None:
        if not reading.roots:
            return
        root = roots.setdefault(reading.root, Root(reading.root))
        names = files_read(reading) | {place.location.file for place in reading.unresolved}
        root.unresolved += reading.unresolved
        pinned: set[str] = set()
        for usage in reading.all_usages:
            at = usage.location
            root.units.add(usage.root)
            root.places.add(at.position)
            if usage.api_version:
                root.api_versions[at.address].add(usage.api_version)
            if usage.tool in CLIENT_TOOLS:
                origins = (origin for pin in single_pins(usage.pin) for origin in pin.origins)
                names.update(span.file for origin in origins for span in origin.spans)
            elif usage.pin and usage.tool not in pinned:
                pinned.add(usage.tool)
                names.update(span.file for origin in usage.pin.origins for span in origin.spans)
        for required in reading.requirements:
            root.units.add(required.root)
            root.requirements[required.root] = required
            names.update(each.location.file for each in required.constraints)
            names.update(lock.location.file for lock in required.locks)
        root.files.update(map(self._path_of, names))
