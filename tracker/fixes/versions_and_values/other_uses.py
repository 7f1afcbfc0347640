"""Checking that a literal in a variable or parameter reaches nothing but the settings that are known.

The readers say where each setting's value is written, but not what else reads that variable: a
name, a tag, an output, or code that is switched off. So its name is followed through the text.
"""

import re
from collections.abc import Iterable, Iterator

from tracker.fixes.versions_and_values.files import File, NeedsPerson, file_named, files_in_scope
from tracker.model.spans import Span
from tracker.model.usage import Location
from tracker.readers.tree import Tree

Extent = tuple[str, int, int]
"""A file's name, and a start and an end in it."""

# An interpolation may hold strings in the same quotes.
_STRING = r"Q(?:\$\{(?:[^{}Q\n]|Q[^Q\n]*+Q)*+\}|[^Q\\\n]|\\.)*+Q"
_TEXT_OR_COMMENT = re.compile(
    "|".join(
        ["'''.*?'''", *(_STRING.replace("Q", q) for q in "'\""), r"(?://|#)[^\n]*+|/\*.*?\*/"]
    ),
    re.DOTALL,
)
_HOLDS_CODE = re.compile(r"""["'].*\$\{|"\[""", re.DOTALL)
_BINDING = re.compile(
    r"""(?:\b(?:param|var|const|let)\s+(\w+)[^=\n]*=|([\w-]+)["']?\s*(?::=|[:=]))\s*$"""
)
_REFERENCE_START = re.compile(r"""(?:"\[)?(?:\w+\(')?[\w.?!]*$""")
_REFERENCE_END = re.compile(r"""(?:'\))?(?:\]")?[ \t]*(?:[,;}\n]|$)""")
_STRING_SO_FAR = re.compile(r"""['"](?:[\w./-]+@)?$""")
_WRAPPERS = ("default", "defaultvalue", "value")
_RESTRICTS = re.compile(r"""@allowed|allowedValues|\bvalidation\s*\{|'\s*\|\s*'""", re.IGNORECASE)


def extents_of(at: Location, tree: Tree) -> Iterator[Extent]:
    """Yield the text at a location. In a downloaded module, that is the team's call of it."""
    if at.via:
        file = file_named(at.via.file, tree)
        for start, body in file.objects.bodies.items():
            if file.text.startswith("module", start) and start <= file.start(at.via) < body.end:
                yield file.name, start, body.end
    elif at.span:
        yield at.span.file, *file_named(at.span.file, tree).source.offsets(at.span)


def refuse_other_uses(span: Span, new: str, known: Iterable[Extent], tree: Tree) -> None:
    """Raise NeedsPerson unless the literal is read only inside `known`, and may become `new`."""
    known = list(known)
    home = file_named(span.file, tree)
    start = home.source.offsets(span)[0]
    if _is_inside((home.name, start), known):
        return
    names = {home.name, *(name for name, _, _ in known)}
    files = {
        f.name: f for name in sorted(names) for f in files_in_scope(file_named(name, tree), tree)
    }
    code = {file: without_prose(file.text) for file in files.values()}
    pending, seen = [_bound_name(home, _literal_start(home.text, start))], set()
    while pending:
        name = pending.pop()
        if name is None:
            raise NeedsPerson("it is part of a larger value, which may have other uses")
        if name in seen:
            continue
        seen.add(name)
        declarations = [each for file in code for each in _declarations(file, name)]
        for file_name, first, last in declarations:
            text = files[file_name].text[first:last]
            if _RESTRICTS.search(text) and not re.search(f"""['"]{re.escape(new)}['"]""", text):
                raise NeedsPerson(f"the allowed values of {name} do not include {new}")
        mentions = [(file, at) for file in code for at in _mentions(file, code[file], name)]
        if not mentions:
            raise NeedsPerson(f"it also goes to {name}")
        for file, at in mentions:
            if _is_inside((file.name, at), [*known, *declarations]):
                continue
            if (passed_to := _passed_to(file, at, at + len(name))) is None:
                line = file.source.position(at)[0]
                raise NeedsPerson(f"{name} is also used at {file.name}:{line}")
            pending.append(passed_to)


