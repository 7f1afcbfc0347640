import pytest

from tests.helpers.go_provider import provider, resource
from tracker.model.arm import ArmType
from tracker.model.resources import Binding

TREES = "Microsoft.Orchard/trees"
TEXT = "{Type: pluginsdk.TypeString, Optional: true}"
SWITCH = "{Type: pluginsdk.TypeBool, Optional: true}"
GRAFT = f"""
"graft": {{Type: pluginsdk.TypeSet, Optional: true, Elem: &pluginsdk.Resource{{
    Schema: map[string]*pluginsdk.Schema{{"source": {TEXT}, "taped": {SWITCH}}},
}}}},"""
KIND = 'tree.Properties.Variety = pointer.To(trees.Variety(d.Get("kind").(string)))'


def bindings(shape):
    return {argument.name: argument.bindings for argument in shape.arguments}


def test_a_value_reaches_its_json_name_and_the_url(tree):
    assert bindings(tree(f'"kind": {TEXT},', KIND)) == {
        "kind": (Binding(TREES, "properties.cultivar", "dataflow"),),
        "name": (Binding(TREES, "name", "address"),),
        "resource_group_name": (),
    }


@pytest.mark.parametrize(
    "create",
    [
        """state := trees.StateDisabled
        if d.Get("netted").(bool) { state = trees.StateEnabled }
        tree.Properties.Netting = &state""",
        """if !d.Get("netted").(bool) { tree.Properties.Netting = pointer.To(trees.StateDisabled)
        } else { tree.Properties.Netting = pointer.To(trees.StateEnabled) }""",
        """tree.Properties.Netting = func(on bool) trees.State {
            if on { return trees.StateEnabled }
            return trees.StateDisabled
        }(d.Get("netted").(bool))""",
    ],
    ids=["default", "else", "return"],
)
def test_a_switch_becomes_a_state(tree, create):
    values = (("false", "Disabled"), ("true", "Enabled"))
    found = bindings(tree(f'"netted": {SWITCH},', create))
    assert found["netted"] == (Binding(TREES, "properties.netting", "branch", values=values),)


def test_a_switch_that_adds_to_a_list(tree):
    create = """var states []trees.State
    if d.Get("netted").(bool) { states = append(states, trees.StateEnabled) }
    tree.Properties.Netting = &states"""
    [binding] = bindings(tree(f'"netted": {SWITCH},', create))["netted"]
    assert (binding.property, binding.values) == ("properties.netting", (("true", "Enabled"),))


def test_new_takes_a_type_or_a_value(tree):
    create = """tree.Properties = new(trees.TreeProperties)
    tree.Properties.Height = new(d.Get("metres").(string))"""
    [binding] = bindings(tree(f'"metres": {TEXT},', create))["metres"]
    assert binding == Binding(TREES, "properties.height", "dataflow")


def test_a_negated_switch(tree):
    create = 'tree.Properties.DisablePicking = pointer.To(!d.Get("picked").(bool))'
    [binding] = bindings(tree(f'"picked": {SWITCH},', create))["picked"]
    assert binding.values == (("false", "true"), ("true", "false"))


def test_a_switch_that_sets_several_constants_is_doubtful(tree):
    create = 'if d.Get("fancy").(bool) { tree.Location = "north"; tree.Properties.Height = "9" }'
    assert [b.doubtful for b in bindings(tree(f'"fancy": {SWITCH},', create))["fancy"]] == [True]


def test_a_computed_value_is_derived_but_a_parent_is_not(tree):
    create = 'tree.Properties.Height = fmt.Sprintf("%s %s", id.Group, d.Get("metres"))'
    found = bindings(tree(f'"metres": {TEXT},', create))
    assert found["metres"] == (Binding(TREES, "properties.height", "derived"),)
    assert found["resource_group_name"] == ()


