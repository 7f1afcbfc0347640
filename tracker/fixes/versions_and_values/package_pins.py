"""The edit of the version at which a package or CAPZ is pinned."""

import re
from collections.abc import Callable, Iterator

from tracker.analysis.scope import Scope
from tracker.fixes.versions_and_values.changes import Changes
from tracker.fixes.versions_and_values.files import File, NeedsPerson, file_named
from tracker.model.releases import Pin, release_order
from tracker.model.spans import Span
from tracker.model.tasks import Edit
from tracker.model.usage import Location
from tracker.readers.tree import Tree

_NUMBER = r"\d+(?:\.\d+)*(?:-?[a-zA-Z][\w.]*)?"
_ONE_VERSION = re.compile(rf"(\^|~=?|===?|=|>=|\[|v|)(\s*)({_NUMBER})(\]?)")
_SERIES = re.compile(r"(==|\^|~|)\d+(\.\d+)?(\.[*x])(?:\.[*x])?")
_INTERVAL = re.compile(rf"(>=?\s*|[\[(])({_NUMBER})(\s*,?\s*(?:<\s*)?)({_NUMBER})(\)?)")
_LOCK_COMMANDS = {
    "package-lock.json": "npm install",
    "npm-shrinkwrap.json": "npm install",
    "yarn.lock": "yarn install",
    "pnpm-lock.yaml": "pnpm install",
    "bun.lock": "bun install",
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock",
    "Pipfile.lock": "pipenv lock",
    "packages.lock.json": "dotnet restore --force-evaluate",
    "gradle.lockfile": "gradle dependencies --write-locks",
}
_WITH_INTERVALS = (
    *("proj", ".props", ".targets", "packages.config"),
    *("pom.xml", ".gradle", ".gradle.kts", "gradle.properties", ".versions.toml"),
)


def pin_edits(scope: Scope, target: str, doubt: str, tree: Tree) -> Iterator[Edit]:
    """Yield an edit for each place that pins the scope's tool. `doubt` makes them unsafe."""
    first = scope.subjects[0]
    usages = [usage for subject in scope.subjects for usage, _ in subject.declarations]
    origins = dict.fromkeys(origin for each in usages if each.pin for origin in each.pin.origins)
    spans = dict.fromkeys(span for each in origins if each.editable for span in each.spans)
    locks = (span.file for each in origins if each.read_only == "generated" for span in each.spans)
    follow_ups = tuple(dict.fromkeys(map(regenerate, locks)))
    summary = f"Change the version of {first.tool} to {target}."
    edits: list[Edit] = []
    for span in spans:
        try:
            edits += _edit(span, target, summary, doubt, follow_ups, tree)
        except NeedsPerson as reason:
            edits.append(reason.edit(Location.of(span), summary, follow_ups))
    yield from edits
    if not edits and first.pin and first.pin.release != target:
        why = "No manifest needs a change" if spans else "No manifest gives a version to change"
        manual = f"Install {first.tool} {target}. {why}."
        yield Edit(usages[0].location, "manual", manual, follow_ups=follow_ups)


def regenerate(lock: str) -> str:
    command = _LOCK_COMMANDS.get(lock.rpartition("/")[2])
    return f"Regenerate {lock}{f' with `{command}`' if command else ''}."


def _edit(
    span: Span, target: str, summary: str, doubt: str, follow_ups: tuple[str, ...], tree: Tree
) -> Iterator[Edit]:
    changes = moved_pin(file_named(span.file, tree), span, target)
    changes.follow_ups[:0] = follow_ups
    changes.doubts += [doubt] if doubt else []
    if changes.replacements:
        yield changes.edit(Location.of(span), summary, tree)


def moved_pin(file: File, span: Span, target: str) -> Changes:
    """Return no replacement if the text starts at `target` already. Raises NeedsPerson."""
    start, end = file.source.offsets(span)
    old = file.text[start:end]
    new = target if re.fullmatch(_NUMBER, old) else moved_range(old, target, _parser(file.name))
    changes = Changes([file.replacing(start, end, new)] if new != old else [])
    if new == old:
        return changes
    if file.name.endswith("go.mod"):
        if release_order(old)[0] != release_order(target)[0]:
            raise NeedsPerson("a new major version has other module paths, in every import too")
        changes.follow_ups.append(f"Update go.sum beside {file.name} with `go mod tidy`.")
    line = file.source.line(span.end_line) + file.source.line(span.end_line + 1)
    if "--hash" in line:
        raise NeedsPerson("the file has hashes, so compile it again")
    return changes


def _parser(file: str) -> Callable[[str], Pin | None]:
    from tracker.readers.packages import ranges

    if file.endswith(("package.json", "pnpm-workspace.yaml")):
        return ranges.npm_range
    if file.lower().endswith((".ps1", ".psm1", ".psd1")):
        return lambda text: ranges.nuget_range(text) or ranges.npm_range(text)  # `12.*`
    # Maven and Gradle write an interval as NuGet does.
    return ranges.nuget_range if file.endswith(_WITH_INTERVALS) else ranges.python_specifier


def moved_range(text: str, target: str, parse: Callable[[str], Pin | None]) -> str:
    """Return a version or a range that starts at `target`, in the style of `text`."""
    major, minor, _, _, _ = release_order(target)
    new = text
    if found := _SERIES.fullmatch(text):
        new = f"{found[1]}{major}{f'.{minor}' if found[2] else ''}{found[3]}"
    elif found := _ONE_VERSION.fullmatch(text):
        # `~=2.1` allows every later 2.x, which `~=2.1.0` does not.
        is_short = found[1] == "~=" and found[3].count(".") == 1
        new = f"{found[1]}{found[2]}{f'{major}.{minor}' if is_short else target}{found[4]}"
    elif found := _INTERVAL.fullmatch(text):
        low, _, between, high, closing = found.groups()
        if release_order(high) <= release_order(target):
            high = f"{major + 1}{'.0' * high.count('.')}"
        low = {"(": "["}.get(low) or re.sub(">=?", ">=", low)
        new = f"{low}{target}{between}{high}{closing}"
    elif re.fullmatch(rf"<=?\s*{_NUMBER}", text):
        forms = (f">={target}{between}<{major + 1}" for between in (",", " "))
        new = next(filter(parse, forms), text)
    pin = parse(new)
    if pin is None or not pin.allows(target) or pin.exact not in (None, target):
        raise NeedsPerson("its range is of a form that is not rewritten")
    return new
