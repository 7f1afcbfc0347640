import json

import pytest

from tracker.model.arm import ArmType

WIDGETS = "Microsoft.Demo/widgets"
OLD, PREVIEW, NEW = "2023-01-01", "2024-01-01-preview", "2024-01-01"


class ReadOnly(dict):
    pass


def types_file(name, body):
    """Upstream's graph for a sketch: `str`, `bool`, a set for an enum, a list, a dict, a raw node."""
    nodes = []

    def add(sketch):
        if isinstance(sketch, dict) and "$ref" in sketch:
            return sketch
        index = len(nodes)
        nodes.append(None)
        nodes[index] = node(sketch)
        return {"$ref": f"#/{index}"}

    def members(sketch):
        return {
            key: {"type": add(value), "flags": 2 if isinstance(value, ReadOnly) else 0}
            for key, value in sketch.items()
        }

    def node(sketch):
        if sketch in (str, bool, object):
            return {"$type": {str: "StringType", bool: "BooleanType", object: "AnyType"}[sketch]}
        if isinstance(sketch, str):
            return {"$type": "StringLiteralType", "value": sketch}
        if isinstance(sketch, set):
            return {"$type": "UnionType", "elements": [*map(add, sorted(sketch)), add(str)]}
        if isinstance(sketch, list):
            return {"$type": "ArrayType", "itemType": add(sketch[0])}
        if isinstance(sketch, tuple):
            base, variants = sketch
            return {
                "$type": "DiscriminatedObjectType",
                "discriminator": "kind",
                "baseProperties": members(base),
                "elements": {kind: add({"kind": kind, **own}) for kind, own in variants.items()},
            }
        extra = {"additionalProperties": add(sketch["*"])} if "*" in sketch else {}
        named = {key: value for key, value in sketch.items() if key != "*"}
        return {"$type": "ObjectType", "properties": members(named), **extra}

    nodes.append({"$type": "ResourceType", "name": name, "body": add(body)})
    return json.dumps(nodes)


def generated(version, body, name=WIDGETS, service="demo"):
    path = f"generated/{service}/{name.partition('/')[0].lower()}/{version}/types.json"
    return {path: types_file(f"{name}@{version}", body)}


@pytest.fixture
def upstream(github):
    return github("Azure/bicep-types-az")


@pytest.fixture
def synced(upstream, sync_source, store):
    def run(files):
        upstream.commit(files)
        assert sync_source("bicep-types").error is None
        [fact] = store.find(ArmType, WIDGETS)
        return fact

    return run


def test_paths_by_version_without_the_envelope(synced):
    envelope = {"id": str, "name": str, "type": WIDGETS, "apiVersion": OLD}
    fact = synced(
        generated(NEW, envelope | {"properties": {"pools": [{"name": str}]}})
        | generated(PREVIEW, envelope | {"properties": {"pools": [{"name": str, "fast": bool}]}})
        | generated(OLD, envelope)
    )
    assert fact.versions == (OLD, PREVIEW, NEW)
    assert fact.properties == {
        "properties": 0b110,
        "properties.pools": 0b110,
        "properties.pools.fast": 0b010,
        "properties.pools.name": 0b110,
    }
    assert (fact.values, fact.opaque) == ({}, {})


def test_free_text_has_every_value_and_an_extensible_enum_does_not(synced):
    fact = synced(
        generated(OLD, {"tier": str})
        | generated(PREVIEW, {"tier": [{"Free", "Gold"}]})
        | generated(NEW, {"tier": {"Free"}})
    )
    assert fact.values == {"tier": {"Free": 0b111, "Gold": 0b011}}


def test_children_that_are_not_listed_are_marked(synced):
    body = {
        "status": ReadOnly(code=str),
        "tags": {"*": str},
        "mixed": {"known": str, "*": object},
        "anything": object,
        "shapeless": {},
        "parent": {"$ref": "#/0"},
    }
    fact = synced(generated(OLD, body))
    assert fact.opaque.keys() == body.keys()
    assert fact.properties.keys() == {*body, "mixed.known"}


def test_variants_are_united(synced):
    fact = synced(
        generated(OLD, ({"name": str, "zone": str}, {"A": {"mode": {"x"}}, "B": {"mode": str}}))
        | generated(NEW, ({}, {"C": {"mode": {"y"}, "size": str}}))
    )
    assert fact.properties == {"kind": 0b11, "mode": 0b11, "size": 0b10, "zone": 0b01}
    assert fact.values == {
        "kind": {"A": 0b01, "B": 0b01, "C": 0b10},
        "mode": {"x": 0b01, "y": 0b11},
    }


def test_letter_case_and_folders_make_no_new_type_path_or_value(synced):
    fact = synced(
        generated(OLD, {"IPRules": {"Old": str, "action": {"ALLOW"}}}, "Microsoft.Demo/Widgets")
        | generated(NEW, {"ipRules": {"action": {"Allow"}}})
        | generated(NEW, {"@odata.type": str}, WIDGETS.lower(), service="demo_1")
    )
    assert (fact.name, fact.versions) == (WIDGETS, (OLD, NEW))
    assert fact.properties == {
        "@odata.type": 0b10,
        "ipRules": 0b11,
        "ipRules.Old": 0b01,
        "ipRules.action": 0b11,
    }
    assert fact.values == {"ipRules.action": {"Allow": 0b11}}


def test_a_space_after_a_comma_makes_no_new_value(synced):
    fact = synced(
        generated(OLD, {"mode": {"Read, Write", "Read"}}) | generated(NEW, {"mode": {"Read,Write"}})
    )
    assert fact.values == {"mode": {"Read": 0b01, "Read, Write": 0b11, "Read,Write": 0b11}}


def test_only_changed_namespaces_are_read_again(synced, upstream, sync_source, store):
    synced(generated(OLD, {"a": str}) | generated(OLD, {"b": str}, "Microsoft.Other/things"))
    upstream.commit(generated(NEW, {"c": str}))
    messages = []
    sync_source("bicep-types", progress=messages.append)
    incremental = store.all(ArmType)

    assert "bicep-types: fetching 2 of 3 files" in messages
    sync_source("bicep-types", full=True)
    assert incremental == store.all(ArmType)


def test_a_type_outside_its_folder_keeps_its_other_versions(synced):
    synced(generated(OLD, {"a": str}))
    stray = {f"generated/x/microsoft.other/{NEW}/types.json": types_file(f"{WIDGETS}@{NEW}", {})}
    assert synced(stray).versions == (OLD, NEW)


def test_a_missing_file_is_reported_and_leaves_its_namespace_alone(
    synced, upstream, sync_source, store
):
    before = synced(generated(OLD, {"a": str}))
    lost = generated(NEW, {"b": str})
    upstream.commit(lost | generated(PREVIEW, {"b": str}))
    blob = upstream.git("rev-parse", f"HEAD:{next(iter(lost))}")
    (upstream.path / ".git" / "objects" / blob[:2] / blob[2:]).unlink()

    [problem] = sync_source("bicep-types").problems
    assert f"{NEW}/types.json is missing" in problem
    assert store.all(ArmType) == [before]


@pytest.mark.parametrize("content", ['{"types": []}', '[{"$type": "ResourceType", "name": "a"}]'])
def test_another_shape_keeps_the_last_facts(synced, upstream, sync_source, store, content):
    before = synced(generated(OLD, {"a": str}))
    upstream.commit(dict.fromkeys(generated(NEW, {}), content))
    assert "has changed shape" in sync_source("bicep-types").error
    assert store.all(ArmType) == [before]
