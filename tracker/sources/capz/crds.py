"""The fields of a CustomResourceDefinition."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from tracker.model.base import Scalar, as_text
from tracker.model.resources import Argument
from tracker.sources.base import SourceError

_DEPRECATED = re.compile(r"\b(?:Deprecated|DEPRECATED):")
_LOADER = yaml.CSafeLoader if yaml.__with_libyaml__ else yaml.SafeLoader


class CrdVersion(NamedTuple):
    name: str
    deprecated: bool
    arguments: tuple[Argument, ...]


class Crd(NamedTuple):
    kind: str
    stored: str
    """The version that the others are converted to."""
    versions: tuple[CrdVersion, ...]
    """The versions that the CRD marks as served."""


def parse_crd(text: str) -> Crd:
    try:
        spec = yaml.load(text, _LOADER)["spec"]
        [stored] = (version["name"] for version in spec["versions"] if version["storage"])
        served = tuple(_version(version) for version in spec["versions"] if version["served"])
        return Crd(spec["names"]["kind"], stored, served)
    except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
        raise SourceError(f"a CRD has changed shape ({type(error).__name__})") from None


def _version(version: dict[str, Any]) -> CrdVersion:
    spec = version["schema"]["openAPIV3Schema"]["properties"].get("spec", {})
    arguments = tuple(_arguments("spec", spec, required=False))
    return CrdVersion(version["name"], version.get("deprecated", False), arguments)


def _arguments(name: str, schema: dict[str, Any], *, required: bool) -> Iterator[Argument]:
    element = schema
    while "items" in element:
        element = element["items"]
    children = element.get("properties", {})
    default = schema.get("default")
    yield Argument(
        name,
        block=bool(children) and not element.get("x-kubernetes-preserve-unknown-fields"),
        required=required and default is None,
        deprecated=bool(_DEPRECATED.search(schema.get("description", ""))),
        values=tuple(as_text(value) for value in element.get("enum", ())),
        default=as_text(default) if isinstance(default, Scalar) else None,
    )
    for child, inner in children.items():
        yield from _arguments(
            f"{name}.{child}", inner, required=child in element.get("required", ())
        )
