import pytest

NAME = "sdk/resourcemanager/keyvault/armkeyvault"
SDK = "github.com/Azure/azure-sdk-for-go"
KV = f"{SDK}/{NAME}"
PROGRAM = f'package a\n\nimport "{KV}/fake"\n'


def test_only_direct_management_modules_count(packages, origins):
    files = {
        "go.mod": f"module a // (x)\nrequire (\n\t{KV}/v2 v2.0.1 // why (not)\n\t{SDK}/sdk/azcore v1.1.0\n"
        f"\t{SDK}/sdk/resourcemanager/sql/armsql v1.2.0 // indirect\n)\nexclude {KV} v1.0.0\n",
        "a.go": f'package a\nimport "{KV}/v2"\n',
    }
    assert packages(files) == [f"go.mod:3 {NAME} 2.0.1"]
    assert origins(files) == [("go.mod", "v2.0.1", True)]


@pytest.mark.parametrize(
    ("replace", "pin"),
    [
        (f"{KV} => {KV} v1.1.0", "1.1.0"),
        (f"{KV} v1.5.0 => {KV} v1.1.0", "1.1.0"),
        (f"{KV} v1.0.0 => {KV} v1.1.0", "1.5.0"),
        (f"{KV} => ../fork", ""),
        (f"{KV} => example.com/fork v9.0.0", ""),
    ],
)
def test_replace(packages, replace, pin):
    files = {"go.mod": f"require {KV} v1.5.0\nreplace {replace}"}
    assert packages(files) == [f"go.mod:1 {NAME} {pin}".strip()]


def test_an_import_that_go_mod_does_not_account_for(packages):
    assert packages({"cmd/a.go": PROGRAM}) == [f"cmd/a.go:3 {NAME}"]
    assert packages({"go.mod": f"require {KV} v1.5.0 // indirect"}) == [f"cmd/a.go:3 {NAME} 1.5.0"]
    assert packages({"go.mod": f"require {KV} v1.5.0"}, "cmd") == [f"cmd/a.go:3 {NAME} 1.5.0"]
