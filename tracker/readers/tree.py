"""The files being scanned: finding them, reading them safely and naming them."""

import errno
import os
import stat
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import compress, filterfalse, repeat, takewhile
from pathlib import Path
from typing import NamedTuple, Self

from tracker.errors import UsageError
from tracker.model.coverage import NOT_READ
from tracker.model.spans import ReadOnly
from tracker.model.usage import Location, Unresolved
from tracker.readers.base import MAX_FILE_BYTES, BadFile
from tracker.readers.file_kinds.mentions import (
    file_mentions_azure,
    may_name_command,
    may_name_version,
)
from tracker.readers.ignores import Committed, Ignores, ignores_in, is_ignored
from tracker.readers.remote_modules import FindModule, ModuleCode, Packages, checkout_of
from tracker.readers.shared_work import SharedWork
from tracker.readers.source import Source
from tracker.support.paths import relative_name, with_slash
from tracker.support.text import BinaryFile, DecodedText, decode

NEVER_ENTERED = {".git", ".terraform", ".terragrunt-cache", ".venv", "__pycache__", "node_modules"}
_DOWNLOADS = frozenset((".terraform", ".terragrunt-cache", "node_modules", "site-packages"))
_OPENING_BYTES = 512
_IN_GIT = f"{os.sep}.git{os.sep}"
_NO_INDEX = f"{NOT_READ}: files that .gitignore names, because git's index cannot be read"


@dataclass(frozen=True)
class ScanOptions:
    base: Path = field(default_factory=Path.cwd)
    """Paths are shown relative to it."""
    prefix: str = ""
    """Put before every path shown, to tell a team's repositories apart: `network/`."""
    exclude: Sequence[str] = ()
    """Patterns in .gitignore's syntax, relative to `base` or to the path being scanned."""
    modules: Mapping[tuple[str, str], Path] = field(default_factory=dict)
    """Checkouts of remote Terraform modules, by their `source` and `version` as written."""
    withheld: Sequence[Path] = ()
    """Files that count as outside the tree wherever they are, since they hold our own secrets."""
    skip: Callable[[str], bool] | None = None
    """Given a file's absolute path, says whether to leave it out as `exclude` would."""
    find_module: FindModule | None = field(default=None, repr=False)
    """Asked, maybe in a forked worker, for each remote Terraform module that is not otherwise here."""
    shared: SharedWork | None = field(default=None, repr=False)
    """Trees with the same one do the work on a whole repository once."""
    before_reading: Callable[[str], None] | None = field(default=None, repr=False)
    """Given each folder and each unlisted file that a reader asks about. It may put files there."""


def repository_of(path: Path) -> Path | None:
    return next((folder for folder in (path, *path.parents) if (folder / ".git").exists()), None)


@lru_cache(256)
def _joined(base: Path, relative: str) -> Path:
    """The waivers and each edit of a root ask for the same few files."""
    return Path(os.path.normpath(os.path.join(base, relative)))  # noqa: PTH118 - pathlib is slower


class _Folder(NamedTuple):
    """A folder that is still to be listed."""

    path: str
    ignores: Ignores
    committed: Committed | None
    """None outside a git repository."""
    ignored: bool = False
    """It is entered only for what is committed in it."""


