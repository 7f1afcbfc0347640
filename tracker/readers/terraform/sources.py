"""Finding the code of a called module on this machine."""

import os
import re
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec

from tracker.model.releases import RELEASE
from tracker.model.usage import REMOTE_MODULE, Location, Unresolved
from tracker.readers.base import BadFile
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.pins import bounds_of

_LOCAL = re.compile(r"\.\.?(?:[/\\]|$)|/")
_USER = re.compile(r"(?<=://)[^?]*@|^(?:\w+::)?[^/@:]+:[^/@]+@")
_REF = re.compile(r"[?&]((?:ref|version)=[^&]*)")


class Missing(NamedTuple):
    reason: str
    detail: str = ""
    module: tuple[str, str] | None = None

    def at(self, location: Location) -> Unresolved:
        return Unresolved(location, self.reason, self.detail, module=self.module)


UNKNOWN_SOURCE = Missing("module source could not be worked out")


class _Download(msgspec.Struct, rename="pascal"):
    key: str
    dir: str
    source: str = ""
    version: str = ""


class _Manifest(msgspec.Struct, rename="pascal"):
    modules: list[_Download]


def local_folder(caller: Path, source: str) -> Path | None:
    """None for a remote source."""
    if not _LOCAL.match(source) or "\0" in source:
        return None
    return Path(os.path.realpath(caller / source.replace("\\", "/")))


def without_credentials(source: str) -> str:
    """Remove the login and all of the query but `ref`, since either can hold a token."""
    ref = _REF.search(source)
    return _USER.sub("", source).partition("?")[0] + (f"?{ref[1]}" if ref else "")


class Sources:
    """Finds the folders of the modules that one root calls."""

    def __init__(self, files: Files, root: Path) -> None:
        self._files = files
        self._root = root
        self._local = cache(self._find_local)

    def find(self, caller: Path, key: str | None, source: str, version: str) -> Path | Missing:
        """`key` is the names of the calls that lead here, joined with dots."""
        if found := self._local(caller, source):
            return found
        shown = without_credentials(source)
        for folder in (self._checkout(shown, version), self._download(key, source, version)):
            if folder and self._files.code(folder):
                return folder
        return Missing(REMOTE_MODULE, shown, (shown, version))

    def _find_local(self, caller: Path, source: str) -> Path | Missing | None:
        folder = local_folder(caller, source)
        if folder is None or self._files.code(folder):
            return folder
        if self._files.tree.allows(folder):
            return Missing("module was not found", source)
        return Missing("module is outside the scanned tree", source)

    def _checkout(self, source: str, version: str) -> Path | None:
        repository = self._files.tree.options.modules.get((source, version))
        subfolder = source.partition("?")[0].replace("://", "").partition("//")[2]
        return local_folder(repository, f"./{subfolder}") if repository else None

    def _download(self, key: str | None, source: str, version: str) -> Path | None:
        """What `terraform init` fetched, unless the call has since moved to another version."""
        download = self._downloads.get(key) if key else None
        if download is None or _REF.findall(download.source) != _REF.findall(source):
            return None
        bounds = (bounds_of(version) or ()) if RELEASE.fullmatch(download.version) else ()
        if not all(bound.allows(download.version) for bound in bounds):
            return None
        return local_folder(self._root, f"./{download.dir}")

    @cached_property
    def _downloads(self) -> dict[str, _Download]:
        try:
            text = self._files.tree.text(self._root / ".terraform/modules/modules.json")
            manifest = msgspec.json.decode(text, type=_Manifest)
        except (BadFile, msgspec.DecodeError):
            return {}
        return {download.key: download for download in manifest.modules}
