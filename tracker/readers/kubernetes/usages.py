"""From the objects of one root to usages."""

from collections.abc import Iterator, Sequence

from tracker.model.releases import Pin
from tracker.model.usage import Observation, Unresolved
from tracker.readers.base import BadFile
from tracker.readers.kubernetes.aso import is_aso, read_aso
from tracker.readers.kubernetes.capz import Clusters, is_capz, read_capz
from tracker.readers.kubernetes.manifests import Manifest


def usages_of(manifests: Sequence[Manifest], root: str, pin: Pin | None) -> Iterator[Observation]:
    """`pin` is CAPZ's. ASO's objects come first."""
    clusters = Clusters(manifests)
    for manifest in (*filter(is_aso, manifests), *filter(is_capz, manifests)):
        try:
            if is_aso(manifest):
                yield read_aso(manifest, root)
            else:
                yield from read_capz(manifest, clusters, root, pin)
        except BadFile as error:
            yield Unresolved(
                manifest.location, "file could not be parsed", error.cause, broken=True
            )
