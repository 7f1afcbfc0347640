"""What a module's `source` points to.

Scanned code and registries write these, so every part is checked before it reaches git or a URL.
"""

import posixpath
import re
from typing import NamedTuple
from urllib.parse import parse_qs, unquote

from tracker.errors import TrackerError

GITHUB = "github.com"
PUBLIC_REGISTRIES = ("registry.terraform.io", "registry.opentofu.org")

_DEFAULT_PORTS = {"https": "443", "ssh": "22"}
_HOST = r"[A-Za-z0-9][A-Za-z0-9.-]*"
_URL = re.compile(
    rf"(?P<scheme>https|ssh)://(?:(?P<user>[^/]*)@)?(?P<host>{_HOST})(?::(?P<port>\d{{1,5}}))?"
    r"(?P<path>/.*)?"
)
_SCP = re.compile(rf"(?:ssh://)?(?P<user>[^/@:]+)@(?P<host>{_HOST}):(?P<path>.+)")
_REGISTRY = re.compile(
    rf"(?:(?P<host>{_HOST}(?::\d{{1,5}})?)/)?"
    r"(?P<owner>\w[\w-]*)/(?P<name>\w[\w-]*)/(?P<system>\w+)",
    re.ASCII,
)
_SSH_USER = re.compile(r"\w[\w.+-]*", re.ASCII)
_REPOSITORY_PATH = re.compile(r"/?[\w~.][\w.~+@=,() /-]*")
_GITHUB_PATH = re.compile(r"/?(\w[\w-]*)/((?!\.+$)[\w.-]+)", re.ASCII)
_REF = re.compile(r"(?![-+/])(?!.*\.\.)(?!.*@\{)[^\x00-\x20\x7f:~^?*\[\\]{1,255}")
_NOT_HTTPS_OR_SSH = "only HTTPS and SSH are used; give its repository under [[modules]]"
_MALFORMED = "its address is malformed; correct it, or give its repository under [[modules]]"


class NotFetched(TrackerError):
    """A module was refused or could not be fetched. The message gives the cause and the remedy."""


class GitAddress(NamedTuple):
    scheme: str
    host: str
    """In lower case, with the port unless it is the protocol's own."""
    path: str
    """It starts with a slash, except in the form `user@host:path`."""
    ref: str = ""
    user: str = "git"
    """For SSH. A login that is written in an HTTPS source is never used."""

    @property
    def url(self) -> str:
        if self.scheme == "https":
            return f"https://{self.host}{self.path.replace(' ', '%20')}"
        if self.path.startswith("/"):
            return f"ssh://{self.user}@{self.host}{self.path}"
        return f"{self.user}@{self.host}:{self.path}"

    @property
    def name(self) -> str:
        """The same for every spelling of the repository, apart from letter case."""
        return f"{self.host}/{unquote(self.path).strip('/').removesuffix('.git')}"


class RegistryAddress(NamedTuple):
    host: str
    """Empty for the public registries."""
    owner: str
    module: str
    system: str
    constraint: str

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.host, self.owner, self.module, self.system)))

    @property
    def repository(self) -> GitAddress:
        """Where the code of a public module is."""
        return GitAddress("https", GITHUB, f"/{self.owner}/terraform-{self.system}-{self.module}")


class ArchiveAddress(NamedTuple):
    url: str
    """Its query may hold a signature."""

    @property
    def name(self) -> str:
        return self.url.removeprefix("https://").partition("?")[0]


Address = GitAddress | RegistryAddress | ArchiveAddress


def module_address(source: str) -> str:
    """Return a module source or a git URL without its protocol, login, subfolder and ref."""
    address = re.sub(r"^tfr:///|^(\w+::)?(\w+://)?([^/@]+@)?", "", source.partition("?")[0].lower())
    address = address.partition("//")[0].replace(":", "/").rstrip("/").removesuffix(".git")
    return re.sub(r"^registry\.(terraform\.io|opentofu\.org)/", "", address)


