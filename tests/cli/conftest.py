import json

import pytest

from tests.helpers.upstreams import write_files


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into the working directory."""
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return lambda files: write_files(folder, files)


@pytest.fixture
def ask(aztrack):
    """A command's JSON and exit code."""

    def run(*arguments, as_of="2026-12-25", **options):
        result = aztrack(*arguments, "--format", "json", "--as-of", as_of, **options)
        return json.loads(result.stdout), result.exit_code

    return run
