"""Going through a root's modules and gathering what each Azure declaration uses."""

from collections.abc import Container, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from tracker.model.resources import PROVIDER_BLOCK
from tracker.model.usage import Location, SensitiveValue
from tracker.readers.base import MAX_MODULE_CALLS, BadFile
from tracker.readers.cuts import CUT_SHORT, recording_cuts
from tracker.readers.settings import Settings, references_in
from tracker.readers.terraform import azapi
from tracker.readers.terraform.arguments import Arguments, is_written
from tracker.readers.terraform.call_signs import CallSigns
from tracker.readers.terraform.embedded import MANIFEST_ARGUMENTS, manifests_in, templates_in
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.instance import Instance
from tracker.readers.terraform.module import (
    CALL_KINDS,
    RESOURCE_KINDS,
    Module,
    configuration,
    resource_name,
    written_name,
)
from tracker.readers.terraform.providers import Providers
from tracker.readers.terraform.repetition import repetition
from tracker.readers.terraform.sources import Missing
from tracker.readers.terraform.usages import Declaration, Usages
from tracker.readers.values import UNKNOWN


class _Visit(NamedTuple):
    instance: Instance
    call: Location | None
    """The last of the team's own lines on the way here."""

    def location(self, block: Block, name: str) -> Location:
        location = block.place.location(self.instance.prefix + name)
        return location if block.place.source.owned else replace(location, via=self.call)

    def into(self, call: Block, child: Instance) -> "_Visit":
        location = self.location(call, f"{call.kind}.{call.labels[0]}")
        return _Visit(child, location.own)


