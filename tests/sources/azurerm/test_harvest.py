from datetime import date

import pytest

from tests.helpers.go_provider import NEW_SDK, OLD_SDK, SERVICE, provider, resource
from tracker.catalog.store import Row
from tracker.model.arm import ArmType
from tracker.model.releases import Release
from tracker.model.report import SourceState
from tracker.model.resources import ResourceHistory
from tracker.sources.azurerm import workers

KIND = resource(
    '"kind": {Type: pluginsdk.TypeString, Optional: true},',
    'tree.Properties.Variety = d.Get("kind").(string)',
)
MODELS = f"vendor/{NEW_SDK}/2024-01-01/trees/models.go"


def history(store):
    [found] = store.find(ResourceHistory, "azurerm:azurerm_tree")
    return found


def lose(upstream, path):
    """As a mirror that drops large files does."""
    blob = upstream.git("rev-parse", f"HEAD:{path}")
    (upstream.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()


def test_releases_and_their_spans(upstream, sync_source, store):
    upstream.commit({"README": "Too old to be read"}, tag="v1.44.0")
    upstream.commit(provider(), "2024-02-01", "v2.9.0")
    upstream.commit(provider(KIND), "2024-03-01", "v2.10.0")
    upstream.commit(provider(KIND, version="2025-01-01-preview"), "2025-04-01", "v3.0.0")
    state = sync_source("azurerm")
    assert (state.error, state.problems, state.upstream_on) == (None, (), date(2025, 4, 1))
    assert [(r.version, r.released_on.month) for r in store.all(Release)] == [
        ("2.9.0", 2),
        ("2.10.0", 3),
        ("3.0.0", 4),
    ]
    tree = history(store)
    assert [(entry.item.api_version, entry.spans) for entry in tree.calls] == [
        ("2024-01-01", (("2.9.0", "2.10.0"),)),
        ("2025-01-01-preview", (("3.0.0", "3.0.0"),)),
    ]
    assert tree.arguments[0].spans == (("2.10.0", "3.0.0"),)
    assert tree.url.endswith(f"/blob/v3.0.0/{SERVICE}/tree.go")


def test_a_change_in_the_sdk_alone_is_noticed(upstream, sync_source, store):
    files = provider(KIND)
    upstream.commit(files, tag="v2.0.0")
    upstream.commit({MODELS: files[MODELS].replace("cultivar", "breed")}, tag="v2.1.0")
    sync_source("azurerm")
    kinds = [history(store).at(release).arguments[0] for release in ("2.0.0", "2.1.0")]
    assert [kind.bindings[0].property for kind in kinds] == [
        "properties.cultivar",
        "properties.breed",
    ]


def test_a_backport_is_analysed_alone_and_gives_what_a_full_build_does(
    upstream, sync_source, store
):
    upstream.commit(provider(), tag="v3.0.0")
    upstream.commit(provider(), tag="v4.0.0")
    sync_source("azurerm")
    upstream.commit(provider(KIND), tag="v3.0.1")
    said = []
    sync_source("azurerm", progress=said.append)
    assert said[1:] == ["azurerm: 3.0.1 (1 of 1)"]
    sync_source("azurerm", progress=said.append)
    assert len(said) == 2
    incremental = store.rows("azurerm")
    sync_source("azurerm", full=True)
    assert store.rows("azurerm") == incremental


def test_two_processes_give_what_one_does(upstream, sync_source, store, monkeypatch):
    for minor, source in enumerate([None, KIND, KIND, None]):
        upstream.commit(provider(source), tag=f"v2.{minor}.0")
    sync_source("azurerm")
    alone = store.rows("azurerm")
    monkeypatch.setattr(workers, "SHORTEST_RUN", 2)
    assert sync_source("azurerm", full=True).error is None
    assert store.rows("azurerm") == alone
    upstream.commit({"go.mod": None}, tag="v2.4.0")
    assert sync_source("azurerm", full=True).error.startswith("go.mod is missing")


def test_types_that_arrive_later_are_applied_to_old_releases(upstream, sync_source, store):
    upstream.commit(provider(KIND), tag="v2.0.0")
    sync_source("azurerm")
    assert not history(store).arguments[0].item.bindings[0].doubtful
    with store.database.writing():
        known = ArmType("Microsoft.Orchard/trees", ("2024-01-01",), "", {"location": 1})
        store.save(SourceState("bicep-types"), [Row.of(known)])
    sync_source("azurerm")
    assert history(store).arguments[0].item.bindings[0].doubtful


def test_only_a_missing_file_that_matters_is_a_problem(upstream, sync_source):
    upstream.commit(provider(KIND), tag="v2.0.0")
    lose(upstream, MODELS)
    lose(upstream, f"vendor/{OLD_SDK}/stations.go")
    expected = (f"2.0.0: {MODELS} is not in the repository",)
    assert sync_source("azurerm").problems == expected


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"internal/provider/services.go": None}, "no registered resource was found"),
        (provider(typed="Unheard{}"), f"the resources of {SERVICE}.Resources were not understood"),
    ],
)
def test_a_reshaped_release_keeps_the_last_facts(upstream, sync_source, store, change, error):
    upstream.commit(provider(), tag="v2.0.0")
    sync_source("azurerm")
    upstream.commit(change, tag="v2.1.0")
    assert sync_source("azurerm").error == f"2.1.0: left out, since {error}"
    assert [release.version for release in store.all(Release)] == ["2.0.0"]


def test_a_release_that_is_not_understood_leaves_no_gap(upstream, sync_source, store):
    upstream.commit(provider(), tag="v2.0.0")
    upstream.commit(provider(KIND, typed="Unheard{}"), tag="v2.1.0")
    upstream.commit(provider(KIND), tag="v2.2.0")
    [problem] = sync_source("azurerm").problems
    assert problem.startswith("2.1.0: left out")
    assert [release.version for release in store.all(Release)] == ["2.0.0", "2.2.0"]
    assert history(store).outlines[0].spans == (("2.0.0", "2.2.0"),)
    assert history(store).arguments[0].spans == (("2.2.0", "2.2.0"),)


def test_a_repository_with_no_release(upstream, sync_source):
    upstream.commit({"README": "Nothing yet"})
    assert "no release tag" in sync_source("azurerm").error
