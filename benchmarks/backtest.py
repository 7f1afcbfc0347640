"""How early the losses and breaks of azurerm's major releases would have been flagged.

python -m benchmarks.backtest

It replays 3.x: on each release's day, a cluster that sets the arguments is checked with that release
pinned, by what could be known on that day. Then it replays 3.x and 4.x for all that the source's
switch and the upgrade guide announced of 4.0.0 and 5.0.0.
"""

import sys
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.next_major_backtest import replay
from tracker.catalog.bundle import open_store
from tracker.catalog.notices import load_notices
from tracker.catalog.store import Store
from tracker.catalog.view import CatalogView
from tracker.model.usage import Location, Reading, Setting, Usage
from tracker.pipeline.report import Policy, check

LOST = {
    "api_server_access_profile.vnet_integration_enabled": True,
    "api_server_access_profile.subnet_id": "subnet",
    "custom_ca_trust_certificates_base64": "certificate",
    "default_node_pool.custom_ca_trust_enabled": True,
    "default_node_pool.message_of_the_day": "hello",
    "default_node_pool.workload_runtime": "KataMshvVmIsolation",
    "storage_profile.disk_driver_version": "v2",
}


def replay_lost_previews(store: Store) -> bool:
    place = Location("main.tf")
    settings = tuple(Setting(name, place, (value,)) for name, value in LOST.items())
    cluster = Reading(
        (Usage("azurerm", "azurerm_kubernetes_cluster", ".", place, settings=settings),)
    )
    since: dict[str, tuple[str, date]] = {}
    releases = CatalogView(store, date.max, load_notices()).releases("azurerm").all
    lost_on = next(release.released_on for release in releases if release.version == "4.0.0")
    for release in releases:
        if release.version.startswith("3.") and release.released_on < lost_on:
            view = CatalogView(store, release.released_on, load_notices())
            report = check([cluster], view, Policy({"azurerm": release.version}))
            warned = (
                f.argument
                for f in report.findings
                if (f.rule, f.severity) == ("preview-only", "warning")
            )
            # A warning counts from the start of its last unbroken run.
            since = {
                name: since.get(name, (release.version, release.released_on))
                for name in warned
                if name
            }

    print(f"azurerm 4.0.0 came out on {lost_on}.")
    for name in LOST:
        version, day = since.get(name, (None, None))
        print(
            f"{name:52}",
            f"{(lost_on - day).days:4} days ahead, from {version} ({day})" if day else "never",
        )
    return since.keys() >= LOST.keys()


def main() -> int:
    with TemporaryDirectory() as scratch, open_store(Path(scratch, "aztrack.db")) as store:
        met = [replay_lost_previews(store), replay(store, "4.0.0"), replay(store, "5.0.0")]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
