"""Git submodules, in `run` and in `check`."""

import json
import os
import sqlite3
from base64 import b64encode
from contextlib import closing

import pytest

from tests.helpers.clusters import STABLE, azapi, bicep
from tests.helpers.configs import open_files, team
from tests.helpers.module_servers import module_call
from tests.helpers.upstreams import GitRepo, write_files

EMPTY = "not read: git submodule that is not checked out"


def link(repository, path, url, commit):
    """Commit a submodule, without checking it out."""
    (repository.path / path).mkdir(parents=True, exist_ok=True)
    for key, value in (("path", path), ("url", url)):
        repository.git("config", "--file", ".gitmodules", f"submodule.{path}.{key}", value)
    repository.git("update-index", "--add", "--cacheinfo", f"160000,{commit},{path}")
    return repository.commit({})


def config(url, more="", top=""):
    return top + team("A", more=f'[[teams.repositories]]\nurl = "{url}"\nname = "net"\n{more}')


def event_kinds():
    with closing(sqlite3.connect(os.environ["AZTRACK_DB"])) as database:
        return [json.loads(body)["kind"] for (body,) in database.execute("SELECT body FROM events")]


def places(report):
    return [(place["file"], place["reason"]) for place in report["unresolved"]]


@pytest.fixture
def net(github):
    repository = github("example/net")
    repository.commit({"main.bicep": bicep(STABLE)})
    return repository


@pytest.fixture
def lib(github):
    repository = github("example/lib")
    repository.old = repository.commit({"main.tf": azapi()})
    repository.new = repository.commit({"main.tf": azapi(STABLE)})
    return repository


def test_run_reads_nested_submodules_at_their_commits(estate, net, lib, github):
    middle = github("example/middle")
    commit = link(middle, "lib", "../lib.git", lib.old)
    link(net, "vendor/middle", "git@github.com:example/middle.git", commit)
    net.commit({"root/main.tf": module_call("../vendor/middle/lib")})
    estate.write(config(net.path))
    report = estate.run()["a"]
    assert (open_files(report), places(report)) == (["net/vendor/middle/lib/main.tf"], [])
    assert [finding["root"] for finding in report["findings"]] == ["net/root"]
    page = (estate.folder / "report" / "team-a.html").read_text()
    assert f"https://github.com/example/lib/blob/{lib.old}/main.tf" in page
    assert estate.json("affected", "2023-06-02-preview")["answer"] == "yes"

    link(
        net,
        "vendor/middle",
        "git@github.com:example/middle.git",
        link(middle, "lib", "../lib", lib.new),
    )
    assert open_files(estate.run()["a"]) == []


def test_a_removed_submodule_is_no_longer_read(estate, net, lib):
    link(net, "lib", "https://github.com/example/lib", lib.old)
    estate.write(config(net.path))
    assert open_files(estate.run()["a"]) == ["net/lib/main.tf"]
    net.git("rm", "--quiet", "lib")
    net.commit({})
    report = estate.run()["a"]
    assert (open_files(report), places(report)) == ([], [])


def test_the_token_goes_only_to_the_repositorys_host(
    estate, net, lib, github, server, other, monkeypatch
):
    monkeypatch.setenv("TOKEN", "hunter2")
    login = "Basic " + b64encode(b"x-access-token:hunter2").decode()
    server.serve_git("/team/lib.git", lib, login)
    link(net, "beside", "../lib.git", lib.old)
    link(net, "elsewhere", other.serve_git("/lib.git", lib, login), lib.old)
    url = server.serve_git("/team/net.git", net, login)
    estate.write(config(url, 'token.env = "TOKEN"', f'module_hosts = ["{other.host}"]\n'))
    report = estate.run()["a"]
    [(file, reason)] = places(report)
    assert (open_files(report), file) == (["net/beside/main.tf"], "net/elsewhere")
    assert ("refused access" in reason, other.authorizations) == (True, set())


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("{other}/lib.git", "is not allowed; add it to module_hosts"),
        ("{folder}", "only HTTPS and SSH"),
        ("file://{folder}", "only HTTPS and SSH"),
        ("../example+lib", "only HTTPS and SSH"),
        ("ext::sh -c true", "only HTTPS and SSH"),
        ("https://github.com/example/gone", "the git mirror has no"),
        ("", ".gitmodules gives no URL"),
    ],
)
def test_one_that_cannot_be_read_is_unresolved_and_resolves_nothing(
    estate, net, lib, other, url, cause
):
    link(net, "lib", "https://github.com/example/lib", lib.old)
    estate.write(config(net.path))
    assert open_files(estate.run()["a"]) == ["net/lib/main.tf"]
    link(net, "lib", url.format(other=other.url, folder=lib.path), lib.new)
    report = estate.run()["a"]
    [(file, reason)] = places(report)
    assert (file, reason.startswith(EMPTY), cause in reason) == ("net/lib", True, True)
    assert ("resolved" in event_kinds(), other.requests) == (False, [])


def test_paths_and_excludes_apply(estate, net, lib, other):
    link(net, "lib", "https://github.com/example/lib", lib.old)
    link(net, "theme", f"{other.url}/theme.git", lib.old)
    estate.write(config(net.path, 'paths = "lib"'))
    report = estate.run()["a"]
    assert (open_files(report), places(report)) == (["net/lib/main.tf"], [])
    estate.write(config(net.path, 'paths = "theme"'))
    assert "add it to module_hosts" in estate.command("run", "--offline").stderr
    estate.write(config(net.path).replace('"A"\n', '"A"\nexclude = ["theme"]\n'))
    assert places(estate.run()["a"]) == []


def test_check_lists_a_submodule_that_is_not_checked_out(estate, lib):
    repository = GitRepo(estate.folder)
    estate.write(team("A", "."), {"a/main.bicep": bicep(STABLE)})
    link(repository, "vendor/lib", "https://github.com/example/lib", lib.old)
    expected = [("vendor/lib", f"{EMPTY}: run `git submodule update --init --recursive`")]
    assert places(estate.check()) == places(estate.run()["a"]) == expected
    assert places(estate.check("a")) == places(estate.check("--exclude", "vendor/")) == []
    write_files(estate.folder, {"vendor/lib/main.tf": azapi()})
    assert places(estate.check()) == []


def test_a_copy_without_git_has_lost_its_submodules_too(estate):
    entry = '\ufeff[submodule "lib"]\r\n\tpath = lib\r\n\turl = ../lib\r\n'
    estate.write("", {".gitmodules": entry, "main.bicep": bicep(STABLE)})
    assert [file for file, _ in places(estate.check())] == ["lib"]
