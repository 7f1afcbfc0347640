import os

import pytest

from tests.helpers.samples import cluster
from tests.helpers.upstreams import write_files
from tracker.readers import tree as tree_module
from tracker.readers.base import BadFile
from tracker.readers.tree import ScanOptions, Tree


def found(folder, *paths, **options):
    tree = Tree([folder / path for path in paths or ["."]], ScanOptions(folder, **options))
    return [tree.name(file) for file in tree.files(".tf")]


def test_gitignore_is_respected_at_every_level(tmp_path):
    ignores = {
        ".git/HEAD": "",
        ".gitignore": "*.gen.tf\n/out/\n[\\\n",
        "a/.gitignore": "!keep.gen.tf",
    }
    names = ["a/keep.gen.tf", "a/x.gen.tf", "a/out/x.TF", "out/x.tf", "node_modules/x.tf"]
    write_files(tmp_path, ignores | dict.fromkeys(names, ""))
    assert found(tmp_path) == found(tmp_path, "a") == ["a/keep.gen.tf", "a/out/x.TF"]
    assert found(tmp_path, "out") == ["out/x.tf"]


@pytest.mark.parametrize("pattern", ["old", "old/", "infra/old", "/old", "**/old/*.tf"])
def test_an_exclude_is_relative_to_the_working_directory_or_the_path(tmp_path, pattern):
    write_files(tmp_path, {"infra/main.tf": "", "infra/old/main.tf": ""})
    assert found(tmp_path, "infra", exclude=[pattern]) == ["infra/main.tf"]


def test_odd_files_are_named_and_the_rest_is_still_read(read_files, tmp_path):
    folder = write_files(tmp_path / "project", {"binary.bicep": b"\x7fELF\0\0\0"})
    (tmp_path / "outside.bicep").write_text(cluster(name="secret"))
    (folder / "leak.bicep").symlink_to(tmp_path / "outside.bicep")
    (folder / "loop.bicep").symlink_to(folder / "loop.bicep")
    (folder / "again").symlink_to(folder)
    os.mkfifo(folder / "pipe.bicep")

    usages, unresolved, _ = read_files({os.fsdecode(b"odd \xff\n.bicep"): cluster()})

    assert [usage.location.file for usage in usages] == ["odd \ufffd\n.bicep"]
    assert {place.location.file: place.detail for place in unresolved if place.broken} == {
        "binary.bicep": "it is a binary file",
        "leak.bicep": "it is outside the scanned tree",
        "loop.bicep": "Too many levels of symbolic links",
        "pipe.bicep": "it is not a regular file",
    }


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.tf").open("wb") as file:
        file.truncate(tree_module.MAX_FILE_BYTES + 1)
    with pytest.raises(BadFile, match="larger than 64 MiB"):
        Tree([tmp_path]).text(tmp_path / "huge.tf")


def test_many_roots_are_each_read_once(read_files):
    usages, _, _ = read_files({f"{n:03}.bicep": cluster() for n in range(100)})
    assert [usage.root for usage in usages] == [f"{n:03}.bicep" for n in range(100)]


def test_a_file_that_may_be_about_azure_and_cannot_be_opened_is_listed_once(read_files, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    (tmp_path / "outside").write_text("{}")
    for name in ("a.json", "b.yaml", "c.go", "azuredeploy.json", "notes.txt"):
        (project / name).symlink_to(tmp_path / "outside")
    (project / "dangling.json").symlink_to("nothing")
    with (project / "huge.json").open("wb") as huge:
        huge.truncate(65 * 2**20)
    _, unresolved, _ = read_files({"binary.json": "ab\0\0"})
    assert sorted((place.location.file, place.broken) for place in unresolved) == [
        ("a.json", False),
        ("azuredeploy.json", True),
        ("b.yaml", False),
        ("c.go", False),
        ("huge.json", False),
    ]
