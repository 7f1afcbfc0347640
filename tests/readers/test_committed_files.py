"""A committed file is read, whatever .gitignore says."""

import os
import shutil

import pytest

from tests.helpers.upstreams import GitRepo, write_files
from tracker.readers.scan import scan
from tracker.readers.tree import ScanOptions, Tree
from tracker.support.git_index import tracked_paths

COMMITTED = ["a.gen.tf", f"env/{'long' * 50}/é.tf", "env/prod/main.tf", "env/z.tf", "main.tf"]
UNTRACKED = ["b.gen.tf", "env/prod/local.tf", "env/scratch/main.tf"]


def tree_of(folder, path=".", **options):
    return Tree([folder / path], ScanOptions(folder, **options))


def found(folder, path=".", **options):
    tree = tree_of(folder, path, **options)
    return [tree.name(file) for file in tree.files(".tf")]


def fill(repository):
    write_files(repository.path, {".gitignore": "env/\n*.gen.tf\n"} | dict.fromkeys(COMMITTED, ""))
    repository.git("add", "--force", ".")
    repository.commit(dict.fromkeys(UNTRACKED, ""))
    return repository


@pytest.fixture
def repository(tmp_path):
    return fill(GitRepo(tmp_path / "repository"))


@pytest.mark.parametrize(
    "command",
    [
        "status",
        "update-index --index-version 4",
        "update-index --split-index",
        "update-index --skip-worktree a.gen.tf",
        "update-index --force-untracked-cache",
    ],
)
def test_every_form_of_the_index_is_read_without_git(repository, monkeypatch, command):
    repository.git(*command.split())
    repository.commit({"main.tf": "# changed", "new.tf": ""})
    assert set(tracked_paths(repository.path)) == set(
        repository.git("ls-files", "-z").split("\0")[:-1]
    )
    monkeypatch.setenv("PATH", "")
    assert found(repository.path) == [*COMMITTED, "new.tf"]


def test_a_repository_with_sha256_hashes(tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    repository = fill(GitRepo(tmp_path / "repository"))
    repository.git("worktree", "add", "--quiet", "../linked")
    assert len(repository.git("rev-parse", "HEAD")) == 64
    assert found(repository.path) == found(tmp_path / "linked") == COMMITTED


def test_a_submodule_has_its_own_index(repository, tmp_path):
    outer = GitRepo(tmp_path / "outer")
    outer.commit({".gitignore": "/libs\n"})
    add = ("-c", "protocol.file.allow=always", "submodule", "add", "--force", str(repository.path))
    outer.git(*add, "libs/in")
    outer.commit({"libs/in/env/local.tf": "", "libs/stray.tf": ""})
    assert found(outer.path) == [f"libs/in/{name}" for name in COMMITTED]
    assert tree_of(outer.path).problems == []


def test_an_exclude_still_leaves_a_committed_file_out(repository):
    assert found(repository.path, exclude=["env/"]) == ["a.gen.tf", "main.tf"]


def test_a_repository_cannot_have_a_program_run(repository, tmp_path):
    repository.git("config", "core.fsmonitor", f"touch {tmp_path}/ran #")
    assert found(repository.path) == COMMITTED
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("damage", ["cut", "foreign", "pipe"])
def test_an_index_that_cannot_be_read_is_listed_only_if_something_is_ignored(repository, damage):
    index = repository.path / ".git" / "index"
    content = index.read_bytes()
    index.unlink()
    if damage == "pipe":
        os.mkfifo(index)
    else:
        index.write_bytes(content[:100] if damage == "cut" else b"DIRC\0\0\0\x09" + content[8:])
    [place] = tree_of(repository.path).problems
    assert place.reason.startswith("not read: files that .gitignore names")
    assert not place.broken
    (repository.path / ".gitignore").unlink()
    assert tree_of(repository.path).problems == []


def test_without_a_repository_a_note_names_what_was_left_out(repository):
    shutil.rmtree(repository.path / ".git")
    [note] = [note for reading in scan(tree_of(repository.path)) for note in reading.notes]
    assert note.startswith("Not read, because .gitignore names them: a.gen.tf, b.gen.tf, env.")
