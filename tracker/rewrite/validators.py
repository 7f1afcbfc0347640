"""Running the user's own `terraform`, `tofu` or `bicep` on a copy of a root."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from tracker.errors import UsageError
from tracker.fixes.terraform.hcl.bodies import Body
from tracker.readers.base import BadFile
from tracker.readers.source import Source
from tracker.readers.terraform.files import LOCK_FILE
from tracker.readers.terraform.hcl.native import parse
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.pins import lock_entries
from tracker.support.text import BinaryFile, decode

_MOST_SECONDS = 1800
_MOST_CHARACTERS = 400
_USER_AND_QUERY = re.compile(r"(?<=://)[^/\s]*@|(?<=\S)\?\S+=\S+")
_BICEP_ERROR = re.compile(r"(?m)^(?:ERROR: )?(.+?)\((\d+),\d+\) ?: Error ([\w-]+)")


class Problem(NamedTuple):
    """An error, without the parts in which a program quotes the code."""

    text: str
    file: Path | None = None
    line: int = 1


class _Position(msgspec.Struct):
    line: int


class _Range(msgspec.Struct):
    filename: str
    start: _Position


class _Diagnostic(msgspec.Struct):
    severity: str
    summary: str
    detail: str = ""
    range: _Range | None = None

    @property
    def title(self) -> str:
        """A provider's validator gives no detail, and quotes the value in its summary."""
        return self.summary if self.detail else "The provider refuses a value"


class _Validation(msgspec.Struct):
    diagnostics: list[_Diagnostic]


class Program(NamedTuple):
    name: str
    words: tuple[str, ...]
    """Its path, and for `az` the subcommand."""

    @classmethod
    def find(cls, names: Sequence[str], root: str) -> "Program":
        """Return the first of these that is on PATH, or raise UsageError."""
        for name in names:
            program, *subcommand = name.split()
            if path := shutil.which(program):
                return cls(name, (str(Path(path).absolute()), *subcommand))
        wanted = " or ".join(name.split()[0] for name in names)
        raise UsageError(f"--verify needs {wanted} on PATH for {root}. Nothing was written.")

    def run(self, folder: Path, *words: str) -> tuple[str, list[Problem]]:
        """Return all that it printed to stdout or else stderr, and a problem if it failed."""
        what = f"{self.name} {words[0]}"
        # The user's own data folder holds the backend's settings, which `init` would change.
        environment = os.environ | {"TF_DATA_DIR": str(folder / ".terraform")}
        environment.pop("TF_WORKSPACE", None)
        for name in ("TF_CLI_CONFIG_FILE", "TF_PLUGIN_CACHE_DIR"):
            if environment.get(name):
                environment[name] = str(Path(environment[name]).absolute())
        try:
            done = subprocess.run(
                [*self.words, *words],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_MOST_SECONDS,
            )
        except OSError as error:
            return "", [Problem(f"{self.name} cannot be run: {error.strerror}")]
        except subprocess.TimeoutExpired:
            return "", [Problem(f"{what} took more than {_MOST_SECONDS // 60} minutes")]
        failure = Problem(f"{what} exits with {done.returncode}: {_gist(done.stderr)}".strip(": "))
        return done.stdout.strip() or done.stderr, [failure] if done.returncode else []


def validate_terraform(
    program: Program, folder: Path, releases: Mapping[str, str]
) -> list[Problem]:
    """Initialise and validate a root with these releases of its providers, by tool.

    `init -upgrade` would take the newest release of every provider that the constraints allow. A
    lock entry with no hashes makes `init` take one release, and leaves the other providers alone.
    """
    lock = folder / LOCK_FILE
    # Where there is no entry yet, only a first `init` can tell the provider's address.
    for _ in range(2):
        _lock_to(releases, lock)
        if failure := program.run(folder, "init", "-backend=false", "-input=false", "-no-color")[1]:
            return failure
        if not _other_releases(lock, releases):
            break
    for tool, release in releases.items():
        if {version for name, version, _ in _entries(lock) if name == tool} != {release}:
            return [Problem(f"{program.name} init did not select {tool} {release}")]
    output, failure = program.run(folder, "validate", "-json", "-no-color")
    try:
        diagnostics = msgspec.json.decode(output, type=_Validation).diagnostics if failure else []
    except msgspec.DecodeError:
        return failure
    errors = [
        Problem(each.title, folder / at.filename, at.start.line)
        if (at := each.range)
        else Problem(each.title)
        for each in diagnostics
        if each.severity == "error"
    ]
    return errors or failure


def build_bicep(program: Program, file: Path) -> list[Problem]:
    named = (str(file),) if program.name == "bicep" else ("--file", str(file))
    output, failure = program.run(file.parent, "build", *named, "--stdout")
    found = _BICEP_ERROR.findall(output) if failure else ()
    return [
        Problem(f"Error {code}", Path(name), int(line)) for name, line, code in found
    ] or failure


def _entries(lock: Path) -> list[tuple[str, str, Block]]:
    """A lock file that cannot be read has none, and `init` then says what is wrong with it."""
    try:
        return list(lock_entries(parse(Source(decode(lock.read_bytes())))))
    except (OSError, BinaryFile, BadFile):
        return []


def _other_releases(lock: Path, releases: Mapping[str, str]) -> list[tuple[Block, str]]:
    """Return the entries that name another release, each with the release that is wanted."""
    return [
        (block, releases[tool])
        for tool, version, block in _entries(lock)
        if releases.get(tool, version) != version
    ]


def _lock_to(releases: Mapping[str, str], lock: Path) -> None:
    if others := _other_releases(lock, releases):
        text = others[0][0].place.source.text
        for block, release in reversed(others):
            body = Body(block)
            text = f'{text[: body.start]}\n  version = "{release}"\n{text[body.end :]}'
        lock.write_text(text, "utf-8")


def _gist(output: str) -> str:
    """Return a program's error on one line, without quoted code or the credentials in a URL."""
    lines = (line for line in output.splitlines() if not re.match(r"\s*(?:\d+:|[│├])", line))
    return _USER_AND_QUERY.sub("", " ".join(" ".join(lines).split()))[:_MOST_CHARACTERS]
