import pytest

import tracker
from tests.helpers.fixing import DAY
from tests.helpers.upstreams import write_files


@pytest.fixture
def project(_isolated, tmp_path, monkeypatch, bundled_database):
    """Writes files into a git repository, which is the working directory."""
    monkeypatch.setenv("AZTRACK_DB", str(bundled_database))
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)
    monkeypatch.chdir(folder)
    return lambda files: write_files(folder, files)


@pytest.fixture
def upgrade(project):
    """Runs `fix` for the move to azurerm 4.74.0."""
    return lambda *paths, **options: tracker.fix(
        paths or ".", as_of=DAY, upgrade_to={"azurerm": "4.74.0"}, **{"unsafe": True} | options
    )
