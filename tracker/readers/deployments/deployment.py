"""Walking from a root through its modules and nested templates to the usages in them."""

from collections.abc import Callable, Iterator
from pathlib import Path

from tracker.model.releases import Pin
from tracker.model.spans import COMPUTED
from tracker.model.usage import REMOTE_MODULE, Location, Observation, Unresolved, Usage
from tracker.readers.arm.evaluate import Scope
from tracker.readers.arm.operations import dig, member
from tracker.readers.arm.syntax import Declaration, Lookup, Module, Resource, Template
from tracker.readers.arm.template import arguments_in, read_policy, read_template
from tracker.readers.base import MAX_MODULE_CALLS, MAX_MODULE_DEPTH, BadFile
from tracker.readers.bicep.registry import is_remote
from tracker.readers.deployments import arm_types
from tracker.readers.deployments.context import RootContext, TooLarge
from tracker.readers.deployments.frame import Frame
from tracker.readers.deployments.links import link_targets
from tracker.readers.deployments.parameter_files import ParameterFiles, assigned
from tracker.readers.deployments.template_files import TemplateFiles, is_parameter_file
from tracker.readers.includes import beside, reachable
from tracker.readers.literals import origin_of
from tracker.readers.settings import Settings
from tracker.readers.source import Place
from tracker.readers.values import UNKNOWN, Field, Object, Value, options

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
        self._context = RootContext(templates)
        self._usages: list[Usage] = []
        self._unresolved = self._context.problems
        self._calls = 0

    def observations(self, parameter_files: ParameterFiles) -> Iterator[Observation]:
        try:
            self._start(parameter_files)
        except BadFile as error:
            self._usages.clear()
            self._unresolved[:] = [self._templates.tree.broken(self._root, error)]
        yield from self._usages
        if self._root.suffix.lower() == ".bicep":
            # Modules that are switched off are not roots either, so their errors would go unseen.
            for file in sorted(reachable([self._root], self._templates.bicep_includes)):
                problem = self._templates.parse_error(file)
                if problem and not self._templates.why_missing(file):
                    self._unresolved.append(self._templates.tree.broken(file, problem))
        yield from dict.fromkeys(self._unresolved)

    def _start(self, parameter_files: ParameterFiles) -> None:
        context = self._context
        usual, possible = parameter_files.arguments(self._root, context)
        empty = Template("arm", None)
        frame = Frame(context.scope(empty), context.scope(empty), Location(self._root_name))
        if is_parameter_file(self._root):
            if (file := self._load(self._root, frame)) and file.using and file.using.target:
                inside = frame._replace(usual=context.scope(file), possible=context.scope(file))
                self._module(
                    file.using,
                    inside.enter(file.using) or inside,
                    lambda _: assigned(file, context),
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
            self._unresolved_at(frame, "module includes itself", templates.tree.name(path))
        elif templates.parse_error(path) and (why_missing := templates.why_missing(path)):
            self._unresolved_at(frame, f"local module {why_missing}", templates.tree.name(path))
        else:
            self._file(path, frame, arguments, None)

    def _file(self, path: Path, frame: Frame, arguments: _Arguments, unset: Value) -> None:
        self._count(frame)
        if template := self._load(path, frame):
            self._call(template, frame._replace(chain=(*frame.chain, path)), arguments, unset)

    def _nest(
        self, template: Template, frame: Frame, arguments: _Arguments | None, unset: Value = None
    ) -> None:
        """Read a nested template. Without `arguments`, it shares its parent's parameters and variables."""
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
        usual = self._context.scope(template, Field("", lambda: arguments(frame.usual)), unset)
        possible = self._context.scope(
            template, Field("", lambda: arguments(frame.possible)), unset
        )
        self._walk(template, frame._replace(usual=usual, possible=possible))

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
                at = frame.locate(declared.place, "")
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
        assert module.place
        caller = module.place.source.path
        if not is_remote(module.target):
            self._include(beside(caller, module.target), frame, arguments)
        elif found := self._templates.registries.verified_module(module.target, caller):
            name, release = found
            settings = Settings(self._context.spend)
            settings.add_body(arguments(frame.usual))
            tag = module.place.find(f":{release}'")
            origin = Place(tag.source, tag.start + 1, tag.end - 1).origin() if tag else COMPUTED
            usage = Usage(
                "avm",
                name,
                self._root_name,
                frame.location,
                Pin(exact=release, origins=(origin,)),
                package=name,
                settings=settings.finish(frame.location),
                complete=settings.complete,
                owned=frame.owned,
            )
            self._usages.append(usage)
        else:
            self._unresolved_at(frame, REMOTE_MODULE, module.target)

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
            self._unresolved_at(frame, "resource type could not be worked out")
        if kind in _DEPLOYMENTS or declared.implied:
            self._nested(declared, frame, member(body, "properties"))
        elif kind == "microsoft.authorization/policydefinitions":
            for properties in options(member(body, "properties")):
                if policy := read_policy(properties, None):
                    self._nest(policy, frame, _as_root(frame), UNKNOWN)
        elif kind == "microsoft.resources/templatespecs/versions":
            main = dig(body, "properties", "mainTemplate")
            if isinstance(main, Object):
                self._nest(read_template(main, None), frame, _as_root(frame), UNKNOWN)

    def _use(
        self, arm_type: str, version: Value, frame: Frame, body: Value, skipped: frozenset[str]
    ) -> None:
        """Record a usage for each possible version. One with no body is a reference."""
        collected = Settings(self._context.spend)
        collected.add_body(body, skip=skipped)
        settings = collected.finish(frame.location)
        for api_version, as_written in arm_types.api_versions(version).items():
            if api_version is None:
                self._unresolved_at(frame, "API version could not be worked out", arm_type)
                continue
            self._context.spend(1)
            usage = Usage(
                frame.usual.template.tool,
                arm_type,
                self._root_name,
                frame.location,
                arm_type=arm_type,
                api_version=api_version,
                settings=settings,
                naming="properties",
                complete=collected.complete,
                reference=body is None,
                version_origin=origin_of(as_written, api_version),
                owned=frame.owned,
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
            if isinstance(json, Object):
                self._nest(read_template(json, parent.source), frame, arguments)
            elif json is not None:
                self._unresolved_at(frame, "nested template is computed during deployment")
        for target in link_targets(properties, parent.source):
            if isinstance(target, Path):
                self._include(target, frame, arguments)
            else:
                self._unresolved_at(frame, REMOTE_MODULE, target)

    def _lookups(self, lookups: list[Lookup], outer: Frame) -> None:
        for lookup in lookups:
            version = outer.usual.evaluate(lookup.version)
            if not any(arm_types.api_versions(version)):  # As a rule, `declared.apiVersion`.
                continue
            at = outer.locate(lookup.place, outer.location.address)
            frame = outer._replace(location=at)
            for target in options(outer.usual.evaluate(lookup.target)):
                if arm_type := arm_types.referenced_type(target):
                    self._use(arm_type, version, frame, None, _NOT_PROPERTIES)
                elif target not in (None, ""):
                    self._unresolved_at(
                        frame, "type of a referenced resource could not be worked out"
                    )

    def _unresolved_at(self, frame: Frame, reason: str, detail: str = "") -> None:
        self._context.spend(1)
        self._unresolved.append(Unresolved(frame.location, reason, detail))


def _as_root(frame: Frame, usual: Value = None, possible: Value = UNKNOWN) -> _Arguments:
    """The arguments of a template that nothing calls: a root, a policy's template or a template spec."""
    return lambda scope: usual if scope is frame.usual else possible