@pytest.mark.parametrize(
    "create",
    [
        "grafts := []trees.Graft{}\nLOOP\ntree.Properties.Grafts = &grafts",
        "grafts := []trees.Graft{}\ntree.Properties.Grafts = &grafts\nLOOP",
        """found, _ := client.Trees.Get(ctx, id)
        tree = *found.Model
        grafts := *tree.Properties.Grafts
        LOOP
        tree.Properties.Grafts = &grafts""",
    ],
    ids=["built", "through a pointer", "fetched"],
)
def test_a_block_and_its_arguments(tree, create):
    loop = """
    for _, raw := range d.Get("graft").(*pluginsdk.Set).List() {
        v := raw.(map[string]interface{})
        grafts = append(grafts, trees.Graft{Scion: v["source"].(string), Wrapped: v["taped"].(bool)})
    }"""
    found = bindings(tree(GRAFT, create.replace("LOOP", loop)))
    assert {name: found[name][0].property for name in found if name.startswith("graft")} == {
        "graft": "properties.grafts",
        "graft.source": "properties.grafts.scionName",
        "graft.taped": "properties.grafts.isWrapped",
    }


def test_a_typed_resource(analyse):
    more = f"""
type Sapling struct{{}}

type SaplingModel struct {{
    Grafts []GraftModel `tfschema:"graft"`
}}

type GraftModel struct {{
    From string `tfschema:"source"`
}}

func (Sapling) ResourceType() string {{ return "azurerm_sapling" }}

func (Sapling) Arguments() map[string]*pluginsdk.Schema {{
    return map[string]*pluginsdk.Schema{{{GRAFT}
    }}
}}

func addGraft(input GraftModel, grafts *[]trees.Graft) {{
    *grafts = append(*grafts, trees.Graft{{Scion: &input.From}})
}}

func (r Sapling) Create() sdk.ResourceFunc {{
    return sdk.ResourceFunc{{Func: func(ctx context.Context, metadata sdk.ResourceMetaData) error {{
        var model SaplingModel
        metadata.Decode(&model)
        var grafts []trees.Graft
        addGraft(model.Grafts[0], &grafts)
        body := trees.Tree{{Properties: &trees.TreeProperties{{Grafts: &grafts}}}}
        return metadata.Client.Trees.CreateThenPoll(ctx, trees.TreeId{{}}, body)
    }}}}
}}"""
    shape = analyse(provider(resource(more=more), typed="Sapling{}")).shapes["azurerm_sapling"]
    found = bindings(shape)
    assert found["graft.source"] == (Binding(TREES, "properties.grafts.scionName", "dataflow"),)
    assert found["graft.taped"] == ()


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ({"properties": {"properties.CULTIVAR": 1}}, ("properties.CULTIVAR", False)),
        ({"properties": {"properties": 1}}, ("properties.cultivar", True)),
        (
            {"properties": {"properties": 1}, "opaque": {"properties": 1}},
            ("properties.cultivar", False),
        ),
    ],
)
def test_bindings_are_checked_against_the_types(tree, known, expected):
    types = [ArmType(TREES, ("2024-01-01",), "", **known)]
    [binding] = bindings(tree(f'"kind": {TEXT},', KIND, types=types))["kind"]
    assert (binding.property, binding.doubtful) == expected


def test_without_the_models_only_names_that_the_types_list_are_trusted(analyse):
    create = f'{KIND}\ntree.Location = d.Get("place").(string)'
    files = provider(resource(f'"kind": {TEXT}, "place": {TEXT},', create))
    files = {path: text for path, text in files.items() if not path.endswith("models.go")}
    types = [ArmType(TREES, ("2024-01-01",), "", {"location": 1, "properties.cultivar": 1})]
    found = bindings(analyse(files, types).shapes["azurerm_tree"])
    assert found["place"] == (Binding(TREES, "location", "name"),)
    assert found["kind"] == (Binding(TREES, "properties.variety", "name", doubtful=True),)
