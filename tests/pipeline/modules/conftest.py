import json
import os
from typing import NamedTuple

import pytest
import trustme

from tests.helpers.module_servers import TlsServer, module_call, preview
from tests.helpers.upstreams import write_files


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture
def start_server(authority, tmp_path, monkeypatch):
    """Starts a server whose certificate git, requests and Terraform trust."""
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    for name in ("GIT_SSL_CAINFO", "REQUESTS_CA_BUNDLE", "SSL_CERT_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "ca.pem"))
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    started = []

    def start(name="127.0.0.1"):
        started.append(TlsServer(authority, name))
        return started[-1]

    yield start
    for server in started:
        server.close()


@pytest.fixture
def server(start_server):
    return start_server()


@pytest.fixture
def other(start_server):
    """A second server, under another name."""
    return start_server("localhost")


@pytest.fixture
def fake_ssh(tmp_path, monkeypatch):
    """Stands in for ssh and its server. It logs its arguments, and serves the `github` folders."""
    script, log = tmp_path / "ssh", tmp_path / "ssh.log"
    script.write_text(
        f'#!/bin/sh\necho "$@" >> {log}\nfor last; do :; done\n'
        f'name=$(echo "$last" | sed "s|.*[ ]./*||; s|.git.$||; s|/|+|")\n'
        f'exec git upload-pack "{tmp_path}/git/$name"\n'
    )
    script.chmod(0o755)
    log.touch()
    monkeypatch.setenv("GIT_SSH_COMMAND", str(script))
    monkeypatch.setenv("GIT_SSH_VARIANT", "ssh")
    return log


@pytest.fixture
def aks(github):
    """The public module example/aks/azurerm. Each release has an API version of its own."""
    repository = github("example/terraform-azurerm-aks")
    for tag, month in (("v1.0.0", 1), ("1.10.0", 2), ("v1.9.0", 3), ("v2.0.0-beta.1", 4)):
        repository.commit({"main.tf": preview(month), "sub/main.tf": preview(month + 5)}, tag=tag)
    repository.commit({"main.tf": preview(5)})
    return repository


class Result(NamedTuple):
    months: list[int]
    """Those of the `preview` API versions that were read."""
    files: list[str]
    unresolved: list[str]
    notes: list[str]
    stderr: str


@pytest.fixture
def fetch(estate, aztrack):
    """Runs `inventory` on a root that calls `source`, with `hosts` allowed."""

    def run(source=None, version=None, *, hosts=(), flags=("--fetch-modules",)):
        if source:
            write_files(estate.folder, {"infra/main.tf": module_call(source, version)})
        config = ()
        if hosts:
            estate.write(f"module_hosts = {json.dumps(list(hosts))}")
            config = ("--config", estate.config)
        assert "AZTRACK_GIT_MIRROR" in os.environ
        result = aztrack("inventory", "infra", "--format=json", *flags, *config, cwd=estate.folder)
        assert result.exit_code == 0, result.stderr
        report = json.loads(result.stdout)
        calls = (call for usage in report["usages"] for call in usage["calls"])
        return Result(
            sorted(int(call["api_version"][5:7]) for call in calls),
            sorted(usage["file"] for usage in report["usages"]),
            [place["reason"] for place in report["unresolved"]],
            report["notes"],
            result.stderr,
        )

    return run
