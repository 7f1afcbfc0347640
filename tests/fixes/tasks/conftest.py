import pytest

import tracker
from tests.helpers.provider_roots import DAY
from tests.helpers.upstreams import write_files


class Project:
    def __init__(self, folder, database):
        self.folder, self.database = folder, database

    def check(self, files=None, to=None, **options):
        write_files(self.folder, files or {})
        options = {
            "as_of": DAY,
            "db": self.database,
            "upgrade_to": to and {"azurerm": to},
            **options,
        }
        report = tracker.check(**options)
        claimed = [each for task in report.tasks for each in task.findings]
        assert len(claimed) == len(set(claimed))
        assert {f.id for f in report.findings if f.severity != "info"} <= set(claimed)
        assert set(claimed) <= {f.id for f in report.findings}
        return report

    def task(self, files=None, to=None, **options):
        [task] = self.check(files, to, **options).tasks
        return task

    def apply(self, task):
        replacements = (each for edit in task.edits for each in edit.replacements)
        for each in sorted(replacements, key=lambda each: -each.start):
            text = self.text(each.file)
            (self.folder / each.file).write_text(text[: each.start] + each.text + text[each.end :])

    def text(self, name):
        return (self.folder / name).read_text()


@pytest.fixture
def project(tmp_path, bundled_database, monkeypatch):
    """Every report is checked for each error and warning being in exactly one task."""
    (tmp_path / "project").mkdir()
    monkeypatch.chdir(tmp_path / "project")
    return Project(tmp_path / "project", bundled_database)
