from tests.helpers.go_provider import SERVICE, go_file, provider, resource
from tracker.model.next_major import WHOLE_RESOURCE, NextMajor, SchemaChange
from tracker.model.resources import Argument, Attribute, ResourceHistory

SWITCHES = """
func SixPointOh() bool {
    return true
}

func SevenPointOh() bool {
    return strings.EqualFold(os.Getenv("ARM_SEVEN"), "true")
}

func SevenPointOhBeta() bool {
    return SevenPointOh() || false
}

func EightPointOh() bool {
    return false
}
"""
TEXT = "Type: pluginsdk.TypeString, Optional: true"
TREE = resource(
    f"""
    "bark": {{{TEXT}, Required: features.SevenPointOh()}},
    "moss": {{{TEXT}}},
    "rings": {{Type: pluginsdk.TypeInt, Computed: true}},
    """,
    'tree.Location = d.Get("moss").(string)',
    changes=f"""
    if !features.SevenPointOhBeta() {{
        resource.Schema["old"] = &pluginsdk.Schema{{{TEXT}}}
        resource.Schema["moss"].Deprecated = "soon"
        resource.Schema["rings"].Type = pluginsdk.TypeString
    }}
    if features.EightPointOh() || !features.SixPointOh() {{
        delete(resource.Schema, "moss")
    }}
    """,
)
IN_SEVEN = [
    SchemaChange("bark", Argument("bark", required=True, type="string")),
    SchemaChange("old"),
    SchemaChange("rings", attribute=Attribute("rings", "number")),
]


def release(source):
    switches = go_file("features", SWITCHES, "os", "strings")
    return provider(source) | {"internal/features/major.go": switches}


def test_only_what_the_next_majors_switch_changes_is_stored(upstream, sync_source, store):
    upstream.commit(release(resource()), tag="v6.0.0")
    upstream.commit(release(TREE), tag="v6.1.0")
    sync_source("azurerm")
    upstream.commit({"README": "The same schemas"}, tag="v7.0.0")
    assert sync_source("azurerm").problems == ()
    [tree] = store.all(NextMajor)
    assert (tree.at("6.0.0"), tree.at("6.1.0")) == ([], IN_SEVEN)
    assert tree.at("7.0.0") == [IN_SEVEN[0], SchemaChange("moss"), *IN_SEVEN[1:]]
    [history] = store.all(ResourceHistory)
    assert "old" in {argument.name for argument in history.at("6.1.0").arguments}


def test_a_resource_that_the_switch_does_not_register(upstream, sync_source, store):
    files = release(resource())
    path = f"{SERVICE}/registration.go"
    listed = "\treturn map[string]*pluginsdk.Resource{}\n"
    files[path] = files[path].replace(
        listed,
        "\tif !features.SevenPointOh() {\n"
        '\t\treturn map[string]*pluginsdk.Resource{"azurerm_tree": resourceTree()}\n'
        f"\t}}\n{listed}",
    )
    upstream.commit(files, tag="v6.0.0")
    sync_source("azurerm")
    assert [(fact.resource, fact.at("6.0.0")) for fact in store.all(NextMajor)] == [
        ("data.azurerm_tree", [SchemaChange(WHOLE_RESOURCE)])
    ]
