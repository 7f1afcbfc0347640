"""Stack config, code under config flags, and secrets."""

import pytest

PY = "import pulumi\nfrom pulumi_azure_native import web\nconfig = pulumi.Config()\n"
TS = """import * as pulumi from "@pulumi/pulumi"; import * as web from "@pulumi/azure-native/web";
const config = new pulumi.Config();\n"""
CS = "using Pulumi; using W = Pulumi.AzureNative.Web; var config = new Config();\n"
GO = """package main
import ("github.com/pulumi/pulumi-azure-native-sdk/web"; "github.com/pulumi/pulumi/sdk/v3/go/pulumi/config")
func main() { cfg := config.New(ctx, ""); %s }"""
YAML = (
    "name: orchard\nconfig: {v: {type: string}}\nresources:\n  x:\n    type: azure-native:web:X\n"
)
STACKS = {
    "Pulumi.dev.yaml": "config:\n  orchard:v: 16",
    "Pulumi.prod.yaml": "config:\n  orchard:v: '14'",
}
FLAGGED = [
    {"__main__.py": PY + "if config.get_bool('on'):\n  web.X('x')"},
    {
        "__main__.py": PY
        + "on = config.get_bool('on') or False\nx = web.X('x') if on and more else None"
    },
    {"__main__.py": PY + "if not config.get_bool('on', False):\n  pass\nelse:\n  web.X('x')"},
    {"index.ts": TS + "if (config.getBoolean('on') ?? false) { new web.X('x') }"},
    {"index.ts": TS + "config.getBoolean('on') && new web.X('x')"},
    {"A.cs": CS + 'if (config.GetBoolean("on") ?? false) { new W.X("x"); }'},
    {"main.go": GO % 'if cfg.GetBool("on") { web.NewX(ctx, "x", nil) }'},
]


@pytest.mark.parametrize(
    "files",
    [
        {"__main__.py": PY + "web.X('x', a=config.get('v') or '11')"},
        {"index.ts": TS + "new web.X('x', {a: config.require('v')})"},
        {"A.cs": CS + 'new W.X("x", new() { A = config.Get("v") ?? "11" });'},
        {"main.go": GO % 'web.NewX(ctx, "x", &web.XArgs{A: pulumi.String(cfg.Require("v"))})'},
        {"main.go": GO % 'web.NewX(ctx, "x", &web.XArgs{A: config.Get(ctx, "orchard:v")})'},
    ],
)
def test_each_stack_gives_its_value(arguments, files):
    assert arguments(files | STACKS) == ({"a": ["16", "14", ...]}, True)


def test_a_yaml_program_gets_them_too(arguments):
    files = {"Pulumi.yaml": YAML + "    properties: {a: 'v${v}'}"}
    assert arguments(files | STACKS) == ({"a": ["v16", "v14", ...]}, True)


def test_a_default_counts_while_some_stack_leaves_the_key_out(arguments):
    files = {"__main__.py": PY + "web.X('x', a=config.get('v', '11'))", "Pulumi.qa.yaml": ""}
    assert arguments(files | STACKS) == ({"a": ["16", "14", "11", ...]}, True)


@pytest.mark.parametrize("files", FLAGGED)
@pytest.mark.parametrize(
    ("stack", "expected"),
    [
        (None, ("optional", False)),
        ("config: {}", ("optional", True)),
        ("config: {orchard:on: false}", ("optional", True)),
        ("config: {orchard:on: 'true'}", ("on", False)),
        ("config: {orchard:on: {secure: AAAB}}", ("on", False)),
        ("environment: [shared]", ("on", False)),
    ],
)
def test_code_under_a_flag_is_always_judged(project, files, stack, expected):
    [usage], _ = project(files | ({"Pulumi.prod.yaml": stack} if stack else {}))
    assert (usage.activation, usage.deployed) == expected


