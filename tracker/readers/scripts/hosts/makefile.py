"""Makefiles, read line by line as make reads them.

tree-sitter-make loses whole recipes and assignments where `$(shell …)` or `$(foreach …)` holds
brackets, quotes or further lines, which is where commands are.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.hosts.make_expansion import Expansion, references
from tracker.readers.scripts.hosts.steps import Context, Include, Job, Run, language_of
from tracker.readers.scripts.hosts.text import between, joined_by, made_up, part, substituted
from tracker.readers.scripts.hosts.variables import Branches, Variables
from tracker.readers.source import Place

_LINE = r"(?:\\.|\\\n|[^\n])+"
_ASSIGNMENT = r"\s*((?:(?:export|override|private)\s+)*)([^\s:=#]+?)\s*(:{1,3}=|[?+!]?=)[ \t]*"
_DEFINE = r"\s*(?:(?:export|override)\s+)*define\s+([^\s:=+?]+)"
_PREFIXES = r"(?m)(?<!\\\n)^[ \t]*[@+-][@+ \t-]*"
_MOST_INCLUDES = 100


@dataclass
class _Rule:
    targets: list[str]
    lines: list[Place] = field(default_factory=list)


def make_jobs(file: HostFile, caller: Context) -> Iterator[Job]:
    branches = Branches()
    for _ in branches:
        makefile = _Makefile(file, branches)
        yield [Include(each.path) for each in makefile.files[1:]]
        yield from makefile.jobs(Context(pins=caller.pins, folders=file.folders))


class _Makefile:
    def __init__(self, file: HostFile, branches: Branches) -> None:
        self.files = [file]
        self._branches = branches
        self._expansion = Expansion(branches, self._mark_read)
        self._values: dict[str, list[list[Place]]] = {}
        """The alternatives for each variable, each of which is the parts that `+=` has joined."""
        self._conditional: set[str] = set()
        self._lines_of: dict[str, list[tuple[HostFile, Place]]] = defaultdict(list)
        self._of_target: dict[str, dict[str, Place]] = defaultdict(dict)
        self._exported: set[str] = set()
        self._rules: list[_Rule] = []
        self._with_commands: list[Place] = []
        self._read(file)

    def jobs(self, context: Context) -> Iterator[Job]:
        shared = self._variables()
        language = language_of(shared.get("SHELL").text) or "shell"
        targets = {target for rule in self._rules for target in rule.targets}
        exports_all = "" in self._exported or ".EXPORT_ALL_VARIABLES" in targets
        for rule in self._rules:
            own = {n: v for name in rule.targets for n, v in self._of_target[name].items()}
            variables = self._expansion.variables({**shared.written, **own}) if own else shared
            exported = (n for n in variables.written if exports_all or n in self._exported)
            running = Context(
                {n: variables.get(n) for n in exported}, context.pins, context.folders
            )
            lines = [substituted(variables.expand(n), _PREFIXES, lambda _: "") for n in rule.lines]
            if lines and ".ONESHELL" in targets:
                lines = [joined_by("\n", lines)]
            if language == "powershell":
                lines = [substituted(line, r"\\\n", lambda _: " ") for line in lines]
            yield [Run(line, language, running) for line in lines]
        for text in self._with_commands:
            shared.expand(text)
        yield from ([Run(command, language, context)] for command in self._expansion.commands)

    def _variables(self) -> Variables:
        return self._expansion.variables({name: self._value(name) for name in self._values})

    def _value(self, name: str) -> Place:
        parts = self._branches.pick(self._values[name])
        return parts[0] if len(parts) == 1 else joined_by(" ", parts)

    def _read(self, file: HostFile) -> None:
        lines = (Place(file.source, *m.span()) for m in re.finditer(_LINE, file.source.text))
        rule, depth = None, 0
        for line in lines:
            if rule and line.text.startswith("\t"):
                file.mark_read(line)
                rule.lines.append(substituted(line, r"(?m)^\t", lambda _: ""))
                continue
            text = _without_comment(line)
            word = next(iter(re.findall(r"[^\s(]+", text.text)), "")
            if word in ("ifeq", "ifneq", "ifdef", "ifndef", "else", "endif", ""):
                depth += word.startswith("if") - (word == "endif")
            elif defined := re.match(_DEFINE, text.text):
                body = _until_endef(line, lines)
                self._lines_of[defined[1]].append((file, body))
                self._assign(defined[1], "=", body, is_conditional=depth > 0)
                continue
            else:
                rule = self._statement(file, line, text, is_conditional=depth > 0)
            if "$(shell" in text.text or "${shell" in text.text:
                file.mark_read(line)
                self._with_commands.append(text)

    def _statement(
        self, file: HostFile, line: Place, text: Place, *, is_conditional: bool
    ) -> _Rule | None:
        """Return the rule that it starts, if any."""
        if found := re.match(_ASSIGNMENT, text.text):
            self._exported.update([found[2]] if "export" in found[1] else ())
            self._lines_of[found[2]].append((file, line))
            self._assign(found[2], found[3], part(text, found.end()), is_conditional=is_conditional)
            if found[3] == "!=":
                file.mark_read(line)
            return None
        word, *rest = text.text.split()
        if word == "export":
            self._exported.update(rest or [""])
        elif word in ("include", "-include", "sinclude"):
            self._include(self._variables().expand(text).text.split()[1:])
        elif (colon := _outside_references(text).find(":")) >= 0:
            return self._rule(file, line, text, colon)
        return None

    def _rule(self, file: HostFile, line: Place, text: Place, colon: int) -> _Rule | None:
        rule, after = _Rule(text.text[:colon].split()), part(text, colon + 1)
        if found := re.match(_ASSIGNMENT, after.text):
            self._exported.update([found[2]] if "export" in found[1] else ())
            self._lines_of[found[2]].append((file, line))
            parts = [self._value(found[2])] if found[2] in self._values else []
            if found[3] != "?=" or not parts:
                parts = [*parts, part(after, found.end())][0 if found[3] == "+=" else -1 :]
            for target in rule.targets:
                self._of_target[target][found[2]] = joined_by(" ", parts)
            return None
        if (semicolon := _outside_references(after).find(";")) >= 0:
            file.mark_read(line)
            rule.lines.append(part(after, semicolon + 1))
        self._rules.append(rule)
        return rule

    def _assign(self, name: str, operator: str, value: Place, *, is_conditional: bool) -> None:
        earlier = self._values.get(name, [])
        if operator == "!=":
            value = between("$(shell ", value, ")")
            self._with_commands.append(value)
        elif operator.startswith(":"):
            itself = rf"\$[({{]{re.escape(name)}[)}}]"
            value = substituted(value, itself, lambda _: self._value(name) if earlier else "")
        if operator == "+=":
            self._values[name] = [[*parts, value] for parts in earlier or [[]]]
        elif operator != "?=" or not earlier or name in self._conditional:
            keeps_earlier = is_conditional or operator == "?="
            self._values[name] = [*(earlier if keeps_earlier else []), [value]]
        if is_conditional and not earlier:
            self._conditional.add(name)
        elif not is_conditional:
            self._conditional.discard(name)

    def _include(self, names: list[str]) -> None:
        main = self.files[0]
        for name in names:
            path = main.files.find(name, main.folders)
            if path and main.files[path] not in self.files and len(self.files) < _MOST_INCLUDES:
                self.files.append(main.files[path])
                self._read(main.files[path])

    def _mark_read(self, variable: str) -> None:
        for file, line in self._lines_of.get(variable, ()):
            file.mark_read(line)


def _without_comment(line: Place) -> Place:
    """With its further lines joined, as make does outside a recipe."""
    text = substituted(line, r"[ \t]*\\\n\s*", lambda _: " ")
    comment = re.search(r"(?<!\\)#", _outside_references(text)) if "#" in text.text else None
    return part(text, 0, len(text.text[: comment.start()].rstrip())) if comment else text


def _outside_references(text: Place) -> str:
    """The text, with a `$` for each character of a reference."""
    characters = list(text.text)
    for start, end, _ in references(text):
        characters[start:end] = "$" * (end - start)
    return "".join(characters)


def _until_endef(opening: Place, lines: Iterator[Place]) -> Place:
    body, depth = [], 1
    for line in lines:
        depth += bool(re.match(_DEFINE, line.text)) - bool(re.match(r"\s*endef\b", line.text))
        if not depth:
            break
        body.append(line)
    return Place(opening.source, body[0].start, body[-1].end) if body else made_up("")
