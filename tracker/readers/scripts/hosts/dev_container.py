"""A dev container: its image or Dockerfile, its features, and the commands that set it up."""

import re
from collections.abc import Iterator

from tracker.readers import jsonc
from tracker.readers.base import BadFile
from tracker.readers.jsonc import Json, JsonArray, JsonObject
from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.steps import Call, Context, Install, Job, Run, Step, run_words
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT, json_string, substituted
from tracker.readers.scripts.pins.versions import AZ, image_pins, version_pin
from tracker.readers.source import Place
from tracker.readers.strings import literal

_CLI_FEATURE = r"(?:^|/)azure-cli(?:[:@]|$)"
_COMMANDS = ("onCreate", "updateContent", "postCreate", "postStart", "postAttach")


def dev_container_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    try:
        top = jsonc.parse(file.source).value
    except BadFile:
        return
    if isinstance(top, JsonObject):
        yield [*_machine(file, top), *_commands(file, top)]


def _machine(file: HostFile, top: JsonObject) -> Iterator[Step]:
    yield Install(image_pins(literal(_texts(file, top).get("image", UNKNOWN_TEXT))))
    # With Compose, the service is nearly always built from the Dockerfile beside it.
    beside = "Dockerfile" if "dockerComposeFile" in top else ""
    named = jsonc.get(top, "build", "dockerfile") or top.get("dockerFile") or beside
    if path := file.files.find(str(named), file.folders[:1]):
        yield Call(path, Context(inputs=_texts(file, jsonc.get(top, "build", "args"))))
    features = top.get("features")
    for name, given in features.items() if isinstance(features, JsonObject) else ():
        if re.search(_CLI_FEATURE, name):
            version = _texts(file, given).get("version") or _texts(file, features).get(name)
            yield Install({AZ: version_pin(literal(version or UNKNOWN_TEXT))})


def _commands(file: HostFile, top: JsonObject) -> Iterator[Run]:
    environment = _texts(file, top.get("containerEnv")) | _texts(file, top.get("remoteEnv"))
    context = Context(environment, folders=file.folders[1:] + file.folders[:1])
    for key in (f"{name}Command" for name in _COMMANDS):
        several = top.get(key)
        holder, names = (several, [*several]) if isinstance(several, JsonObject) else (top, [key])
        for name in filter(holder.__contains__, names):
            file.mark_read(jsonc.value_place(file.source, holder, name))
            if isinstance(words := holder[name], JsonArray):
                places = (Place(file.source, *offsets) for offsets in words.offsets)
                yield run_words(list(map(json_string, places)), context)
            elif code := _texts(file, holder).get(name):
                yield Run(code, "shell", context)


def _texts(file: HostFile, holder: Json) -> dict[str, Place]:
    """The strings in an object. What the editor fills in, such as `${localEnv:X}`, is unknown."""
    if not isinstance(holder, JsonObject):
        return {}
    strings = (name for name, value in holder.items() if isinstance(value, str))
    texts = {name: json_string(jsonc.value_place(file.source, holder, name)) for name in strings}
    pattern = r"\$\{(?:local|container|env:)[^{}]*\}"
    return {name: substituted(t, pattern, lambda _: UNKNOWN_TEXT) for name, t in texts.items()}
