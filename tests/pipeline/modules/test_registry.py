"""Private registries, and archives."""

import json
import os
import shutil
import subprocess

import pytest

from tests.helpers.module_servers import (
    HardLink,
    Link,
    module_call,
    preview,
    redirect,
    tar_of,
    zip_of,
)
from tests.helpers.upstreams import Reply, write_files

NET = "team/net/azurerm"
TOKEN = "hunter2"
FILES = {"main.tf": preview(1), "sub/main.tf": preview(2)}


@pytest.mark.parametrize(
    ("location", "content", "month"),
    [
        ("/files/net.tar.gz", tar_of(FILES), 1),
        ("../../../../../../files/net.zip//sub", zip_of(FILES), 2),
        ("{url}/files/net?archive=tar.xz&sig=a%2Fb", tar_of(FILES, "xz"), 1),
        ("{url}/files/net.tar.bz2//*/sub", tar_of({"a-1/sub/main.tf": preview(2)}, "bz2"), 2),
        ("/files/net.zip//sub", zip_of({"sub\\main.tf": preview(2)}), 2),
        (
            "/files/net",
            tar_of({"./main.tf": Link("a/b"), "a/b": HardLink("c"), "c": preview(3)}),
            3,
        ),
    ],
    ids=["tar", "relative zip", "signed", "one top folder", "backslashes", "links inside"],
)
@pytest.mark.parametrize("as_json", [False, True])
def test_a_version_is_an_archive(fetch, server, location, content, month, as_json):
    server.publish(NET, "1.0.0", location.format(url=server.url), as_json=as_json)
    for name in ("", ".tar.gz", ".zip", ".tar.bz2"):
        server.routes[f"/files/net{name}"] = Reply(content)
    result = fetch(f"{server.host}/{NET}", "1.0.0", hosts=[server.host])
    assert (result.months, result.unresolved) == ([month], [])
    assert server.requests[-1].path.partition("?")[2] == "sig=a%2Fb" * ("sig" in location)


def test_a_version_is_in_git_and_a_range_is_refreshed(fetch, server, aks):
    source, url = f"{server.host}/{NET}", server.serve_git("/aks.git", aks)
    server.publish(NET, "1.0.0", f"git::{url}//sub?ref=v1.0.0")
    server.publish(NET, "2.0.0", f"git::{url}?ref=main")
    assert fetch(source, "~> 1.0", hosts=[server.host]).files == [f"{source}@1.0.0/sub/main.tf"]
    server.publish(NET, "v1.1.0", "github.com/example/terraform-azurerm-aks?ref=v1.9.0")
    assert fetch(source, "~> 1.0", hosts=[server.host]).months == [3]
    server.requests.clear()
    assert fetch(source, "1.0.0", hosts=[server.host]).months == [6]
    assert [request.path for request in server.requests if "1.0.0" in request.path] == []


def test_terragrunt_names_a_private_registry(fetch, server, estate):
    server.publish(NET, "1.0.0", "/net.zip")
    server.routes["/net.zip"] = Reply(zip_of(FILES))
    unit = f'terraform {{\n source = "tfr://{server.host}/{NET}//sub?version=1.0.0"\n}}'
    write_files(estate.folder, {"infra/terragrunt.hcl": unit})
    assert fetch(hosts=[server.host]).months == [2]


def test_an_archive_that_the_source_names_is_refreshed(fetch, server):
    for month in (1, 2):
        server.routes["/net.zip"] = Reply(zip_of({"main.tf": preview(month)}))
        result = fetch(f"{server.url}/net.zip?sig={TOKEN}", hosts=[server.host])
        assert (result.months, TOKEN in str(result)) == ([month], False)


