from textwrap import dedent

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree


@pytest.fixture
def project(read_files):
    """Reads a Pulumi project of these files, and returns its usages and unresolved places."""

    def run(files):
        files = {"Pulumi.yaml": "name: orchard\n"} | files
        usages, unresolved, _ = read_files({name: dedent(text) for name, text in files.items()})
        return usages, unresolved

    return run


@pytest.fixture
def declared(project):
    """The token and explicit version of each usage in files that are understood in full."""

    def run(files):
        usages, unresolved = project(files)
        assert unresolved == []
        return [(usage.resource, usage.api_version) for usage in usages]

    return run


@pytest.fixture
def arguments(project):
    """The only usage's settings as path to values, with `...` for unknown, and whether complete."""

    def run(files):
        [usage], unresolved = project(files)
        assert unresolved == []
        found = {}
        for setting in usage.settings:
            found.setdefault(setting.path, []).extend([*setting.values, *[...] * setting.unknown])
        return found, usage.complete

    return run


@pytest.fixture
def readings(tmp_path):
    """Every root's reading of these files, which need not be a project."""

    def run(files):
        folder = write_files(tmp_path / "repository", {n: dedent(t) for n, t in files.items()})
        return list(scan(Tree([folder], ScanOptions(folder)), parallel=False))

    return run
