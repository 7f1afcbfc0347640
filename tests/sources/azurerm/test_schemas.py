import pytest

from tests.helpers.go_provider import MODULE, go_file, provider, resource
from tracker.model.resources import PROVIDER_BLOCK, Argument, Attribute, Limits, Outline

TEXT = "Type: pluginsdk.TypeString, Optional: true"
LIST = "Type: pluginsdk.TypeList, Optional: true"
LEAF = f'&pluginsdk.Resource{{Schema: map[string]*pluginsdk.Schema{{"leaf": {{{TEXT}}}}}}}'
TREES = "Microsoft.Orchard/trees"


def argument(shape, name="it"):
    return next(each for each in shape.arguments if each.name == name)


@pytest.mark.parametrize(
    ("fields", "wanted"),
    [
        (
            "Type: pluginsdk.TypeInt, Optional: true, ForceNew: true",
            {"type": "number", "forces_replacement": True},
        ),
        ("Type: pluginsdk.TypeMap, Optional: true", {"type": "map(string)"}),
        (f"Type: pluginsdk.TypeMap, Optional: true, Elem: {LEAF}", {"type": "map(string)"}),
        (
            "Type: pluginsdk.TypeSet, Optional: true, Elem: pluginsdk.TypeBool",
            {"type": "set(bool)"},
        ),
        (
            f"{LIST}, MinItems: 1, Elem: &pluginsdk.Schema{{Type: pluginsdk.TypeInt}}",
            {"type": "list(number)", "min_items": 1},
        ),
        (f"{LIST}, MaxItems: 1, Elem: {LEAF}", {"type": "list", "block": True, "max_items": 1}),
        (
            f"{LIST}, ConfigMode: pluginsdk.SchemaConfigModeAttr, Elem: {LEAF}",
            {"type": "list", "block": True, "syntax": "either"},
        ),
        (
            f'{TEXT}, ConflictsWith: []string{{"a.0.b.0.c"}}, RequiredWith: []string{{"it", "d"}}',
            {"type": "string", "conflicts_with": ("a.b.c",), "required_with": ("d",)},
        ),
        (
            f'{TEXT}, ExactlyOneOf: []string{{"a"}}',
            {"type": "string", "conflicts_with": ("a",), "one_of": ("a", "it")},
        ),
        (f'{TEXT}, AtLeastOneOf: []string{{"a", "it"}}', {"type": "string", "one_of": ("a", "it")}),
        (f'{TEXT}, AtLeastOneOf: []string{{"a", trees.Unheard}}', {"type": "string"}),
    ],
)
def test_types_and_relations(tree, fields, wanted):
    assert argument(tree(f'"it": {{{fields}}},')) == Argument("it", **wanted)


HELPERS = """
func ValidateTreeID(input interface{}, key string) (warnings []string, errors []error) {
    v, ok := input.(string)
    if !ok {
        return
    }
    if _, err := trees.ParseTreeID(v); err != nil {
        errors = append(errors, err)
    }
    return
}

func TreeIDOrNone(input interface{}, key string) (warnings []string, errors []error) {
    v, ok := input.(string)
    if !ok {
        return
    }
    if v == "None" {
        return
    }
    if _, err := trees.ParseTreeID(v); err != nil {
        errors = append(errors, err)
    }
    return
}

func ShortName(v interface{}, k string) ([]string, []error) {
    check := validation.StringLenBetween(1, 8)
    return check(v, k)
}

func ShortNameOrStar(v interface{}, k string) ([]string, []error) {
    if v == "*" {
        return nil, nil
    }
    return validation.StringLenBetween(2, 8)(v, k)
}
"""


