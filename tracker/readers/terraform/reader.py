"""Terraform and OpenTofu roots, and Terragrunt units."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from pathlib import Path

from tracker.model.usage import Observation, Unresolved
from tracker.readers.base import BadFile
from tracker.readers.terraform.files import CODE, Files
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.inputs import OptionalFiles, RootInputs, automatic_files
from tracker.readers.terraform.instance import Deployment, Instance
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.pins import read_lock_file
from tracker.readers.terraform.providers import Providers
from tracker.readers.terraform.roots import find_roots, unit_concerns_azure
from tracker.readers.terraform.sources import Missing
from tracker.readers.terraform.terragrunt import UNIT_FILE, Unit
from tracker.readers.terraform.usages import Usages
from tracker.readers.terraform.walk import Walk
from tracker.readers.tree import Tree


class TerraformReader:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._files = Files(tree)
        self._load = lru_cache(64)(self._module)
        self._scanned: dict[Path, list[Path]] = {}
        for path in tree.files(*CODE):
            if not path.name.startswith("."):
                self._scanned.setdefault(path.parent, []).append(path)
        self._optional = OptionalFiles(self._files, self._scanned.keys())
        self._units = {path.parent for path in tree.files(UNIT_FILE) if path.name == UNIT_FILE}

    def roots(self) -> Sequence[Path]:
        units, included, deployed = set(), set(), set()
        for folder in self._units:
            unit = Unit(self._files, folder)
            code, _ = unit.code()
            included |= {path.parent for path in unit.included() if path.name == UNIT_FILE}
            if isinstance(code, Path) and code != folder:
                deployed.add(code)
            if unit_concerns_azure(self._files, unit, code):
                units.add(folder)
        return sorted({*find_roots(self._files, self._scanned, deployed), *(units - included)})

    def read(self, root: Path) -> Iterator[Observation]:
        if UNIT_FILE in self._files.names(root):
            unit = Unit(self._files, root)
            limits = unit.limits
            yield from self._read_unit(unit)
        else:
            limits = Limits()
            module = self._load(root)
            automatic = automatic_files(self._files, root)
            optional = [path for path in self._optional.of(module) if path not in automatic]
            inputs = RootInputs(self._files, limits, automatic, optional)
            yield from self._deploy(root, module, inputs, limits)
        for cause, place in limits.refusals.items():
            yield Unresolved(place.location(), "file could not be worked out", cause, broken=True)

    def _read_unit(self, unit: Unit) -> Iterator[Observation]:
        code, place = unit.code()
        if isinstance(code, Missing):
            yield code.at(place.location())
        else:
            automatic = automatic_files(self._files, code) + automatic_files(
                self._files, unit.folder
            )
            optional = list(unit.variable_files())
            inputs = RootInputs(self._files, unit.limits, automatic, optional, unit.inputs())
            yield from self._deploy(unit.folder, self._unit_module(unit, code), inputs, unit.limits)
        yield from self._errors(unit.broken)
        for place in unit.unclear_blocks:
            yield Unresolved(place.location(), "Terragrunt block could not be worked out")

    def _deploy(
        self, root: Path, module: Module, inputs: RootInputs, limits: Limits
    ) -> Iterator[Observation]:
        locked, lock_errors = read_lock_file(self._files, root)
        deployment = Deployment(self._files, root, module.folder, self._load, limits)
        instance = Instance(deployment, module, inputs)
        providers = Providers(instance, locked)
        usages = Usages(self._tree.name(root))
        walk = Walk(usages, providers)
        walk.visit(instance, self._context_files(root))
        yield from usages.finish(providers.pins)
        yield from self._errors(walk.broken | inputs.broken)
        yield from lock_errors

    def _context_files(self, root: Path) -> set[str]:
        """The root's files that were excluded or not asked for. They still give values."""
        if root in self._units:
            return set()
        left_out = set(self._files.code(root)).difference(self._scanned.get(root, ()))
        return set(map(self._tree.name, left_out))

    def _errors(self, broken: Mapping[Path, BadFile]) -> list[Unresolved]:
        return [self._tree.broken(path, error) for path, error in broken.items()]

    def _module(self, folder: Path) -> Module:
        return Module(folder, {path: self._files.parsed(path) for path in self._files.code(folder)})

    def _unit_module(self, unit: Unit, code: Path) -> Module:
        """Terragrunt copies the unit's own files over the module's, and then generates more."""
        paths = {path.name: path for path in self._files.code(code) + self._files.code(unit.folder)}
        generated = unit.generated(paths)
        files = {
            path: self._files.parsed(path) for name, path in paths.items() if name not in generated
        }
        return Module(code, files | {unit.folder / name: file for name, file in generated.items()})
