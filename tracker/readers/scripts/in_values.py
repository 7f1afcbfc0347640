"""Scripts that are values in Terraform, Bicep or ARM."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec.structs import replace

from tracker.model.resource_ids import AZURERM_NAMESPACE
from tracker.model.spans import Origin
from tracker.model.usage import (
    FilesRead,
    Location,
    Observation,
    SensitiveValue,
    Setting,
    Unresolved,
    Usage,
)
from tracker.readers.file_kinds.mentions import mentions_azure
from tracker.readers.literals import Concatenation, first_mark
from tracker.readers.scripts.commands import ClientPins, Language, Script
from tracker.readers.scripts.usages import script_usages
from tracker.readers.source import Place, Source
from tracker.readers.strings import text_of
from tracker.readers.strings.traced_source import TracedSource
from tracker.readers.values import Value, either, options

_FEW_VARIANTS = 4
_CMDLET = re.compile(r"\b[A-Z][a-z]+-Az[A-Z]|^\s*\$\w+ *= ", re.MULTILINE)
_HOSTS = (".tf", ".tofu", ".hcl", ".tfvars", ".bicep", ".bicepparam", ".json", ".jsonc")


def calls_of_script(
    text: Value,
    language: Language | None,
    holder: Place,
    root: str,
    address: str,
    environment: Mapping[str, Value],
    pins: ClientPins,
) -> Iterator[Observation]:
    """Yield the calls of each script that a value may be. With no language, its text decides."""
    given = [text_of(one) for value in environment.values() for one in options(value)]
    for variant in _variants(text):
        if not mentions_azure(" ".join((variant, *given)).encode(errors="replace")):
            continue
        yield SensitiveValue()
        source = TracedSource(variant, holder)
        guess: Language = "powershell" if _CMDLET.search(variant) else "shell"
        script = Script(source, language or guess, environment, pins)
        yield from held_by(address, script_usages(script, root), source.files)
        yield FilesRead(tuple(name for name in source.files if not name.lower().endswith(_HOSTS)))


def environment_of(pairs: Iterable[tuple[Value, Value]]) -> dict[str, Value]:
    values: dict[str, list[Value]] = {}
    for name, value in pairs:
        if isinstance(name, str) and value is not None:
            values.setdefault(str(name), []).append(value)
    return {name: either(each) for name, each in values.items()}


def held_by(
    address: str, found: Iterable[Observation], files: Mapping[str, Source]
) -> Iterator[Observation]:
    """Put calls under the declaration that makes them, and say which places cannot be edited."""

    def located(location: Location) -> Location:
        own = location.address.removeprefix(f"{AZURERM_NAMESPACE}/")
        return replace(location, address=": ".join(filter(None, (address, own))))

    def in_its_file(origin: Origin) -> Origin:
        sources = [files[span.file] for span in origin.spans if span.file in files]
        if not sources or origin.read_only == "computed":
            return origin
        return replace(origin, read_only=next(filter(None, (s.read_only for s in sources)), None))

    def setting_of(setting: Setting) -> Setting:
        origins = tuple(map(in_its_file, setting.origins))
        return replace(setting, location=located(setting.location), origins=origins)

    for item in found:
        if isinstance(item, Usage):
            source = files.get(item.location.file)
            yield replace(
                item,
                location=located(item.location),
                settings=tuple(map(setting_of, item.settings)),
                version_origin=item.version_origin and in_its_file(item.version_origin),
                owned=source is None or source.owned,
            )
        elif isinstance(item, Unresolved):
            detail = item.detail.removeprefix(AZURERM_NAMESPACE).removeprefix("/")
            yield replace(item, location=located(item.location), detail=detail)
        else:
            yield item


def _variants(value: Value) -> Iterator[str]:
    """A few conditions make many scripts, so of many only those with a further part are read."""
    texts = [text_of(one) for one in options(value) if one is not None]
    if len(texts) <= _FEW_VARIANTS:
        yield from texts
        return
    seen: set[str] = set()
    for text, parts in sorted(((text, _parts(text)) for text in texts), key=lambda t: -len(t[1])):
        if not parts <= seen:
            seen |= parts
            yield text


def _parts(text: str) -> set[str]:
    found, pending = set(), [text]
    while pending:
        part = pending.pop()
        made_from = first_mark(part)
        if isinstance(made_from, Concatenation) and made_from.parts:
            pending += made_from.parts
        else:
            found.add(part)
    return found
