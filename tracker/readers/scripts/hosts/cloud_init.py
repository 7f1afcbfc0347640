"""The commands in cloud-init's config."""

import re
from collections.abc import Iterator

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.script_files import language_of_file
from tracker.readers.scripts.hosts.steps import Context, Install, Job, Run, Step, run_words
from tracker.readers.scripts.hosts.text import joined_by, part
from tracker.readers.scripts.pins.versions import AZ, version_pin
from tracker.readers.strings import literal
from tracker.readers.yaml_nodes import Fields, Items, items, mappings


def is_cloud_config(top: Fields) -> bool:
    return any(key in top.entries for key in ("runcmd", "bootcmd", "write_files"))


def cloud_init_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    top = file.documents[0]
    context = Context()
    steps: list[Step] = []
    for package in items(top.get("packages")):
        text = joined_by("=", map(file.text, items(package)))
        if named := re.match("azure-cli=", text.text):
            steps.append(Install({AZ: version_pin(literal(part(text, named.end())))}))
    for key in ("bootcmd", "runcmd"):
        lines = [
            run_words(list(map(file.script, line.items)), context).code
            if isinstance(line, Items)
            else file.script(line)
            for line in items(top.get(key))
        ]
        steps += [Run(joined_by("\n", lines), "shell", context)] if lines else []
    for written in mappings(top.get("write_files")):
        if language := language_of_file(written.text("path") or "", written.text("content") or ""):
            steps.append(Run(file.script(written.get("content")), language, context))
    yield steps
