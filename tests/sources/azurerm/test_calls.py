import pytest

from tests.helpers.go_provider import provider, resource
from tracker.model.arm import ArmType
from tracker.model.resources import Call
from tracker.sources.azurerm.calls import summarise, with_types
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.sources.azurerm.tracing import Request

TREES = Call("Microsoft.Orchard/trees", "2024-01-01", own=True)
STATIONS = Call("Microsoft.Weather/stations", "2020-05-01", side=True)
GROUP = "/subscriptions/{}/resourceGroups/{}"
ORCHARD = f"{GROUP}/providers/Microsoft.Orchard"


def test_an_action_adds_no_type(tree):
    assert tree(create="client.Trees.Shake(ctx, id)").calls == (TREES,)


def test_the_old_sdk_has_a_version_for_each_method(tree):
    shape = tree(create='client.Stations.Get(ctx, "a")\nclient.Stations.GetRain(ctx, "a")')
    gauges = Call("Microsoft.Weather/stations/gauges", "2014-04-01", side=True)
    assert shape.calls == (TREES, STATIONS, gauges)


@pytest.mark.parametrize(
    ("create", "more"),
    [
        ('client.StationsAt("north").Get(ctx, "a")', ""),
        (
            'pluginsdk.Retry(1, func() error { _, err := client.Stations.Get(ctx, ""); return err })',
            "",
        ),
        (
            "wait := &pluginsdk.StateChangeConf{Refresh: look(client)}\nwait.WaitForState()",
            'func look(c *clients.Client) Refresh {\nreturn func() { c.Stations.Get(ctx, "") }\n}',
        ),
        (
            "found, _ := client.Trees.Get(ctx, id)\nlook(meta, found.Model)",
            "func look(meta interface{}, tree *trees.Tree) {\n"
            'meta.(*clients.Client).Stations.Get(ctx, "")\n}',
        ),
        (
            "pluginsdk.NewPoller(&rain{client: client})",
            "type rain struct {\nclient *clients.Client\n}\n\n"
            'func (r rain) Poll() {\nr.client.Stations.Get(ctx, "")\n}',
        ),
        (
            'seen := false\nif d.IsNewResource() { seen = true }\nif seen { client.Stations.Get(ctx, "") }',
            "",
        ),
        (
            "again(client)",
            'func again(c *clients.Client) {\nagain(c)\nc.Stations.Get(ctx, "")\n}',
        ),
    ],
    ids=["function field", "retry", "refresh", "helper", "poller", "flag", "recursion"],
)
def test_indirect_calls_are_followed(tree, create, more):
    assert tree(create=create, more=more).calls == (TREES, STATIONS)


def test_a_call_behind_the_next_major_flag_is_not_made(tree):
    assert tree(create='if features.NextMajor() { client.Stations.Get(ctx, "") }').calls == (TREES,)


@pytest.mark.parametrize(
    ("read", "data_plane"),
    [('client.Baskets.Get(ctx, "")', True), ('d.SetId("x")', True), ("client.Odd.Get(ctx)", False)],
    ids=["data plane", "no request", "unknown client"],
)
def test_no_call_is_a_gap_unless_none_is_needed(analyse, read, data_plane):
    basket = """
func basket() *pluginsdk.Resource {
    return &pluginsdk.Resource{
        Schema: map[string]*pluginsdk.Schema{},
        Read: func(ctx context.Context, d *pluginsdk.ResourceData, client *clients.Client) {
            READ
        },
    }
}"""
    files = provider(resource(more=basket.replace("READ", read)), data='"azurerm_basket": basket()')
    shape = analyse(files).shapes["data.azurerm_basket"]
    assert (shape.calls, shape.outline.data_plane) == ((), data_plane)


def _typed(*requests, known=()):
    made = [Request(phase, verb, path, "2024-01-01", ()) for phase, verb, path in requests]
    return with_types(made, KnownTypes(ArmType(name, (), "") for name in known))


@pytest.mark.parametrize(
    ("verb", "path", "expected"),
    [
        ("GET", f"{ORCHARD}/trees", "Microsoft.Orchard/trees"),
        ("GET", f"{ORCHARD}/TREES/{{}}/limbs", "Microsoft.Orchard/trees/limbs"),
        ("GET", f"{ORCHARD}/trees/{{}}/instanceView", "Microsoft.Orchard/trees"),
        ("POST", f"{ORCHARD}/trees/{{}}/keys/{{}}/list", "Microsoft.Orchard/trees"),
        ("PUT", f"{ORCHARD}/trees/{{}}/providers/Microsoft.Tags/tags/{{}}", "Microsoft.Tags/tags"),
        ("PUT", GROUP, "Microsoft.Resources/resourceGroups"),
        ("GET", f"{GROUP}/resources", "Microsoft.Resources/resources"),
        ("GET", "/subscriptions/{}/providers/{}", "Microsoft.Resources/providers"),
    ],
)
def test_the_type_in_a_url(verb, path, expected):
    known = ("Microsoft.Orchard/trees", "Microsoft.Orchard/trees/limbs")
    assert _typed(("Read", verb, path), known=known)[0][0] == expected


def test_a_type_that_varies_is_taken_from_the_request_that_names_it():
    requests = _typed(
        ("Create", "PUT", f"{ORCHARD}/rows/{{}}/Pear/{{}}"),
        ("Delete", "DELETE", f"{ORCHARD}/rows/{{}}/{{}}/{{}}"),
        ("Read", "GET", "/{}"),
    )
    assert {arm_type for arm_type, _ in requests} == {"Microsoft.Orchard/rows/Pear"}


def test_the_own_type_is_the_one_created_and_deleted():
    requests = _typed(
        ("Create", "POST", "/providers/Microsoft.Orchard/checkNameAvailability"),
        ("Create", "PUT", f"{ORCHARD}/trees/{{}}"),
        ("Create", "PUT", f"{ORCHARD}/trees/{{}}/limbs/{{}}"),
        ("Delete", "DELETE", f"{ORCHARD}/trees/{{}}/limbs/{{}}"),
    )
    assert summarise("azurerm_tree_arm", requests, uses_data_plane=False) == (
        Call("Microsoft.Orchard/trees", "2024-01-01"),
        Call("Microsoft.Orchard/trees/limbs", "2024-01-01", own=True),
    )


def test_a_parent_that_is_only_looked_up_is_not_own():
    requests = _typed(
        ("Read", "GET", f"{GROUP}/resources"), ("Read", "GET", f"{ORCHARD}/sheds/{{}}")
    )
    assert summarise("azurerm_shed_basket", requests, uses_data_plane=True) == (
        Call("Microsoft.Orchard/sheds", "2024-01-01"),
        Call("Microsoft.Resources/resources", "2024-01-01", side=True),
    )