def _literal_start(text: str, start: int) -> int:
    """An API version may be only the end of its string, as in `"type@version"`."""
    found = _STRING_SO_FAR.search(text, text.rfind("\n", 0, start) + 1, start)
    return found.start() if found else start


def _is_inside(place: tuple[str, int], extents: Iterable[Extent]) -> bool:
    return any(place[0] == file and start <= place[1] < end for file, start, end in extents)


def without_prose(text: str) -> str:
    """Blank out comments, and strings that hold no expression. Offsets stay the same."""

    def blank(found: re.Match[str]) -> str:
        return found[0] if _HOLDS_CODE.match(found[0]) else " " * len(found[0])

    return _TEXT_OR_COMMENT.sub(blank, text)


def _mentions(file: File, code: str, name: str) -> Iterator[int]:
    word = re.escape(name)
    if file.name.endswith((".json", ".jsonc")):
        pattern = rf"(?i)(?:[(\[]\s*'|\.)({word})(?![\w-])"
    elif file.name.endswith((".tf", ".tofu", ".tfvars", ".hcl")):
        pattern = rf"\.({word})(?![\w-])"
    else:
        # A name before `?` … `:` is a value, and any other before `:` or `=` is being given one.
        pattern = rf"(?<!\w)(?<!param )(?<!var )((?<=\? ){word}|{word}(?!\s*(?::|=(?!=))))(?!\w)"
    yield from (found.start(1) for found in re.finditer(pattern, code))
    by_key = rf"""(?:\[\??|lookup\([^()\n]*,\s*)["']({word})["']"""
    if not file.name.endswith((".json", ".jsonc")):
        yield from (found.start(1) for found in re.finditer(by_key, file.text))


def _passed_to(file: File, start: int, end: int) -> str | None:
    """Return the variable, parameter or member whose whole value a mention is."""
    line_start = file.text.rfind("\n", 0, start) + 1
    reference = _REFERENCE_START.search(file.text, line_start, start)
    if reference is None or not _REFERENCE_END.match(file.text, end):
        return None
    if file.text.startswith("output ", line_start):
        return None
    return _bound_name(file, reference.start())


def _bound_name(file: File, value_start: int) -> str | None:
    """Return the name that is given the value which starts here."""
    found = _BINDING.search(file.text, file.text.rfind("\n", 0, value_start) + 1, value_start)
    name = found and (found[1] or found[2])
    if name is None or name.lower() not in _WRAPPERS:
        return name
    objects = file.objects
    holder = next(
        (m.holder for m in objects.members.values() if m.value_start == value_start), None
    )
    if holder and holder.syntax == "json" and holder.owner:
        return holder.owner.name
    header = next((start for start, body in objects.bodies.items() if body is holder), None)
    if holder is None or header is None:
        return name
    variable = re.match(r'variable\s+"?([\w-]+)', file.text[header : holder.start])
    return variable[1] if variable else None


def _declarations(file: File, name: str) -> Iterator[Extent]:
    """Yield the declarations of a parameter or an input variable, with what restricts its values."""
    text, word = file.text, re.escape(name)
    if file.name.endswith(".bicep"):
        for found in re.finditer(rf"(?m)^param {word} [^=\n]*", text):
            before = list(re.finditer(r"(?m)^(?:[a-z].*|\})$", text[: found.start()]))
            yield file.name, before[-1].end() if before else 0, found.end()
    elif file.name.endswith((".tf", ".tofu")):
        for found in re.finditer(rf'(?m)^variable\s+"?{word}(?![\w-])', text):
            if body := file.objects.bodies.get(found.start()):
                yield file.name, body.start, body.end
    elif file.name.endswith((".json", ".jsonc")):
        for member in file.objects.members.values():
            if member.name.lower() == name.lower() and member.value and member.value.get("type"):
                yield file.name, member.start, member.end
