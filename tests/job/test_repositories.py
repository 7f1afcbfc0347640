import os
import subprocess
from base64 import b64encode

import pytest

from tests.helpers.clusters import STABLE, azapi, bicep
from tests.helpers.upstreams import Reply
from tracker.config import load_config
from tracker.pipeline.checkouts import browsing_address
from tracker.pipeline.team_code import CodeReader
from tracker.pipeline.workspace import Workspace

TOKEN = "hunter2"


def files(site):
    return [at["file"] for finding in site.report()["findings"] for at in finding["locations"]]


def test_a_repository_is_followed_at_its_ref(site, github):
    repository = github("example/network")
    repository.commit({"README": ""})
    repository.commit({"a/main.bicep": bicep(), "b/main.bicep": bicep(), "CODEOWNERS": "a/ @net"})
    repository.git("branch", "live")
    repository.commit({"a/main.bicep": bicep(STABLE)})
    site.configure(
        f'paths = "local"\n[[teams.repositories]]\nurl = "file://{repository.path}"\nname = "net"\n'
        'ref = "live"\npaths = "a"\nlink = "https://git.example.com/net/{commit}"'
    )
    site.write({"local/main.bicep": bicep(STABLE)})
    assert site.run().exit_code == 0
    assert files(site) == ["net/a/main.bicep"]
    assert site.report()["findings"][0]["owners"] == ["@net"]
    link = f"https://git.example.com/net/{repository.git('rev-parse', 'live')}/a/main.bicep#L2"
    assert link in (site.folder / "report" / "team-a.html").read_text()
    assert len(list(site.database.parent.rglob("shallow"))) == 1

    repository.git("branch", "--force", "live", "main")
    site.run()
    assert site.events() == ["new", "resolved"]


@pytest.mark.parametrize("clone_is_kept", [True, False])
def test_a_repository_that_cannot_be_fetched_keeps_its_findings(site, github, clone_is_kept):
    repository = github("example/network")
    repository.commit({"main.bicep": bicep()})
    site.configure(f'repositories = [{{ url = "{repository.path}", name = "net" }}]')
    site.run()
    repository.path.rename(repository.path.with_name("away"))
    if not clone_is_kept:
        next(site.database.parent.glob("*.cache")).rename(site.folder / "old-cache")
    assert [site.run().exit_code, site.run(day="2025-02-20").exit_code] == [3, 3]
    assert files(site) == ["net/main.bicep"]
    repository.path.with_name("away").rename(repository.path)
    assert site.run(day="2025-02-21").exit_code == 0
    assert site.events()[:3] == ["new", "repository-failing", "countdown"]
    assert set(site.events()[3:]) - {"worse"} == {"recovered"}


def test_what_a_killed_checkout_left_is_cleared(site, github):
    repository = github("example/network")
    repository.commit({"main.bicep": bicep(STABLE)})
    site.configure(f'repositories = [{{ url = "{repository.path}", name = "net" }}]')
    site.run()
    clone = next(site.database.parent.rglob("main.bicep")).parent
    for name in (".git/index.lock", ".git/shallow.lock", "stray.bicep"):
        (clone / name).write_text(bicep())
    repository.commit({"main.bicep": bicep()})
    assert (site.run().exit_code, files(site)) == (0, ["net/main.bicep"])


def test_the_last_clone_can_be_read_without_fetching(site, github):
    repository = github("example/network")
    repository.commit({"main.bicep": bicep()})
    site.configure(f'repositories = [{{ url = "{repository.path}", name = "net" }}]')
    config = load_config(site.config)

    def read():
        return CodeReader(Workspace(config, site.database), config, online=False).read(
            config.teams[0]
        )

    [failure] = read().failures
    assert failure.cause.startswith("it has not been fetched yet")
    site.run()
    repository.commit({"main.bicep": None})
    assert [usage.root for reading in read().readings for usage in reading.usages] == [
        "net/main.bicep"
    ]


