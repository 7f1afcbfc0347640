"""Much code is read in a process of its own, and gives the results that little code gives."""

import os

import pytest

from tracker.readers import batches, scan

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="it cannot fork")

ROOT = 'resource "azurerm_storage_account" "a" {\n  min_tls_version = "TLS1_0"\n}\n'
VAULT = "resource v 'Microsoft.KeyVault/vaults@2021-10-01' = {\n  name: 'v'\n}\n"
COMPILED = (
    '{"$schema": "https://schema.management.azure.com/schemas/2019-04-01/deploymentTemplate.json#",'
    ' "metadata": {"_generator": {"name": "bicep"}}, "resources": []}'
)
FILES = {
    **{f"a/r{number}/main.tf": ROOT for number in range(40)},
    "a/broken/main.tf": ROOT + "resource {",
    "b/main.bicep": "module m 'vault.bicep' = {\n  name: 'm'\n}\n",
    "b/vault.bicep": VAULT,
    "b/main.json": COMPILED,
    "b/deploy.sh": "az storage account create -n s --min-tls-version TLS1_0\n",
    "c/main.tf": ROOT,
    "aztrack.toml": '[[teams]]\nname = "A"\npaths = ["a"]\n[[teams]]\nname = "B"\npaths = ["b"]\n',
}


@pytest.mark.parametrize("is_long", [False, True], ids=["alone", "with workers"])
@pytest.mark.parametrize(
    "command",
    [
        ["check", "--format=json"],
        ["check", "--format=json", "--config=aztrack.toml"],
        ["inventory", "--format=json"],
        ["fix", "--diff", "--unsafe", "--exclude=broken"],
    ],
    ids=" ".join,
)
def test_the_output_is_the_same(aztrack, project, monkeypatch, tmp_path, command, is_long):
    project(FILES)
    monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 1)
    expected = aztrack(*command, "--as-of=2026-12-25")
    assert "c/main.tf" in expected.stdout

    monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 3)
    monkeypatch.setattr("threading.active_count", lambda: 1)
    monkeypatch.setattr(scan, "_MANY_FILES", 0)
    monkeypatch.setattr(batches, "_SECONDS_TIMED", 0)
    monkeypatch.setattr(batches, "_LONG_SECONDS", 0 if is_long else float("inf"))
    readers, read = tmp_path / "readers", scan._read
    readers.mkdir()
    monkeypatch.setattr(
        scan, "_read", lambda *given: (readers / str(os.getpid())).touch() or read(*given)
    )
    result = aztrack(*command, "--as-of=2026-12-25")

    assert (result.exit_code, result.output) == (expected.exit_code, expected.output)
    others = {file.name for file in readers.iterdir()} - {str(os.getpid())}
    assert len(others) >= (3 if is_long else 1)
