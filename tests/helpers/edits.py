"""Running `fix` on files, with the bundled catalog."""

import json

from tests.helpers.upstreams import write_files


class Fixed:
    """The edits that `check` plans for some files, and the files after `fix`."""

    def __init__(self, aztrack, folder, files, *options, as_of="2026-12-25"):
        write_files(folder, files)
        both = [each for each in options if each != "--unsafe"]
        checked = aztrack("check", "--as-of", as_of, "--format", "json", *both, cwd=folder)
        self.report = json.loads(checked.stdout)
        self.tasks = self.report["tasks"]
        self.edits = [edit for task in self.tasks for edit in task["edits"]]
        self.result = aztrack("fix", "--as-of", as_of, *options, cwd=folder)
        self.files = {name: (folder / name).read_text() for name in files}
        self.unchanged = self.files == files

    def __getitem__(self, name):
        return self.files[name]

    @property
    def safeties(self):
        return sorted(edit["safety"] for edit in self.edits)

    @property
    def summaries(self):
        return " ".join(edit["summary"] for edit in self.edits)
