"""Telling the files that never mention Azure, at the cost of one read."""

import os

import pytest

from tests.helpers.upstreams import write_files
from tracker.readers.file_kinds.mentions import mentions_azure
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("é; az vm list", True),
        ('"é\\naz vm list"', True),
        ("é | Get-AzVM", True),
        ("é pulumi_AZURE_native", True),
        ("é Microsoft.KeyVault/vaults", True),
        ("é $URL?api-version=$V", True),
        ("é Oracle.Database/a@2023-09-01", True),
        ("é apiVersion: {{ .Values.version }}", True),
        ("é lazy amazon topaz", False),
        ("é using Microsoft.Extensions.Logging; // microsoft.com/a", False),
        ("é apiVersion: apps/v1", False),
    ],
)
def test_signs_of_azure(text, expected, encoding):
    assert mentions_azure(f"# {text}".encode(encoding)) is expected


def test_an_applications_files_are_opened_once_for_all_readers(tmp_path, monkeypatch):
    names = [f"a.{suffix}" for suffix in "py ts go cs java json yaml sh ps1".split()]  # noqa: SIM905
    tree = Tree([write_files(tmp_path, dict.fromkeys(names, "text"))], ScanOptions(tmp_path))
    opened, real_open = [], os.open
    monkeypatch.setattr(
        os, "open", lambda path, flags: opened.append(path) or real_open(path, flags)
    )
    monkeypatch.setattr(Tree, "content", lambda _, path, most=None: opened.append(str(path)) or b"")
    assert list(scan(tree, parallel=False)) == []
    assert sorted(opened) == sorted(str(tmp_path / name) for name in names)
