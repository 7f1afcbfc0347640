"""The releases of Az and its modules that a script, a manifest or a function app asks for."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from tracker.model.releases import Bound, Comparison, Pin, release_order
from tracker.model.spans import Origin
from tracker.readers.literals import origin_of
from tracker.readers.scripts.commands import ClientPins, Command
from tracker.readers.scripts.pins.versions import distinct_pins
from tracker.readers.scripts.powershell.evaluator import data_of
from tracker.readers.scripts.powershell.operations import items_of
from tracker.readers.scripts.powershell.parameters import Parameters
from tracker.readers.source import Source
from tracker.readers.strings import text_of
from tracker.readers.values import Object, Value, options

TOOL = "az-powershell"

_MODULE = re.compile(r"(?i)az(\.[\w.]+)?")
_BY_NAME = ("import-module", "ipmo", "install-module", "save-module", "update-module")
_RESOURCES = ("install-psresource", "save-psresource", "update-psresource")
_SWITCHES = ("force", "allowclobber", "verbose", "global", "trustrepository", "acceptlicense")
_VERSION = re.compile(r"(\d{1,4}(?:\.\d{1,5}){0,2})(?:\.\d+|(\.\*)+|(-[a-z][\w.]*))?")
_INTERVAL = re.compile(r"([\[(]) *([^, ]*) *(?:(,) *([^, ]*) *)?([\])])")

_Named = tuple[Value, Pin | None]


def module_pins(commands: Iterable[Command]) -> ClientPins:
    """Those of `#Requires`, and of the commands that install or import a module."""
    return _by_module(named for command in commands for named in _asked_by(command))


def data_file_pins(source: Source) -> ClientPins:
    """Those in a module manifest's `RequiredModules`, or in a function app's `requirements.psd1`."""
    data = data_of(source)
    if not isinstance(data, Object):
        return {}
    if required := data.fields.get("requiredmodules"):
        return _by_module(_specified(required.value))
    return _by_module(_by_key(data)) if source.name.lower().endswith("requirements.psd1") else {}


def pin_of(module: str | None, own: ClientPins, given: ClientPins) -> tuple[str, Pin | None]:
    """Return the package whose pin applies to a module's cmdlet, and that pin.

    The script's `own` pins come before those `given` by its host, and a module's before that of Az.
    A minimum says least about the release in use, so it comes last.
    """
    found = [
        (package, pin)
        for pins in (own, given)
        for package in dict.fromkeys((module or "", ""))
        for (tool, name), pin in pins.items()
        if tool == TOOL and name.lower() == package.lower()
    ]
    return min(found, key=lambda each: _looseness(each[1]), default=("", None))


def _looseness(pin: Pin) -> int:
    if pin.among:
        return 1
    return 0 if pin.has_upper_end else 2


def _asked_by(command: Command) -> Iterator[_Named]:
    name = command.name.lower()
    if name not in (*_BY_NAME, *_RESOURCES, "#requires", "using"):
        return
    given = Parameters(command.arguments, _SWITCHES)
    if name in ("#requires", "using"):
        yield from _specified(given.value("Mod|ules", position=1))
        return
    yield from _specified(given.value("Fully|QualifiedName"))
    if isinstance(resources := given.value("RequiredResource"), Object):
        yield from _by_key(resources)
    if name in _RESOURCES:
        pin = _range_pin(given.value("Vers|ion"))
    else:
        lowest = given.value("Min|imumVersion", "Vers|ion")
        pin = _pin(given.value("Req|uiredVersion"), lowest, given.value("Max|imumVersion"))
    for names in options(given.value("N|ame", position=0)):
        yield from ((each, pin) for each in items_of(names))


def _specified(modules: Value) -> Iterator[_Named]:
    """PowerShell's module specifications."""
    for each in items_of(modules):
        if isinstance(each, Object):
            keys = ("modulename", "requiredversion", "moduleversion", "maximumversion")
            name, *versions = (field.value if (field := each.fields.get(k)) else None for k in keys)
            yield name, _pin(*versions)


def _by_key(modules: Object) -> Iterator[_Named]:
    for field in modules.fields.values():
        inner = field.value.fields.get("version") if isinstance(field.value, Object) else None
        yield field.name, _range_pin((inner or field).value)


def _pin(exact: Value, lowest: Value, highest: Value) -> Pin | None:
    if exact is not None:
        return _range_pin(exact)
    ends: list[tuple[Comparison, Value]] = [(">=", lowest), ("<=", highest)]
    found = [(_bounds(sign, text_of(end)), end) for sign, end in ends]
    bounds = tuple(bound for each, _ in found for bound in each)
    return (
        Pin(bounds=bounds, origins=_origins(end for each, end in found if each)) if bounds else None
    )


def _range_pin(version: Value) -> Pin | None:
    """A release, a series such as `12.*`, or a NuGet interval, of which the newest is installed."""
    pins = [
        replace(pin, origins=_origins([each]))
        for each in options(version)
        if (pin := _range(text_of(each).strip()))
    ]
    if pins and len(options(version)) > 1:
        return Pin(among=tuple(pins))
    return pins[0] if pins else None


def _range(text: str) -> Pin | None:
    if interval := _INTERVAL.fullmatch(text):
        opening, low, comma, high, closing = interval.groups()
        if comma:
            bounds = _bounds(">=" if opening == "[" else ">", low)
            bounds += _bounds("<=" if closing == "]" else "<", high)
            return Pin(bounds=bounds) if bounds else None
        text = low
    if not (version := _VERSION.fullmatch(text)):
        return None
    if version[2]:
        return Pin(bounds=_bounds(">=", text) + _bounds("<=", text))
    return Pin(_in_full(version[1].split(".")) + (version[3] or ""))


def _bounds(comparison: Comparison, text: str) -> tuple[Bound, ...]:
    if not (version := _VERSION.fullmatch(text)):
        return ()
    numbers = version[1].split(".")
    if version[2] and comparison == "<=":
        return (Bound("<", _in_full([*numbers[:-1], str(int(numbers[-1]) + 1)])),)
    return (Bound(comparison, _in_full(numbers)),)


def _in_full(numbers: Sequence[str]) -> str:
    return ".".join([*numbers, "0", "0"][:3])


def _origins(versions: Iterable[Value]) -> tuple[Origin, ...]:
    return tuple(origin_of(version, text_of(version)) for version in versions)


def _by_module(named: Iterable[_Named]) -> ClientPins:
    """Of several pins the strictest counts, and of several releases the oldest."""
    pins: dict[str, list[Pin]] = defaultdict(list)
    spellings: dict[str, str] = {}
    for name, pin in named:
        if pin and (module := _MODULE.fullmatch(text_of(name))):
            package = f"Az{module[1]}" if module[1] else ""
            pins[spellings.setdefault(package.lower(), package)].append(pin)
    return {
        (TOOL, package): min(distinct_pins(found), key=_strictness)
        for package, found in pins.items()
    }


def _strictness(pin: Pin) -> tuple[object, ...]:
    return _looseness(pin), not pin.exact, release_order(pin.exact or "0")
