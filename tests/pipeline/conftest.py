import json

import pytest

from tests.helpers.upstreams import write_files

DAY = "2025-02-20"


class Estate:
    """A folder with a config and code, on which `check` and `run` can be compared."""

    def __init__(self, folder, aztrack):
        self.folder, self.config = folder, folder / "aztrack.toml"
        self._aztrack = aztrack

    def write(self, config, files=None):
        write_files(self.folder, {"aztrack.toml": config, **(files or {})})

    def command(self, *arguments, cwd="."):
        options = ("--config", self.config, "--as-of", DAY)
        return self._aztrack(*arguments, *options, cwd=self.folder / cwd)

    def json(self, *arguments, cwd="."):
        result = self.command(*arguments, "--format", "json", cwd=cwd)
        assert result.stdout, result.stderr
        return json.loads(result.stdout) | {"exit": result.exit_code}

    def check(self, *arguments, cwd="."):
        return self.json("check", *arguments, cwd=cwd)

    def run(self):
        """Each team's report, by its name in lower case."""
        result = self.command("run", "--offline")
        assert result.exit_code == 0, result.stderr
        return {
            file.stem.removeprefix("team-"): json.loads(file.read_text())
            for file in (self.folder / "report").glob("team-*.json")
        }


@pytest.fixture
def estate(tmp_path, aztrack, bundled_database):
    """It has a database of its own, beside which the clones are kept."""
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "aztrack.db").write_bytes(bundled_database.read_bytes())
    return Estate(tmp_path / "estate", aztrack)
