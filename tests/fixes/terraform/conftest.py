from textwrap import dedent
from typing import NamedTuple

import pytest

import tracker
from tests.helpers.upstreams import write_files


class Upgraded(NamedTuple):
    files: dict[str, str]
    edits: list
    """The edits that `check` planned beforehand."""

    @property
    def text(self):
        return self.files["main.tf"]

    @property
    def safeties(self):
        return [edit.safety for edit in self.edits]

    @property
    def summaries(self):
        return [edit.summary for edit in self.edits]


@pytest.fixture
def upgrade(aztrack, bundled_database, tmp_path, monkeypatch):
    """Runs `fix --unsafe` on files with the bundled catalog. Text alone is a `main.tf`."""

    def run(files, old="4.81.0", new="5.2.0"):
        files = {"main.tf": files} if isinstance(files, str) else files
        files = {name: dedent(text).lstrip("\n") for name, text in files.items()}
        folder = write_files(tmp_path / f"root{len(list(tmp_path.iterdir()))}", files)
        options = ["--pin", f"azurerm={old}", "--upgrade-to", f"azurerm={new}"]
        options += ["--as-of", "2026-12-25"]
        monkeypatch.chdir(folder)
        report = tracker.check(
            as_of="2026-12-25",
            db=bundled_database,
            pins={"azurerm": old},
            upgrade_to={"azurerm": new},
        )
        aztrack("fix", *options, "--unsafe", cwd=folder)
        tasks = [task for task in report.tasks if task.to_version == new]
        return Upgraded(
            {name: (folder / name).read_text() for name in files},
            [edit for task in tasks for edit in task.edits],
        )

    return run
