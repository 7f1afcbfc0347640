"""Going through a root's modules and gathering what each Azure declaration uses."""

from collections.abc import Container
from pathlib import Path

from tracker.readers.base import BadFile
from tracker.readers.settings import Settings
from tracker.readers.terraform import azapi
from tracker.readers.terraform.arguments import add_arguments, expand
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.syntax import Block, Call, Constant, Template
from tracker.readers.terraform.instance import Instance
from tracker.readers.terraform.module import RESOURCE_KINDS, resource_name, written_name
from tracker.readers.terraform.providers import Providers
from tracker.readers.terraform.repetition import repetition
from tracker.readers.terraform.sources import Missing
from tracker.readers.terraform.usages import Declaration, Usages
from tracker.readers.values import UNKNOWN

_INLINE_TEMPLATE = Missing("an ARM template is read only from a .json file of its own")


class Walk:
    def __init__(self, usages: Usages, providers: Providers) -> None:
        self.broken: dict[Path, BadFile] = {}
        self._usages = usages
        self._providers = providers

    def visit(self, instance: Instance, skipped_files: Container[str] = ()) -> None:
        self.broken |= instance.module.broken
        for block in instance.module.all("module", *RESOURCE_KINDS):
            if block.place.source.name not in skipped_files:
                try:
                    (self._call if block.kind == "module" else self._resource)(block, instance)
                except (BadFile, RecursionError) as error:
                    instance.scope.limits.refuse(block.place, error)

    def _call(self, call: Block, instance: Instance) -> None:
        module = instance.callee(call)
        if not isinstance(module, Missing):
            for child in instance.children(call, module)[1]:
                self.visit(child)
        elif repetition(call, instance.scope).scopes:
            address = f"{instance.prefix}module.{call.labels[0]}"
            self._usages.add_unresolved(call.place.location(address), module)

    def _resource(self, block: Block, instance: Instance) -> None:
        kind, name = block.labels
        tool = self._usages.tool_for(kind, self._providers.source(instance.module, block))
        if tool is None:
            return
        resource = resource_name(block)
        location = block.place.location(f"{instance.prefix}{resource}.{name}")
        declaration = Declaration(tool, resource, location, block.place.source.owned)
        try:
            for scope in repetition(block, instance.scope).scopes:
                settings = Settings()
                if tool == "azapi":
                    self._azapi(block, scope, declaration, settings)
                else:
                    add_arguments(settings, block, scope)
                    self._usages.add(declaration, settings)
                    if kind.endswith("_template_deployment") and not _deploys_a_json_file(block):
                        self._usages.add_unresolved(location, _INLINE_TEMPLATE)
        except (BadFile, RecursionError):
            self._without_settings(block, instance.scope, declaration)
            raise

    def _without_settings(self, block: Block, scope: Scope, declaration: Declaration) -> None:
        """Record a resource whose settings are past a limit, since its API version still counts."""
        settings = Settings()
        settings.complete = False
        if declaration.tool == "azapi":
            self._usages.add_azapi(declaration, scope.value(block.attributes.get("type")), settings)
        else:
            self._usages.add(declaration, settings)

    def _azapi(self, block: Block, scope: Scope, declared: Declaration, settings: Settings) -> None:
        if azapi.has_properties(declared.resource):
            for body in filter(None, map(block.attributes.get, azapi.BODIES)):
                value = scope.value(body)
                scope.limits.walk(value)
                azapi.add_body(settings, value, body.place, body.heredoc_line())
            for child in block.blocks:
                if written_name(child) == azapi.IDENTITY and expand(child, scope):
                    settings.add_argument(azapi.IDENTITY, UNKNOWN, child.place)
        self._usages.add_azapi(declared, scope.value(block.attributes.get("type")), settings)


def _deploys_a_json_file(block: Block) -> bool:
    """Such a file is checked where it stands, as a root of its own."""
    content = block.attributes.get("template_content") or block.attributes.get("template_body")
    match content and content.expression:
        case Call("file", [Constant(str(path)) | Template([*_, Constant(str(path))])]):
            return path.lower().endswith(".json")
    return False
