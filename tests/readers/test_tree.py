import os
import signal

import pytest

from tests.helpers.samples import cluster
from tests.helpers.upstreams import write_files
from tracker.readers import tree as tree_module
from tracker.readers.base import BadFile
from tracker.readers.parallel import forked_map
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


@pytest.fixture
def two_workers(monkeypatch):
    """Whatever the machine, and whatever threads earlier tests have left."""
    monkeypatch.setattr("tracker.readers.parallel._cores", lambda: 3)
    monkeypatch.setattr("threading.active_count", lambda: 1)


@pytest.mark.usefixtures("two_workers")
def test_the_work_of_a_worker_that_dies_is_still_done():
    parent = os.getpid()

    def square(number):
        if number == 3 and os.getpid() != parent:
            os.kill(os.getpid(), signal.SIGKILL)
        return number * number

    with forked_map(square, range(8), int) as squares:
        assert list(squares) == [number * number for number in range(8)]


@pytest.mark.usefixtures("two_workers")
def test_the_parent_takes_later_items_while_it_waits_and_the_order_stays():
    parent = os.getpid()
    source, sink = os.pipe()

    def where(number):
        if os.getpid() == parent:
            os.write(sink, b".")
        elif number == 0:
            os.read(source, 1)
        return number, os.getpid() == parent

    with forked_map(where, range(50), tuple[int, bool]) as results:
        numbers, in_parent = zip(*results, strict=True)
    os.close(source)
    os.close(sink)
    assert numbers == tuple(range(50))
    assert in_parent[:9] == (False,) * 8 + (True,)


@pytest.mark.usefixtures("two_workers")
def test_workers_start_before_a_result_is_asked_for_and_end_with_the_block():
    source, sink = os.pipe()
    with forked_map(lambda _: os.write(sink, b"%9d" % os.getpid()), range(3), int):
        os.close(sink)
        workers = {int(os.read(source, 9)), int(os.read(source, 9))}
    os.close(source)
    assert len(workers - {os.getpid()}) == 2
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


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
