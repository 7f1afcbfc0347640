"""Resources and values that are reached through helpers, other files and run-time lookups."""

import pytest

VAULT = "azure-native:keyvault:Vault"
PY = "from pulumi_azure_native import keyvault\n"
TS = 'import * as keyvault from "@pulumi/azure-native/keyvault";\n'
CS = "using Pulumi.AzureNative.KeyVault;\n"
GO = 'package main\nimport "github.com/pulumi/pulumi-azure-native-sdk/keyvault/v3"\n'


def py(text, **others):
    return {"__main__.py": text} | {f"{n.replace('__', '/')}.py": t for n, t in others.items()}


def ts(text, **others):
    return {"index.ts": text} | {f"{n.replace('__', '/')}.ts": t for n, t in others.items()}


DECLARED = {
    "python: module from another file": py(
        "from cloud import keyvault\nkeyvault.Vault('v')", cloud=PY
    ),
    "python: attribute of another file": py(
        "import lib.cloud as c\nc.keyvault.Vault('v')", lib__cloud=PY
    ),
    "python: relative import": py(
        "", lib__cloud=PY, lib__a="from . import cloud\ncloud.keyvault.Vault('v')"
    ),
    "python: star of a star": py("from a import *\nkeyvault.Vault('v')", a="from b import *", b=PY),
    "python: module on sys.path": py(
        "from cloud import keyvault\nkeyvault.Vault('v')", x__cloud=PY
    ),
    "python: import_module": py(
        "import importlib\nimportlib.import_module('pulumi_azure_native.keyvault').Vault('v')"
    ),
    "python: __import__": py("__import__('pulumi_azure_native').keyvault.Vault('v')"),
    "python: getattr of a constant": py(PY + "getattr(keyvault, 'Vault')('v')"),
    "python: table of classes": py(PY + "KINDS = {'vault': keyvault.Vault}\nKINDS[kind]('v')"),
    "python: table with get": py(PY + "KINDS = {'vault': keyvault.Vault}\nKINDS.get(kind)('v')"),
    "python: loop over classes": py(PY + "for kind in (keyvault.Vault,):\n  kind('v')"),
    "python: class given to a helper": py(
        PY + "def make(kind):\n  kind('v')\nmake(keyvault.Vault)"
    ),
    "python: helper in another file": py(
        PY + "from util import make\nmake(keyvault.Vault)", util="def make(kind):\n  kind('v')"
    ),
    "python: class as a default": py(PY + "def make(kind=keyvault.Vault):\n  kind('v')"),
    "python: returned class": py(PY + "def kind():\n  return keyvault.Vault\nkind()('v')"),
    "python: partial": py(
        PY + "from functools import partial\nvault = partial(keyvault.Vault, location='x')"
    ),
    "python: import in a function": py(
        "def f():\n  import pulumi_azure_native.keyvault as k\n  k.Vault('v')"
    ),
    "python: global import": py(
        "def f():\n  global k\n  import pulumi_azure_native.keyvault as k\ndef g():\n  k.Vault('v')"
    ),
    "python: guarded import": py(
        f"try:\n  {PY}except ImportError:\n  keyvault = None\nkeyvault.Vault('v')"
    ),
    "python: in apply": py(PY + "name.apply(lambda n: keyvault.Vault(n))"),
    "python: in a comprehension": py(PY + "vaults = {n: keyvault.Vault(n) for n in names}"),
    "python: class attribute": py(
        PY + "class A:\n  kind = keyvault.Vault\n  def f(self):\n    self.kind('v')"
    ),
    "python: by token": py(f"import pulumi\npulumi.CustomResource('{VAULT}', 'v', {{}})"),
    "python: own CustomResource": py(
        f"import pulumi\nclass V(pulumi.CustomResource):\n  def __init__(self):\n"
        f"    super().__init__('{VAULT}', 'v', {{}})"
    ),
    "script: re-exported namespace": ts(
        'import {keyvault} from "./cloud"; new keyvault.Vault("v")', cloud=TS + "export {keyvault}"
    ),
    "script: export * as": ts(
        'import {kv} from "./cloud.js"; new kv.Vault("v")',
        cloud='export * as kv from "@pulumi/azure-native/keyvault"',
    ),
    "script: barrel file": ts(
        'import {Vault} from "./lib"; new Vault("v")',
        lib__index='export * from "./a"',
        lib__a='export * from "@pulumi/azure-native/keyvault"',
    ),
    "script: renamed export": ts(
        'import {V} from "./a"; new V("v")',
        a='export {Vault as V} from "@pulumi/azure-native/keyvault"',
    ),
    "script: default export": ts(
        'import k from "./a"; new k.Vault("v")', a=TS + "export default keyvault"
    ),
    "script: path alias": ts(
        'import {keyvault} from "@/cloud"; new keyvault.Vault("v")',
        src__cloud=TS + "export {keyvault}",
    )
    | {"tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["src/*"]}}}'},
    "script: CommonJS": {
        "index.js": 'const {k} = require("./a"); new k.Vault("v")',
        "a.js": 'module.exports = {k: require("@pulumi/azure-native/keyvault")}',
    },
    "script: promise of a module": ts(
        'import("@pulumi/azure-native/keyvault").then(({Vault}) => new Vault("v"))'
    ),
    "script: several awaited modules": ts(
        'const [a, k] = await Promise.all([import("x"), import("@pulumi/azure-native/keyvault")]);'
        'new k.Vault("v")'
    ),
    "script: assigned later": ts(
        'let k; k = require("@pulumi/azure-native/keyvault"); new k.Vault("v")'
    ),
    "script: interop helper": {
        "index.js": 'const k = __importStar(require("@pulumi/azure-native/keyvault")); new k.Vault("v")'
    },
    "script: table of classes": ts(
        TS + 'const kinds = {vault: keyvault.Vault}; new kinds[kind]("v")'
    ),
    "script: generic helper": ts(
        TS + 'const make = <T>(kind: T) => new kind("v"); make(keyvault.Vault)'
    ),
    "script: helper under another name": ts(
        TS + 'import build from "./a"; build(keyvault.Vault)',
        a='export default function (kind) { return new kind("v") }',
    ),
    "script: cast": ts(TS + 'new (keyvault as any).Vault("v")'),
    "script: by token": ts(
        f'import * as pulumi from "@pulumi/pulumi"; new pulumi.CustomResource("{VAULT}", "v", {{}})'
    ),
    "script: JSX": {"app.tsx": TS + 'const a = <b>c</b>; new keyvault.Vault("v")'},
    "C#: returned new": {"A.cs": CS + 'class A { Vault Make() { return new("v"); } }'},
    "C#: expression body": {"A.cs": CS + 'class A { Vault Make() => new("v"); }'},
    "C#: assigned new": {"A.cs": CS + 'class A { Vault V { get; } A() { this.V = new("v"); } }'},
    "C#: new in a list": {"A.cs": CS + 'List<Vault> all = [new("v")];'},
    "C#: new as an argument": {"A.cs": CS + 'Keep(new("v", new VaultArgs { }));'},
    "C#: own class elsewhere": {
        "A.cs": CS + 'namespace App; class A { A() { new Vault("v"); } }',
        "B.cs": "namespace Other; class Vault {}",
    },
    "C#: using in props": {
        "Directory.Build.props": '<Project><Using Include="Pulumi.AzureNative.KeyVault"/></Project>',
        "a/a.csproj": "<Project/>",
        "a/A.cs": 'new Vault("v");',
    },
    "C#: by token": {
        "A.cs": f'using Pulumi; class V : CustomResource {{ V() : base("{VAULT}", "v", null) {{}} }}'
    },
    "go: function in a variable": {
        "main.go": GO + 'func main() { f := keyvault.NewVault; f(ctx, "v", nil) }'
    },
    "go: generic helper": {
        "main.go": GO
        + 'func build(f F) { f(ctx, "v", nil) }\nfunc main() { build(keyvault.NewVault) }'
    },
    "go: name of its package": {
        "main.go": GO + 'func main() { keyvault, err := keyvault.NewVault(ctx, "v", nil) }'
    },
    "go: by token": {
        "main.go": f'package main\nimport "github.com/pulumi/pulumi/sdk/v3/go/pulumi"\n'
        f'func main() {{ ctx.RegisterResource("{VAULT}", "v", nil, &r) }}'
    },
    "yaml: component": {
        "lib/PulumiPlugin.yaml": f"components:\n  c:\n    resources:\n      v: {{type: '{VAULT}'}}"
    },
    "yaml: operator's Program": {
        "k8s/p.yaml": f"kind: Stack\n---\nkind: Program\nprogram:\n  resources:\n    v:\n      type: {VAULT}"
    },
}


@pytest.mark.parametrize("files", DECLARED.values(), ids=DECLARED)
def test_the_resource_is_found(declared, files):
    assert declared(files) == [(VAULT, None)]


UNRESOLVED = {
    "python: computed module": (
        "chosen at run time",
        py("import importlib\nimportlib.import_module(f'pulumi_azure_native.{name}')"),
    ),
    "python: formatted module": (
        "chosen at run time",
        py(
            "from importlib import import_module\nimport_module('pulumi_azure_native.{}'.format(name))"
        ),
    ),
    "python: vars": ("chosen at run time", py(PY + "vars(keyvault)[kind]('v')")),
    "python: __dict__": ("chosen at run time", py(PY + "keyvault.__dict__[kind]('v')")),
    "python: installed helper": (
        "could not be followed",
        py(PY + "import acme\nacme.make(keyvault.Vault, 'v')"),
    ),
    "python: kept in an attribute": (
        "could not be followed",
        py(PY + "class A:\n  def f(self):\n    self.sdk = keyvault\n    self.sdk.Vault('v')"),
    ),
    "python: decorator's argument": (
        "could not be followed",
        py(PY + "@factory(kind=keyvault.Vault)\ndef f(): pass"),
    ),
    "python: one of two classes": (
        "could not be followed",
        py(PY + "make(keyvault.Vault if a else b)"),
    ),
    "python: azapi": ("provider is not one", py("import pulumi_azapi as azapi")),
    "python: REST call": (
        "resource type is only known",
        py(PY + "get(f'https://management.azure.com{id}?api-version=2021-10-01')"),
    ),
    "script: computed module": (
        "chosen at run time",
        ts("require(`@pulumi/azure-native/${name}`)"),
    ),
    "script: Reflect": (
        "could not be followed",
        ts(TS + 'Reflect.construct(keyvault.Vault, ["v"])'),
    ),
    "script: mixin": (
        "could not be followed",
        ts(TS + "class V extends Tagged(keyvault.Vault) {}"),
    ),
    "script: computed class in a variable": (
        "chosen at run time",
        ts(TS + 'const K = keyvault[kind]; new K("v")'),
    ),
    "script: azurerm": ("provider is not one", ts('import * as azurerm from "@pulumi/azurerm"')),
    "C#: reflection": (
        "could not be followed",
        {"A.cs": CS + 'Activator.CreateInstance(typeof(Vault), "v");'},
    ),
    "go: installed helper": (
        "could not be followed",
        {"main.go": GO + "func main() { acme.Make(keyvault.NewVault) }"},
    ),
    "yaml: azapi": (
        "provider is not one",
        {"Pulumi.yaml": "resources:\n  a:\n    type: azapi:index:Resource"},
    ),
    "notebook": (
        "language that is not read",
        {"a.ipynb": '{"source": ["import pulumi_azure_native"]}'},
    ),
    "only installed components": (
        "installed components",
        ts('import "@acme/platform"')
        | {"Pulumi.dev.yaml": "config:\n  azure-native:location: westeurope"},
    ),
}


@pytest.mark.parametrize(("reason", "files"), UNRESOLVED.values(), ids=UNRESOLVED)
def test_what_cannot_be_followed_is_admitted(project, reason, files):
    usages, [place] = project(files)
    assert (usages, place.broken) == ([], False)
    assert reason in place.reason


@pytest.mark.parametrize(
    "files",
    [
        py(
            PY
            + "def f(v: keyvault.Vault, g: Callable[[keyvault.Vault], None]) -> list[keyvault.Vault]: pass"
        ),
        py(
            PY
            + "isinstance(v, (keyvault.Vault, str)); cast(keyvault.Vault, v); f(keyvault.SkuName)"
        ),
        py(PY + "'''See Microsoft.KeyVault/vaults@2021-10-01.'''"),
        py(
            "import pulumi\nclass C(pulumi.ComponentResource):\n  def __init__(self):\n"
            "    super().__init__('azure-native:mine:Thing', 'c')"
        ),
        py(f"import pulumi\nif args.type_ == '{VAULT}': pass"),
        ts(TS + "let v: keyvault.Vault; v instanceof keyvault.Vault; keyvault.Vault.isInstance(v)"),
        py(PY + "mock = keyvault.GetVaultResult(name='v')"),
        ts(TS + "validateResourceOfType(keyvault.Vault, check)"),
        ts('import * as azure from "@pulumi/azure"; f(azure.Locations.WestUS, azure.config)'),
        {"A.cs": CS + "Output<Vault> v; var all = resources.OfType<Vault>();"},
    ],
)
def test_naming_a_class_declares_nothing(declared, files):
    assert declared(files) == []


@pytest.mark.parametrize(
    ("files", "values"),
    [
        (py(PY + "from settings import V\nkeyvault.X('x', a=V)", settings="V = '14'"), ["14"]),
        (py(PY + "class S:\n  V = '14'\nkeyvault.X('x', a=S.V)"), ["14"]),
        (py(PY + "V = 18\nkeyvault.X('x', a=f'NODE|{V}' + '-lts')"), ["NODE|18-lts"]),
        (py(PY + "def f(a='13'):\n  keyvault.X('x', a=a)"), ["13", ...]),
        (py(PY + "def f(a='13'):\n  keyvault.X('x', a=a)\nf('14'); f(a='15')"), ["14", "15", ...]),
        (
            py(
                "",
                db=PY + "def f(a='13'):\n  keyvault.X('x', a=a)",
                tests__a="from db import f\nf('16')",
            ),
            ["16", "13", ...],
        ),
        (
            py(
                "from db import Db\nDb('d', DbArgs(v='14'))",
                db=PY
                + "class Db:\n  def __init__(self, name, args):\n    keyvault.X('x', a=args.v)",
            ),
            ["14", ...],
        ),
        (py(PY + "def same(v):\n  return v\nsame('11')\nkeyvault.X('x', a=same('16'))"), [...]),
        (py(PY + "for v in ['13', '14']:\n  keyvault.X('x', a=v)"), ["13", "14"]),
        (py(PY + "keyvault.X('x', a={'dev': '13', 'prod': '14'}[stack])"), ["13", "14", ...]),
        (py(PY + "keyvault.X('x', a={'my_key': '13'}['my_key'])"), ["13"]),
        (
            ts(
                TS + 'import * as s from "./s"; new keyvault.X("x", {a: s.db.v})',
                s='export const db = {v: "14"}',
            ),
            ["14"],
        ),
        (
            ts(
                'import {Db} from "./db"; new Db("d", {v: "14"})',
                db=TS + 'export class Db { constructor(n, {v}) { new keyvault.X("x", {a: v}) } }',
            ),
            ["14", ...],
        ),
        (ts(TS + 'new keyvault.X("x", {a: "1", ...(prod ? {a: "2"} : {})})'), ["2", "1"]),
        (ts(TS + '["13", "14"].forEach(a => new keyvault.X("x", {a}))'), ["13", "14"]),
        (
            {
                "A.cs": CS + 'new X("x", new() { A = Versions.Db });',
                "V.cs": 'static class Versions { public const string Db = "14"; }',
            },
            ["14"],
        ),
        (
            {
                "A.cs": CS + 'class Db { Db(DbArgs args) { new X("x", new() { A = args.V }); } }',
                "P.cs": 'new Db(new DbArgs { V = "14" });',
            },
            ["14", ...],
        ),
        (
            {
                "a.go": GO + 'func f(v string) { keyvault.NewX(c, "x", &XArgs{A: v}) }',
                "b.go": 'package main\nconst db = "14"\nfunc main() { f(db) }',
            },
            ["14", ...],
        ),
    ],
)
def test_values_are_followed(arguments, files, values):
    assert arguments(files) == ({"a": values}, True)


def test_a_value_keeps_the_place_where_it_is_written(project):
    files = py(PY + "from settings import V\nkeyvault.X('x', a=V)", settings="\nV = '14'")
    [usage], _ = project(files)
    [span] = usage.settings[0].origins[0].spans
    assert (span.file, span.line, span.column) == ("settings.py", 2, 5)


def test_files_that_import_each_other_end(declared):
    files = py("from a import *\nnothing.Vault('v')", a=PY + "from b import *", b="from a import *")
    assert declared(files) == []


def test_a_generic_resource_may_have_a_computed_parent_name(project):
    [usage], unresolved = project(
        py("""
            from pulumi_azure_native import resources
            resources.Resource("p", resource_provider_namespace="Microsoft.Sql", api_version="2014-04-01",
                parent_resource_path=f"servers/{name}", resource_type="databases")
        """)
    )
    assert (usage.arm_type, unresolved) == ("Microsoft.Sql/servers/databases", [])


@pytest.mark.parametrize(
    "files",
    [
        py("""
            import pulumi_kubernetes as k8s
            k8s.apiextensions.CustomResource("c", api_version="cache.azure.com/v1api20201201",
                kind="Redis", spec={"minimumTlsVersion": "1.0"})
        """),
        ts("""
            import * as k8s from "@pulumi/kubernetes";
            new k8s.apiextensions.CustomResource("c", {apiVersion: "cache.azure.com/v1api20201201",
                kind: "Redis", spec: {minimumTlsVersion: "1.0"}});
        """),
        {
            "Pulumi.yaml": """
                resources:
                  c:
                    type: kubernetes:cache.azure.com/v1api20201201:Redis
                    properties: {spec: {minimumTlsVersion: "1.0"}}
            """
        },
    ],
)
def test_an_aso_object_in_a_program(project, files):
    [usage], unresolved = project(files)
    assert (usage.tool, usage.api_version, unresolved) == ("aso", "2020-12-01", [])
    assert [(s.path, s.values) for s in usage.settings] == [("minimumTlsVersion", ("1.0",))]


def test_strings_that_double_at_each_step_are_cut_and_named(project):
    steps = "".join(f"v{n + 1} = v{n} + v{n}\n" for n in range(40))
    [usage], [place] = project(py(f"{PY}v0 = 'a'\n{steps}keyvault.X('x', a=v40)"))
    assert usage.settings[0].unknown
    assert place.detail == "a string's values take more than 1,000,000 characters"
