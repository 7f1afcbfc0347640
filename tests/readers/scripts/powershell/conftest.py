from textwrap import dedent

import pytest


@pytest.fixture
def script(read_files):
    """Reads one PowerShell file, and returns its usages and unresolved places."""

    def run(text, name="deploy.ps1"):
        content = dedent(text).lstrip("\n") if isinstance(text, str) else text
        return read_files({name: content})[:2]

    return run


@pytest.fixture
def commands(script):
    """Each command's name, with its options' values. `...` stands for an unknown one."""

    def run(text):
        usages, unresolved = script(text)
        assert unresolved == []
        return [(usage.resource, _options(usage)) for usage in usages if usage.tool != "rest"]

    return run


@pytest.fixture
def calls(script):
    """The line, type and API version of each request."""

    def run(text):
        usages, unresolved = script(text)
        assert unresolved == []
        return sorted(
            (usage.location.line, f"{usage.arm_type}@{usage.api_version}")
            for usage in usages
            if usage.tool == "rest"
        )

    return run


def _options(usage):
    found = {}
    for setting in usage.settings:
        found.setdefault(setting.path, []).extend([*setting.values, *[...] * setting.unknown])
    return found
