import pytest

PYTHON = "from pulumi_azure_native import containerservice as cs\n"
SCRIPT = 'import * as cs from "@pulumi/azure-native/containerservice";\n'
CLUSTER = {
    "networkProfile": [],
    "networkProfile.networkPlugin": ["kubenet"],
    "agentPoolProfiles": [],
    "agentPoolProfiles.count": [1, 2],
    "enableRbac": [True],
    "dnsPrefix": [...],
}


@pytest.mark.parametrize(
    "files",
    [
        {
            "__main__.py": """
                from pulumi_azure_native import containerservice as cs
                PLUGIN = "kubenet"
                cs.ManagedCluster(
                    resource_name="c",
                    network_profile=cs.ContainerServiceNetworkProfileArgs(network_plugin=PLUGIN),
                    agent_pool_profiles=[{"count": 1}, dict(count=2)],
                    enable_rbac=True, dns_prefix=f"{stack}", sku=None, opts=options,
                )
            """
        },
        {
            "index.ts": """
                import * as cs from "@pulumi/azure-native/containerservice";
                const settings = { plugin: `kubenet` } as const, enableRbac = true;
                new cs.ManagedCluster("c", {
                    networkProfile: { "networkPlugin": settings.plugin },
                    agentPoolProfiles: [{ count: 1 }, /* spare */ { count: 2 }],
                    enableRbac, dnsPrefix: `${stack}`, sku: undefined,
                }, { protect: true });
            """
        },
        {
            "main.go": """
                package main
                import cs "github.com/pulumi/pulumi-azure-native-sdk/containerservice/v3"
                const plugin = "kubenet"
                func main() {
                    cs.NewManagedCluster(ctx, "c", &cs.ManagedClusterArgs{
                        NetworkProfile: &cs.ProfileArgs{NetworkPlugin: pulumi.String(plugin)},
                        AgentPoolProfiles: cs.PoolArray{
                            cs.PoolArgs{Count: pulumi.Int(1)}, cs.PoolArgs{Count: pulumi.Int(2)},
                        },
                        EnableRbac: pulumi.BoolPtr(true), DnsPrefix: stack.Name, Sku: nil,
                    })
                }
            """
        },
        {
            "Program.cs": """
                using CS = Pulumi.AzureNative.ContainerService;
                const string plugin = "kubenet";
                new CS.ManagedCluster("c", new() {
                    NetworkProfile = new CS.Inputs.ProfileArgs { NetworkPlugin = plugin },
                    AgentPoolProfiles = { new PoolArgs { Count = 1 }, new PoolArgs { Count = 2 } },
                    EnableRbac = true, DnsPrefix = $"{stack}", Sku = null,
                });
            """
        },
        {
            "Pulumi.yaml": """
                variables: {plugin: kubenet}
                resources:
                  c:
                    type: azure-native:containerservice:ManagedCluster
                    properties:
                      networkProfile:
                        networkPlugin: ${plugin}
                      agentPoolProfiles: [{count: 1}, {count: 2}]
                      enableRbac: true
                      dnsPrefix: a-${stack}
                      sku:
            """
        },
    ],
    ids=["python", "typescript", "go", "csharp", "yaml"],
)
def test_every_language_gives_the_same_settings(arguments, files):
    assert arguments(files) == (CLUSTER, True)


@pytest.mark.parametrize(
    ("source", "expected", "complete"),
    [
        ("cs.X('x', a='p' if prod else 'q')", {"a": ["p", "q"]}, True),
        ("ON = False\ncs.X('x', a={'b': 1} if ON else None)", {}, True),
        ("cs.X('x', cs.XArgs(from_=1))", {"from": [1]}, True),
        ("cs.X('x', a=1, **more)", {"a": [1]}, False),
        ("more = {'a_b': 1}\ncs.X('x', **more)", {"aB": [1]}, True),
        ("more = {'a': 1}\nmore['b'] = 2\ncs.X('x', **more)", {"a": [1]}, False),
        ("a = 1\na = 2\ncs.X('x', a=a)", {"a": [...]}, True),
        ("a = 1\ndef f(a):\n  cs.X('x', a=a)", {"a": [...]}, True),
        ("a = [a]\ncs.X('x', a=a)", {"a": [...]}, True),
        ("cs.X('x', tags={'cost.centre': 1})", {"tags": []}, True),
    ],
)
def test_python_values(arguments, source, expected, complete):
    assert arguments({"__main__.py": PYTHON + source}) == (expected, complete)


@pytest.mark.parametrize(
    ("source", "expected", "complete"),
    [
        ("new cs.X('x', {a: config.get('a') ?? 'q'})", {"a": ["q", ...]}, True),
        ("const on = false; new cs.X('x', {...(on && {a: 1})})", {}, True),
        ("new cs.X('x', {a: 1, ...more})", {"a": [1]}, False),
        ("const more = {a: 1, b: 1}; new cs.X('x', {...more, a: 2})", {"a": [2], "b": [1]}, True),
        ("const args = {a: 1}; args.b = 2; new cs.X('x', args)", {"a": [1]}, False),
        ("let a = 1; a = 2; new cs.X('x', {a})", {"a": [...]}, True),
        ("const a = 1; { const a = 2; new cs.X('x', {a}) }", {"a": [2]}, True),
        ("const a = 1; names.map(a => new cs.X('x', {a}))", {"a": [...]}, True),
        ("new cs.X('x', build())", {}, False),
    ],
)
def test_typescript_values(arguments, source, expected, complete):
    assert arguments({"index.ts": SCRIPT + source}) == (expected, complete)


def test_a_usage_says_where_it_and_its_settings_are(project):
    source = "from pulumi_azure import core\n\ncore.ResourceGroup('rg',\n    managed_by='x')"
    [usage], _ = project({"infra/Pulumi.yaml": "name: infra", "infra/app/main.py": source})
    assert (usage.tool, usage.naming, usage.root) == ("pulumi-azure", "arguments", "infra")
    at, [setting] = usage.location, usage.settings
    assert (at.file, at.line, at.address) == ("infra/app/main.py", 3, "ResourceGroup.rg")
    assert (setting.path, setting.location.line, setting.location.column) == ("managedBy", 4, 5)


GENERIC = """
    import * as resources from "@pulumi/azure-native/resources";
    new resources.Resource("pool", {{
        resourceProviderNamespace: "Microsoft.ContainerService", resourceType: "agentPools",
        parentResourcePath: "managedClusters/orchard", apiVersion: {}, properties: {{ count: 1 }},
    }});
"""


def test_the_generic_resource_spells_out_its_call(project):
    [usage], _ = project({"index.ts": GENERIC.format('"2024-01-02-Preview"')})
    assert usage.arm_type == "Microsoft.ContainerService/managedClusters/agentPools"
    assert usage.api_version == "2024-01-02-preview"
    assert [setting.path for setting in usage.settings] == ["properties", "properties.count"]


def test_a_generic_resource_with_a_computed_version_is_unresolved(project):
    usages, [place] = project({"index.ts": GENERIC.format("version")})
    assert usages == []
    assert "not a constant" in place.reason


def test_constants_that_double_at_each_step_are_stopped(project):
    steps = "".join(f"v{n + 1} = dict(a=v{n}, b=v{n})\n" for n in range(40))
    _, [place] = project({"__main__.py": f"{PYTHON}v0 = 1\n{steps}cs.X('x', a=v40)"})
    assert place.broken
    assert place.detail == "it expands to over 1,000,000 values"
