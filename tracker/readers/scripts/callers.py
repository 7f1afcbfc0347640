"""The values and pins that a script file or a template gets from the files that run it."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from tracker.readers.scripts.hosts.files import HostFiles
from tracker.readers.scripts.hosts.kinds import SCRIPT, Host, host_of
from tracker.readers.scripts.hosts.steps import Call, Context
from tracker.readers.scripts.names import Names
from tracker.readers.scripts.runs import Outcome, Runs, key_of, named_in
from tracker.readers.values import HOLE

_DEEPEST = 5
_MOST_CALLERS = 64
_CHARACTERS_KEPT = 750_000
"""Of hosts' text. What is worked out from it takes about fifteen times as many bytes."""


class Callers:
    """Only the files that have a file's name in them are asked whether they run it."""

    def __init__(self, files: HostFiles, scanned: Sequence[Path]) -> None:
        self._files = files
        self._scanned = frozenset(scanned)
        self._names = Names(files, scanned)
        self._runs = Runs(files, self._names)
        # These are never forgotten. In a large estate many files share a name, such as deploy.sh,
        # and each would have every file that names it read again.
        self._hosts: dict[Path, Host | None] = {}
        self._passed: dict[tuple[Path, int], dict[Path, list[Context]]] = {}
        self._calls: dict[Hashable, list[Call]] = {}
        self._included: dict[Path, set[Path]] = {}

    def forget(self) -> None:
        self._files.forget()
        self._runs.forget()

    def host(self, path: Path) -> Host | None:
        """Past a limit, it first drops the files that are kept. No outcome is half made here."""
        if self._files.characters > _CHARACTERS_KEPT:
            self.forget()
        if path not in self._hosts:
            self._hosts[path] = host_of(self._files[path])
        return self._hosts[path]

    def outcomes(self, path: Path) -> list[Outcome]:
        """One for each way in which a file is run. Any `HostFile` from before may be dropped."""
        return [self._runs.outcome(path, each) for each in self._contexts_of(path, _DEEPEST)]

    def is_included(self, path: Path) -> bool:
        """Whether another file that is being scanned reads it as part of itself."""
        others = (other for other in self._names.naming(path) if other in self._scanned)
        # Of two that include each other, the first is read.
        return any(
            self._includes(other, path) and (other < path or not self._includes(path, other))
            for other in others
        )

    def _includes(self, path: Path, other: Path) -> bool:
        if path not in self._included:
            host = self.host(path)
            found = self._runs.outcome(path, Context()).includes if host and host.includes else ()
            self._included[path] = set(found)
        return other in self._included[path]

    def _passed_by(self, path: Path, depth: int) -> dict[Path, list[Context]]:
        """What a file passes to each that it runs."""
        if (path, depth) not in self._passed:
            passed: dict[Path, list[Context]] = {}
            for context in self._contexts_of(path, depth):
                for call in self._calls_in(path, context):
                    passed.setdefault(call.file, []).append(call.context)
            self._passed[path, depth] = passed
        return self._passed[path, depth]

    def _calls_in(self, path: Path, context: Context) -> list[Call]:
        key = path, key_of(context)
        if key not in self._calls:
            self._calls[key] = self._runs.outcome(path, context).calls
        return self._calls[key]

    def _contexts_of(self, path: Path, depth: int) -> list[Context]:
        host = self.host(path)
        given = list(self._given(path, depth)) if host and depth else []
        if not given or (host and host.runs_uncalled):
            given.append(Context())
        if host is SCRIPT:
            given = self._for_script(path, given)
        distinct = {key_of(context): context for context in given}
        return list(distinct.values())[-_MOST_CALLERS:]

    def _for_script(self, path: Path, given: list[Context]) -> list[Context]:
        """One pinned caller is enough to break, so the others add only their values."""
        text = self._files[path].source.text
        pins = next((context.pins for context in given if context.pins), {})
        known = (
            {name: v for name, v in named_in(text, each.environment).items() if v.text.strip(HOLE)}
            for each in given
        )
        return [
            replace(each, environment=values, pins=each.pins or pins)
            for each, values in zip(given, known, strict=True)
        ]

    def _given(self, path: Path, depth: int) -> Iterator[Context]:
        for other in self._names.naming(path):
            for context in self._passed_by(other, depth - 1).get(path, ()):
                # Scripts pass each other so many values that reading each set would take too long.
                only_pins = self.host(other) is SCRIPT and not self._names.installs(path)
                yield replace(context, environment={}) if only_pins else context
