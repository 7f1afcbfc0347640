from datetime import date

import pytest

from tracker.catalog.store import Row
from tracker.model.arm import ArmType
from tracker.model.releases import Release
from tracker.model.report import SourceState
from tracker.model.resources import ResourceHistory

SOURCE = "pulumi-azure-native"
VERSIONS = ("2021-06-01", "2022-01-01-preview", "2023-02-01")
SERVERS = "Microsoft.Orchard/servers"


def arm_type(name, *fields, versions=VERSIONS):
    every = (1 << len(versions)) - 1
    return ArmType(name, versions, "", {f"properties.{field}": every for field in fields})


TYPES = [
    arm_type(SERVERS, "login", "tier"),
    arm_type(f"{SERVERS}/firewallRules", "start", "end"),
    arm_type("Microsoft.Orchard/instances/firewallRules", "start", "end"),
    arm_type("Microsoft.Orchard/flexibleServers", "login", "zone", versions=("2024-08-01",)),
    arm_type("Microsoft.Network/dnsZones", "zoneType", "nameServers"),
]


def go_files(token, comment, parameters=(), outputs=(), registers=True):
    """A resource and its getter, or with `registers` off a lone function, as the generator lays them out."""
    module, name = token.split(":")

    def struct(title, fields):
        lines = "".join(f'\t{field.title()} string `pulumi:"{field}"`\n' for field in fields)
        return f"type {title} struct {{\n\t// API Version: 1999-01-01.\n{lines}}}\n"

    def function(called):
        call = f'ctx.Invoke("azure-native:{module}:{called}", args)'
        return f"// {comment}\nfunc Call() {{\n\t{call}\n}}\n" + struct("CallArgs", parameters)

    if not registers:
        return {f"{module}/{name}.go": function(name)}
    register = f'func New() {{\n\tctx.RegisterResource("azure-native:{token}", name)\n}}\n'
    return {
        f"{module}/{name.lower()}.go": f"// {comment}\n{struct(name, outputs)}{register}",
        f"{module}/get{name}.go": function(f"get{name}"),
    }


def server(comment, outputs=("login", "tier")):
    return go_files("orchard:Server", comment, ["resourceGroupName", "serverName"], outputs)


@pytest.fixture
def sdk(github, store):
    with store.database.writing():
        store.save(SourceState("bicep-types"), map(Row.of, TYPES))
    return github("pulumi/pulumi-azure-native-sdk")


@pytest.fixture
def calls(store):
    def run(token, release):
        [history] = store.find(ResourceHistory, f"{SOURCE}:azure-native:{token}")
        shape = history.at(release)
        return shape and [(call.arm_type, call.api_version) for call in shape.calls]

    return run


def test_defaults_follow_the_releases_in_all_three_wordings(sdk, sync_source, store, calls):
    versioned = {"orchard/v20200101/server.go": "API Version: 2020-01-01."}
    sdk.commit(server("API Version: 2021-06-01.") | versioned, "2023-01-09", "v1.91.0")
    sdk.git("tag", "orchard/v1.91.0")
    sdk.git("tag", "v2.0.0-beta.1")
    second = "Azure REST API version: 2022-01-01-preview. Prior API version in 1.x: 2021-06-01"
    sdk.commit(server(second), "2023-07-12", "v2.0.0")
    third = "Uses Azure REST API version 2024-08-01. Before that it was API version 2023-02-01."
    sdk.commit(server(third, ("login", "zone")), "2025-04-01", "v3.0.0")

    state = sync_source(SOURCE)

    assert (state.error, state.problems, state.upstream_on) == (None, (), date(2025, 4, 1))
    assert [release.version for release in store.all(Release)] == ["1.91.0", "2.0.0", "3.0.0"]
    assert calls("orchard:Server", "1.91.0") == [(SERVERS, "2021-06-01")]
    assert calls("orchard:getServer", "2.0.0") == [(SERVERS, "2022-01-01-preview")]
    assert calls("orchard:Server", "3.0.0") == [("Microsoft.Orchard/flexibleServers", "2024-08-01")]


