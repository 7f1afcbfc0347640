"""The inputs that the deployments of a Terraform Stack give to its components."""

from tracker.readers.base import BadFile
from tracker.readers.terraform.files import STACK_DEPLOYMENTS, Files
from tracker.readers.terraform.hcl.evaluate import Scope
from tracker.readers.terraform.hcl.limits import Limits
from tracker.readers.terraform.hcl.memo import Memo
from tracker.readers.terraform.hcl.operations import Deferred
from tracker.readers.terraform.inputs import RootInputs
from tracker.readers.terraform.module import Module
from tracker.readers.values import UNKNOWN, Object, Value


def add_deployments(files: Files, inputs: RootInputs, stack: Module, limits: Limits) -> None:
    names = [name for name in files.names(stack.folder) if name.endswith(STACK_DEPLOYMENTS)]
    parsed = [inputs.parse(stack.folder / name) for name in names]
    blocks = [block for file in parsed if not isinstance(file, BadFile) for block in file.blocks]
    attributes = {k: v for b in blocks if b.kind == "locals" for k, v in b.attributes.items()}
    memo = Memo(limits)

    def lookup(name: str) -> Value:
        if name != "local":
            return UNKNOWN
        return Deferred(lambda local: memo.local(local, attributes, scope))

    scope = Scope(lookup, limits)
    for block in blocks:
        if block.kind == "deployment":
            inputs.add_choice(scope.value(block.attributes.get("inputs"), Object({})))
