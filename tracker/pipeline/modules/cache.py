"""The modules that have been fetched, shared by all teams and commands that use one database.

A folder of code appears whole and never changes, so reading takes no lock. Small records say which
folder each request last led to.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

import msgspec

from tracker.model.base import Value
from tracker.pipeline.modules.addresses import GITHUB, Address, GitAddress, RegistryAddress
from tracker.pipeline.modules.versions import exact_version
from tracker.support.files import write_atomically

TAGS_REPOSITORY = "tags.git"


class Record(Value, frozen=True):
    name: str
    """The address and the version, with which the names of its files start in reports."""
    folder: str
    subfolder: str = "."
    """Where the module is in the package, if a registry said so."""
    submodules: dict[str, str] = {}
    """Their commits, by path."""
    refreshed: int | None = None
    """When a branch, a version range or an archive was last fetched, in nanoseconds since 1970.

    None for a tag, a commit or one version, which is never fetched again.
    """
    previous_folder: str | None = None
    """A branch's code before it last moved. It stays, since another command may be reading it."""


class ModuleCache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def load(self, address: Address) -> Record | None:
        """A damaged record, or one whose code has been deleted, is a cache miss."""
        try:
            record = msgspec.json.decode(self.file_of(address).read_bytes(), type=Record)
            return record if (self.folder / record.folder).is_dir() else None
        except (OSError, msgspec.DecodeError):
            return None

    def save(self, address: Address, record: Record) -> None:
        write_atomically(self.file_of(address), msgspec.json.encode(record))

    def file_of(self, address: Address) -> Path:
        if isinstance(address, GitAddress):
            name = address.name.lower() if address.host == GITHUB else address.name
            request = ("git", name, address.ref)
        elif isinstance(address, RegistryAddress):
            version = exact_version(address.constraint) or "".join(address.constraint.split())
            request = ("registry", address.name.lower(), version)
        else:
            request = ("archive", address.url, "")
        return self.folder / f"{_hash(*request)}.json"

    def calls_file(self, scanned: Iterable[Path]) -> Path:
        """Return the file that lists what the code in these paths last called."""
        return self.folder / f"calls-{_hash(*map(str, scanned))}.json"

    def tags_folder(self, address: GitAddress) -> Path:
        """Return the folder for a repository's tags, which are in its `TAGS_REPOSITORY`."""
        return self.folder / f"tags-{self.file_of(address._replace(ref='')).stem}"

    def answer_file(self, *question: str) -> Path:
        """Return the file that keeps which version of a module works with a release."""
        return self.folder / f"unblocks-{_hash(*question)}.json"

    def folder_name(self, address: Address, revision: str) -> str:
        """Return the name of the folder for a commit, a version or the checksum of an archive."""
        return _hash(self.file_of(address).name, revision)


def _hash(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]