def test_a_default_is_read_where_gofmt_has_indented_it(sdk, sync_source, calls):
    comment = "Two steps:\n//  1. Dig.\n//  2. Plant.\n//     Azure REST API version: 2023-02-01."
    sdk.commit(server(comment), tag="v2.0.0")

    sync_source(SOURCE)

    assert calls("orchard:Server", "2.0.0") == [(SERVERS, "2023-02-01")]
    assert calls("orchard:getServer", "2.0.0") == [(SERVERS, "2023-02-01")]


def test_the_generic_resource_keeps_its_default_and_gets_no_type(sdk, sync_source, calls):
    comment = "API Version: 2023-02-01."
    sdk.commit(server(comment) | go_files("resources:Resource", comment), tag="v2.0.0")

    sync_source(SOURCE)

    assert calls("resources:Resource", "2.0.0") == [("", "2023-02-01")]
    assert calls("resources:getResource", "2.0.0") == [("", "2023-02-01")]


def test_types_are_told_apart_or_left_out(sdk, sync_source, calls):
    comment, rule = "API Version: 2023-02-01.", ["start", "end"]
    at_server = ["resourceGroupName", "serverName"]
    files = (
        server(comment)
        | go_files("orchard:FirewallRule", comment, ["serverName", "firewallRuleName"], rule)
        | go_files("orchard:Rule", comment, ["parentName", "ruleName"], rule)
        | go_files("orchard:listServerKeys", comment, at_server, registers=False)
        | go_files("dns:Zone", comment, ["zoneName"], ["zoneType", "nameServers"])
        | go_files("gone:Server", comment, at_server, ["login", "tier"])
        | go_files("gone:Asset", comment)
        | go_files("gone:Track", comment)
    )
    sdk.commit(files, tag="v3.0.0")

    [problem] = sync_source(SOURCE).problems

    assert calls("orchard:FirewallRule", "3.0.0") == [(f"{SERVERS}/firewallRules", "2023-02-01")]
    assert calls("orchard:listServerKeys", "3.0.0") == [(SERVERS, "2023-02-01")]
    assert calls("dns:Zone", "3.0.0") == [("Microsoft.Network/dnsZones", "2023-02-01")]
    assert calls("orchard:Rule", "3.0.0") == [("Microsoft.Orchard", "2023-02-01")]
    assert calls("gone:Server", "3.0.0") == [("", "2023-02-01")]
    assert problem.startswith("8 of the 15 ")


def test_a_backport_is_added_as_a_full_sync_would(sdk, sync_source, store, calls):
    sdk.commit(server("API Version: 2021-06-01."), tag="v2.0.0")
    sdk.commit({}, tag="v3.0.0")
    sync_source(SOURCE)
    sdk.commit(server("API Version: 2023-02-01."), tag="v2.1.0")
    messages = []

    sync_source(SOURCE, progress=messages.append)
    sync_source(SOURCE, progress=messages.append)

    assert messages == [f"{SOURCE}: 2.1.0 (1 of 1)"]
    assert calls("orchard:Server", "3.0.0") == [(SERVERS, "2021-06-01")]
    incremental = store.rows(SOURCE)
    sync_source(SOURCE, full=True)
    assert store.rows(SOURCE) == incremental


def test_a_new_wording_is_an_error(sdk, sync_source):
    sdk.commit(server("Talks to 2023-02-01."), tag="v4.0.0")
    assert "no resource of 4.0.0" in sync_source(SOURCE).error


def test_it_needs_the_arm_types(github, sync_source):
    github("pulumi/pulumi-azure-native-sdk").commit(server(""), tag="v3.0.0")
    assert "sync bicep-types first" in sync_source(SOURCE).error
