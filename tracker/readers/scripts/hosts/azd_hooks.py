"""The hooks in the Azure Developer CLI's azure.yaml."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Context, Job, Run, language_of
from tracker.readers.yaml_nodes import Fields, mappings, members, walk


def is_azd_project(path: Path) -> bool:
    return bool(re.fullmatch(r"azure\.(?:hooks\.)?ya?ml", path.name))


def azd_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    """A hook that names a script file needs no step, since that file is read anyway."""
    context = Context(pins=caller.pins, folders=file.folders)
    for holder in walk(file.documents[0]):
        for listed in members(members(holder).get("hooks")).values():
            for hook in mappings(listed):
                yield list(_runs(file, hook, "sh", context))
                for system, shell in (("posix", "sh"), ("windows", "pwsh")):
                    for override in mappings(hook.get(system)):
                        yield list(_runs(file, override, shell, context))


def _runs(file: HostFile, hook: Fields, shell: str, context: Context) -> Iterator[Run]:
    language = language_of(hook.text("kind") or hook.text("shell") or shell)
    if language and hook.get("run"):
        yield Run(file.script(hook.get("run")), language, context)
