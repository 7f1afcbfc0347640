from textwrap import dedent
from typing import NamedTuple

import pytest

from tracker.model.resources import PROVIDER_BLOCK


class Result(NamedTuple):
    all_usages: list
    unresolved: list
    notes: list

    def those(self, activation):
        return [usage for usage in self.all_usages if usage.activation == activation]

    @property
    def usages(self):
        return self.those("on")

    @property
    def addresses(self):
        return [usage.location.address for usage in self.usages]

    @property
    def values(self):
        """Of the only usage, by path, with `...` for a value that is unknown."""
        [usage] = self.usages
        found = {}
        for setting in usage.settings:
            found.setdefault(setting.path, set()).update(setting.values, [...] * setting.unknown)
        return found

    @property
    def places(self):
        return [(u.location.file, u.location.line, u.reason, u.detail) for u in self.unresolved]


@pytest.fixture
def read(read_files):
    """Takes files by name, or the text of one main.tf."""

    def run(files, *paths, **options):
        files = {"main.tf": files} if isinstance(files, str) else files
        tidy = {n: dedent(t).lstrip("\n") if isinstance(t, str) else t for n, t in files.items()}
        usages, unresolved, notes = read_files(tidy, *paths, **options)
        return Result([u for u in usages if u.resource != PROVIDER_BLOCK], unresolved, notes)

    return run