class Walk:
    def __init__(
        self,
        usages: Usages,
        providers: Providers,
        root: Instance,
        skipped_files: Container[str],
        call: Location | None,
        signs: CallSigns,
    ) -> None:
        self.left_out = False
        """Whether `deployed` met anything that is switched off."""
        self.calls: dict[Module, Location | None] = {}
        """The team's own line that first led to each module."""
        self._usages = usages
        self._providers = providers
        self._root = _Visit(root, call)
        self._skipped_files = skipped_files
        self._signs = signs
        self._resources: list[tuple[Block, _Visit]] = []

    def deployed(self) -> Usages:
        """Gather each copy of a declaration that may exist, with the settings that it may have."""
        self._visit(self._root)
        self._scripts_and_urls(off=False)
        return self._usages

    def switched_off(self, in_use: Mapping[Location, Container[str]]) -> Usages:
        """Gather the declarations that write something besides the paths `in_use`."""
        visits = [self._root]
        for visit in visits:
            for block in self._blocks(visit):
                try:
                    if block.kind in CALL_KINDS:
                        visits += self._written_call(block, visit, len(visits))
                        continue
                    self._resources.append((block, visit))
                    if declared := self._declaration(block, visit):
                        self._written_resource(block, declared, visit.instance, in_use)
                except (BadFile, RecursionError) as error:
                    visit.instance.scope.limits.refuse(block.place, error)
        self._scripts_and_urls(off=True)
        return self._usages

    def _blocks(self, visit: _Visit) -> Iterator[Block]:
        module = visit.instance.module
        for block in module.all(*CALL_KINDS, *RESOURCE_KINDS) + self._providers.blocks(module):
            if visit is not self._root or block.place.source.name not in self._skipped_files:
                yield block

    def _visit(self, visit: _Visit) -> None:
        self.calls.setdefault(visit.instance.module, visit.call)
        with suppress(BadFile, RecursionError):  # Whatever needs such a value reports its limit.
            visit.instance.find_secrets()
        for block in self._blocks(visit):
            self._resources.append((block, visit))
            try:
                if block.kind in CALL_KINDS:
                    self._call(block, visit)
                elif declared := self._declaration(block, visit):
                    with recording_cuts() as cuts:
                        self._resource(block, declared, visit.instance)
                    for cause in sorted(cuts):
                        self._usages.add_unresolved(declared.location, Missing(CUT_SHORT, cause))
                elif block.kind == "resource" and block.labels[0] in MANIFEST_ARGUMENTS:
                    self._manifest(block, visit)
            except (BadFile, RecursionError) as error:
                visit.instance.scope.limits.refuse(block.place, error)

    def _scripts_and_urls(self, *, off: bool) -> None:
        """They come last, so that a script which is past a limit leaves all else as it is."""
        signs = self._signs
        urls_in = cache(signs.may_have_urls)
        for block, visit in self._resources:
            urls = urls_in(visit.instance)
            if block.kind not in RESOURCE_KINDS:
                continue
            if not (urls or signs.may_run_script(block, visit.instance.scope)):
                continue
            from tracker.readers.terraform.scripts import calls_in

            at = visit.location(block, f"{resource_name(block)}.{block.labels[1]}")
            if off and at in signs.in_use:
                continue
            found, has_copies = calls_in(
                block, visit.instance.scope, self._usages.root, at, signs, urls=urls, off=off
            )
            self._usages.add_calls(found, at)
            self.left_out |= not has_copies
            signs.in_use.update([at] if has_copies else [])
            signs.scripts_read |= SensitiveValue() in found

    def _call(self, call: Block, visit: _Visit) -> None:
        module = visit.instance.callee(call)
        if not isinstance(module, Missing):
            children = visit.instance.children(call, module)[1]
            self.left_out |= not children
            for child in children:
                self._visit(visit.into(call, child))
        elif repetition(call, visit.instance.scope).scopes:
            location = visit.location(call, f"{call.kind}.{call.labels[0]}")
            self._usages.add_unresolved(location, module)
        else:
            self.left_out = True

    def _written_call(self, call: Block, visit: _Visit, so_far: int) -> list[_Visit]:
        module = visit.instance.callee(call)
        if isinstance(module, Missing):
            return []
        visit.instance.check_nesting(module)
        if so_far > MAX_MODULE_CALLS:
            raise BadFile(f"it makes over {MAX_MODULE_CALLS:,} module calls")
        return [visit.into(call, visit.instance.child(call, module, visit.instance.scope))]

    def _written_resource(
        self,
        block: Block,
        declared: Declaration,
        at: Instance,
        in_use: Mapping[Location, Container[str]],
    ) -> None:
        if declared.tool == "azapi" or declared.lists:
            if declared.location not in in_use:
                self._usages.add(declared, Settings())
            return
        arguments = Arguments(at.module, declared.location, off=True)
        body = arguments.read(block, at.scope)
        used = in_use.get(declared.location)
        if used is None or not all(path in used for path in arguments.settings.paths()):
            self._usages.add(declared, arguments.settings, body)

    def _declaration(self, block: Block, visit: _Visit) -> Declaration | None:
        if block.kind == "provider":
            location = visit.location(block, ".".join((PROVIDER_BLOCK, *block.labels[1:])))
            return Declaration("azurerm", PROVIDER_BLOCK, location, block.place.source.owned)
        kind, name = block.labels
        tool = self._usages.tool_for(kind, self._providers.source(visit.instance.module, block))
        if tool is None:
            return None
        resource = resource_name(block)
        location = visit.location(block, f"{resource}.{name}")
        return Declaration(tool, resource, location, block.place.source.owned, block.kind == "list")

    def _resource(self, block: Block, declared: Declaration, instance: Instance) -> None:
        body = configuration(block)
        try:
            scopes = repetition(block, instance.scope).scopes
            self.left_out |= not scopes
            for scope in scopes:
                if block.kind == "resource":
                    at = declared.location
                    self._usages.add_embedded(
                        templates_in(block, scope, instance.deployment, self._usages.root, at), at
                    )
                if declared.tool == "azapi":
                    self._azapi(body, scope, declared, instance)
                elif declared.lists:  # Its arguments are filters, and not the resource's.
                    self._usages.add(declared, Settings())
                else:
                    self._arguments(block, declared, instance, scope)
        except (BadFile, RecursionError):
            self._without_settings(body, instance.scope, declared)
            raise

    def _arguments(self, block: Block, declared: Declaration, at: Instance, scope: Scope) -> None:
        arguments = Arguments(at.module, declared.location)
        body = arguments.read(block, scope)
        self._usages.add(declared, arguments.settings, body)
        self.left_out |= arguments.left_out

    def _manifest(self, block: Block, visit: _Visit) -> None:
        at = visit.location(block, ".".join(block.labels))
        scopes = repetition(block, visit.instance.scope).scopes
        self.left_out |= not scopes
        for scope in scopes:
            self._usages.add_embedded(
                manifests_in(block, scope, visit.instance.deployment, self._usages.root, at), at
            )

    def _without_settings(self, block: Block, scope: Scope, declaration: Declaration) -> None:
        """Record a resource whose settings are past a limit, since its API version still counts."""
        settings = Settings()
        settings.complete = False
        if declaration.tool == "azapi":
            self._usages.add_azapi(declaration, scope.value(block.attributes.get("type")), settings)
        else:
            self._usages.add(declaration, settings)

    def _azapi(self, block: Block, scope: Scope, declared: Declaration, at: Instance) -> None:
        if declared.lists and "type" not in block.attributes:
            return  # It lists a whole resource group, at a version of the provider's own.
        settings = Settings()
        if azapi.has_properties(declared.resource):
            for name in azapi.BODIES:
                if body := block.attributes.get(name):
                    value = scope.value(body)
                    scope.limits.walk(value)
                    if name == "sensitive_body":
                        at.deployment.functions.mark_sensitive(value)
                    azapi.add_body(settings, value, body.place, body.heredoc_line())
            for child in block.blocks:
                if written_name(child) == azapi.IDENTITY and is_written(child, scope):
                    settings.add_argument(azapi.IDENTITY, UNKNOWN, child.place)
            parent = references_in(scope.value(block.attributes.get("parent_id")))
            declared = declared._replace(parent=tuple(parent))
        self._usages.add_azapi(declared, scope.value(block.attributes.get("type")), settings)
