"""package.json, and the lock files of npm, Yarn, pnpm and Bun."""

import re

from tracker.readers import jsonc
from tracker.readers.jsonc import get
from tracker.readers.packages.listed import Listed, listed, load_json, members
from tracker.readers.packages.ranges import npm_range

_SECTIONS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_ALIAS = re.compile(r"npm:(@?[^@]+)@?(.*)")
_YARN_ENTRY = re.compile(r'^("?[@\w].*):\n\s+version:? "?([^"\s]+)', re.MULTILINE)
_YARN_REQUEST = re.compile(r"(?:@?[^@]+@npm:(?=@?[^@]+@))?(@?[^@]+)@(?:npm:)?(.*)")
_PNPM_PACKAGE = re.compile(r"""^  ['"]?/?((?:@[\w.-]+/)?[\w.-]+)[@/](\d[a-zA-Z\d.+-]*)""", re.M)
_PNPM_IMPORTERS = re.compile(r"^importers:\n((?: .*\n|\n)*)", re.MULTILINE)
_PNPM_IMPORTER = re.compile(r"""^  ['"]?(\S.*?)['"]?:\n((?:   .*\n)*)""", re.MULTILINE)
_PNPM_DEPENDENCY = re.compile(
    r"""(?m)^ +['"]?([^\s'"]+)['"]?:\n +specifier:.*\n +version: (\d[\w.+-]*)"""
)
_BUN_ENTRY = re.compile(r'"([^"\n]+)": \["(@?[^@"\n]+)@([^"\n]+)"')


def package_json(text: str) -> list[Listed]:
    manifest = jsonc.parse(text).value
    entries = [
        each._replace(offset=section.offsets[each.name][0] + 1)
        for section in (get(manifest, name) for name in _SECTIONS)
        for each in listed(members(section), npm_range)
    ]
    return [
        each._replace(name=alias[1], text=alias[2]) if (alias := _ALIAS.match(each.text)) else each
        for each in entries
    ]


def npm_lock(text: str) -> list[Listed]:
    """The top-level installs and those of workspaces. A dependency's own copy does not count."""
    lock = load_json(text)
    found = []
    for path, entry in members(get(lock, "packages")):
        if path.count("node_modules/") == 1:
            workspace, _, name = path.partition("node_modules/")
            copies = listed([(get(entry, "name") or name, get(entry, "version"))])
            found += [each._replace(picked_by=(workspace.rstrip("/") or ".",)) for each in copies]
    oldest_format = members(get(lock, "dependencies"))
    return found or listed((name, get(entry, "version")) for name, entry in oldest_format)


def yarn_lock(text: str) -> list[Listed]:
    return [
        Listed(request[1], version, picked_by=(request[2],))
        for requests, version in _YARN_ENTRY.findall(text)
        for written in requests.split(", ")
        if (request := _YARN_REQUEST.fullmatch(written.strip('"')))
    ]


def pnpm_lock(text: str) -> list[Listed]:
    importers = _PNPM_IMPORTERS.search(text)
    # Before version 9, a lock file without workspaces has the one importer at its top level.
    projects = _PNPM_IMPORTER.findall(importers[1]) if importers else [(".", text)]
    direct = [
        Listed(name, version, picked_by=(folder,))
        for folder, entries in projects
        for name, version in _PNPM_DEPENDENCY.findall(entries)
    ]
    return direct + listed(_PNPM_PACKAGE.findall(text))


def bun_lock(text: str) -> list[Listed]:
    """A copy that is not at the top level has the name of what needs it before its own."""
    entries = _BUN_ENTRY.findall(text)
    folders = {"": "."} | {
        name: version.removeprefix("workspace:")
        for _, name, version in entries
        if version.startswith("workspace:")
    }
    return [
        Listed(name, version, picked_by=(folder,))
        for key, name, version in entries
        if (folder := folders.get(key.removesuffix(name).rstrip("/")))
    ]
