"""The commands of containers in Kubernetes objects."""

from collections.abc import Iterator

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Context, Job, Run, run_words
from tracker.readers.scripts.hosts.text import substituted
from tracker.readers.scripts.pins.versions import image_pins
from tracker.readers.strings import literal
from tracker.readers.yaml_nodes import Fields, items, mappings, members, walk


def container_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    for holder in (members(node) for document in file.documents for node in walk(document)):
        for container in mappings(holder.get("initContainers")) + mappings(
            holder.get("containers")
        ):
            if container.get("command") or container.get("args"):
                yield [_run(file, container)]


def _run(file: HostFile, container: Fields) -> Run:
    environment = {
        each.text("name") or "": file.text(each.get("value"))
        for each in mappings(container.get("env"))
    }
    words = [
        substituted(file.script(word), r"\$\((\w+)\)", lambda found: environment.get(found[1]))
        for word in items(container.get("command")) + items(container.get("args"))
    ]
    pins = image_pins(literal(file.text(container.get("image"))))
    return run_words(words, Context(environment, pins))
