"""A tiny Terraform provider in azurerm's layout, for a made-up service called Orchard."""

MODULE = "github.com/hashicorp/terraform-provider-azurerm"
SERVICE = "internal/services/orchard"
NEW_SDK = "github.com/hashicorp/go-azure-sdk/resource-manager/orchard"
OLD_SDK = "github.com/Azure/azure-sdk-for-go/services/weather/mgmt/v3.0/weather"
DATA_SDK = "github.com/Azure/azure-sdk-for-go/services/orchard/v7.1/harvest"
GROUP = "/subscriptions/%s/resourceGroups/%s"


def go_file(package, body, *imports):
    """Source as gofmt would leave it, where the tests indent by four spaces."""
    listed = "".join(f'    "{path}"\n' for path in imports)
    return f"package {package}\n\nimport (\n{listed})\n\n{body.strip()}\n".replace("    ", "\t")


def _new_method(name, verb, path="id.ID()", body=False):
    parameters = "ctx context.Context, id TreeId" + ", input Tree" * body
    return f"""
func (c TreesClient) {name}({parameters}) (result TreeResponse, err error) {{
    opts := client.RequestOptions{{
        HttpMethod: http.Method{verb},
        Path: {path},
    }}
    req, err := c.Client.NewRequest(ctx, opts)
    {"err = req.Marshal(input)" * body}
    return
}}
"""


def new_sdk(version):
    folder = f"vendor/{NEW_SDK}/{version}/trees"
    client = f"""
const defaultApiVersion = "{version}"

type TreesClient struct {{
    Client *resourcemanager.Client
}}

type TreeResponse struct {{
    Model *Tree
}}

func (c TreesClient) CreateThenPoll(ctx context.Context, id TreeId, input Tree) error {{
    _, err := c.Create(ctx, id, input)
    return err
}}

type TreeId struct {{
    SubscriptionId string
    Group string
    TreeName string
}}

func NewTreeID(subscriptionId string, group string, treeName string) TreeId {{
    return TreeId{{SubscriptionId: subscriptionId, Group: group, TreeName: treeName}}
}}

func ParseTreeID(input string) (*TreeId, error) {{
    return parse(input)
}}

func (id TreeId) ID() string {{
    fmtString := "{GROUP}/providers/Microsoft.Orchard/trees/%s"
    return fmt.Sprintf(fmtString, id.SubscriptionId, id.Group, id.TreeName)
}}
"""
    methods = (
        _new_method("Create", "Put", body=True)
        + _new_method("Get", "Get")
        + _new_method("Delete", "Delete")
        + _new_method("Shake", "Post", 'fmt.Sprintf("%s/shake", id.ID())')
    )
    models = """
type Tree struct {
    Location string `json:"location"`
    Properties *TreeProperties `json:"properties,omitempty"`
}

type TreeProperties struct {
    Variety *Variety `json:"cultivar,omitempty"`
    Netting *State `json:"netting,omitempty"`
    DisablePicking *bool `json:"disablePicking,omitempty"`
    Height *string `json:"height,omitempty"`
    Grafts *[]Graft `json:"grafts,omitempty"`
}

type Graft struct {
    Scion *string `json:"scionName,omitempty"`
    Wrapped *bool `json:"isWrapped,omitempty"`
}

type Variety string

const (
    VarietyApple Variety = "Apple"
    VarietyPear Variety = "Pear"
)

func PossibleValuesForVariety() []string {
    return []string{string(VarietyApple), string(VarietyPear)}
}

type State string

const (
    StateDisabled State = "Disabled"
    StateEnabled State = "Enabled"
)
"""
    return {
        f"{folder}/client.go": go_file("trees", client + methods, "context", "fmt"),
        f"{folder}/models.go": go_file("trees", models),
    }


def _old_method(name, version, path, base="autorest.WithBaseURL(client.BaseURI)"):
    return f"""
func (client StationsClient) {name}(ctx context.Context, name string) (result Station, err error) {{
    req, err := client.{name}Preparer(ctx, name)
    return
}}

func (client StationsClient) {name}Preparer(ctx context.Context, name string) (*http.Request, error) {{
    const APIVersion = "{version}"
    preparer := autorest.CreatePreparer(
        autorest.AsGet(),
        {base},
        autorest.WithPathParameters("{path}", pathParameters))
    return preparer.Prepare(nil)
}}
"""


