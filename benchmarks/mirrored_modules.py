"""Remote Terraform modules, unpacked from AZTRACK_GIT_MIRROR without any of aztrack's code."""

import os
import re
import subprocess
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from packaging.specifiers import SpecifierSet
from packaging.version import Version

_MODULE = re.compile(r'^module\s+"[^"]+"\s*\{.*?^\}', re.MULTILINE | re.DOTALL)
_SOURCE = re.compile(r'^ {2}source\s*=\s*"([^"]+)".*\n', re.MULTILINE)
_VERSION = re.compile(r'^ {2}version\s*=\s*"([^"]+)".*\n', re.MULTILINE)
_GITHUB = re.compile(r".*github\.com[:/]([^/]+)/([^/?]+?)(?:\.git)?(?://([^?]*))?\?ref=(.+)")
_REGISTRY = re.compile(r"([\w-]+)/([\w-]+)/(\w+)(?://(.*))?")


class Module(NamedTuple):
    repository: Path
    tag: str
    subfolder: str


@cache
def release_tags(repository: Path) -> list[str]:
    tags = subprocess.check_output(["git", "--git-dir", repository, "tag"], text=True).split()
    return sorted(filter(re.compile(r"v?\d+\.\d+\.\d+").fullmatch, tags), key=Version)


def located(source: str, version: str) -> Module:
    mirror = os.environ["AZTRACK_GIT_MIRROR"]
    if git := _GITHUB.fullmatch(source):
        return Module(Path(mirror.format(owner=git[1], repo=git[2])), git[4], git[3] or ".")
    registry = _REGISTRY.fullmatch(source)
    if registry is None:
        raise SystemExit(f"{source} is neither on GitHub nor in the public registry")
    name = f"terraform-{registry[3]}-{registry[2]}"
    repository = Path(mirror.format(owner=registry[1], repo=name))
    specifier = re.sub(r"^~=\s*(\d+)$", r"==\1.*", version.replace("~>", "~="))
    allowed = SpecifierSet(re.sub(r"^=?\s*(?=\d)", "==", specifier))
    tag = [tag for tag in release_tags(repository) if Version(tag) in allowed][-1]
    return Module(repository, tag, registry[4] or ".")


def calls_in(text: str) -> Iterator[tuple[re.Match[str], str, str]]:
    for block in _MODULE.finditer(text):
        if source := _SOURCE.search(block[0]):
            version = _VERSION.search(block[0])
            yield block, source[1], version[1] if version else ""


class MirroredModules:
    def __init__(self, work: Path) -> None:
        self._work = work
        self.unpacked = cache(self._unpack)

    def _unpack(self, repository: Path, tag: str) -> Path:
        folder = self._work / f"{abs(hash(repository))}-{tag}"
        folder.mkdir()
        archive = subprocess.check_output(["git", "--git-dir", repository, "archive", tag, "*.tf"])
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        return folder

    def made_local(self, folder: Path) -> Path:
        """Point the remote calls of a module, at any depth, at unpacked copies."""
        for file in folder.glob("*.tf"):
            text = file.read_text()
            for block, source, version in calls_in(text):
                if source.startswith("."):
                    self.made_local((folder / source).resolve())
                    continue
                path = os.path.relpath(self.folder_of(located(source, version)), folder)
                local = _SOURCE.sub(f'  source = "./{path}"\n', _VERSION.sub("", block[0]))
                text = text.replace(block[0], local)
            file.write_text(text)
        return folder

    def folder_of(self, module: Module) -> Path:
        return self.made_local(self.unpacked(module.repository, module.tag) / module.subfolder)