def test_a_repository_runs_no_filter_and_leads_nowhere_else(site, github, tmp_path, monkeypatch):
    (tmp_path / "gitconfig").write_text(f'[filter "x"]\nsmudge = touch {tmp_path}/ran\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    site.write({"private/main.bicep": bicep()})
    repository = github("example/network")
    (repository.path / "out").symlink_to(site.folder / "private")
    repository.commit({".gitattributes": "* filter=x"})
    site.configure(f'repositories = [{{ url = "{repository.path}", name = "net", paths = "out" }}]')
    assert "leads out of the repository" in site.run().stderr
    assert files(site) == []
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "entry",
    [
        'url = "http://{host}/net.git"\nusername = "me"\ntoken.env = "TOKEN"',
        'url = "http://me:hunter2@{host}/net.git"',
        'url.env = "URL"\nname = "net"',
    ],
)
def test_a_token_reaches_the_server_and_is_kept_nowhere(site, github, web, monkeypatch, entry):
    repository = github("example/network")
    repository.commit({"main.bicep": bicep()})
    accepted = ["Basic " + b64encode(f"me:{TOKEN}".encode()).decode()]

    def serve(request):
        if request.headers.get("Authorization") not in accepted:
            return Reply(status=401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        listing = request.method == "GET"
        answer = subprocess.check_output(
            [
                "git",
                "upload-pack",
                "--stateless-rpc",
                *["--advertise-refs"] * listing,
                repository.path,
            ],
            input=request.body,
            env=os.environ | {"GIT_PROTOCOL": "version=2"},
        )
        kind = "advertisement" if listing else "result"
        return Reply(answer, headers={"Content-Type": f"application/x-git-upload-pack-{kind}"})

    web.routes = {"/net.git/info/refs": serve, "/net.git/git-upload-pack": serve}
    host = web.url.removeprefix("http://")
    monkeypatch.setenv("TOKEN", TOKEN)
    monkeypatch.setenv("URL", f"http://me:{TOKEN}@{host}/net.git")
    site.configure("[[teams.repositories]]\n" + entry.format(host=host))
    assert (site.run().stderr, files(site)) == ("", ["net/main.bicep"])

    header = accepted.pop()
    errors = site.run().stderr
    assert "the server wants a valid token" in errors
    web.routes = {}
    errors += site.run().stderr + "".join(site.new_mail())
    kept = [*site.database.parent.rglob("*"), *(site.folder / "report").rglob("*")]
    everything = errors.encode() + b"".join(file.read_bytes() for file in kept if file.is_file())
    assert TOKEN.encode() not in everything
    assert header.encode() not in everything


def test_an_at_sign_in_the_path_does_not_change_the_server(site, web):
    host = web.url.removeprefix("http://")
    site.configure(f'repositories = [{{ url = "{web.url}/team@{host}/net.git" }}]')
    site.run()
    assert web.requests[0].path.startswith(f"/team@{host}/net.git/")


@pytest.mark.parametrize(
    ("source", "call", "version"),
    [
        (
            "Example/aks/azurerm",
            'source = "example/aks/azurerm//sub"\nversion = "~> 1.0"',
            "2023-07-02",
        ),
        (
            "example/aks/azurerm",
            'source = "example/aks/azurerm//sub"\nversion = "1.0.0"',
            "2023-06-02",
        ),
        (
            "example.com/aks",
            'source = "git::https://example.com/aks.git//sub?ref=v2.0.0"',
            "2023-08-02",
        ),
    ],
)
def test_a_mapped_module_is_read_at_the_version_called(site, github, source, call, version):
    module = github("example/aks")
    for tag, day in (("v1.0.0", "2023-06-02"), ("v1.10.0", "2023-07-02"), ("v2.0.0", "2023-08-02")):
        module.commit({"sub/main.tf": azapi(f"{day}-preview")}, tag=tag)
    site.configure(
        'paths = "infra"', f'modules = [{{ source = "{source}", url = "{module.path}" }}]'
    )
    site.write({"infra/main.tf": f'module "aks" {{\n{call}\n}}\n'})
    assert site.run().stderr == ""
    [finding] = site.report()["findings"]
    assert (finding["api_version"], site.report()["unresolved"]) == (f"{version}-preview", [])

    module.path.rename(module.path.with_name("away"))
    next(site.database.parent.glob("*.cache")).rename(site.folder / "old-cache")
    assert "could not be read" in site.run().stderr
    assert "resolved" not in site.events()


@pytest.mark.parametrize("url", ["https://me:token@github.com/a/b.git", "git@github.com:a/b"])
def test_files_on_github_are_linked(url):
    assert browsing_address(url, "abc") == "https://github.com/a/b/blob/abc/"
