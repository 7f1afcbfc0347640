"""Counts the retirements in a catalog and the curated notices: `retirement_counts.py [DB]`."""

import sys
import tempfile
from pathlib import Path

from tracker.catalog.bundle import open_store
from tracker.catalog.notices import load_notices
from tracker.model.arm import namespace_of
from tracker.model.retirements import ApiRetirement, FeatureRetirement


def main() -> None:
    notices = load_notices()
    with tempfile.TemporaryDirectory() as folder:
        database = Path(sys.argv[1]) if sys.argv[1:] else Path(folder) / "aztrack.db"
        with open_store(database) as store:
            apis = [*notices.api, *store.all(ApiRetirement)]
            listed = notices.not_overridden(store.all(FeatureRetirement, "azure-eol"))
            kubernetes = store.all(FeatureRetirement, "aks-kubernetes")
    dated = [api for api in apis if api.deadlines[-1].retires_on]
    providers = sorted({namespace_of(scope) for api in dated for scope in api.scopes})
    print(f"providers with dated API retirements: {len(providers)} ({', '.join(providers)})")
    print(f"curated API notices: {len(notices.api)}")
    for name, features in (
        ("curated features", notices.features),
        ("features from Azure/EOL that no notice replaces", listed),
        ("Kubernetes ends of life", kubernetes),
    ):
        print(f"{name}: {len({f.id for f in features if not f.deadlines[-1].withdrawn})}")


if __name__ == "__main__":
    main()
