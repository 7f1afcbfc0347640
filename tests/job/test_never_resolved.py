"""Edits that leave a finding's cause never give "resolved" or a clean page. A real fix does."""

import random
import shutil
from dataclasses import replace

import pytest

from tests.helpers.clusters import OLD_PREVIEW
from tests.helpers.roots import BYSTANDER, Root

STEPS = 7

MOVES = ("move", "rename the file", "rename the resource", "wrap in a module")
OTHER_EDITS = (
    *("wrap in a remote module", "ignore", "exclude", "move out of the paths"),
    *("change the extension", "drop the lock file"),
    *("add an example", "make it optional"),
)
# Each of these edits is undone when it is made again.
FLAGS = {
    "wrap in a module": "wrapped",
    "wrap in a remote module": "remote",
    "make it optional": "optional",
}


class Estate:
    def __init__(self, site, tool):
        self.site, self.root = site, Root(tool)
        self.ignored = self.excluded = False

    def edit(self, name, number):
        root = self.root
        top, _, rest = root.folder.partition("/")
        changes = {
            "move": {"folder": f"{top}/moved{number}/app"},
            "rename the file": {"stem": f"file{number}"},
            "rename the resource": {"name": f"name{number}"},
            "move out of the paths": {"folder": f"{'attic' if top == 'infra' else 'infra'}/{rest}"},
            "change the extension": {"suffix": "" if root.suffix else ".disabled"},
            "drop the lock file": {"locked": not root.locked},
            "add an example": {"example": True},
            **{edit: {flag: not getattr(root, flag)} for edit, flag in FLAGS.items()},
        }
        self.root = replace(root, **changes.get(name, {}))
        self.ignored ^= name == "ignore"
        self.excluded ^= name == "exclude"

    def run(self, *, deleted=False):
        """Returns the kinds of the events about the retiring version."""
        for top in ("infra", "attic"):
            shutil.rmtree(self.site.folder / top, ignore_errors=True)
        self.site.configure('paths = "infra"\n' + ('exclude = "app/"' if self.excluded else ""))
        files = BYSTANDER | {"infra/.gitignore": "app/" if self.ignored else ""}
        self.events = self.site.step(files if deleted else files | self.root.files())
        return [e["kind"] for e in self.events if "finding_id" in e and OLD_PREVIEW in e["text"]]

    @property
    def is_reported(self):
        return any(f["api_version"] == OLD_PREVIEW for f in self.site.report()["findings"])

    @property
    def is_listed_as_unchecked(self):
        section = self.site.page().partition('<section id="unchecked">')[2]
        return OLD_PREVIEW in section.partition("</section>")[0]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("tool", ["azurerm", "azapi", "bicep", "arm"])
def test_only_a_fix_or_a_deletion_resolves(site, tool, seed):
    choose, estate = random.Random(f"{tool} {seed}").choice, Estate(site, tool)
    edits = [e for e in (*MOVES, *OTHER_EDITS) if "lock" not in e or tool == "azurerm"]
    assert estate.run() == ["new"]
    made, was_told = [], False
    for number in range(STEPS):
        # Undoing is made likely, or most of the steps would be in code that is not read.
        made.append(choose(made[-2:] if made and choose((False, False, True)) else edits))
        was_reported = estate.is_reported
        estate.edit(made[-1], number)
        kinds = estate.run()
        was_told |= "no-longer-checked" in kinds
        assert "resolved" not in [event["kind"] for event in estate.events], made
        assert estate.is_reported or (was_told and estate.is_listed_as_unchecked), made
        if not estate.root.example:  # Its call is a use of its own, with findings of its own.
            assert "new" not in kinds, made
            assert "no-longer-checked" not in kinds or was_reported, made
        if made[-1] in MOVES and not (estate.root.example or estate.root.optional):
            assert kinds == [], made

    if seed % 2:
        kinds = estate.run(deleted=True)
    else:
        estate.root = replace(estate.root, remote=False, suffix="", locked=True, fixed=True)
        if estate.root.folder.startswith("attic"):
            estate.edit("move out of the paths", STEPS)
        estate.ignored = estate.excluded = False
        kinds = estate.run()
    # An example has no lock file, so its own finding rested on an assumed release.
    assert set(kinds) - ({"no-longer-reported"} if estate.root.example else set()) == {
        "resolved"
    }, made
    assert not estate.is_reported, made
    assert not estate.is_listed_as_unchecked, made
