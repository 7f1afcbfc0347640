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


@pytest.fixture
def as_much_code(monkeypatch, tmp_path):
    """Has any code count as much. It returns what gives the other processes that read a root."""

    def start():
        monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 3)
        monkeypatch.setattr("threading.active_count", lambda: 1)
        monkeypatch.setattr("tracker.pipeline.local_code._MANY_FILES", 0)
        readers, read = tmp_path / "readers", scan._read
        readers.mkdir()
        monkeypatch.setattr(
            scan, "_read", lambda *given: (readers / str(os.getpid())).touch() or read(*given)
        )
        return lambda: {file.name for file in readers.iterdir()} - {str(os.getpid())}

    return start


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
def test_the_output_is_the_same(aztrack, project, monkeypatch, as_much_code, command, is_long):
    project(FILES)
    monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 1)
    expected = aztrack(*command, "--as-of=2026-12-25")
    assert "c/main.tf" in expected.stdout

    others = as_much_code()
    monkeypatch.setattr(batches, "_SECONDS_TIMED", 0)
    monkeypatch.setattr(batches, "_LONG_SECONDS", 0 if is_long else float("inf"))
    result = aztrack(*command, "--as-of=2026-12-25")

    assert (result.exit_code, result.output) == (expected.exit_code, expected.output)
    assert len(others()) >= (3 if is_long else 1)


@pytest.mark.parametrize(
    ("options", "count"), [([], 1), (["--fetch-modules"], 0), (["--config=mapped.toml"], 0)]
)
def test_code_whose_modules_may_be_downloaded_is_read_by_the_command(
    aztrack, project, as_much_code, options, count
):
    project({"main.tf": ROOT, "mapped.toml": 'modules = [{ source = "a/b/c", url = "./none" }]'})
    others = as_much_code()
    assert aztrack("inventory", *options).exit_code == 0
    assert len(others()) == count


@pytest.mark.parametrize(
    "command", [["check"], ["inventory"], ["changes", "azurerm", "3.97.1", "4.0.0", "."]], ids=str
)
def test_an_error_before_judging_stops_the_reading(
    aztrack, project, as_much_code, monkeypatch, command
):
    project({"main.tf": ROOT, "damaged.db": "no database" * 100})
    as_much_code()
    forked, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forked.append(fork()) or forked[-1])
    assert aztrack(*command, "--db=damaged.db").exit_code == 3
    [pid] = forked
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)
