from contextlib import closing

import pytest

from tests.helpers.go_provider import provider, resource
from tracker.sources.azurerm.analysis import Analyser
from tracker.sources.azurerm.known_types import KnownTypes
from tracker.support.git_repository import Repository


@pytest.fixture
def upstream(github):
    return github("hashicorp/terraform-provider-azurerm")


@pytest.fixture
def analyse(upstream):
    """Commits these files and analyses them."""

    def run(files, types=()):
        commit = upstream.commit(files)
        with closing(Repository(upstream.path / ".git", str(upstream.path))) as repository:
            return Analyser(repository, KnownTypes(types)).analyse(commit)

    return run


@pytest.fixture
def tree(analyse):
    """The shape of `azurerm_tree`, given parts of its source."""

    def run(*parts, types=(), **named):
        return analyse(provider(resource(*parts, **named)), types).shapes["azurerm_tree"]

    return run
