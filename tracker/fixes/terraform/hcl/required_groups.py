"""Keeping the blocks that are switched off, where the release needs one of their kind."""

from collections.abc import Sequence

from tracker.fixes.terraform.hcl.drafts import Draft
from tracker.fixes.terraform.hcl.site import Frame, Site
from tracker.fixes.terraform.steps import Manual, Move


def keep_the_last_of_a_group(site: Site, frame: Frame, drafts: Sequence[Draft]) -> None:
    """Leave deletions to a person if after them the block would have none of a required group."""
    cut = {item: draft for draft in drafts for item in draft.cuts if item in frame.body.items}
    left = {item.name for item in frame.body.items if item not in cut}
    left |= {path[0] for body, path in site.filled if body is frame.body}
    for item, draft in cut.items():
        path = frame.path(item.name)
        step = site.upgrade.of_argument(path) if item.block and site.upgrade.lacks(path) else None
        new = site.upgrade.schema(step.to) if isinstance(step, Move) else None
        group = sorted(name.rpartition(".")[2] for name in new.one_of) if new else []
        if group and left.isdisjoint(group):
            doubt = (
                f"it is switched off, and the release requires one of {', '.join(group)}, "
                "so switch one on or remove the resource"
            )
            draft.steps[:] = [Manual(path=path, doubt=doubt)]
