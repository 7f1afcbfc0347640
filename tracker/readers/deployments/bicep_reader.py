"""Reading Bicep."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from tracker.model.usage import Observation
from tracker.readers.deployments.deployment import Deployment
from tracker.readers.deployments.parameter_files import ParameterFiles
from tracker.readers.deployments.template_files import TemplateFiles, is_parameter_file
from tracker.readers.includes import roots_of
from tracker.readers.tree import Tree


class BicepReader:
    def __init__(self, tree: Tree) -> None:
        self._templates = TemplateFiles(tree)
        self._parameter_files = ParameterFiles(self._templates)

    def roots(self) -> Sequence[Path]:
        includes = self._templates.bicep_includes
        templates = {file: found for file, found in includes.items() if not is_parameter_file(file)}
        roots = roots_of(templates)
        for file in includes.keys() - templates.keys():
            # What a parameter file names is deployed on its own, even if it is a module too.
            named = includes[file]
            if not named or self._templates.why_missing(named[0]):
                roots.add(file)
            else:
                roots.add(named[0])
        return sorted(roots)

    def read(self, root: Path) -> Iterable[Observation]:
        return Deployment(self._templates, root).observations(self._parameter_files)
