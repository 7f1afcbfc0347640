"""Scripts in files of their own."""

from collections.abc import Iterator
from dataclasses import replace

from tracker.readers.file_kinds.code_files import POWERSHELL_SUFFIXES, SHELL_SUFFIXES
from tracker.readers.scripts.commands import Language
from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Context, Job, Run, language_of
from tracker.readers.scripts.hosts.text import whole


def language_of_file(name: str, text: str) -> Language | None:
    """The first line decides, since the program that it names is the one that runs."""
    if text.startswith("#!") and (language := language_of(text[2:200].partition("\n")[0])):
        return language
    if name.lower().endswith(POWERSHELL_SUFFIXES):
        return "powershell"
    return "shell" if name.lower().endswith(SHELL_SUFFIXES) else None


def script_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    if language := language_of_file(file.path.name, file.source.text):
        file.mark_read(whole(file.source))
        context = replace(caller, folders=tuple(dict.fromkeys(caller.folders + file.folders)))
        yield [Run(whole(file.source), language, context)]
