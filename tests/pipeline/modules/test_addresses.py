from contextlib import suppress
from urllib.parse import urlsplit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tracker.pipeline.modules.addresses import GitAddress, NotFetched, parse_source
from tracker.pipeline.modules.hosts import Hosts
from tracker.pipeline.modules.versions import by_version, newest_allowed


@pytest.mark.parametrize(
    ("source", "url", "ref", "folder"),
    [
        ("bitbucket.org/a/b//c?ref=v1", "https://bitbucket.org/a/b", "v1", "c"),
        ("gitlab.com/a/b/c.git//d", "https://gitlab.com/a/b/c.git", "", "d"),
        ("git::https://example.com:443/a.git/?ref=a%2Fb", "https://example.com/a.git", "a/b", "."),
        ("git::https://example.com/a.git?ref=1.0.0+b", "https://example.com/a.git", "1.0.0+b", "."),
        (
            "git::https://org@dev.azure.com/org/My%20Project/_git/b//c/./d/?ref=v1",
            "https://dev.azure.com/org/My%20Project/_git/b",
            "v1",
            "c/d",
        ),
        ("git@ssh.dev.azure.com:v3/o/p/r//c", "git@ssh.dev.azure.com:v3/o/p/r", "", "c"),
        ("git::ssh://me@Example.com:7999/a/b.git", "ssh://me@example.com:7999/a/b.git", "", "."),
        ("git::ssh://git@example.com:a/b.git", "git@example.com:a/b.git", "", "."),
        ("git::ssh://example.com/a?sshkey=a2V5&ref=v1", "ssh://git@example.com/a", "v1", "."),
    ],
)
def test_git_sources(source, url, ref, folder):
    address, subfolder = parse_source(source)
    assert (address.url, address.ref, subfolder) == (url, ref, folder)


@pytest.mark.parametrize("host", ["app.terraform.io", "gitlab.com"])
def test_four_parts_name_a_private_registry(host):
    address, subfolder = parse_source(f"{host}/a/b/azurerm//c", "1.0.0")
    assert (address, subfolder) == ((host, "a", "b", "azurerm", "1.0.0"), "c")


PIECES = ["git::", "https://", "ssh://", "tfr://", "git@", "github.com", "a.example", "/", "//"]
PIECES += ["..", "-", "@", ":", "22", "a", ".git", "?ref=", "\\", "#", "%2e", "%0a", " ", "["]


@given(st.sampled_from(PIECES[:6]), st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_whatever_is_accepted_goes_to_the_host_that_is_checked(start, rest):
    for source in (start + rest, f"{start}a.example/{rest}"):
        with suppress(NotFetched):
            address, subfolder = parse_source(source)
            assert ".." not in subfolder.split("/")
            if isinstance(address, GitAddress):
                assert not any(part.startswith("-") for part in address)
                if "://" in address.url:
                    assert urlsplit(address.url).netloc.rpartition("@")[2] == address.host


@pytest.mark.parametrize(
    ("listed", "host", "allowed"),
    [
        ("git.example.com", "git.example.com:7999", True),
        ("Git.Example.com:443", "git.example.com", True),
        ("git.example.com:8443", "git.example.com", False),
        ("*.example.com", "a.b.example.com", True),
        ("*.example.com", "badexample.com", False),
        ("example.com", "example.com.example.net", False),
        ("example.com", "github.com:8443", False),
    ],
)
def test_allowed_hosts(listed, host, allowed):
    try:
        Hosts([listed], None).require(host)
    except NotFetched:
        assert not allowed
    else:
        assert allowed


@pytest.mark.parametrize(
    ("constraint", "version"),
    [
        ("", "2.0.0"),
        ("~> 1.2", "1.10.0"),
        ("~>1.2.0", "1.2.3"),
        (">= 1.0, < 2, != 1.10.0", "1.2.3"),
        ("= v1.2", "1.2.0"),
        ("1.2.3+build", "1.2.3"),
        ("3.0.0-rc.1", "3.0.0-rc.1"),
        (">= 3.0.0-rc.1", None),
    ],
)
def test_the_version_is_chosen_as_terraform_chooses_it(constraint, version):
    tags = ["v1.2.0", "1.2.3+build", "v1.10.0", "2.0.0", "v3.0.0-rc.1", "v9", "latest"]
    assert newest_allowed(constraint, by_version(tags)) == version
