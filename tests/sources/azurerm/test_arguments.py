import pytest
from msgspec.structs import replace

from tests.helpers.go_provider import provider, resource
from tracker.model.resources import Argument, Binding, Outline
from tracker.sources.azurerm.corrections import corrected
from tracker.sources.azurerm.deprecations import successor_argument, successor_resource

TEXT = "Type: pluginsdk.TypeString, Optional: true"


def added(shape):
    return {a.name: a for a in shape.arguments if a.name not in ("name", "resource_group_name")}


def test_settable_paths_with_their_marks(tree):
    shape = tree(f"""
        "height": {{Type: pluginsdk.TypeFloat, Optional: true, Default: -2.0}},
        "felled": {{{TEXT}, Removed: "gone"}},
        "limb": {{Type: pluginsdk.TypeList, Required: true, Elem: &pluginsdk.Resource{{
            Schema: map[string]*pluginsdk.Schema{{
                "old": {{{TEXT}, Deprecated: "`old` is deprecated in favour of `new`"}},
                "new": {{Type: pluginsdk.TypeBool, Optional: true, Default: false}},
                "id": {{Type: pluginsdk.TypeString, Computed: true}},
            }},
        }}}},
    """)
    assert list(added(shape).values()) == [
        Argument("height", default="-2", type="number"),
        Argument("limb", block=True, required=True, type="list"),
        Argument("limb.new", default="false", type="bool"),
        Argument("limb.old", deprecated=True, successor="limb.new", type="string"),
    ]
    assert shape.outline == Outline(attributes_known=True)


@pytest.mark.parametrize(
    ("validator", "values"),
    [
        ("validation.StringInSlice(trees.PossibleValuesForVariety(), false)", ("Apple", "Pear")),
        (
            'validation.StringInSlice([]string{string(trees.VarietyPear), "Fig"}, true)',
            ("Fig", "Pear"),
        ),
        ("validation.All(validation.IntInSlice([]int{1, 2}), validation.NoZero)", ("1", "2")),
        ('validation.Any(validation.StringInSlice([]string{"a"}, false), validation.IsUUID)', ()),
        ('validation.StringInSlice([]string{"a", string(trees.Unheard)}, false)', ()),
        ('validation.StringInSlice(append([]string{"a"}, trees.Others()...), false)', ()),
    ],
)
def test_values_are_listed_only_when_all_are_known(tree, validator, values):
    assert added(tree(f'"kind": {{{TEXT}, ValidateFunc: {validator}}},'))["kind"].values == values


@pytest.mark.parametrize(("major", "names"), [("false", ["old"]), ("true", ["new"])])
def test_flags_are_as_in_a_release_build(analyse, monkeypatch, major, names):
    monkeypatch.setenv("ARM_NEXT_MAJOR", "true")
    changes = f"""
    if !features.NextMajor() {{
        resource.Schema["old"] = &pluginsdk.Schema{{{TEXT}}}
        delete(resource.Schema, "new")
    }}"""
    files = provider(resource(f'"new": {{{TEXT}}},', changes=changes), major=major)
    assert list(added(analyse(files).shapes["azurerm_tree"])) == names


def test_helpers_loops_and_omitted_options(tree):
    more = f"""
type options struct {{
    Tall bool
    Wide bool
}}

func extras(with options, names ...string) map[string]*pluginsdk.Schema {{
    found := map[string]*pluginsdk.Schema{{}}
    for _, name := range names {{
        switch {{
        case name == "tall" && !with.Tall, name == "wide" && !with.Wide:
            continue
        }}
        found[fmt.Sprintf("is_%s", name)] = &pluginsdk.Schema{{{TEXT}}}
    }}
    return found
}}"""
    changes = """
    for name, schema := range extras(options{Tall: true}, "tall", "wide", "old") {
        resource.Schema[name] = schema
    }
    resource.Schema["is_old"].Required = true"""
    shape = tree(more=more, changes=changes)
    assert {n: a.required for n, a in added(shape).items()} == {"is_old": True, "is_tall": False}
    assert shape.outline.arguments_known


