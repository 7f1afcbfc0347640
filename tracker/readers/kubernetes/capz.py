"""Cluster API Provider Azure objects, whose release decides the ARM calls."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from tracker.model.capz import PREVIEW_SWITCH, capz_resource, spec_path
from tracker.model.releases import Pin
from tracker.model.usage import Note, Observation, Setting, Unresolved, Usage
from tracker.readers.kubernetes.manifests import NOT_WRITTEN_OUT, Manifest
from tracker.readers.kubernetes.placeholders import MASK
from tracker.readers.kubernetes.settings import settings_of

_GROUP = re.compile(r"(?:exp\.)?infrastructure\.cluster\.x-k8s\.io/(.+)")
_KIND = re.compile(r"Azure(?:ASOManaged|Managed|Cluster|Machine)\w*")


def is_capz(manifest: Manifest) -> bool:
    in_group = _GROUP.fullmatch(manifest.api_version) or MASK in manifest.api_version
    return bool(in_group and _KIND.fullmatch(manifest.kind))


def read_capz(
    manifest: Manifest, clusters: "Clusters", root: str, pin: Pin | None
) -> Iterator[Observation]:
    """Raises BadFile past a limit."""
    group = _GROUP.fullmatch(manifest.api_version)
    if not group or MASK in group[1]:
        yield Unresolved(manifest.location, NOT_WRITTEN_OUT)
        return
    settings = list(_arguments(manifest))
    if manifest.kind.startswith("AzureManagedMachinePool"):
        yield from clusters.notes(manifest)
        settings += clusters.preview_switch(manifest)
    yield Usage(
        "capz",
        capz_resource(manifest.kind, group[1]),
        root,
        manifest.location,
        pin,
        settings=tuple(settings),
        complete=manifest.complete,
        owned=manifest.owned,
    )


def _arguments(manifest: Manifest) -> Iterator[Setting]:
    version = f"{spec_path(manifest.kind)}.version"
    for setting in settings_of(manifest, inside_spec=False).finish(manifest.location):
        if setting.path == version:
            # CAPZ drops the `v` of a Kubernetes version before it calls ARM.
            yield replace(setting, values=tuple(str(v).removeprefix("v") for v in setting.values))
        else:
            yield setting


def _preview_switches(plane: Manifest) -> list[Setting]:
    path = f"{spec_path(plane.kind)}.{PREVIEW_SWITCH}"
    if plane.get(*path.split(".")) is None:
        return []
    return [s for s in _arguments(plane) if s.path == path and s.values != (False,)]


class Clusters:
    """Which control plane each machine pool belongs to."""

    def __init__(self, manifests: Sequence[Manifest]) -> None:
        self._planes = [m for m in manifests if m.kind.startswith("AzureManagedControlPlane")]
        self._cluster_of_pool = {
            m.text("spec", "template", "spec", "infrastructureRef", "name"): m.text(
                "spec", "clusterName"
            )
            for m in manifests
            if m.kind == "MachinePool"
        }
        self._plane_of_cluster = {
            m.name: m.text("spec", "controlPlaneRef", "name")
            for m in manifests
            if m.kind == "Cluster"
        }

    def notes(self, pool: Manifest) -> Iterator[Note]:
        if not self._planes and pool.complete:
            yield Note(
                "A CAPZ machine pool with no control plane in its folder is taken to have "
                f"{PREVIEW_SWITCH} off."
            )

    def preview_switch(self, pool: Manifest) -> list[Setting]:
        """The control plane's switch, as if the pool had set it."""
        planes = self._candidates(pool)
        switches = [(plane.name, s) for plane in planes for s in _preview_switches(plane)]
        # Names are compared because a patch repeats the control plane that it changes.
        undecided = {name for name, _ in switches} != {plane.name for plane in planes}
        path = f"{spec_path(pool.kind)}.{PREVIEW_SWITCH}"
        return [replace(s, path=path, unknown=s.unknown or undecided) for _, s in switches[:1]]

    def _candidates(self, pool: Manifest) -> list[Manifest]:
        cluster = self._cluster_of_pool.get(pool.name) or ""
        name = self._plane_of_cluster.get(cluster)
        planes = self._planes
        if name and MASK not in name:
            planes = [plane for plane in planes if plane.name == name]
        return [p for p in planes if p.location.file == pool.location.file] or planes
