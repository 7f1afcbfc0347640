"""Which of a variable's assignments can reach a place, and through which branches."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from tracker.readers.programs.code import Binding, Code, Variable
from tracker.readers.programs.texts import Choices, agree
from tracker.readers.syntax.nodes import field, fields, parts

_BRANCHES = (
    "case_clause",
    "catch_clause",
    "default_case",
    "elif_clause",
    "else_clause",
    "except_clause",
    "expression_case",
    "switch_case",
    "switch_default",
    "switch_section",
    "type_case",
)
_BLOCKS = ("block", "statement_block", "statement_list", *_BRANCHES)
_EXITS = ("continue_statement", "raise_statement", "return_statement", "throw_statement")


class Flow:
    def __init__(self, code: Code) -> None:
        self._code = code
        self._by_function: dict[Variable, dict[Node | None, list[Binding]]] = {}

    def reaching(self, variable: Variable, use: Node) -> Iterator[tuple[Binding, Choices]]:
        """The latest comes first. Another function may have run, so its last assignments count."""
        groups = self._groups(variable)
        function = self._code.function_around(use)
        earlier = [each for each in groups.get(function, ()) if _start(each) <= use.start_byte]
        found, is_certain = self._latest(earlier, use)
        yield from found
        declared_here = bool(earlier) and earlier[0] == variable.bindings[0]
        if not is_certain or (declared_here and not isinstance(variable.scope, str)):
            for other, bindings in groups.items():
                if other != function or not (function or earlier):
                    is_around = other and other.start_byte <= use.start_byte < other.end_byte
                    above = [each for each in bindings if _start(each) <= use.start_byte]
                    yield from self._latest(above if is_around and above else bindings, use)[0]

    def _groups(self, variable: Variable) -> dict[Node | None, list[Binding]]:
        if variable not in self._by_function:
            groups = self._by_function[variable] = defaultdict(list)
            for binding in sorted(variable.bindings, key=_start):
                groups[self._code.function_around(binding.target)].append(binding)
        return self._by_function[variable]

    def _latest(
        self, bindings: Sequence[Binding], use: Node
    ) -> tuple[list[tuple[Binding, Choices]], bool]:
        """Go back until one is sure to have run, and say whether there is such a one."""
        around_use = self.branches(use)
        found: list[tuple[Binding, Choices]] = []
        not_taken: dict[object, object] = {}
        for binding in reversed(bindings):
            branches = self.branches(binding.node)
            own = [branch for fork, branch in branches.items() if fork not in around_use]
            choices: dict[object, object] = {**dict.fromkeys(own, True)}
            choices.update(branches.items())
            is_beside = any(around_use.get(fork, b) != b for fork, b in branches.items())
            if is_beside or any(map(_exits, own)) or not agree(not_taken, choices):
                continue
            found.append((binding, choices | not_taken))
            if not own:
                return found, True
            not_taken[own[0]] = False
        return found, False

    def branches(self, node: Node) -> dict[Node, Node]:
        """Each `if`, `switch` or `try` around a node with the branch that it is in, innermost first."""
        found = {}
        for parent in self._code.ancestors(node):
            in_if = parent.type == "if_statement"
            if node.type in _BRANCHES or (
                in_if and node in fields(parent, "consequence", "alternative")
            ):
                found[parent] = node
            node = parent
        return found


def conditions(fork: Node, branch: Node) -> list[tuple[Node | None, bool]]:
    """What each test must give for a branch to run. A `switch` or a `try` has one that is not known."""
    if fork.type != "if_statement":
        return [(None, True)]
    branches = [field(fork, "consequence"), *fork.children_by_field_name("alternative")]
    tests = [field(fork, "condition")]
    tests += (field(each, "condition") for each in branches if each and each.type == "elif_clause")
    number = branches.index(branch)
    return [(test, n == number) for n, test in enumerate(tests[: number + 1])]


def _start(binding: Binding) -> int:
    """The offset from which it holds."""
    if binding.how == "parameter":
        return binding.node.start_byte
    if binding.node.type == "for_in_clause":  # A comprehension names its variable last.
        return 0
    return (binding.value if binding.how == "each" and binding.value else binding.node).end_byte


def _exits(branch: Node) -> bool:
    while branch.type in _BLOCKS and (inner := parts(branch)):
        branch = inner[-1]
    return branch.type in _EXITS