@pytest.mark.parametrize(
    "source",
    [
        resource('"odd": pluginsdk.Elsewhere(),'),
        resource(
            changes=f'if pluginsdk.Maybe() {{ resource.Schema["odd"] = &pluginsdk.Schema{{{TEXT}}} }}'
        ),
        resource(changes='if pluginsdk.Maybe() { delete(resource.Schema, "name") }'),
        resource(changes="if ] {"),
        resource(changes="len()"),
    ],
    ids=["unread helper", "undecided addition", "undecided removal", "syntax error", "bad call"],
)
def test_a_schema_that_is_not_understood_says_so(analyse, source):
    analysis = analyse(provider(source))
    assert not analysis.shapes["azurerm_tree"].outline.arguments_known
    assert "the arguments of azurerm_tree are not all known" in analysis.problems


def test_a_method_reached_through_an_alias(tree):
    more = f"""
type bark struct{{}}

type treeBark = bark

func (bark) Schema() *pluginsdk.Schema {{
    return &pluginsdk.Schema{{{TEXT}}}
}}"""
    assert list(added(tree('"bark": treeBark{}.Schema(),', more=more))) == ["bark"]


def test_an_ephemeral_resource(analyse):
    more = """
type Sample struct {
    sdk.ResourceMetaData
}

func NewSample() Ephemeral {
    return &Sample{}
}

func (e *Sample) Metadata(_ context.Context, _ Request, resp *Response) {
    resp.TypeName = "azurerm_sample"
}

func (e *Sample) Schema(_ context.Context, _ Request, resp *Response) {
    resp.Schema = pluginsdk.Schema{Attributes: map[string]pluginsdk.Attribute{
        "station": pluginsdk.StringAttribute{Required: true},
        "taste": pluginsdk.StringAttribute{Computed: true},
    }}
}

func (e *Sample) Open(ctx context.Context) {
    e.Client.Stations.Get(ctx, "")
}"""
    files = provider(resource(more=more), ephemeral="NewSample")
    shape = analyse(files).shapes["ephemeral.azurerm_sample"]
    assert shape.arguments == (Argument("station", required=True, type="string"),)
    assert [call.api_version for call in shape.calls] == ["2020-05-01"]


def test_a_deprecated_resource_names_its_successor(tree):
    shape = tree(changes='resource.DeprecationMessage = "Please use `azurerm_shrub` instead."')
    assert shape.outline == Outline(
        deprecated=True, successor="azurerm_shrub", attributes_known=True
    )


@pytest.mark.parametrize(
    ("message", "successor"),
    [
        ("`old` has been superseded by `new` and will go in 9.0", "limb.new"),
        ("Deprecated in favor of limb.0.new", "limb.new"),
        ("Use the `height` property.", "height"),
        ("This will be renamed to `not_yet_here` in 9.0", "limb.not_yet_here"),
        ("Moved to the `limb` block's `new`", "limb.new"),
        ("Use `height` on the `azurerm_shrub` resource", None),
        ("It does nothing unless `new` is set, and will be removed", None),
        ("Use the `azurerm_shrub` resource instead", "azurerm_shrub"),
        ("Use either `new` or `height`", None),
    ],
)
def test_the_successor_in_a_message(message, successor):
    arguments = {"height", "limb", "limb.new", "limb.old"}
    assert successor_argument("limb.old", message, arguments) == successor


def test_the_successor_of_a_resource():
    assert successor_resource("data.azurerm_a", "replaced by `azurerm_b`") == "data.azurerm_b"
    assert successor_resource("azurerm_a", "in favour of `azurerm_b` and `azurerm_c`") is None


def test_computed_arguments_and_those_said_to_do_nothing_are_marked(tree):
    shape = tree(f"""
        "bark": {{{TEXT}, Computed: true}},
        "moss": {{{TEXT}, Deprecated: "It is not functional, and will go in 9.0"}},
    """)
    assert list(added(shape).values()) == [
        Argument("bark", computed=True, type="string"),
        Argument("moss", deprecated=True, needless=("*",), type="string"),
    ]


def test_a_correction_says_what_a_value_is_sent_as_and_adds_no_mapping():
    unmapped = Argument("site_config.application_stack.php_version", values=("8.1",))
    mapped = replace(
        unmapped, bindings=(Binding("Microsoft.Web/sites", "linuxFxVersion", "derived"),)
    )
    [binding] = corrected("azurerm_linux_web_app", mapped).bindings
    assert (binding.method, binding.values) == ("correction", (("8.1", "PHP|8.1"),))
    assert corrected("azurerm_linux_web_app", unmapped) == unmapped
