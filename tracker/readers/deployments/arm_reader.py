"""Reading ARM templates, and policies that deploy one."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from tracker.model.usage import Observation
from tracker.readers.arm.detect import is_compiled, may_hold_template, starts_as_template
from tracker.readers.arm.operations import member
from tracker.readers.arm.syntax import Declaration, Quoted, Resource
from tracker.readers.base import BadFile
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.deployment import Deployment
from tracker.readers.deployments.links import link_targets
from tracker.readers.deployments.parameter_files import ParameterFiles
from tracker.readers.deployments.template_files import NotATemplate, TemplateFiles
from tracker.readers.includes import roots_of
from tracker.readers.tree import Tree

_USUAL_NAME = re.compile(r"(?:azuredeploy|maintemplate)\.jsonc?", re.IGNORECASE)


class ArmReader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._templates = TemplateFiles(tree)
        self._parameter_files = ParameterFiles(self._templates)
        self._bicep: dict[Path, list[Path]] = {}
        for file in tree.files(".bicep"):
            self._bicep.setdefault(file.parent, []).append(file)

    def roots(self) -> Sequence[Path]:
        links: dict[Path, list[Path]] = {}
        for file in self._tree.files(".json", ".jsonc"):
            try:
                text = self._tree.text(file)
            except BadFile:
                if _USUAL_NAME.fullmatch(file.name):
                    links[file] = []
                continue
            if self._is_template(file, text) and not self._is_bicep_output(file, text):
                links[file] = list(self._links(file)) if "templatelink" in text.lower() else []
        if not links:
            return []
        # BicepReader reads the templates that Bicep files name.
        named = {file for files in self._templates.bicep_includes.values() for file in files}
        return sorted(roots_of(links) - named)

    def read(self, root: Path) -> Iterable[Observation]:
        return Deployment(self._templates, root).observations(self._parameter_files)

    def _is_template(self, file: Path, text: str) -> bool:
        if starts_as_template(text):
            return True
        likely = may_hold_template(text) or _USUAL_NAME.fullmatch(file.name) is not None
        return likely and not isinstance(self._templates.parse_error(file), NotATemplate)

    def _is_bicep_output(self, file: Path, text: str) -> bool:
        """Whether it was compiled from a Bicep file beside it."""
        sources = self._bicep.get(file.parent)
        if not sources or not is_compiled(text):
            return False
        if any(source.stem.lower() == file.stem.lower() for source in sources):
            return True
        outline = self._outline(file)
        return outline is not None and any(self._outline(one) == outline for one in sources)

    def _outline(self, file: Path) -> tuple[set[str], set[str]] | None:
        """A template's parameter names and API versions, which are the same in Bicep and its output."""
        if self._templates.parse_error(file):
            return None
        template = self._templates.template(file)
        return {name.lower() for name in template.defaults}, set(_versions(template.declarations))

    def _links(self, file: Path) -> Iterator[Path]:
        with suppress(BadFile, RecursionError):  # Reading it will say so.
            template = self._templates.template(file)
            scope = RootContext(self._templates).scope(template)
            for declared in template.declarations:
                properties = member(scope.evaluate(declared.body), "properties")
                for target in link_targets(properties, template.source):
                    # A broken one stays a root, to be reported even if its deployment is switched off.
                    if isinstance(target, Path) and not self._templates.parse_error(target):
                        yield target


def _versions(declarations: Sequence[Declaration]) -> Iterator[str]:
    for declared in declarations:
        if isinstance(declared, Resource):
            yield from _versions(declared.children)
            version = declared.version
            written = version.value if isinstance(version, Quoted) else version
            # Modules are compiled to nested deployments.
            if written and not (declared.existing or declared.nested):
                yield str(written).lower()
