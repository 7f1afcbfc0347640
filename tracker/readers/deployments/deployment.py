"""Walking from a root through its modules and nested templates to the usages in them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.model.usage import REMOTE_MODULE, Location, Observation, Unresolved, Usage
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.operations import UNKNOWN, Field, Record, Value, dig, member, options
from tracker.readers.arm.syntax import Declaration, Lookup, Module, Resource, Template
from tracker.readers.arm.template import arguments_in, read_policy, read_template
from tracker.readers.base import MAX_MODULE_CALLS, MAX_MODULE_DEPTH, BadFile
from tracker.readers.bicep.registry import is_remote
from tracker.readers.deployments import arm_types
from tracker.readers.deployments.context import RootContext, TooLarge
from tracker.readers.deployments.frame import Frame
from tracker.readers.deployments.links import link_targets
from tracker.readers.deployments.parameter_files import ParameterFiles, assigned
from tracker.readers.deployments.settings import locate, settings_of
from tracker.readers.deployments.template_files import TemplateFiles, is_parameter_file
from tracker.readers.includes import beside, reachable

_NOT_PROPERTIES = frozenset(("name", "parent", "scope", "dependson"))
_NOT_DEPLOYMENT_PROPERTIES = _NOT_PROPERTIES | {
    "subscriptionid",
    "resourcegroup",
    "properties.template",
    "properties.parameters",
}
_DEPLOYMENTS = ("microsoft.resources/deployments", "microsoft.resources/deploymentstacks")

_Arguments = Callable[[Scope], Value]
"""A template's arguments, given the scope of its caller."""


