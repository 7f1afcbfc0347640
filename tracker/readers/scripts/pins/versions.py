"""Pins from the text of a version, a requirement or an image."""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from tracker.model.releases import Pin, release_order
from tracker.readers.literals import origin_of
from tracker.readers.scripts.commands import ClientPins
from tracker.readers.strings import substring, text_of
from tracker.readers.values import Value, options

PinChanges = Mapping[tuple[str, str], Pin | None]
"""None stands for the newest release or an unknown one, in place of an earlier pin."""
AZ = ("az", "")
AZ_POWERSHELL = ("az-powershell", "")

# What follows the release is a package's revision or an image's base: `-1~jammy`, `-ubuntu-22.04`.
_RELEASE = r"\s*v?(\d{1,4}\.\d{1,4}\.\d{1,4})(?![\w.])"
_SERIES = r"\s*v?(\d{1,4}\.\d{1,4})(?:\.?\*|\s*$)"
_IMAGES = {AZ: r"(?:^|/)azure-cli:(?=2\.)", AZ_POWERSHELL: r"(?:^|/)azure-powershell:"}


def version_pin(version: Value) -> Pin | None:
    """`latest` is no pin. Of several alternatives the oldest counts, since it breaks first."""
    pins = filter(None, map(_version_pin, options(version)))
    return min(
        pins, key=lambda pin: release_order(pin.exact or pin.bounds[0].release), default=None
    )


def _version_pin(version: Value) -> Pin | None:
    if found := re.match(_RELEASE, text_of(version)):
        return Pin(found[1], origins=(origin_of(substring(version, *found.span(1)), found[1]),))
    if found := re.match(_SERIES, text_of(version)):
        return _range_pin(f"=={found[1]}.*", substring(version, *found.span(1)))
    return None


def specifier_pin(specifier: Value) -> Pin | None:
    """As pip takes it. A range with no upper end installs the newest release, so it is no pin."""
    if found := re.fullmatch(r"\s*===?\s*([^,*]+)", text_of(specifier)):
        version = substring(specifier, *found.span(1))
        return _range_pin(found[0], version)
    return _range_pin(text_of(specifier), specifier)


def _range_pin(specifier: str, written_as: Value) -> Pin | None:
    from tracker.readers.packages.ranges import python_specifier

    pin = python_specifier(specifier)
    if not (pin and pin.has_upper_end):
        return None
    return replace(pin, origins=(origin_of(written_as, text_of(written_as)),))


def image_pins(image: Value) -> ClientPins:
    """The pin in the tag of Microsoft's image of either client, also from a mirror."""
    for client, pattern in _IMAGES.items():
        for each in options(image):
            found = re.search(pattern, text_of(each))
            if found and (pin := version_pin(substring(each, found.end()))):
                return {client: pin}
    return {}


def distinct_pins(pins: Iterable[Pin]) -> list[Pin]:
    """Equal pins as one, which has the origins of them all."""
    found: dict[Pin, Pin] = {}
    for pin in pins:
        origins = dict.fromkeys((*found.get(pin, pin).origins, *pin.origins))
        found[pin] = replace(pin, origins=tuple(origins))
    return list(found.values())


def changed(pins: ClientPins, changes: PinChanges) -> ClientPins:
    return {client: pin for client, pin in {**pins, **changes}.items() if pin}
