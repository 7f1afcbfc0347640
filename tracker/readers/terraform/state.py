"""Plans and states: the output of `terraform show -json`, and `.tfstate` files."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from tracker.model.usage import Observation
from tracker.readers.arm.detect import other_than_templates
from tracker.readers.base import BadFile
from tracker.readers.tree import Tree

_VERSION_KEY = '"terraform_version"'
_CONTENT_KEY = re.compile(r'"(?:planned_values|resource_changes|root_module|lineage|serial)"\s*:')
_AZURE_RESOURCE = re.compile(r'"az(?:urerm|api)_')
_USUAL_NAME = re.compile(r"tfstate|tfplan|^(?:plan|state)\.json$", re.IGNORECASE)


class StateReader:
    """Reads each plan or state file as a root."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def roots(self) -> Sequence[Path]:
        # An encrypted state does not show what it is about.
        files = [*other_than_templates(self._tree, ".json"), *self._tree.files(".tfstate")]
        return list(filter(self._is_plan_or_state, sorted(files, key=str)))

    def read(self, root: Path) -> Iterator[Observation]:
        # Any JSON file brings this reader in, and few trees hold a plan.
        from tracker.readers.terraform.state_usages import read_state

        try:
            yield from read_state(self._tree, root)
        except BadFile as error:
            yield self._tree.broken(root, error)

    def _is_plan_or_state(self, path: Path) -> bool:
        try:
            text = self._tree.text(path)
        except BadFile:
            return bool(_USUAL_NAME.search(path.name))
        if path.suffix.lower() == ".tfstate":
            return '"encrypted_data"' in text or bool(_AZURE_RESOURCE.search(text))
        shaped = _VERSION_KEY in text or '"format_version"' in text
        return shaped and bool(_CONTENT_KEY.search(text) and _AZURE_RESOURCE.search(text))
