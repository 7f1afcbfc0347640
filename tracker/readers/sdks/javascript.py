"""The management packages of JavaScript and TypeScript projects."""

from collections.abc import Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.readers.base import BadFile
from tracker.readers.packages import npm
from tracker.readers.packages.pins import NPM, Entry
from tracker.readers.packages.properties import Filled
from tracker.readers.packages.ranges import npm_range
from tracker.readers.sdks.projects import Dependency, Projects, places_of
from tracker.readers.yaml_nodes import Fields, Text, documents
from tracker.readers.yaml_places import YamlPlaces

_OWN_CODE = ("workspace:", "file:", "link:", "portal:")


class JavaScriptProjects(Projects):
    tool = "azure-sdk-for-js"

    def read_manifest(self, manifest: Path) -> Iterator[Dependency]:
        entries = self.pins.entries(self.files.source(manifest), npm.package_json)
        # A library lists a peer dependency again for its own tests, and that is the one installed.
        first = {entry.listed.name: entry for entry in reversed(entries)}
        for name, entry in reversed(first.items()):
            if self.is_management(name):
                yield Dependency(name, places_of(entry)[0], self._pin(entry, manifest.parent))

    def _pin(self, entry: Entry, folder: Path) -> Pin | None:
        name, text = entry.listed.name, entry.listed.text
        if text.startswith(_OWN_CODE):
            return None
        wanted = self._in_catalog(entry, folder) if text.startswith("catalog:") else entry.pin
        return self.pins.locked(NPM.locks, folder, name, wanted, text)

    def _in_catalog(self, entry: Entry, folder: Path) -> Pin | None:
        """The range that a pnpm workspace or Yarn's settings give all their projects."""
        name, catalog = entry.listed.name, entry.listed.text.removeprefix("catalog:") or "default"
        for file in self.files.above(folder, "pnpm-workspace.yaml", ".yarnrc.yml"):
            try:
                source = self.files.source(file)
                settings = next(documents(source.text), None)
            except BadFile as error:
                self.files.problems[file] = error
                continue
            if isinstance(settings, Fields):
                default = settings.get("catalog", name) if catalog == "default" else None
                if isinstance(node := default or settings.get("catalogs", catalog, name), Text):
                    return Filled(node.text, YamlPlaces(source).of(node).find(node.text)).pin(
                        npm_range
                    )
        return None
