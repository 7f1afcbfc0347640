import json

import pytest

KV = "@azure/arm-keyvault"


def manifest(wanted, name=KV, **more):
    return json.dumps({"dependencies": {name: wanted, "@azure/identity": "4"}, **more}, indent=2)


def installed(**by_folder):
    paths = {f"{folder}node_modules/{KV}": {"version": v} for folder, v in by_folder.items()}
    return json.dumps(
        {"packages": paths | {"node_modules/@azure/arm-sql": {"version": "10.0.0"}}}, indent=2
    )


def importer(folder, version):
    entry = f"      '{KV}':\n        specifier: ^3\n        version: {version}\n"
    return f"  {folder}:\n    dependencies:\n{entry}\n"


@pytest.mark.parametrize(
    ("name", "lock"),
    [
        (
            "package-lock.json",
            installed(**{"": "3.2.0", "old/": "3.0.0", "node_modules/x/": "3.9.0"}),
        ),
        (
            "yarn.lock",
            f'"{KV}@^3.0.0", "{KV}@~3.0":\n  version "3.0.0"\n\n"{KV}@^3.1.0":\n  version "3.2.0"\n',
        ),
        (
            "yarn.lock",
            f'"{KV}@npm:^3.0.0":\n  version: 3.0.0\n\n"{KV}@npm:^3.1.0":\n  version: 3.2.0\n',
        ),
        (
            "pnpm-lock.yaml",
            f"importers:\n\n{importer('new', '3.2.0(x@1)')}{importer('old', '3.0.0')}packages:\n",
        ),
        (
            "bun.lock",
            f'{{"packages": {{\n"{KV}": ["{KV}@3.2.0"],\n"legacy": ["legacy@workspace:old"],\n'
            f'"legacy/{KV}": ["{KV}@3.0.0"],\n"x/{KV}": ["{KV}@3.9.0"],\n}}}}',
        ),
    ],
)
def test_each_workspace_gets_its_own_release(packages, name, lock):
    files = {
        "old/package.json": manifest("^3.0.0"),
        "new/package.json": manifest("^3.1.0"),
        name: lock,
    }
    assert packages(files) == [f"new/package.json:3 {KV} 3.2.0", f"old/package.json:3 {KV} 3.0.0"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (manifest("^3.1.0", peerDependencies={KV: "*"}), f"{KV} >=3.1.0,<4.0.0"),
        (manifest(f"npm:{KV}@3.1.0", "vaults"), f"{KV} 3.1.0"),
        (manifest("1.2.0", "azure-arm-keyvault"), "azure-arm-keyvault 1.2.0"),
        (manifest("github:contoso/fork"), KV),
    ],
)
def test_without_a_lock(packages, text, found):
    assert packages({"package.json": text}) == [f"package.json:3 {found}"]


def test_origins(origins):
    files = {"package.json": manifest("^3.0.0"), "package-lock.json": installed(**{"": "3.2.0"})}
    assert origins(files) == [
        ("package-lock.json", "3.2.0", False),
        ("package.json", "^3.0.0", True),
    ]


def test_a_catalog_holds_the_range(origins):
    files = {
        "a/package.json": manifest("catalog:"),
        "pnpm-workspace.yaml": f"catalog:\n  '{KV}': '^3.0.0'",
    }
    assert origins(files) == [("pnpm-workspace.yaml", "^3.0.0", True)]
