"""Reading a root with what the rest of the tree says about it: pins and kustomize patches."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tracker.model.spans import Origin
from tracker.model.usage import Note, Observation, Usage
from tracker.readers.base import BadFile
from tracker.readers.includes import beside
from tracker.readers.kubernetes.aso import read_aso
from tracker.readers.kubernetes.capz import read_capz
from tracker.readers.kubernetes.manifests import Manifest, ManifestFile
from tracker.readers.kubernetes.pins import MAY_PIN, nearest, releases_in
from tracker.readers.tree import Tree
from tracker.readers.yaml_nodes import Fields, Text, documents, walk


class KubernetesRoots:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._releases: dict[Path, dict[str, list[Origin]]] = {}
        self._patches: set[Path] = set()
        for file in tree.files(".yaml", ".yml"):
            with suppress(BadFile):
                source = tree.source(file)
                if MAY_PIN.search(source.text) and (releases := releases_in(source)):
                    self._releases[file] = releases
                if file.stem.lower() == "kustomization":
                    self._patches.update(_patches(file, source.text))

    def read(self, root: Path, files: Sequence[Path]) -> Iterator[Observation]:
        manifests: list[Manifest] = []
        for file in files:
            try:
                parsed = ManifestFile(self._tree.source(file))
            except BadFile as error:
                yield self._tree.broken(file, error)
                continue
            if parsed.error:
                yield self._tree.broken(file, parsed.error)
            whole = file not in self._patches
            manifests += (m._replace(complete=m.complete and whole) for m in parsed.manifests)
        name = self._tree.name(root)
        yield from filter(None, (read_aso(manifest, name) for manifest in manifests))
        pins = nearest(root, self._releases)
        releases = [pin.exact or "" for pin in pins]
        pin = pins[0] if len(pins) == 1 else None
        found = list(read_capz(manifests, name, pin))
        yield from dict.fromkeys(found)
        if len(releases) > 1 and any(isinstance(item, Usage) for item in found):
            yield Note(
                f"Several CAPZ releases are installed ({', '.join(releases)}), so none is taken."
            )


def _patches(kustomization: Path, text: str) -> Iterator[Path]:
    for document in documents(text):
        for key in ("patches", "patchesStrategicMerge"):
            if isinstance(document, Fields) and (listed := document.get(key)):
                names = (node.text for node in walk(listed) if isinstance(node, Text))
                yield from (beside(kustomization, name) for name in names)
