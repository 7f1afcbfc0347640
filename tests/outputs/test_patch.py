import shutil
import subprocess

import pytest

from tests.helpers.upstreams import write_files
from tracker.model.fix_result import FileChange
from tracker.outputs.patch import patch, patch_folder

CHANGES = [
    FileChange("plain.tf", b"a\nb\nc\n", b"a\nx\nc\n"),
    FileChange("a folder/crlf.tf", b"a\r\nb\r\nc\n", b"a\r\nx\r\ny\r\nc\n"),
    FileChange("no-end.tf", b"a\nb", b"a\nx"),
    FileChange("end-in-context.tf", b"a\r\nb", b"x\r\nb"),
    FileChange("cr.tf", b"a\rb\r", b"a\rx\r"),
    FileChange("bom.tf", b"\xef\xbb\xbfa\n\x0c\nb\n", b"\xef\xbb\xbfx\n\x0c\nb\n"),
    FileChange("zürich.tf", "é\nb\n".encode("cp1252"), "é\nx\n".encode("cp1252")),
    FileChange('quo"te\\.json', "a\r\nb\r\n".encode("utf-16"), "a\r\nx\r\n".encode("utf-16")),
]


@pytest.mark.parametrize("program", [["git", "apply"], ["patch", "-p1"]], ids=lambda p: p[0])
@pytest.mark.parametrize("beside", [False, True])
def test_the_patch_gives_the_same_bytes(tmp_path, monkeypatch, program, beside):
    if not shutil.which(program[0]):
        pytest.skip(f"needs {program[0]}")
    subprocess.run(["git", "init", "--quiet", tmp_path], check=True)
    folder = write_files(tmp_path / "sub", {each.file: each.before for each in CHANGES})
    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path / "other" if beside else folder)
    lead = "../sub/" if beside else ""
    changes = [FileChange(lead + each.file, each.before, each.after) for each in CHANGES]

    subprocess.run(program, input=patch(changes), cwd=patch_folder(changes), check=True)

    assert [(folder / each.file).read_bytes() for each in CHANGES] == [c.after for c in CHANGES]
