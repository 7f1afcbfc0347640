import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from tests.helpers.mail import PASSWORD, MailServer, plain_text
from tests.helpers.upstreams import write_files

READER = "team@example.com"


class Site:
    """A folder with a config whose last team gets email, and the commands run on it."""

    def __init__(self, folder, aztrack, mail):
        self.folder, self.mail = folder, mail
        self.config = folder / "aztrack.toml"
        self.database = Path(os.environ["AZTRACK_DB"])
        self._aztrack, self._read = aztrack, 0

    def configure(self, team, top=""):
        self.config.write_text(
            f'{top}\n{self.mail.settings}\n[[teams]]\nname = "A"\ndigest.email = "{READER}"\n{team}'
        )

    def write(self, files):
        write_files(self.folder, files)

    def run(self, *options, day="2025-01-06", sync=False):
        offline = () if sync else ("--offline",)
        return self._aztrack("run", "--config", self.config, "--as-of", day, *offline, *options)

    def start(self, command, *options):
        arguments = [sys.executable, "-m", "tracker", command, "--config", self.config, "--offline"]
        return subprocess.Popen([*arguments, *options], stderr=subprocess.PIPE, text=True)

    def new_mail(self):
        messages = self.mail.inbox(READER)[self._read :]
        self._read += len(messages)
        return [plain_text(message) for message in messages]

    def query(self, sql):
        with closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
            return [row[0] for row in connection.execute(sql)]

    def events(self, team="A"):
        bodies = self.query(f"SELECT body FROM events WHERE team = '{team}' ORDER BY id")
        return [json.loads(body)["kind"] for body in bodies]

    def step(self, files=None, day="2025-01-06"):
        """Writes files, runs, and returns the events that this run recorded, without news."""
        known = len(self.events()) if self.query("SELECT name FROM teams") else 0
        self.write(files or {})
        self.run(day=day)
        bodies = self.query("SELECT body FROM events WHERE team = 'A' ORDER BY id")[known:]
        return [event for event in map(json.loads, bodies) if event["kind"] != "news"]

    def page(self):
        return (self.folder / "report" / "team-a.html").read_text()

    def report(self, team="a"):
        return json.loads((self.folder / "report" / f"team-{team}.json").read_text())


@pytest.fixture
def site(tmp_path, aztrack, bundled_database, monkeypatch):
    monkeypatch.setenv("SMTP_PASSWORD", PASSWORD)
    folder = tmp_path / "site"
    folder.mkdir()
    made = Site(folder, aztrack, MailServer(folder))
    made.database.parent.mkdir()
    shutil.copyfile(bundled_database, made.database)
    yield made
    made.mail.close()
