import json
from datetime import date

import pytest

from tests.helpers.templates import arm
from tracker.model.releases import Release
from tracker.model.resources import Argument, Binding, Call, ResourceHistory
from tracker.sources.avm.shape import shape_of

MODULE = "avm/res/sql/server"
SERVERS = "Microsoft.Sql/servers"


def resource(arm_type, version="2021-11-01", **rest):
    return {"type": arm_type, "apiVersion": version, **rest}


def nested(template, values=None, **rest):
    parameters = {name: {"value": value} for name, value in (values or {}).items()}
    properties = {"template": template, "parameters": parameters}
    return resource("Microsoft.Resources/deployments", properties=properties, **rest)


def release(repo, version, api_version, day="2024-01-01", module=MODULE):
    files = {f"{module}/main.json": json.dumps(arm(resource(SERVERS, api_version)))}
    repo.commit(files, day=day, tag=f"{module}/{version}")


@pytest.fixture
def repo(github):
    return github("Azure/bicep-registry-modules")


def versions(store):
    [history] = store.find(ResourceHistory, f"avm:{MODULE}")
    releases = store.find(Release, f"avm:{MODULE}")
    return {one.version: history.at(one.version).calls[0].api_version for one in releases}


def test_each_tag_is_a_release_of_its_own_module(repo, store, sync_source):
    release(repo, "0.9.0", "2014-04-01")
    release(repo, "0.10.0", "2021-11-01", day="2024-03-02")
    release(repo, "0.1.0", "2023-08-01", module="avm/ptn/data/estate")
    repo.git("tag", "storage/account/1.0.1")
    state = sync_source("avm")
    assert (state.error, state.upstream_on) == (None, date(2024, 3, 2))
    assert versions(store) == {"0.9.0": "2014-04-01", "0.10.0": "2021-11-01"}
    assert {one.package for one in store.all(Release)} == {MODULE, "avm/ptn/data/estate"}


def test_only_new_tags_are_read(repo, store, sync_source):
    release(repo, "0.1.0", "2014-04-01")
    release(repo, "0.3.0", "2014-04-01")
    sync_source("avm")
    said = []
    sync_source("avm", progress=said.append)
    assert not said
    release(repo, "0.2.0", "2021-11-01")
    sync_source("avm", progress=said.append)
    assert said[-1] == "avm: reading release 1 of 1"
    assert versions(store) == {"0.1.0": "2014-04-01", "0.2.0": "2021-11-01", "0.3.0": "2014-04-01"}


def test_a_bad_release_is_a_problem_and_many_are_an_error(repo, store, sync_source):
    assert sync_source("avm").error
    release(repo, "0.1.0", "2014-04-01")
    repo.commit({f"{MODULE}/main.json": "{}"}, tag=f"{MODULE}/0.2.0")
    [problem] = sync_source("avm").problems
    assert problem.startswith(f"{MODULE} 0.2.0: main.json is not a template")
    repo.commit({f"{MODULE}/main.json": None}, tag=f"{MODULE}/0.3.0")
    assert "most releases could not be read" in sync_source("avm").error
    assert versions(store) == {"0.1.0": "2014-04-01"}


def test_the_main_resource_stands_out_from_telemetry_and_optional_children():
    database = arm(
        resource("Microsoft.Insights/metricAlerts", condition="[parameters('alerts')]"),
        resource(f"{SERVERS}/databases"),
        resource(f"{SERVERS}/databases/advisors", condition="[not(empty(parameters('advisor')))]"),
        parameters={"advisor": {"nullable": True}, "alerts": {"defaultValue": True}},
    )
    template = arm(
        nested(arm(), condition="[parameters('enableTelemetry')]"),
        resource(
            "Microsoft.KeyVault/vaults",
            existing=True,
            condition="[not(equals(parameters('key'), null()))]",
        ),
        resource(SERVERS),
        nested(
            database,
            {
                "advisor": "[tryGet(parameters('databases')[copyIndex()], 'advisor')]",
                "alerts": False,
            },
            copy={"count": "[length(coalesce(parameters('databases'), createArray()))]"},
        ),
        parameters={
            "enableTelemetry": {"defaultValue": True},
            "key": {"nullable": True},
            "databases": {"nullable": True},
        },
    )
    assert shape_of(MODULE, template).calls == (
        Call("Microsoft.KeyVault/vaults", "2021-11-01", side=True, when="key"),
        Call("Microsoft.Resources/deployments", "2021-11-01", side=True),
        Call(SERVERS, "2021-11-01", own=True),
        Call(f"{SERVERS}/databases", "2021-11-01", when="databases"),
        Call(f"{SERVERS}/databases/advisors", "2021-11-01", when="databases.advisor"),
    )


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("[parameters('off')]", ["off"]),
        ("[or(parameters('off'), not(empty(parameters('list'))))]", ["list", "off"]),
        ("[and(parameters('required'), variables('any'))]", ["list"]),
        ("[or(parameters('required'), parameters('off'))]", [None]),
        ("[parameters('config').enabled]", ["config.enabled"]),
        ("[contains(parameters('config'), 'extra')]", [None]),
        ("[not(empty(union(parameters('list'), createArray())))]", ["list"]),
        ("[startsWith(deployment().name, 'a')]", [None]),
        ("[false()]", []),
    ],
)
def test_what_turns_a_child_on(condition, expected):
    template = arm(
        resource(SERVERS),
        resource(f"{SERVERS}/keys", condition=condition),
        parameters={
            "required": {},
            "off": {"defaultValue": False},
            "list": {"defaultValue": []},
            "config": {"defaultValue": {"enabled": False}},
        },
        variables={"any": "[greater(length(parameters('list')), 0)]"},
    )
    assert [call.when for call in shape_of(MODULE, template).calls if not call.own] == expected


