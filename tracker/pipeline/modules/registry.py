"""Terraform's module registry protocol: service discovery, versions and download locations."""

import io
from functools import cached_property
from typing import TypeVar
from urllib.parse import quote, urljoin

import msgspec

from tracker.pipeline.modules.addresses import (
    ArchiveAddress,
    GitAddress,
    NotFetched,
    RegistryAddress,
    parse_source,
)
from tracker.pipeline.modules.hosts import Hosts
from tracker.pipeline.modules.https import Answer, Https, NotThere, token_variable

T = TypeVar("T")


class _Services(msgspec.Struct):
    modules: str = msgspec.field(name="modules.v1")


class _Version(msgspec.Struct):
    version: str


class _Module(msgspec.Struct):
    versions: list[_Version] | None = None


class _Versions(msgspec.Struct):
    modules: list[_Module]


class _Download(msgspec.Struct):
    location: str


class Registry:
    """One private registry, for one command."""

    def __init__(self, host: str, hosts: Hosts) -> None:
        self.https = Https(hosts, host)
        self._host = host
        self._versions: dict[str, list[str]] = {}

    def versions(self, module: RegistryAddress) -> list[str]:
        if module.name not in self._versions:
            listed = self._decode(self._about(module, "versions")[1], _Versions).modules[:1]
            self._versions[module.name] = [v.version for m in listed for v in m.versions or ()]
        return self._versions[module.name]

    def location(
        self, module: RegistryAddress, version: str
    ) -> tuple[GitAddress | ArchiveAddress, str]:
        """Return where a version's package is, and the module's folder in it."""
        answer, body = self._about(module, f"{quote(version, safe='+')}/download")
        location = answer.headers.get("X-Terraform-Get") or self._decode(body, _Download).location
        if location.startswith(("/", "./", "../")):
            # `urljoin` would drop the empty segment that marks a subfolder.
            path, mark, query = location.partition("?")
            end = path.find("//", 1)
            package, subfolder = (path, "") if end < 0 else (path[:end], path[end:])
            location = self._joined(answer.url, package) + subfolder + mark + query
        try:
            address, subfolder = parse_source(location)
        except NotFetched as error:
            raise NotFetched(f"{self._host} gave a location that is refused: {error}") from None
        if isinstance(address, RegistryAddress):
            raise self._misunderstood()
        return address, subfolder

    @cached_property
    def _base(self) -> str:
        try:
            answer, body = self._get(f"https://{self._host}/.well-known/terraform.json")
        except NotThere:
            raise self._misunderstood() from None
        return self._joined(answer.url, self._decode(body, _Services).modules).rstrip("/")

    def _about(self, module: RegistryAddress, what: str) -> tuple[Answer, bytes]:
        path = f"{module.owner}/{module.module}/{module.system}"
        try:
            return self._get(f"{self._base}/{path}/{what}")
        except NotThere:
            raise NotFetched(
                f"{self._host} has no module {path}, or hides it; "
                f"correct the source, or set {token_variable(self._host)}"
            ) from None

    def _get(self, url: str) -> tuple[Answer, bytes]:
        body = io.BytesIO()
        return self.https.get(url, body), body.getvalue()

    def _joined(self, base: str, relative: str) -> str:
        try:
            return urljoin(base, relative)
        except ValueError:
            raise self._misunderstood() from None

    def _decode(self, body: bytes, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(body, type=kind)
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise self._misunderstood() from None

    def _misunderstood(self) -> NotFetched:
        return NotFetched(
            f"{self._host} does not answer as a module registry does; "
            "correct the source, or give its repository under [[modules]]"
        )