def _old_sdks():
    station = "/subscriptions/{subscriptionId}/providers/Microsoft.Weather/stations/{name}"
    client = "type StationsClient struct {\n    BaseURI string\n}\n"
    methods = _old_method("Get", "2020-05-01", station) + _old_method(
        "GetRain", "2014-04-01", f"{station}/gauges/rain"
    )
    basket = _old_method("Get", "7.1", "/baskets/{name}", "autorest.WithCustomBaseURL(url)")
    return {
        f"vendor/{OLD_SDK}/stations.go": go_file("weather", client + methods, "context"),
        f"vendor/{DATA_SDK}/client.go": go_file("harvest", client + basket, "context"),
    }


def resource(arguments="", create="", more="", changes=""):
    """An untyped resource, `azurerm_tree`, with these arguments and this start to its creation."""
    return f"""
func resourceTree() *pluginsdk.Resource {{
    resource := &pluginsdk.Resource{{
        Create: createTree,
        Read: readTree,
        Schema: map[string]*pluginsdk.Schema{{
            "name": {{Type: pluginsdk.TypeString, Required: true}},
            "resource_group_name": {{Type: pluginsdk.TypeString, Required: true}},
            "age": {{Type: pluginsdk.TypeInt, Computed: true}},
            {arguments}
        }},
    }}
    {changes}
    return resource
}}

func createTree(d *pluginsdk.ResourceData, meta interface{{}}) error {{
    client := meta.(*clients.Client)
    id := trees.NewTreeID("", d.Get("resource_group_name").(string), d.Get("name").(string))
    tree := trees.Tree{{Properties: &trees.TreeProperties{{}}}}
    {create}
    if err := client.Trees.CreateThenPoll(ctx, id, tree); err != nil {{
        return err
    }}
    return readTree(d, meta)
}}

func readTree(d *pluginsdk.ResourceData, meta interface{{}}) error {{
    id, err := trees.ParseTreeID(d.Id())
    _, err = meta.(*clients.Client).Trees.Get(ctx, *id)
    return err
}}

{more}
"""


def provider(source=None, *, version="2024-01-01", typed="", data="", ephemeral="", major="false"):
    """Every file of one release. `typed`, `data` and `ephemeral` add to the registration."""
    trees = f"{NEW_SDK}/{version}/trees"
    services = "\n".join(
        f"func Supported{style}Services() []Service {{ return []Service{{orchard.Registration{{}}}} }}"
        for style in ("Untyped", "Typed", "Framework")
    )
    registration = f"""
type Registration struct{{}}

func (r Registration) SupportedResources() map[string]*pluginsdk.Resource {{
    return map[string]*pluginsdk.Resource{{"azurerm_tree": resourceTree()}}
}}

func (r Registration) SupportedDataSources() map[string]*pluginsdk.Resource {{
    return map[string]*pluginsdk.Resource{{{data}}}
}}

func (r Registration) Resources() []sdk.Resource {{
    return []sdk.Resource{{{typed}}}
}}

func (r Registration) EphemeralResources() []func() Ephemeral {{
    return []func() Ephemeral{{{ephemeral}}}
}}
"""
    clients = """
type Client struct {
    Trees *trees.TreesClient
    Stations weather.StationsClient
    StationsAt func(region string) weather.StationsClient
    Baskets harvest.StationsClient
}
"""
    features = f"""
func NextMajor() bool {{
    return {major} || strings.EqualFold(os.Getenv("ARM_NEXT_MAJOR"), "true")
}}
"""
    typed_sdk = """
type ResourceMetaData struct {
    Client *clients.Client
}

func (m ResourceMetaData) Decode(input interface{}) error {
    return decode(input)
}
"""
    own = ("clients", "features", "sdk", "tf/pluginsdk", "tf/validation")
    imports = (
        *(
            "context",
            "fmt",
            "os",
            "math",
            "regexp",
            trees,
            "github.com/hashicorp/go-azure-helpers/lang/pointer",
        ),
        *(f"{MODULE}/internal/{package}" for package in own),
    )
    return {
        "go.mod": f"module {MODULE}\n",
        "internal/provider/services.go": go_file("provider", services, f"{MODULE}/{SERVICE}"),
        "internal/clients/client.go": go_file("clients", clients, trees, OLD_SDK, DATA_SDK),
        "internal/features/major.go": go_file("features", features, "os", "strings"),
        "internal/sdk/resource.go": go_file("sdk", typed_sdk, f"{MODULE}/internal/clients"),
        f"{SERVICE}/registration.go": go_file("orchard", registration, *imports),
        f"{SERVICE}/tree.go": go_file("orchard", source or resource(), *imports),
        **new_sdk(version),
        **_old_sdks(),
    }
