"""Azure Pipelines, and its templates of stages, jobs and steps."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tracker.readers.scripts.commands import ClientPins, Language
from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.pipeline_variables import (
    Template,
    as_environment,
    fields,
    macros,
    sequence,
)
from tracker.readers.scripts.hosts.steps import Call, Context, Job, Run, Step
from tracker.readers.scripts.hosts.text import UNKNOWN_TEXT, place_of
from tracker.readers.scripts.hosts.variables import Branches, Variables
from tracker.readers.scripts.pins.versions import AZ_POWERSHELL, PinChanges, image_pins, version_pin
from tracker.readers.scripts.usages import script_arguments
from tracker.readers.source import Place
from tracker.readers.strings import literal, text_of
from tracker.readers.yaml_nodes import Fields, Node, Text, items, mappings, members, walk

_SHORTCUTS: dict[str, Language | None] = {
    "bash": "shell",
    "pwsh": "powershell",
    "powershell": "powershell",
    "script": None,
}
# A task's language, and its inputs for a script, a script's path, and the choice between them.
_TASKS: dict[str, tuple[Language | None, str, str, str]] = {
    "azurecli": (None, "inlinescript", "scriptpath", "scriptlocation"),
    "azurepowershell": ("powershell", "inline", "scriptpath", "scripttype"),
    "bash": ("shell", "script", "filepath", "targettype"),
    "powershell": ("powershell", "script", "filepath", "targettype"),
    "cmdline": (None, "script", "", ""),
    "shellscript": ("shell", "", "scriptpath", ""),
}
_ARGUMENTS = ("arguments", "scriptarguments", "args")
_SCRIPT_TYPES: dict[str, Language] = {"bash": "shell", "ps": "powershell", "pscore": "powershell"}
_SETS_VARIABLE = r"(?i)task\.setvariable +[^\]\n]*?variable=([\w.-]+)"


def is_azure_pipeline(top: Fields) -> bool:
    lists = (mappings(top.get(key)) for key in ("stages", "jobs", "steps"))
    return any(lists) or bool(top.get("extends", "template"))


def pipeline_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    """The context's `environment` has the caller's variables, by their names in lower case."""
    branches = Branches()
    for _ in branches:
        template = Template(file, caller.inputs, branches)
        yield from _Pipeline(template).jobs(file.documents[0], caller, on_windows=False)


class _Pipeline:
    def __init__(self, template: Template) -> None:
        self._template = template
        self._file = template.file

    def jobs(self, node: Node, context: Context, *, on_windows: bool) -> Iterator[Job]:
        """Those of a pipeline, a stage or a job, each of which can set variables and a pool."""
        level = fields(node)
        variables = self._template.variables(level.get("variables"), context.environment)
        rows = members(fields(level.get("strategy")).get("matrix")).values()
        for row in [self._template.variables(row, variables) for row in rows] or [variables]:
            inner = replace(context, environment=row)
            if "container" in level:
                inner = replace(inner, pins=self._container(level["container"], inner))
            if "pool" in level:
                pool = (self._text(n, inner).text for n in walk(level["pool"]))
                on_windows = bool(re.search(r"(?i)windows|\bwin|vs20", " ".join(pool)))
            yield from self._contents(level, inner, on_windows=on_windows)

    def _contents(
        self, level: dict[str, Node], context: Context, *, on_windows: bool
    ) -> Iterator[Job]:
        yield list(self._call(level, context))
        for child in (n for key in ("stages", "jobs", "extends") for n in sequence(level.get(key))):
            yield from self.jobs(child, context, on_windows=on_windows)
        # A deployment job has its steps under its strategy, and a template may take some as input.
        holders = [
            n for key in ("strategy", "parameters") if key in level for n in walk(level[key])
        ]
        for held in (level, *(members(n) for n in holders)):
            for key, steps in held.items():
                if key.lower().endswith("steps"):
                    yield list(self._steps(steps, context, on_windows=on_windows))
        for key in ("stages", "jobs"):
            for child in sequence(fields(level.get("parameters")).get(key)):
                yield from self.jobs(child, context, on_windows=on_windows)

    def _steps(self, steps: Node, context: Context, *, on_windows: bool) -> Iterator[Step]:
        for step in map(fields, sequence(steps)):
            yield from self._call(step, context)
            for key, given in fields(step.get("parameters")).items():
                if key.lower().endswith("steps"):
                    yield from self._steps(given, context, on_windows=on_windows)
            for found in self._step(step, context, None if on_windows else "shell"):
                yield found
                names = re.findall(_SETS_VARIABLE, found.code.text) if type(found) is Run else []
                changed = dict.fromkeys(map(str.lower, names), UNKNOWN_TEXT)
                context = replace(context, environment={**context.environment, **changed})

    def _step(
        self, step: dict[str, Node], context: Context, agents_shell: Language | None
    ) -> Iterator[Run | Call]:
        """On Windows the agent's own shell is cmd, which is not read."""
        for key, language in _SHORTCUTS.items():
            if isinstance(step.get(key), Text) and (language := language or agents_shell):
                yield Run(self._script(step[key], context), language, self._running(step, context))
        task = self._text(step.get("task"), context).text.partition("@")[0].lower()
        if task not in _TASKS:
            return
        language, inline, path, choice = _TASKS[task]
        given = {name.lower(): value for name, value in fields(step.get("inputs")).items()}
        if task == "azurecli" and "scripttype" in given:
            language = _SCRIPT_TYPES.get(self._text(given["scripttype"], context).text.lower())
        else:
            language = language or agents_shell
        running, pins = self._running(step | given, context), self._own_pins(given, context)
        chosen = self._text(given.get(choice), context).text.lower()
        if language and (task == "azurecli" or "inline" not in chosen):
            line = self._text(next((given[k] for k in _ARGUMENTS if k in given), None), context)
            words = script_arguments(text_of(literal(line)), line, language)
            numbered = {number: place_of(word) for number, word in words.items()}
            running = replace(running, environment={**running.environment, **numbered})
        if inline in given and "path" not in chosen and language:
            yield Run(self._script(given[inline], context), language, running, pins)
        written = self._text(given.get(path), context).text
        if "inline" not in chosen and (file := self._file.files.find(written, running.folders)):
            yield Call(file, running, pins)

    def _running(self, step: dict[str, Node], context: Context) -> Context:
        added = {name: self._text(v, context) for name, v in fields(step.get("env")).items()}
        folders = self._file.folders[::-1]
        written = self._text(step.get("workingDirectory") or step.get("workingdirectory"), context)
        folder = self._file.files.find_folder(written.text, folders)
        environment = as_environment(context.environment) | added
        return Context(environment, context.pins, (folder, *folders) if folder else folders)

    def _own_pins(self, given: dict[str, Node], context: Context) -> PinChanges:
        kind = given.get("azurepowershellversion") or given.get("targetazureps")
        version = given.get("preferredazurepowershellversion") or given.get("customtargetazureps")
        if not kind and not version:
            return {}
        if kind and self._text(kind, context).text.lower() != "otherversion":
            version = kind  # It is `LatestVersion`, or the number itself.
        return {AZ_POWERSHELL: version_pin(literal(self._text(version, context)))}

    def _container(self, node: Node, context: Context) -> ClientPins:
        image = self._text(fields(node).get("image", node), context)
        for listed in map(fields, items(self._file.documents[0].get("resources", "containers"))):
            if self._text(listed.get("container"), context).text == image.text:
                return image_pins(literal(self._text(listed.get("image"), context)))
        return image_pins(literal(image))

    def _call(self, holder: dict[str, Node], context: Context) -> Iterator[Call]:
        if path := self._template.named_by(holder, context.environment):
            inputs = self._template.arguments(holder, context.environment)
            yield Call(path, replace(context, inputs=inputs))

    def _script(self, node: Node, context: Context) -> Place:
        self._file.script(node)
        return self._text(node, context)

    def _text(self, node: Node | None, context: Context) -> Place:
        text = self._template.text(node, context.environment)
        return Variables(context.environment, macros).expand(text)