def test_a_token_goes_only_to_its_registry(
    fetch, server, other, start_server, tmp_path, monkeypatch
):
    same_name = start_server()
    server.publish(NET, "1.0.0", "/moved", token=TOKEN)
    server.publish(NET, "2.0.0", f"{other.url}/net.zip", token=TOKEN)
    server.routes["/moved"] = redirect(f"{same_name.url}/moved")
    same_name.routes["/moved"] = redirect(f"{other.url}/net.zip")
    other.routes["/net.zip"] = Reply(zip_of(FILES))
    (tmp_path / "netrc").write_text("default login me password for-every-host")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    source, hosts = f"{server.host}/{NET}", ["127.0.0.1", "localhost"]

    [place] = fetch(source, "1.0.0", hosts=hosts).unresolved
    assert place.endswith("answered HTTP 401; set a valid TF_TOKEN_127_0_0_1)")
    monkeypatch.setenv("TF_TOKEN_127_0_0_1", TOKEN)
    results = [fetch(source, version, hosts=hosts) for version in ("1.0.0", "2.0.0")]
    assert [result.months for result in results] == [[1], [1]]
    assert (other.authorizations, same_name.authorizations) == (set(), set())
    kept = b"".join(file.read_bytes() for file in tmp_path.glob("data/**/*") if file.is_file())
    assert TOKEN.encode() not in kept + str(results).encode()


def test_discovery_cannot_pass_the_token_on(fetch, server, other, monkeypatch):
    monkeypatch.setenv("TF_TOKEN_127_0_0_1", TOKEN)
    other.publish(NET, "1.0.0", "/net.zip")
    other.routes["/net.zip"] = Reply(zip_of(FILES))
    services = json.dumps({"modules.v1": f"{other.url}/api/modules"})
    server.routes["/.well-known/terraform.json"] = Reply(services)
    assert fetch(f"{server.host}/{NET}", hosts=[server.host, other.host]).months == [1]
    assert (server.authorizations, other.authorizations) == ({f"Bearer {TOKEN}"}, set())


@pytest.mark.skipif(not shutil.which("terraform"), reason="terraform is not on PATH")
def test_terraform_accepts_the_registry_and_chooses_the_same_code(
    fetch, server, aks, estate, tmp_path, monkeypatch
):
    """Terraform's own download has no provider in it, so `init` needs nothing else."""
    source = f"{server.host}/{NET}"
    for version in ("1.0.0", "1.2.0", "1.3.0-beta", "2.0.0"):
        files = {"sub/main.tf": f'output "version" {{ value = "{version}" }}'}
        server.routes[f"/files/{version}.tar.gz"] = Reply(tar_of(files))
        server.publish(NET, version, f"/files/{version}.tar.gz", token=TOKEN)
    aks.commit({"plain/main.tf": 'output "version" { value = "git" }'}, tag="v3.0.0")
    url = server.serve_git("/aks.git", aks)
    server.publish(NET, "3.0.0", f"git::{url}//plain?ref=v3.0.0", token=TOKEN)
    monkeypatch.setenv(f"TF_TOKEN_{server.host.replace('.', '_')}", TOKEN)
    calls = module_call(f"{source}//sub", "~> 1.0", "a") + module_call(source, "3.0.0", "b")
    write_files(estate.folder, {"infra/main.tf": calls})
    result = fetch(hosts=[server.host])

    (tmp_path / "terraformrc").touch()
    settings = {"CHECKPOINT_DISABLE": "1", "TF_CLI_CONFIG_FILE": str(tmp_path / "terraformrc")}
    init = subprocess.run(
        ["terraform", "init", "-input=false", "-no-color"],
        cwd=estate.folder / "infra",
        env=os.environ | settings | {"HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert init.returncode == 0, init.stderr
    manifest = json.loads((estate.folder / "infra/.terraform/modules/modules.json").read_text())
    chosen = sorted(module["Version"] for module in manifest["Modules"] if module["Key"])
    assert (chosen, result.unresolved) == (["1.2.0", "3.0.0"], [])
    assert result.stderr.splitlines() == [f"aztrack: fetching {source}@{v}" for v in chosen]