class Deployment:
    def __init__(self, templates: TemplateFiles, root: Path) -> None:
        self._templates = templates
        self._root = root
        self._root_name = templates.tree.name(root)
        self._host = RootContext(templates)
        self._usages: list[Usage] = []
        self._unresolved = self._host.problems
        self._calls = 0

    def observations(self, parameter_files: ParameterFiles) -> Iterator[Observation]:
        try:
            self._start(parameter_files)
        except BadFile as error:
            self._usages.clear()
            self._unresolved[:] = [self._templates.tree.broken(self._root, error)]
        yield from self._usages
        if self._root.suffix.lower() == ".bicep":
            # Modules in dead branches are not roots either, so their faults would go unseen.
            for file in sorted(reachable([self._root], self._templates.bicep_includes)):
                if (fault := self._templates.fault(file)) and not self._templates.absence(file):
                    self._unresolved.append(self._templates.tree.broken(file, fault))
        yield from dict.fromkeys(self._unresolved)

    def _start(self, parameter_files: ParameterFiles) -> None:
        host = self._host
        usual, possible = parameter_files.arguments(self._root, host)
        nobody = Template("arm", None)
        frame = Frame(host.scope(nobody), host.scope(nobody), Location(self._root_name))
        if is_parameter_file(self._root):
            if (file := self._load(self._root, frame)) and file.using and file.using.target:
                inside = frame._replace(usual=host.scope(file), possible=host.scope(file))
                self._module(
                    file.using, inside.enter(file.using) or inside, lambda _: assigned(file, host)
                )
        else:
            self._file(self._root, frame, _as_root(frame, usual, possible), UNKNOWN)

    def _load(self, path: Path, frame: Frame) -> Template | None:
        try:
            return self._templates.template(path)
        except BadFile as error:
            self._unresolved.append(self._templates.tree.broken(path, error))
        if path in self._templates.bicep_includes:
            # What it includes is no root, and must still be checked.
            inside = frame._replace(chain=(*frame.chain, path))
            for module in self._templates.bicep_includes[path]:
                self._include(module, inside, lambda _: UNKNOWN)
        return None

    def _include(self, path: Path, frame: Frame, arguments: _Arguments) -> None:
        templates = self._templates
        if path in frame.chain:
            self._give_up(frame, "module includes itself", templates.tree.name(path))
        elif templates.fault(path) and (absence := templates.absence(path)):
            self._give_up(frame, f"local module {absence}", templates.tree.name(path))
        else:
            self._file(path, frame, arguments, None)

    def _file(self, path: Path, frame: Frame, arguments: _Arguments, unset: Value) -> None:
        self._count(frame)
        if template := self._load(path, frame):
            self._call(template, frame._replace(chain=(*frame.chain, path)), arguments, unset)

    def _nest(
        self, template: Template, frame: Frame, arguments: _Arguments | None, unset: Value = None
    ) -> None:
        """Without arguments, it shares its parent's parameters and variables."""
        self._count(frame)
        frame = frame._replace(chain=(*frame.chain, None))
        if arguments:
            self._call(template, frame, arguments, unset)
        else:
            self._walk(template, frame)

    def _count(self, frame: Frame) -> None:
        self._calls += 1
        if self._calls > MAX_MODULE_CALLS:
            raise TooLarge(f"it calls modules more than {MAX_MODULE_CALLS:,} times")
        if len(frame.chain) > MAX_MODULE_DEPTH:
            raise TooLarge(f"its modules are nested more than {MAX_MODULE_DEPTH} deep")

    def _call(self, template: Template, frame: Frame, arguments: _Arguments, unset: Value) -> None:
        usual = self._host.scope(template, Field("", lambda: arguments(frame.usual)), unset)
        possible = self._host.scope(template, Field("", lambda: arguments(frame.possible)), unset)
        self._walk(template, Frame(usual, possible, frame.location, frame.chain))

    def _walk(self, template: Template, frame: Frame) -> None:
        for declared in template.declarations:
            try:
                self._declaration(declared, frame)
            except TooLarge:
                raise
            except (BadFile, RecursionError) as error:
                cause = (
                    error.cause if isinstance(error, BadFile) else "a value is nested too deeply"
                )
                at = locate(declared.source, declared.offset, frame.location, "")
                self._unresolved.append(Unresolved(at, "file could not be parsed", cause, True))
        self._lookups(template.lookups, frame)

    def _declaration(self, declared: Declaration, outer: Frame, parent: str | None = None) -> None:
        in_bicep = outer.usual.template.tool == "bicep"
        frame = outer.enter(declared, "::" if parent and in_bicep else ".")
        if isinstance(declared, Module) and frame:
            self._module(
                declared, frame, lambda scope: member(scope.evaluate(declared.body), "params")
            )
        elif isinstance(declared, Resource) and (frame or (declared.children and not in_bicep)):
            # In ARM JSON a parent's condition does not reach its children.
            for written in options((frame or outer).usual.evaluate(declared.type)):
                arm_type = arm_types.full_type(written, parent)
                if frame:
                    self._resource(declared, frame, written, arm_type)
                for child in declared.children:
                    self._declaration(child, frame or outer, arm_type)
        if frame:
            self._lookups(declared.lookups, frame)

    def _module(self, module: Module, frame: Frame, arguments: _Arguments) -> None:
        assert module.source
        if not is_remote(module.target):
            self._include(beside(module.source.path, module.target), frame, arguments)
        elif found := self._templates.registries.verified_module(module.target, module.source.path):
            name, release = found
            given = arguments(frame.usual)
            usage = Usage(
                "avm",
                name,
                self._root_name,
                frame.location,
                Pin(exact=release),
                package=name,
                settings=settings_of(given, frame.location, (), self._host.spend),
                complete=_is_whole(given),
            )
            self._usages.append(usage)
        else:
            self._give_up(frame, REMOTE_MODULE, module.target)

    def _resource(
        self, declared: Resource, frame: Frame, written: Value, arm_type: str | None
    ) -> None:
        template = frame.usual.template
        version = frame.usual.evaluate(declared.version)
        if template.tool == "bicep" and arm_types.is_extension(
            arm_type or str(written), version, template.has_extensions
        ):
            return
        body = None if declared.existing else frame.usual.evaluate(declared.body)
        if arm_type and arm_types.is_attached(arm_type):
            arm_type = arm_types.attached_type(arm_type, member(body, "name"))
        kind = (arm_type or "").lower()
        if arm_type:
            skipped = _NOT_DEPLOYMENT_PROPERTIES if kind in _DEPLOYMENTS else _NOT_PROPERTIES
            self._use(arm_type, version, frame, body, skipped)
        elif not declared.implied:
            self._give_up(frame, "resource type could not be worked out")
        if kind in _DEPLOYMENTS or declared.implied:
            self._nested(declared, frame, member(body, "properties"))
        elif kind == "microsoft.authorization/policydefinitions":
            for properties in options(member(body, "properties")):
                if policy := read_policy(properties, None):
                    self._nest(policy, frame, _as_root(frame), UNKNOWN)
        elif kind == "microsoft.resources/templatespecs/versions":
            main = dig(body, "properties", "mainTemplate")
            if isinstance(main, Record):
                self._nest(read_template(main, None), frame, _as_root(frame), UNKNOWN)

    def _use(
        self, arm_type: str, version: Value, frame: Frame, body: Value, skipped: frozenset[str]
    ) -> None:
        """With no body, it is a reference."""
        settings = settings_of(body, frame.location, skipped, self._host.spend)
        for api_version in arm_types.api_versions(version):
            if api_version is None:
                self._give_up(frame, "API version could not be worked out", arm_type)
                continue
            self._host.spend(1)
            usage = Usage(
                frame.usual.template.tool,
                arm_type,
                self._root_name,
                frame.location,
                arm_type=arm_type,
                api_version=api_version,
                settings=settings,
                naming="properties",
                complete=_is_whole(body),
                reference=body is None,
            )
            self._usages.append(usage)

    def _nested(self, declared: Resource, frame: Frame, properties: Value) -> None:
        def arguments(scope: Scope) -> Value:
            given = member(scope.evaluate(declared.body), "properties")
            linked = member(given, "parametersLink") is not None
            return UNKNOWN if linked else arguments_in(member(given, "parameters"))

        parent = frame.usual.template
        scope = dig(properties, "expressionEvaluationOptions", "scope")
        inner = scope.lower() == "inner" if isinstance(scope, str) else parent.nests_inner
        if declared.nested:
            template = read_template(declared.nested, parent.source)
            self._nest(template, frame, arguments if inner else None)
            return
        for json in options(member(properties, "template")):
            if isinstance(json, Record):
                self._nest(read_template(json, parent.source), frame, arguments)
            elif json is not None:
                self._give_up(frame, "nested template is computed during deployment")
        for target in link_targets(properties, parent.source):
            if isinstance(target, Path):
                self._include(target, frame, arguments)
            else:
                self._give_up(frame, REMOTE_MODULE, target)

    def _lookups(self, lookups: list[Lookup], outer: Frame) -> None:
        for lookup in lookups:
            version = outer.usual.evaluate(lookup.version)
            if not any(arm_types.api_versions(version)):  # As a rule, `declared.apiVersion`.
                continue
            at = locate(lookup.source, lookup.offset, outer.location, outer.location.address)
            frame = outer._replace(location=at)
            for target in options(outer.usual.evaluate(lookup.target)):
                if arm_type := arm_types.referenced_type(target):
                    self._use(arm_type, version, frame, None, _NOT_PROPERTIES)
                elif target not in (None, ""):
                    self._give_up(frame, "type of a referenced resource could not be worked out")

    def _give_up(self, frame: Frame, reason: str, detail: str = "") -> None:
        self._host.spend(1)
        self._unresolved.append(Unresolved(frame.location, reason, detail))


def _as_root(frame: Frame, usual: Value = None, possible: Value = UNKNOWN) -> _Arguments:
    """For a template that is deployed on its own, now or after being stored."""
    return lambda scope: usual if scope is frame.usual else possible


def _is_whole(body: Value) -> bool:
    return all(one is None or (type(one) is Record and not one.open) for one in options(body))