def parse_source(source: str, version: str = "") -> tuple[Address, str]:
    """Return the address of a module's package, and the module's folder in it."""
    if not source.isprintable():
        raise NotFetched(_MALFORMED)
    getter, _, rest = source.partition("::") if re.match(r"\w+::", source) else ("", "", source)
    rest, _, query = rest.partition("?")
    scheme, separator, location = rest.partition("://") if "://" in rest else ("", "", rest)
    location, _, subfolder = location.partition("//")
    scheme, options = scheme.lower(), parse_qs(query.replace("+", "%2B"))
    ref = options.get("ref", [""])[0]
    if getter not in ("", "git", "https") or scheme not in ("", "https", "ssh", "tfr"):
        raise NotFetched(_NOT_HTTPS_OR_SSH)

    host, *parts = location.split("/")
    address: Address
    if scheme == "tfr":
        address = _registry(location.removeprefix("/"), options.get("version", [version])[0])
    elif not scheme and host.lower() in (GITHUB, "bitbucket.org"):
        address = git_address(f"https://{'/'.join([host, *parts[:2]])}", ref)
        subfolder = "/".join([*parts[2:], subfolder])
    elif not scheme and host.lower() == "gitlab.com" and not _REGISTRY.fullmatch(location):
        address = git_address(f"https://{location}", ref)
    elif getter == "git" or scheme == "ssh" or location.endswith(".git") or _SCP.match(location):
        address = git_address(scheme + separator + location, ref)
    elif scheme:
        address = _archive(f"https://{location}", query)
    else:
        address = _registry(location, version)
    return address, inner_folder(subfolder)


def git_address(url: str, ref: str = "") -> GitAddress:
    """Check the URL of a repository, and a branch, tag or commit in it."""
    if ref and not _REF.fullmatch(ref):
        raise NotFetched("its ref is not the name of a branch, a tag or a commit; correct it")
    match = _URL.fullmatch(url) or _SCP.fullmatch(url)
    if not match:
        known = url.startswith(("https://", "ssh://")) or ("@" in url and "://" not in url)
        raise NotFetched(_MALFORMED if known else _NOT_HTTPS_OR_SSH)
    written = match.groupdict()
    scheme, path = written.get("scheme", "ssh"), (written["path"] or "").rstrip("/")
    user = written["user"] if scheme == "ssh" and written["user"] else "git"
    host = host_with_port(written["host"], written.get("port"), scheme)
    plain = unquote(path)
    if not (_SSH_USER.fullmatch(user) and _REPOSITORY_PATH.fullmatch(plain)):
        raise NotFetched(_MALFORMED)
    if ".." in plain.split("/") or (
        host == GITHUB and not _GITHUB_PATH.fullmatch(path.removesuffix(".git"))
    ):
        raise NotFetched(_MALFORMED)
    return GitAddress(scheme, host, path, ref, user)


def host_with_port(name: str, port: str | None, scheme: str = "https") -> str:
    return name.lower() + (f":{port}" if port and port != _DEFAULT_PORTS[scheme] else "")


def https_host(url: str) -> str:
    """Return the host that a request for `url` goes to. Other protocols and logins are refused."""
    if not url.startswith("https://"):
        raise NotFetched(_NOT_HTTPS_OR_SSH)
    match = re.match(rf"https://({_HOST})(?::(\d{{1,5}}))?(?:[/?]|$)", url)
    if not match:
        raise NotFetched(_MALFORMED)
    return host_with_port(match[1], match[2])


def inner_folder(subfolder: str) -> str:
    folder = posixpath.normpath(subfolder.replace("\\", "/").strip("/"))
    if folder.partition("/")[0] == "..":
        raise NotFetched("its subfolder leads out of the module; correct it")
    return folder


def _registry(location: str, constraint: str) -> RegistryAddress:
    match = _REGISTRY.fullmatch(location)
    if not match:
        raise NotFetched(_MALFORMED)
    name, _, port = (match["host"] or "").partition(":")
    host = host_with_port(name, port)
    host = "" if host in PUBLIC_REGISTRIES else host
    return RegistryAddress(host, match["owner"], match["name"], match["system"], constraint)


def _archive(url: str, query: str) -> ArchiveAddress:
    """The rest of the query stays as it is written, since a signature may cover it."""
    url = re.sub(r"(?<=^https://)[^/]*@", "", url)
    https_host(url)
    kept = "&".join(p for p in query.split("&") if not p.startswith(("archive=", "checksum=")))
    return ArchiveAddress(f"{url}?{kept}" if kept else url)