@pytest.mark.parametrize("declared", [{"nullable": True}, {"defaultValue": {}}])
def test_a_member_of_what_a_nested_module_is_never_given_deploys_nothing(declared):
    vault = resource(
        "Microsoft.KeyVault/vaults",
        condition="[not(empty(tryGet(parameters('key'), 'vaultId')))]",
    )
    inner = arm(resource(SERVERS), vault, parameters={"key": declared})

    def types(given):
        calls = shape_of("avm/ptn/data/estate", arm(nested(inner, given))).calls
        return [call.arm_type for call in calls if not call.side]

    assert types({}) == [SERVERS]
    assert types({"key": {"vaultId": "id"}}) == [vault["type"], SERVERS]


def test_a_pattern_has_no_own_resource_and_warns_for_every_service():
    template = arm(
        resource(SERVERS),
        resource("Microsoft.KeyVault/vaults"),
        resource("Microsoft.Authorization/locks"),
    )
    found = shape_of("avm/ptn/data/estate", template).calls
    assert [(call.own, call.side) for call in found] == [
        (False, True),
        (False, False),
        (False, False),
    ]


def test_members_are_followed_through_loops_and_into_children():
    item = "lambdaVariables('pool')"
    properties = {
        "pools": f"[map(parameters('pools'), lambda('pool', createObject('os', tryGet({item}, 'system'))))]",
        "whole": "[union(parameters('config'), createObject('a', parameters('config').a))]",
        "size": "[variables('sizes')[parameters('config').size]]",
    }
    child = arm(resource(f"{SERVERS}/databases", sku="[parameters('sku')]"))
    foreign = arm(resource("Microsoft.KeyVault/vaults", sku="[parameters('sku')]"))
    template = arm(
        resource(SERVERS, properties=properties),
        nested(child, {"sku": "[tryGet(parameters('databases')[copyIndex()], 'sku')]"}),
        nested(foreign, {"sku": "[parameters('config').vaultSku]"}),
        parameters={"pools": {}, "config": {}, "databases": {}},
        variables={"sizes": {"small": "S0"}},
    )
    arguments = shape_of(MODULE, template).arguments
    assert {one.name: [(b.arm_type, b.property) for b in one.bindings] for one in arguments} == {
        "pools": [],
        "pools.system": [(SERVERS, "properties.pools.os")],
        "config": [(SERVERS, "properties.whole")],
        "databases": [],
        "databases.sku": [(f"{SERVERS}/databases", "sku")],
    }


def test_parameters_are_arguments_bound_to_the_properties_they_reach():
    properties = {
        "minimalTlsVersion": "[parameters('tls')]",
        "admins": "[if(empty(parameters('name')), null(), createObject('kind', parameters('kind')))]",
    }
    template = arm(
        resource(
            SERVERS, name="[parameters('name')]", properties=properties, sku="[variables('sku')]"
        ),
        parameters={
            "name": {},
            "tls": {"defaultValue": "1.2", "allowedValues": ["1.0", "1.2"]},
            "kind": {"defaultValue": "Group"},
            "tier": {"$ref": "#/definitions/tier"},
        },
        definitions={"tier": {"nullable": True, "allowedValues": ["Basic"]}},
        variables={"sku": {"tier": "[parameters('tier')]"}},
    )

    def bound(path):
        return (Binding(SERVERS, path, "dataflow"),)

    assert shape_of(MODULE, template).arguments == (
        Argument("name", required=True),
        Argument(
            "tls",
            values=("1.0", "1.2"),
            default="1.2",
            bindings=bound("properties.minimalTlsVersion"),
        ),
        Argument("kind", bindings=bound("properties.admins.kind")),
        Argument("tier", values=("Basic",), bindings=bound("sku.tier")),
    )
