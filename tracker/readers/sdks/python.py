"""The management packages of Python projects."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from tracker.model.releases import Pin
from tracker.model.usage import Unresolved
from tracker.readers.base import BadFile
from tracker.readers.packages import python
from tracker.readers.packages.pins import PYTHON, Entry, Parser, fits, with_lock
from tracker.readers.sdks import REQUIREMENTS_FOLDER
from tracker.readers.sdks.compiled_requirements import is_compiled, is_direct
from tracker.readers.sdks.projects import Dependency, Projects, places_of

_PROJECT_FILES: dict[str, Parser] = {
    r"pyproject\.toml|pipfile": python.python_project,
    r"setup\.py": python.quoted_requirements,
    r"setup\.cfg": python.setup_cfg,
    r".*\.ya?ml": python.conda_environment,
}
_MOST_REPEATS = 8
_BESIDE_CLI = "packages that azure-cli installs are listed with it, so their own use is not known"


class PythonProjects(Projects):
    tool = "azure-sdk-for-python"

    def root_of(self, manifest: Path) -> Path:
        folder = manifest.parent
        # hatch-pip-compile can keep a project's lock files in a hidden folder.
        is_lock = folder.name.startswith(".") and "hatch.envs." in self.tree.text_or_empty(manifest)
        is_part = is_lock or re.fullmatch(REQUIREMENTS_FOLDER, folder.name.lower())
        return folder.parent if is_part and self.tree.allows(folder.parent) else folder

    def may_use_azure(self, manifest: Path) -> bool:
        return any(map(self.tree.mentions_azure, self._with_includes(manifest)))

    def read(self, manifests: Sequence[Path]) -> Iterator[Dependency | Unresolved]:
        root = self.root_of(manifests[0])
        included = {file for top in manifests for file in list(self._with_includes(top))[1:]}
        found: list[tuple[Entry, list[Entry]]] = []
        seen: set[Path] = set()
        # A file that is included is read with the constraints of the file that includes it.
        for top in sorted(manifests, key=included.__contains__):
            files = {} if top in seen else self._with_includes(top)
            constraints = [entry for file in files for entry in self._entries(file)]
            for file in (file for file, constrains in files.items() if not constrains):
                own = [] if file in seen else self._entries(file)
                if file in self._all and self.root_of(file) != root:
                    # Its own project reads it. Here it counts only for what is pinned here.
                    here = {e.listed.name for e in constraints if files[e.source.path]}
                    own = [entry for entry in own if entry.listed.name in here]
                found += [(entry, constraints) for entry in own]
                seen.add(file)
        yield from self._dependencies(found)

    def _dependencies(
        self, found: list[tuple[Entry, list[Entry]]]
    ) -> Iterator[Dependency | Unresolved]:
        generated = [entry for entry, _ in found if _is_generated(entry)]
        accounted: set[tuple[str, Pin | None]] = set()
        for entry, others in sorted(found, key=lambda each: _is_generated(each[0])):
            name = entry.listed.name
            if _is_frozen_cli(entry.source.text):
                if name == "azure-cli":
                    yield Unresolved(places_of(entry)[0].location(name), _BESIDE_CLI)
            elif not self.is_management(name):
                continue
            elif not _is_generated(entry):
                pin = self._pin(entry, others, generated)
                accounted.add((name, pin))
                yield from (Dependency(name, place, pin) for place in places_of(entry))
            elif (name, entry.listed.pin) not in accounted:
                has_manifest = self._azure_beside(entry.source.path, "pyproject.toml", "Pipfile")
                if is_direct(entry, has_manifest=has_manifest):
                    yield Dependency(name, places_of(entry)[0], entry.pin)

    def _pin(self, entry: Entry, others: list[Entry], generated: list[Entry]) -> Pin | None:
        name, file, wanted = entry.listed.name, entry.source.path, entry.pin
        parser = _project_parser(file)
        if parser is python.conda_environment:
            return wanted
        if parser:
            locked = self.pins.locked(PYTHON.locks, file.parent, name, wanted)
            if locked is not wanted:
                return locked
        elif not (wanted and wanted.exact):
            for other in others:
                if other.listed.name == name and other.source is not entry.source:
                    wanted = _both(wanted, other.pin)
        compiled = [each for each in generated if each.listed.name == name and each not in others]
        twins = (each for each in compiled if each.source.path.stem == file.stem)
        fitting = (each for each in compiled if fits(each, wanted))
        lock = next(twins, None) or next(fitting, None)
        return with_lock(wanted, lock.pin if lock else None)

    def _entries(self, file: Path) -> list[Entry]:
        """Those that may be Azure's."""
        try:
            parser = _project_parser(file)
            text = self.files.source(file).text
            if parser is python.conda_environment and not re.search("(?m)^dependencies:", text):
                return []
            is_generated = not parser and (is_compiled(text) or self._is_export(file))
            source = self.files.source(file, generated=is_generated)
            entries = self.pins.entries(source, parser or python.requirements)
        except BadFile as error:
            self.files.problems[file] = error
            return []
        azure = [entry for entry in entries if entry.listed.name.startswith("azure")]
        # A pin has the places of every line that repeats it, so a few of those lines are enough.
        repeats: dict[object, list[Entry]] = defaultdict(list)
        for entry in azure:
            repeats[entry.listed.name, entry.listed.text].append(entry)
        return [entry for alike in repeats.values() for entry in alike[:_MOST_REPEATS]]

    def _is_export(self, file: Path) -> bool:
        """Whether it copies the lock file beside it, as `poetry export` does without saying so."""
        listed = python.requirements(self.files.source(file).text)
        if not any(each.name == "azure-core" for each in listed):
            return False
        has_lock = self._azure_beside(file, *PYTHON.locks)
        return has_lock and all(each.text.startswith(("==", "@")) for each in listed)

    def _azure_beside(self, file: Path, *names: str) -> bool:
        beside = filter(self.files.exists, map(file.with_name, names))
        return any(map(self.tree.mentions_azure, beside))

    def _with_includes(self, file: Path) -> dict[Path, bool]:
        try:
            return {file: False} if _project_parser(file) else self.files.with_includes(file)
        except BadFile:
            return {file: False}

    @cached_property
    def _all(self) -> frozenset[Path]:
        return frozenset(self.manifests)


def _project_parser(file: Path) -> Parser | None:
    """None for a requirements file."""
    name = file.name.lower()
    return next((parse for form, parse in _PROJECT_FILES.items() if re.fullmatch(form, name)), None)


def _is_generated(entry: Entry) -> bool:
    return entry.source.read_only == "generated"


def _is_frozen_cli(text: str) -> bool:
    """`pip freeze` lists the CLI's own packages, with nothing to tell them from the team's."""
    has_cli = all(re.search(rf"(?m)^azure-cli{part}==", text) for part in ("", "-telemetry"))
    return has_cli and not is_compiled(text)


def _both(one: Pin | None, other: Pin | None) -> Pin | None:
    """What pip allows when two files constrain a package."""
    if not (one and other):
        return one or other
    origins = tuple(origin for origin in other.origins + one.origins if origin.spans)
    if exact := other.exact or one.exact:
        return Pin(exact, origins=origins)
    specifiers = ",".join(filter(None, (one.pep440, other.pep440)))
    return replace(one, bounds=one.bounds + other.bounds, pep440=specifiers, origins=origins)
