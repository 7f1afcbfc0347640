"""How the templates of a tree relate: which are roots, and the parameter files and twins of each."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

from tracker.readers.arm.detect import (
    is_compiled,
    may_hold_policy,
    may_hold_template,
    starts_as_template,
)
from tracker.readers.arm.operations import member
from tracker.readers.arm.syntax import Declaration, Quoted, Resource
from tracker.readers.base import BadFile
from tracker.readers.bicep.references import included_files
from tracker.readers.deployments.arm_types import is_deployment
from tracker.readers.deployments.context import RootContext
from tracker.readers.deployments.links import link_targets
from tracker.readers.deployments.parameter_files import ParameterFile
from tracker.readers.deployments.parameter_matching import ParameterMatcher, may_be_parameter_file
from tracker.readers.deployments.template_files import (
    NotATemplate,
    TemplateFiles,
)
from tracker.readers.file_kinds.test_folders import is_test_or_example
from tracker.readers.includes import Includes, roots_of
from tracker.readers.tree import Tree

_JSON = (".json", ".jsonc")
_USUAL_NAME = re.compile(r"(?:azuredeploy|maintemplate)\.jsonc?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    roots: frozenset[Path] = frozenset()
    includes: Includes = field(default_factory=dict)
    """The modules and linked templates that each scanned template names."""
    parameter_files: Mapping[Path, Sequence[ParameterFile]] = field(default_factory=dict)
    test_calls: Collection[tuple[Path | None, Path]] = ()
    """Each test or example with a root that it calls."""
    twins: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    """The JSON that was compiled from each Bicep file, and so is not read."""


class Compiled(NamedTuple):
    """What tells which JSON is out of date after a Bicep file has changed."""

    included_by: Includes
    twins: Mapping[Path, Sequence[Path]]


_LAYOUTS: WeakKeyDictionary[Tree, Layout] = WeakKeyDictionary()
_COMPILED: WeakKeyDictionary[Tree, Compiled] = WeakKeyDictionary()


def layout_of(templates: TemplateFiles) -> Layout:
    """It takes reading every file, so the Bicep reader leaves it for the ARM reader to take over."""
    layout = _LAYOUTS.pop(templates.tree, None)
    if layout is None:
        layout = _LAYOUTS[templates.tree] = _Survey(templates).layout()
    return layout


def compiled_in(tree: Tree) -> Compiled:
    """Planning seldom runs in the process that has the layout, and needs far less of it."""
    if tree not in _COMPILED:
        _COMPILED[tree] = _Survey(TemplateFiles(tree)).compiled()
    return _COMPILED[tree]


class _Survey:
    def __init__(self, templates: TemplateFiles) -> None:
        self._templates = templates
        self._tree = templates.tree
        self._includes: dict[Path, list[Path]] = {}
        self._bicep: dict[Path, list[Path]] = defaultdict(list)
        """By folder."""
        for file in self._tree.files(".bicep"):
            self._bicep[file.parent].append(file)
        self._deployable: list[Path] = []
        self._compiled_from: dict[Path, Path] = {}
        self._json_parameters: list[Path] = []

    def layout(self) -> Layout:
        self._add_bicep()
        self._sort_all_json()
        calls: dict[Path, list[Path]] = {file: [] for file in self._includes}
        tried = []
        for caller, modules in self._includes.items():
            for module in modules:
                if self._is_tried_by(caller, module):
                    tried.append((caller, module))
                else:
                    calls[caller].append(module)
        roots = roots_of(calls)
        parameter_files: dict[Path, list[ParameterFile]] = defaultdict(list)
        for file, template, is_sure in list(self._parameter_files(roots)):
            # What a parameter file is for is deployed on its own, even if it is a module too.
            roots.add(template)
            if template != file:
                is_own = is_sure and not is_test_or_example(file, template)
                parameter_files[template].append(ParameterFile(file, is_own))
        test_calls = {call for call in tried if call[1] in roots}
        return Layout(
            frozenset(roots), self._includes, dict(parameter_files), test_calls, self._twins()
        )

    def compiled(self) -> Compiled:
        beside_bicep = [file for file in self._tree.files(*_JSON) if file.parent in self._bicep]
        if beside_bicep:
            self._add_bicep()
        users: dict[Path, list[Path]] = {}
        for user, files in self._includes.items():
            for file in files:
                users.setdefault(file, []).append(user)
        for file in beside_bicep:
            self._sort_json(file)
        return Compiled(users, self._twins())

    def _add_bicep(self) -> None:
        files = {file: file for beside in self._bicep.values() for file in beside}
        for file in sorted(files, key=str):
            # A path takes much memory, so each file has one, however many others name it.
            self._includes[file] = [files.get(each, each) for each in self._included_by(file)]
            self._deployable.append(file)

    def _twins(self) -> dict[Path, list[Path]]:
        twins: dict[Path, list[Path]] = {}
        for twin, source in self._compiled_from.items():
            twins.setdefault(source, []).append(twin)
        return twins

    def _is_tried_by(self, caller: Path, module: Path) -> bool:
        """Whether a test or an example calls a module that is not one of its own helpers."""
        if not is_test_or_example(caller, module):
            return False
        is_helper = (
            _is_inside(module, caller.parent)
            and not caller.name.startswith(module.stem)
            and any(
                _is_inside(caller, top) and is_test_or_example(caller.parent, top)
                for top in self._tree.paths
            )
        )
        return not is_helper

    def _parameter_files(self, roots: set[Path]) -> Iterator[tuple[Path, Path, bool]]:
        """Each file with its template. A .bicepparam file with no local template is its own root."""
        for file in self._tree.files(".bicepparam"):
            named = self._included_by(file)
            is_there = named and not self._templates.why_missing(named[0])
            yield file, self._compiled_from.get(named[0], named[0]) if is_there else file, True
        if self._json_parameters and self._deployable:
            sources = {file: file for file in self._deployable} | self._compiled_from
            matcher = ParameterMatcher(self._templates, sources, roots)
            for file in self._json_parameters:
                templates, is_sure = matcher.templates_of(file)
                yield from ((file, template, is_sure) for template in templates)

    def _included_by(self, file: Path) -> list[Path]:
        try:
            return included_files(file, self._tree.text(file))
        except BadFile:
            return []

    def _sort_all_json(self) -> None:
        """A file that never mentions Azure is no template, but it may give one its parameters."""
        about_azure = set(map(str, self._tree.about_azure(*_JSON, or_unreadable=True)))
        others = []
        for name in self._tree.named(*_JSON):
            if name in about_azure or _USUAL_NAME.fullmatch(name.rpartition(os.sep)[2]):
                self._sort_json(Path(name))
            else:
                others.append(name)
        for file in map(Path, others if self._deployable else ()):
            with suppress(BadFile):
                if may_be_parameter_file(file, self._tree.text(file)):
                    self._json_parameters.append(file)
        self._json_parameters.sort(key=str)

    def _sort_json(self, file: Path) -> None:
        text, source = self._tree.opening(file), file.with_suffix(".bicep")
        # Most compiled files are large, and their start is enough to tell them.
        if source in self._includes and starts_as_template(text) and is_compiled(text):
            self._compiled_from[file] = source
            return
        try:
            text = self._tree.text(file)
        except BadFile:
            text = ""
        is_root = self._is_template(file, text)
        if is_root and (compiled_from := self._bicep_source(file, text)):
            self._compiled_from[file] = compiled_from
            return
        if is_root:
            self._includes[file] = list(self._links(file)) if "templatelink" in text.lower() else []
        if is_root and not self._only_holds_templates(file, text):
            self._deployable.append(file)
        elif may_be_parameter_file(file, text):  # One may give a policy as a value.
            self._json_parameters.append(file)

    def _only_holds_templates(self, file: Path, text: str) -> bool:
        if starts_as_template(text) or self._templates.parse_error(file):
            return False
        return not self._templates.template(file).declarations

    def _is_template(self, file: Path, text: str) -> bool:
        if starts_as_template(text):
            return True
        if may_hold_template(text) or _USUAL_NAME.fullmatch(file.name):
            return not isinstance(self._templates.parse_error(file), NotATemplate)
        return may_hold_policy(text) and not self._templates.parse_error(file)

    def _bicep_source(self, file: Path, text: str) -> Path | None:
        """The Bicep file beside it from which it was compiled."""
        sources = self._bicep.get(file.parent)
        if not sources or not is_compiled(text):
            return None
        for source in sources:
            if source.stem.lower() == file.stem.lower():
                return source
        outline = self._outline(file)
        return next((one for one in sources if outline and self._outline(one) == outline), None)

    def _outline(self, file: Path) -> tuple[set[str], set[str]] | None:
        """A template's parameter names and API versions, which are the same in Bicep and its output."""
        if self._templates.parse_error(file):
            return None
        template = self._templates.template(file)
        return {name.lower() for name in template.defaults}, set(_versions(template.declarations))

    def _links(self, file: Path) -> Iterator[Path]:
        with suppress(BadFile, RecursionError):  # Reading it will say so.
            template = self._templates.template(file)
            scope = RootContext(self._templates).scope(template, overridable=True)
            for declared in template.declarations:
                if not (
                    isinstance(declared, Resource) and is_deployment(scope.evaluate(declared.type))
                ):
                    continue
                properties = member(scope.evaluate(declared.body), "properties")
                for target in link_targets(properties, template.source):
                    # A broken one stays a root, to be reported even if its deployment is switched off.
                    if isinstance(target, Path) and not self._templates.parse_error(target):
                        yield target


def _is_inside(path: Path, folder: Path) -> bool:
    return path.parts[: len(folder.parts)] == folder.parts


def _versions(declarations: Sequence[Declaration]) -> Iterator[str]:
    for declared in declarations:
        if isinstance(declared, Resource):
            yield from _versions(declared.children)
            version = declared.version
            written = version.value if isinstance(version, Quoted) else version
            # Modules are compiled to nested deployments.
            if written and not (declared.existing or declared.nested):
                yield str(written).lower()
