"""Manifests of other build tools and languages, which are not read but must not pass as clean."""

import re
from collections.abc import Iterator
from pathlib import Path

from tracker.model.coverage import NOT_READ
from tracker.model.usage import Unresolved
from tracker.readers.sdks.projects import Projects
from tracker.readers.source import Place

_PACKAGE = re.compile(
    r"(?im)^(?![ \t]*(?:#|//)).*?(azure[-_]mgmt[-_](?!core)|azure[-.]resourcemanager"
    r"|microsoft\.azure\.management\.|@azure/arm-)"
)


class OtherManifests(Projects):
    tool = ""

    def read_manifest(self, manifest: Path) -> Iterator[Unresolved]:
        source = self.files.source(manifest)
        if found := _PACKAGE.search(source.text):
            place = Place(source, *found.span(1))
            yield Unresolved(
                place.location(), f"{NOT_READ}: management packages in such a manifest"
            )