@pytest.mark.parametrize(
    "files",
    [
        {"__main__.py": PY + "if config.require_bool('on'):\n  web.X('x')"},
        {"__main__.py": PY + "if config.get_bool('on', True):\n  web.X('x')"},
        {
            "__main__.py": PY + "from flags import ON\nif ON:\n  web.X('x')",
            "flags.py": "ON = False",
        },
        {"__main__.py": PY + "class A:\n  ON = False\n  def f(self):\n    if self.ON: web.X('x')"},
        {"__main__.py": PY + "def off():\n  if a: return True\nif off(): pass\nelse: web.X('x')"},
        {"A.cs": CS + 'var on = false; bool.TryParse(a, out on); if (on) { new W.X("x"); }'},
        {"A.cs": CS + 'class A { public bool On = false; void F() { if (On) new W.X("x"); } }'},
        {"a.go": GO % 'on := false; flag.BoolVar(&on); if on { web.NewX(ctx, "x", nil) }'},
        {
            "a.go": GO % 'if on { web.NewX(ctx, "x", nil) }' + "\nvar on = false",
            "b.go": "package main\nfunc init() { on = true }",
        },
        {"__main__.py": PY + "def f(on=False):\n  if on:\n    web.X('x')"},
    ],
)
def test_code_that_may_run_as_it_is_counts_in_full(project, files):
    [usage], _ = project(files)
    assert usage.activation == "on"


def test_reading_an_existing_resource_is_a_call(project):
    [usage], _ = project({"__main__.py": PY + "web.WebApp.get('w', id)"})
    assert (usage.reference, usage.side, usage.settings) == (True, False, ())


def test_a_stack_file_that_does_not_parse_is_unresolved(project):
    files = FLAGGED[0] | {"Pulumi.prod.yaml": "config: ["}
    [usage], [place] = project(files)
    assert (usage.activation, place.location.file) == ("on", "Pulumi.prod.yaml")


@pytest.mark.parametrize(
    ("files", "sensitive"),
    [
        ({"__main__.py": PY + "web.X('x', a=pulumi.Output.secret('hunter2'))"}, True),
        ({"__main__.py": PY + "p = 'hunter2'\nweb.X('x', a=p)\npulumi.Output.secret(p)"}, True),
        ({"__main__.py": PY + "web.X('x', a=pulumi.Output.secret(generated))"}, False),
        ({"__main__.py": PY + "web.X('x', a=config.require_secret('v'))"} | STACKS, True),
        ({"__main__.py": PY + "web.X('x', a=config.get_secret('p') or 'hunter2')"}, True),
        ({"__main__.py": PY + "web.X('x', a=config.require('v'))"} | STACKS, False),
        (
            {
                "__main__.py": PY + "web.X('x', a=config.require_secret('p'))",
                "Pulumi.a.yaml": "config: {orchard:p: {secure: AAAB}}",
            },
            False,
        ),
        ({"index.ts": TS + "new web.X('x', {a: pulumi.secret('hunter2')})"}, True),
        ({"A.cs": CS + 'new W.X("x", new() { A = Output.CreateSecret("hunter2") });'}, True),
        (
            {
                "main.go": GO.replace(
                    "import (", 'import ("github.com/pulumi/pulumi/sdk/v3/go/pulumi"; '
                )
                % 'pulumi.ToSecret("hunter2")'
            },
            True,
        ),
        ({"Pulumi.yaml": YAML + "    properties: {a: {'fn::secret': hunter2}}"}, True),
        (
            {
                "Pulumi.yaml": YAML.replace("type: string", "secret: true, default: hunter2")
                + "    properties: {a: '${v}'}"
            },
            True,
        ),
        (
            {
                "a.json": '{"deployment": {"resources": [{"urn": "urn:pulumi:a::b::azure:core:X::x",'
                ' "inputs": {"a": {"plaintext": "1"}}}]}}'
            },
            True,
        ),
    ],
)
def test_a_known_secret_marks_the_reading(readings, files, sensitive):
    found = readings({"Pulumi.yaml": "name: orchard"} | files)
    assert any(reading.sensitive for reading in found) == sensitive