@pytest.mark.parametrize(
    ("validator", "wanted"),
    [
        ('validation.StringInSlice([]string{"A"}, false)', {"values": ("A",), "exact_case": True}),
        ('validation.StringInSlice([]string{"A"}, true)', {"values": ("A",)}),
        ("ValidateTreeID", {"id_of": TREES}),
        ("validationFunctionForResourceID(&trees.TreeId{})", {"id_of": TREES}),
        ("TreeIDOrNone", {}),
        ("validation.Any(ValidateTreeID, validation.StringIsEmpty)", {}),
        ("validation.IntBetween(0, 7)", {"limits": Limits(0, 7)}),
        ("validation.IntBetween(-1, math.MaxInt16)", {"limits": Limits(-1, 32767)}),
        ("validation.IntBetween(-1, trees.Unheard)", {"limits": Limits(minimum=-1)}),
        ("validation.Any(validation.IntBetween(1, 7), validation.IntInSlice([]int{9}))", {}),
        ("ShortName", {"limits": Limits(min_length=1, max_length=8)}),
        ("ShortNameOrStar", {}),
        (
            'validation.All(ShortName, validation.StringMatch(regexp.MustCompile(`^\\w+$`), ""))',
            {"limits": Limits(None, None, 1, 8, r"^\w+$")},
        ),
        ('validation.StringMatch(regexp.MustCompile(`^[[:alpha:]]+$`), "")', {}),
        ('validation.StringMatch(regexp.MustCompile(`^(a+-?)*$`), "")', {}),
    ],
)
def test_a_validator_is_recorded_only_where_it_is_certain(tree, validator, wanted):
    shape = tree(f'"it": {{{TEXT}, ValidateFunc: {validator}}},', more=HELPERS)
    assert argument(shape) == Argument("it", type="string", **wanted)


def test_exported_attributes(tree):
    shape = tree(f"""
        "years": {{Type: pluginsdk.TypeInt, Computed: true, Deprecated: "use `age` instead"}},
        "crown": {{Type: pluginsdk.TypeSet, Computed: true, Elem: {LEAF}}},
        "limb": {{{LIST}, Elem: &pluginsdk.Resource{{Schema: map[string]*pluginsdk.Schema{{
            "id": {{Type: pluginsdk.TypeString, Computed: true}},
        }}}}}},
    """)
    assert shape.attributes == (
        Attribute("age", "number"),
        Attribute("crown", "set", block=True),
        Attribute("crown.leaf", "string"),
        Attribute("id", "string"),
        Attribute("limb.id", "string"),
        Attribute("years", "number", deprecated=True, successor="age"),
    )
    assert shape.outline.attributes_known


def test_an_attribute_that_is_not_understood_leaves_the_arguments_known(analyse):
    source = resource('"crown": {Type: pluginsdk.TypeList, Computed: true, Elem: trees.Crown()},')
    analysis = analyse(provider(source))
    assert analysis.shapes["azurerm_tree"].outline == Outline()
    assert analysis.problems == {"the attributes of azurerm_tree are not all known"}


def test_the_attributes_of_a_typed_resource(analyse):
    typed = """
type Hedge struct{}

func (r Hedge) ResourceType() string {
    return "azurerm_hedge"
}

func (r Hedge) Arguments() map[string]*pluginsdk.Schema {
    return map[string]*pluginsdk.Schema{}
}

func (r Hedge) Attributes() map[string]*pluginsdk.Schema {
    return map[string]*pluginsdk.Schema{"trimmed": {Type: pluginsdk.TypeBool}}
}
"""
    hedge = analyse(provider(resource(more=typed), typed="Hedge{}")).shapes["azurerm_hedge"]
    assert hedge.attributes == (Attribute("id", "string"), Attribute("trimmed", "bool"))


def test_the_provider_block(analyse):
    source = f"""
func AzureProvider() *schema.Provider {{
    resources := make(map[string]*schema.Resource)
    for _, service := range SupportedUntypedServices() {{
        for name, resource := range service.SupportedResources() {{
            resources[name] = resource
        }}
    }}
    return &schema.Provider{{
        ResourcesMap: resources,
        Schema: map[string]*schema.Schema{{
            "cloud": {{
                Type: schema.TypeString,
                Required: true,
                DefaultFunc: schema.EnvDefaultFunc("CLOUD", "public"),
            }},
            "features": {{Type: schema.TypeList, Required: true, Elem: {LEAF}}},
        }},
    }}
}}
"""
    imports = ("example.com/schema", f"{MODULE}/internal/tf/pluginsdk")
    files = provider() | {"internal/provider/provider.go": go_file("provider", source, *imports)}
    analysis = analyse(files)
    block = analysis.shapes[PROVIDER_BLOCK]
    assert block.arguments == (
        Argument("cloud", default="public", type="string"),
        Argument("features", block=True, required=True, type="list"),
        Argument("features.leaf", type="string"),
    )
    assert (block.calls, block.attributes, analysis.problems) == ((), (), set())
    assert block.outline.data_plane
