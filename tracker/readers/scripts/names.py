"""Which hosts have each other's names in their text, and so may run each other."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path

from tracker.readers.file_kinds.script_hosts import WORD, called_as, format_of
from tracker.readers.scripts.hosts.files import HostFiles
from tracker.readers.scripts.pins.listed import requirements_pins

_TEXTS_KEPT = 256
_PIPELINES = (".github/workflows/*.y*ml", ".gitlab-ci.yml", "azure-pipelines.y*ml")
_INSTALLS_RELEASE = (
    r"""azure[-_]cli(?<![\w/.-]azure.cli)(?:\[\S*)?["' ]*(?:[=<>~@$\d]|-[\d$])|/azure-cli[-_][\d$]"""
    r"|(?:azure-cli|\.azurecli)\s.*(?:--version|-v )"
    r"|(?:install|save)-(?:module|psresource)\b.{0,80}\baz\b"
)


class Names:
    def __init__(self, files: HostFiles, scanned: Sequence[Path]) -> None:
        self._files = files
        self._scanned = scanned
        self._names_in = lru_cache(_TEXTS_KEPT)(self._find_names)
        self.may_install = lru_cache(_TEXTS_KEPT)(self._may_install)
        """Whether a script may install a given release, itself or through a file that it names."""

    def naming(self, path: Path) -> list[Path]:
        return [other for other in self._naming.get(called_as(path), ()) if other != path]

    def names_script(self, text: str) -> bool:
        return any(format_of(name) == "script" for name in self._names_in(text))

    def installs(self, path: Path) -> bool:
        return self.may_install(self._files[path].source.text)

    def _may_install(self, text: str) -> bool:
        return _has_install(text) or not self._installers.isdisjoint(self._names_in(text))

    def _find_names(self, text: str) -> set[str]:
        return self._all.intersection(re.findall(WORD, text))

    @cached_property
    def _hosts(self) -> list[Path]:
        """With the pipelines at the top of the repository, where only a folder in it is scanned."""
        tree = self._files.tree
        tops = (top for top in map(Path, tree.bounds) if top not in tree.paths)
        pipelines = (path for top in tops for pattern in _PIPELINES for path in top.glob(pattern))
        return sorted({*self._scanned, *filter(tree.mentions_azure, pipelines)})

    @cached_property
    def _all(self) -> set[str]:
        return set(map(called_as, self._hosts)) | self._requirements

    @cached_property
    def _requirements(self) -> set[str]:
        lists = self._files.tree.about_azure(".txt")
        return {called_as(path) for path in lists if requirements_pins(self._files.source_of(path))}

    @cached_property
    def _naming(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        for path in self._hosts:
            for name in self._names_in(self._files.source_of(path).text):
                found[name].append(path)
        return found

    @cached_property
    def _installers(self) -> set[str]:
        pending = [path for path in self._hosts if _has_install(self._files.source_of(path).text)]
        pending += (path for name in self._requirements for path in self._naming.get(name, ()))
        found = set(self._requirements)
        while pending:
            if (name := called_as(path := pending.pop())) not in found:
                found.add(name)
                pending += self.naming(path)
        return found


def _has_install(text: str) -> bool:
    return bool(re.search(_INSTALLS_RELEASE, text.lower()))