class Tree:
    """The files of one scan. Every path that it takes or gives is absolute."""

    def __init__(self, paths: Sequence[Path], options: ScanOptions | None = None) -> None:
        self.options = options or ScanOptions()
        self.shared = self.options.shared or SharedWork()
        self.problems: list[Unresolved] = []
        """Folders that could not be listed, and repositories whose index could not be read."""
        self.maybe_committed: list[Path] = []
        """What .gitignore left out where there is no repository to say what is committed."""
        self.unopened: dict[Path, str] = {}
        """Files that exist but could not be opened, each with the cause."""
        self.with_calls: dict[str, Path] = {}
        """The team's files that were read as sources and may hold a command or a URL, by name."""
        self.embedded_scripts: set[str] = set()
        """The names of the files whose commands were read as part of a Terraform or Bicep root."""
        self._base = self.options.base.resolve()
        self._real = cache(os.path.realpath)
        self._withheld = {os.path.realpath(file) for file in self.options.withheld}
        self._overlay: Mapping[Path, bytes] = {}
        self._openings: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._mentions: dict[str, bool | None] = {}
        self._regular: set[str] = set()
        """The listed files that are no links or devices, and so need no check before a read."""
        self._listed: set[str] = set()
        """The folders that were listed. No link leads to them."""
        for path in paths:
            if not (self._base / path).exists():
                raise UsageError(f"{path} does not exist")
        self.paths = [(self._base / path).resolve() for path in paths]
        """What the user asked for: files or folders."""
        folders = [path if path.is_dir() else path.parent for path in self.paths]
        # Modules are often beside the folder being scanned, so its whole repository may be read.
        bounds = [repository_of(folder) or self._plain_bound(folder) for folder in folders]
        self.bounds = tuple({with_slash(bound) for bound in bounds})
        """The folders that may be read, each ending in a separator."""
        self.packages = Packages()
        """The code of remote modules, which may be read too. The Terraform reader adds to it."""
        for call, folder in self.options.modules.items():
            self.packages.add(checkout_of(*call, folder))
        found = {file for path in self.paths for file in self._find(path)}
        self._files = sorted(filterfalse(self.options.skip, found) if self.options.skip else found)
        self._lowered = [sys.intern(file[file.rfind(os.sep) :].lower()) for file in self._files]
        """Each file's last separator and name. Many files share theirs."""

    def with_contents(self, contents: Mapping[Path, bytes]) -> Self:
        """The same tree, in which some files have other content. Their paths have links followed.

        It is a new object, so nothing that was parsed from this one is taken for it.
        """
        tree = copy(self)
        tree._overlay, tree._openings, tree.with_calls = contents, {}, {}
        tree.embedded_scripts, tree.shared = set(), SharedWork()
        tree._mentions = self._mentions | dict.fromkeys(map(str, contents), True)
        return tree

    def files(self, *endings: str) -> list[Path]:
        """The files to scan whose names end in one of these, in any letter case."""
        return list(map(Path, self.named(*endings)))

    def named(self, *endings: str) -> list[str]:
        """Like `files`, as text, which is quicker."""
        return list(compress(self._files, map(str.endswith, self._lowered, repeat(endings))))

    def about_azure(self, *endings: str, or_unreadable: bool = False) -> list[Path]:
        """Like `files`, without those that never mention Azure. Binary files are unreadable too."""
        wanted = (True, None) if or_unreadable else (True,)
        return [Path(file) for file in self.named(*endings) if self._mention(file) in wanted]

    def mentions_azure(self, file: str | Path) -> bool:
        """Whether a file may be about Azure. It is read once for all who ask, and not decoded."""
        return bool(self._mention(str(file)))

    def is_unopened(self, file: str) -> bool:
        """Whether it has proved unreadable, or is a link, which may lead to a folder."""
        return file not in self._regular or bool(self.unopened and Path(file) in self.unopened)

    def __iter__(self) -> Iterator[str]:
        """Every file to scan, as text, which is quicker than `files`. Links to folders are among them."""
        return iter(self._files)

    def has(self, *endings: str) -> bool:
        return any(map(str.endswith, self._lowered, repeat(endings)))

    def allows(self, path: Path) -> bool:
        """Whether a path, with its links followed, stays inside what is being scanned."""
        text = str(path)
        if self.options.before_reading and text not in self._regular and "\0" not in text:
            self.options.before_reading(text)
        if text in self._regular or text in self._listed:
            real = text
        elif "\0" in text:
            return False
        else:
            real = self._followed(text)
        # CI keeps its token in .git/config, and code could have it shown as a module's source.
        if real in self._withheld or _IN_GIT in real.lower():
            return False
        return with_slash(real).startswith(self.bounds) or bool(self.packages.holding(real))

    def folders_above(self, folder: Path) -> tuple[Path, ...]:
        """A folder and those that hold it, up to the top of its repository."""
        found = []
        for each in takewhile(self.allows, (folder, *folder.parents)):
            found.append(each)
            if os.path.exists(each / ".git"):  # noqa: PTH110 - it never raises
                break
        return tuple(found)

    def owns(self, path: Path) -> bool:
        """Whether a file is the team's own, and not part of a downloaded module or package."""
        return _DOWNLOADS.isdisjoint(path.parts) and not self._module_holding(path)

    def source(self, path: Path, *, generated: bool = False) -> Source:
        """Like `text`, for a reader that needs places. Pass `generated` if a tool writes the file."""
        read_only: ReadOnly | None = "generated" if generated else None
        content = self._decoded(path)
        source = Source(
            content, self.name(path), path, read_only if self.owns(path) else "not-owned"
        )
        if source.owned and (may_name_version(source.text) or may_name_command(source.text)):
            self.with_calls[source.name] = path
        return source

    def text(self, path: Path) -> str:
        """Read any allowed file, even one that `files` leaves out, such as a lock file. Raises BadFile."""
        return self._decoded(path).text

    def text_or_empty(self, path: Path) -> str:
        """For a search that an unreadable file should simply fail."""
        try:
            return self.text(path)
        except BadFile:
            return ""

    def opening(self, path: Path) -> str:
        """The start of a file's text, or "" if it cannot be read. Several readers ask, so it is kept."""
        file = str(path)
        if file not in self._openings:
            try:
                self._openings[file] = decode(self.content(path, _OPENING_BYTES))
            except (BadFile, BinaryFile):
                self._openings[file] = ""
        return self._openings[file]

    def content(self, path: Path, most: int | None = None) -> bytes:
        """Like `text`, without decoding. With `most`, only the start of a file of any size."""
        if not self.allows(path):
            raise self._not_opened(path, "it is outside the scanned tree")
        if self._overlay and (content := self._overlay.get(Path(self._real(path)))) is not None:
            return content[:most]
        try:
            about = path.stat()
            if not stat.S_ISREG(about.st_mode):
                raise BadFile("it is not a regular file")
            if most is None and about.st_size > MAX_FILE_BYTES:
                raise self._not_opened(path, f"it is larger than {MAX_FILE_BYTES >> 20} MiB")
            with path.open("rb", buffering=0) as file:
                return file.read(most)
        except OSError as error:
            cause = error.strerror or "it cannot be opened"
            if error.errno in (errno.ENOENT, errno.ELOOP):
                raise BadFile(cause) from None
            raise self._not_opened(path, cause) from None

    def _followed(self, path: str) -> str:
        """Only a link, or a path that ends in `..`, can lead somewhere other than into its folder."""
        folder, name = os.path.split(path)
        if name in ("", os.pardir) or os.path.islink(path):  # noqa: PTH114 - it never raises
            return os.path.realpath(path)
        return with_slash(folder if folder in self._listed else self._real(folder)) + name

    def _mention(self, file: str) -> bool | None:
        if file not in self._mentions:
            self._mentions[file] = file_mentions_azure(file, self._bytes)
        return self._mentions[file]

    def _bytes(self, file: str, most: int | None) -> bytes:
        """`content` takes several times as long, which adds up over an application's files."""
        if most and file in self._regular and file not in self._withheld:
            try:
                descriptor = os.open(file, os.O_RDONLY | getattr(os, "O_BINARY", 0))
                try:
                    return os.read(descriptor, most)
                finally:
                    os.close(descriptor)
            except OSError:
                pass  # `content` will say why.
        return self.content(Path(file), most)

    def _decoded(self, path: Path) -> DecodedText:
        try:
            return DecodedText(self.content(path))
        except BinaryFile as error:
            raise BadFile(str(error)) from None

    def name(self, path: Path) -> str:
        """A path as it is shown to the user."""
        text = str(path)
        if text not in self._names:
            prefix, base = self.options.prefix, self._base
            if module := self._module_holding(path):
                prefix, base = f"{module.name}/", module.package
            relative = text.removeprefix(with_slash(base))
            if relative == text or os.pardir in relative or not relative:
                relative = relative_name(path, base)
            shown = (prefix + relative.replace(os.sep, "/")).removesuffix("/.")
            self._names[text] = os.fsencode(shown).decode(errors="replace")
        return self._names[text]

    def path(self, name: str) -> Path:
        """The inverse of `name`. For a file of a remote module, the result does not exist."""
        return _joined(self._base, name.removeprefix(self.options.prefix))

    def text_of(self, name: str) -> str | None:
        """The text of a file by its shown name, if it can be read."""
        try:
            return self.text(self.path(name))
        except BadFile:
            return None

    def broken(self, path: Path, error: BadFile) -> Unresolved:
        location = Location(self.name(path), error.line, error.column)
        return Unresolved(location, "file could not be parsed", error.cause, broken=True)

    def _module_holding(self, path: Path) -> ModuleCode | None:
        module = self.packages.holding(path)
        return module if module and module != self.packages.holding(self._base) else None

    def _not_opened(self, path: Path, cause: str) -> BadFile:
        self.unopened[path] = cause
        return BadFile(cause)

    def _plain_bound(self, folder: Path) -> Path:
        return self._base if folder.is_relative_to(self._base) else folder

    def _find(self, path: Path) -> Iterator[str]:
        anchors = [self._base, path] if path.is_relative_to(self._base) else [path]
        excludes = ignores_in(anchors, self.options.exclude)
        if not path.is_dir():
            if not is_ignored(str(path), excludes):
                yield str(path)
            return
        top = repository_of(path)
        above = [folder for folder in reversed(path.parents) if folder.is_relative_to(top or path)]
        ignores = tuple(rule for folder in above for rule in self._gitignore(folder))
        if is_ignored(with_slash(path), ignores):
            ignores = ()  # Someone who names an ignored folder wants it read.
        pending = [_Folder(str(path), ignores, self._committed(top) if top else None)]
        while pending:
            for found in self._list(pending.pop(), excludes):
                if isinstance(found, _Folder):
                    pending.append(found)
                else:
                    yield found

    def _list(self, folder: _Folder, excludes: Ignores) -> Iterator[str | _Folder]:
        try:
            with os.scandir(folder.path) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError as error:
            self.problems.append(self.broken(Path(folder.path), BadFile(error.strerror or "")))
            return
        self._listed.add(folder.path)
        if ".git" in entries:  # The rules of an outer repository end at a submodule.
            folder = _Folder(folder.path, (), self._committed(Path(folder.path)))
        ignores = folder.ignores
        if ".gitignore" in entries:
            ignores += self._gitignore(Path(folder.path))
        for name, entry in entries.items():
            # Links to folders are not followed. `not_read` lists those that lead out of the scan.
            is_folder = entry.is_dir(follow_symlinks=False)
            probe = entry.path + os.sep if is_folder else entry.path
            if name in NEVER_ENTERED or is_ignored(probe, excludes):
                continue
            ignored = folder.ignored or is_ignored(probe, ignores)
            if ignored and not self._is_committed(entry.path, folder.committed):
                continue
            if entry.is_file(follow_symlinks=False) and _IN_GIT not in entry.path.lower():
                self._regular.add(entry.path)
            yield (
                _Folder(entry.path, ignores, folder.committed, ignored) if is_folder else entry.path
            )

    def _committed(self, top: Path) -> Committed:
        return self.shared.once((Committed, top), lambda: Committed(top))

    def _is_committed(self, path: str, committed: Committed | None) -> bool:
        if committed is None:
            if not (self.options.skip and self.options.skip(path)):
                self.maybe_committed.append(Path(path))
            return False
        holds = committed.holds(path)
        if committed.error:
            place = Unresolved(Location(self.name(committed.top)), _NO_INDEX, committed.error)
            self.problems += [] if place in self.problems else [place]
        return holds

    def _gitignore(self, folder: Path) -> Ignores:
        try:
            return ignores_in([folder], self.text(folder / ".gitignore").split("\n"))
        except BadFile:
            return ()
