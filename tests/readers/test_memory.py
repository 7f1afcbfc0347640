"""What readers keep is bounded, and dropping it changes no result."""

import gc

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.syntax import Template
from tracker.readers.scan import scan
from tracker.readers.scripts.hosts.files import HostFile
from tracker.readers.scripts.observations import HostReader
from tracker.readers.tree import ScanOptions, Tree

WORKFLOW = """\
on: push
jobs:
  deploy:
    steps:
      - run: pip install azure-cli==2.60.0
      - run: bash team{n}/deploy{n}.sh
        env:
          SKU: Basic
"""
MAIN = """\
import { sku } from '../shared.bicep'
var settings = { name: sku.name }
resource ip 'Microsoft.Network/publicIPAddresses@2023-04-01' = {
  name: 'ip'
  sku: settings
}
"""
TEAMS = range(12)
FILES = {
    "shared.bicep": "@export()\nvar sku = { name: 'Basic', unused: [1] }\n",
    **{f"team{n}/main.bicep": MAIN for n in TEAMS},
    **{f"team{n}/deploy{n}.sh": 'az network public-ip create --sku "$SKU"\n' for n in TEAMS},
    **{f".github/workflows/team{n}.yml": WORKFLOW.format(n=n) for n in TEAMS},
}


@pytest.fixture
def readings(tmp_path):
    folder = write_files(tmp_path, FILES)
    return lambda **options: scan(Tree([folder], ScanOptions(folder)), **options)


@pytest.fixture
def count_alive():
    """Counts the objects of some types that are made from now on, with the collector off."""
    gc.collect()
    gc.disable()
    earlier = gc.get_objects()
    known = set(map(id, earlier))
    yield lambda *types: sum(type(o) in types and id(o) not in known for o in gc.get_objects())
    gc.enable()
    earlier.clear()


def test_scopes_and_templates_are_freed_without_the_garbage_collector(readings, count_alive):
    usages = [usage for reading in readings(parallel=False) for usage in reading.usages]
    assert sum(usage.tool == "bicep" for usage in usages) == len(TEAMS)
    assert count_alive(Scope, Template) == 0


def test_hosts_are_dropped_and_still_give_their_scripts_values_and_pins(
    readings, count_alive, monkeypatch
):
    whole = list(readings(parallel=False))
    calls = [use for reading in whole for use in reading.usages if use.tool == "az"]
    assert any(use.pin and use.settings[0].values == ("Basic",) for use in calls)
    gc.collect()
    before = count_alive(HostFile)
    monkeypatch.setattr("tracker.readers.scripts.callers._CHARACTERS_KEPT", 0)
    found = []
    for reading in readings(parallel=False):
        found.append(reading)
        assert count_alive(HostFile) - before < len(TEAMS)
    assert found == whole


def test_roots_that_are_read_in_several_parts_give_the_same_readings(readings, monkeypatch):
    whole = list(readings())
    monkeypatch.setattr("tracker.readers.batches._MANY_ROOTS", 6)
    monkeypatch.setattr("tracker.readers.batches._BATCH", 2)
    assert list(readings()) == whole


def test_scripts_of_one_name_do_not_have_each_others_callers_read_again(read_files, monkeypatch):
    read = HostReader.read
    monkeypatch.setattr(
        HostReader, "read", lambda self, path: self._callers.forget() or read(self, path)
    )
    opened, start = [], HostFile.__init__
    monkeypatch.setattr(HostFile, "__init__", lambda *given: opened.append(start(*given)))
    count = 12
    files = {}
    for number in range(count):
        files[f"app{number}/deploy.sh"] = 'az keyvault create -n "$NAME"\n'
        files[f"app{number}/Makefile"] = "all:\n\tNAME=kv ./deploy.sh\n"
    assert len({usage.root for usage in read_files(files)[0]}) == count
    assert len(opened) <= 6 * count


def test_the_files_that_only_name_a_script_are_not_all_kept(read_files, monkeypatch):
    monkeypatch.setattr("tracker.readers.scripts.callers._CHARACTERS_KEPT", 0)
    kept, start = [], HostFile.__init__

    def counting(file, files, path):
        start(file, files, path)
        kept.append(len(files._files))

    monkeypatch.setattr(HostFile, "__init__", counting)
    files = {}
    for number in TEAMS:
        files[f"app{number}/deploy.sh"] = 'az keyvault create -n kv --sku "$SKU"\n'
        files[f"app{number}/Makefile"] = "all:\n\tSKU=premium ./deploy.sh\n"
    usages = read_files(files)[0]
    assert sum(s.values == ("premium",) for use in usages for s in use.settings) == len(TEAMS)
    assert max(kept) < len(TEAMS) / 2
