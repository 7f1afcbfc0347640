"""What parameter files give a root template."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from tracker.readers.arm.containers import merge
from tracker.readers.arm.operations import member
from tracker.readers.arm.syntax import Template
from tracker.readers.arm.template import arguments_in
from tracker.readers.base import MAX_MODULE_DEPTH, BadFile
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.template_files import TemplateFiles, is_parameter_file
from tracker.readers.values import UNKNOWN, Object, Value, either

# main.parameters.json, main.parameters.prod.json, main.prod.parameters.json
_JSON_NAME = re.compile(r"(.+?)\.parameters(?:[.-].+)?\.jsonc?", re.IGNORECASE)


class ParameterFiles:
    def __init__(self, templates: TemplateFiles) -> None:
        self._templates = templates

    @cached_property
    def by_template(self) -> dict[Path, list[Path]]:
        """The .bicepparam files."""
        files = defaultdict(list)
        if self._templates.tree.files(".bicepparam"):
            for file, templates in self._templates.bicep_includes.items():
                for template in templates if is_parameter_file(file) else ():
                    files[template].append(file)
        return dict(files)

    @cached_property
    def _json_by_stem(self) -> dict[Path, list[Path]]:
        files = defaultdict(list)
        for file in self._templates.tree.files(".json", ".jsonc"):
            if named := _JSON_NAME.fullmatch(file.name):
                for stem in {named[1], named[1].partition(".")[0]}:
                    files[file.parent / stem].append(file)
        return dict(files)

    def arguments(self, root: Path, context: RootContext) -> tuple[Value, Value]:
        """The arguments of the usual deployments of a root, and of all possible ones."""
        usual: list[Value] = []
        possible: list[Value] = []
        for file in (
            *self.by_template.get(root, ()),
            *self._json_by_stem.get(root.with_suffix(""), ()),
        ):
            try:
                if is_parameter_file(file):
                    usual.append(given := assigned(self._templates.template(file), context))
                    possible.append(Object(given.fields, open=True))
                else:
                    # Only its name ties it to the template, so it rules nothing out.
                    usual.append(arguments_in(member(self._templates.json(file), "parameters")))
                    possible.append(UNKNOWN)
            except BadFile as error:
                context.problems.append(self._templates.tree.broken(file, error))
                usual.append(None)
                possible.append(UNKNOWN)
        return either(usual or [None]), either(possible)


def assigned(file: Template, context: RootContext, depth: int = 0) -> Object:
    """The parameters that a .bicepparam file sets, with those of the file that it extends."""
    own = context.scope(file).evaluate(file.assignments)
    base: Value = None
    if file.extends:
        other = context.imported(file, file.extends) if depth < MAX_MODULE_DEPTH else None
        base = assigned(other.template, context, depth + 1) if other else UNKNOWN
    return merge([base, own], deep=False)
