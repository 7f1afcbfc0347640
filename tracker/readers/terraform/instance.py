"""One use of a module: its variables, locals and calls, each worked out when first needed."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tracker.readers.base import MAX_MODULE_CALLS, MAX_MODULE_DEPTH, BadFile
from tracker.readers.literals import plain
from tracker.readers.terraform.file_functions import file_functions
from tracker.readers.terraform.files import Files
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.memo import Memo
from tracker.readers.terraform.hcl.operations import FAILED, Deferred, either, truth
from tracker.readers.terraform.hcl.syntax import Block
from tracker.readers.terraform.hcl.types import conform
from tracker.readers.terraform.module import Module
from tracker.readers.terraform.repetition import Repetition, repetition
from tracker.readers.terraform.sources import UNKNOWN_SOURCE, Missing, Sources
from tracker.readers.values import UNKNOWN, Value, options

Inputs = Callable[[str], Value]
"""The value given for a variable. Where none is, or none may be, it is or includes `FAILED`."""


class Deployment:
    """The state that all module instances of one root share."""

    def __init__(
        self, files: Files, root: Path, code: Path, load: Callable[[Path], Module], limits: Limits
    ) -> None:
        """`code` is the root's own folder, or that of the module which Terragrunt runs for it."""
        self.load = load
        self.limits = limits
        self.sources = Sources(files, root)
        self.functions = file_functions(files, code, limits)
        self.calls = 0


class Instance:
    def __init__(
        self,
        deployment: Deployment,
        module: Module,
        inputs: Inputs,
        caller: "tuple[Instance, str] | None" = None,
    ) -> None:
        self.module = module
        self.names: tuple[str, ...] = (*caller[0].names, caller[1]) if caller else ()
        self.prefix = "".join(f"module.{name}." for name in self.names)
        self._folders: tuple[Path, ...] = (*(caller[0]._folders if caller else ()), module.folder)
        self._deployment = deployment
        self._inputs = inputs
        self._memo = Memo(deployment.limits)
        self._children: dict[int, tuple[Repetition, list[Instance]]] = {}
        self._roots: dict[str, Value] = {
            "var": Deferred(self._variable),
            "local": Deferred(lambda name: self._memo.local(name, module.locals, self.scope)),
            "module": Deferred(lambda name: self._declared("module", name)),
            "data": Deferred(lambda kind: Deferred(partial(self._declared, "data", kind))),
            "path": Deferred(self._path),
        }
        self.scope: Scope = Scope(self._lookup, deployment.limits, deployment.functions)

    def callee(self, call: Block) -> Module | Missing:
        source = self.scope.value(call.attributes.get("source"))
        if not isinstance(source, str):
            return UNKNOWN_SOURCE
        version = self.scope.value(call.attributes.get("version"))
        found = self._deployment.sources.find(
            self.module.folder,
            ".".join([*self.names, call.labels[0]]),
            source.strip(),
            plain(version) if isinstance(version, str) else "",
        )
        return found if isinstance(found, Missing) else self._deployment.load(found)

    def child(self, call: Block, module: Module, scope: Scope) -> "Instance":
        def inputs(name: str) -> Value:
            return scope.value(call.attributes.get(name), FAILED)

        return Instance(self._deployment, module, inputs, (self, call.labels[0]))

    def children(self, call: Block, module: Module) -> "tuple[Repetition, list[Instance]]":
        """An instance for each copy that `count` or `for_each` makes. Raises BadFile past a limit."""
        if id(call) not in self._children:
            copies = repetition(call, self.scope)
            self._deployment.calls += len(copies.scopes)
            if module.folder in self._folders:
                raise BadFile("its modules call each other in a cycle")
            if len(self._folders) > MAX_MODULE_DEPTH:
                raise BadFile(f"its modules are nested more than {MAX_MODULE_DEPTH} deep")
            if self._deployment.calls > MAX_MODULE_CALLS:
                raise BadFile(f"it makes over {MAX_MODULE_CALLS:,} module calls")
            instances = [self.child(call, module, scope) for scope in copies.scopes]
            self._children[id(call)] = copies, instances
        return self._children[id(call)]

    def _lookup(self, name: str) -> Value:
        return self._roots.get(name) or Deferred(partial(self._declared, "resource", name))

    def _path(self, name: str) -> Value:
        if name == "module":
            return os.path.relpath(self.module.folder, self._folders[0]).replace(os.sep, "/")
        return "." if name in ("root", "cwd") else UNKNOWN

    def _variable(self, name: str) -> Value:
        block = self.module.declarations.get(("variable", name))
        if block is None:
            return UNKNOWN
        return self._memo.get(
            ("var", name), lambda: self._given_or_default(block, self._inputs(name))
        )

    def _given_or_default(self, variable: Block, given: Value) -> Value:
        attributes = variable.attributes
        nullable = truth(self.scope.value(attributes.get("nullable"), True))
        value = either(
            self.scope.value(attributes.get("default"), UNKNOWN)
            if option is FAILED or (option is None and not nullable)
            else option
            for option in options(given)
        )
        if "type" not in attributes:
            return value
        self.scope.limits.walk(value)
        return conform(value, attributes["type"].expression, self.scope)

    def _declared(self, *key: str) -> Value:
        block = self.module.declarations.get(key)
        if block is None:
            return UNKNOWN
        work_out = self._outputs if block.kind == "module" else self._resource
        return self._memo.get(key, partial(work_out, block))

    def _outputs(self, call: Block) -> Value:
        module = self.callee(call)
        if isinstance(module, Missing):
            copies = repetition(call, self.scope)
            return copies.gather([UNKNOWN] * len(copies.scopes))
        copies, instances = self.children(call, module)
        return copies.gather([Deferred(instance._output) for instance in instances])

    def _output(self, name: str) -> Value:
        block = self.module.declarations.get(("output", name))
        if block is None:
            return UNKNOWN
        return self._memo.get(
            ("output", name), lambda: self.scope.value(block.attributes.get("value"))
        )

    def _resource(self, block: Block) -> Value:
        """Providers compute and rewrite attributes, so only azapi's `type` is taken as written."""

        def attribute(scope: Scope, name: str) -> Value:
            if name != "type" or not block.labels[0].startswith("azapi_"):
                return UNKNOWN
            return scope.value(block.attributes.get(name), UNKNOWN)

        copies = repetition(block, self.scope)
        return copies.gather([Deferred(partial(attribute, scope)) for scope in copies.scopes])
