"""Converting tree-sitter's Go statements to the nodes in `syntax`.

Each variable gets a numbered slot, so the interpreter needs no scopes.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from itertools import count

from tree_sitter import Node as Parsed

from tracker.sources.azurerm.go import syntax as go
from tracker.sources.azurerm.go.declarations import Declaration
from tracker.sources.azurerm.go.lower_expressions import (
    ExpressionLowering,
    child,
    children,
    specs,
    text,
    zero,
)

_OWN_SCOPE = {
    "block",
    "if_statement",
    "for_statement",
    "expression_switch_statement",
    "type_switch_statement",
}


class StatementLowering(ExpressionLowering):
    def __init__(self, declaration: Declaration) -> None:
        super().__init__(declaration)
        self._slots = count()
        self._outer: dict[str, int] = {}
        self._results: tuple[go.Node, ...] = ()

    def function(self, node: Parsed) -> go.Function:
        saved = self.scope, self._outer, self._results
        self._outer, self.scope = self.scope, dict(self.scope)
        signature = self.signature(node)
        receivers = self.parameters(node.child_by_field_name("receiver"))
        receiver = self._declare(receivers[0][0]) if receivers else None
        parameters = tuple(self._declare(name) for name in signature.names)
        result = node.child_by_field_name("result")
        listed = self.parameters(result) if result and result.type == "parameter_list" else []
        results = [go.Define(self._declare(name), zero(kind)) for name, kind in listed if name]
        self._results = tuple(go.Local(result.slot) for result in results)
        body = (*results, *self._sequence(child(node, "body")))
        self.scope, self._outer, self._results = saved
        return go.Function(signature, receiver, parameters, body)

    def _declare(self, name: str) -> int:
        self.scope[name] = slot = next(self._slots)
        return slot

    def _statement(self, node: Parsed | None) -> go.Block:
        if node is None or (lower := _STATEMENTS.get(node.type)) is None:
            return ()
        return self._scoped(lower, node) if node.type in _OWN_SCOPE else lower(self, node)

    def _scoped(self, lower: "_Lower", node: Parsed) -> go.Block:
        saved = self.scope, self._outer
        self._outer, self.scope = self.scope, dict(self.scope)
        block = lower(self, node)
        self.scope, self._outer = saved
        return block

    def _sequence(self, node: Parsed) -> go.Block:
        return tuple([step for part in node.named_children for step in self._statement(part)])

    def _effect(self, node: Parsed) -> go.Block:
        return (go.Assign((), self.expressions(node)),)

    def _declared(self, names: Iterable[Parsed]) -> tuple[go.Node, ...]:
        """Return the targets of `:=`, which reuses a variable of its scope and shadows an outer one."""
        return tuple(
            go.Local(self.scope[name])
            if self.scope.get(name) != self._outer.get(name)
            else go.Fresh(self._declare(name))
            for name in map(text, names)
        )

    def _short_declaration(self, node: Parsed) -> go.Block:
        values = self.expressions(child(node, "right"))
        return (go.Assign(self._declared(children(child(node, "left"))), values),)

    def _declaration(self, node: Parsed) -> go.Block:
        steps: list[go.Node] = []
        for spec in specs(node):
            names = spec.children_by_field_name("name")
            if listed := spec.child_by_field_name("value"):
                values = self.expressions(listed)
                steps.append(go.Assign(self._declared(names), values))
                continue
            declared = spec.child_by_field_name("type")
            pointer = declared is not None and declared.type == "pointer_type"
            value = go.Unknown(self.type(declared)) if pointer else zero(self.type(declared))
            steps += [go.Define(self._declare(text(name)), value) for name in names]
        return tuple(steps)

    def _assignment(self, node: Parsed) -> go.Block:
        targets = self.expressions(child(node, "left"))
        values = self.expressions(child(node, "right"))
        if operator := child(node, "operator").type[:-1]:
            values = (go.Binary(operator, targets[0], values[0]),)
        written = zip(targets, children(child(node, "left")), strict=True)
        pointers = [target for target, part in written if part.type == "unary_expression"]
        # Pointers are erased, so a store through one is also added to the old value, which is all
        # that other holders of the pointer see.
        olds = [go.Define(next(self._slots), pointer) for pointer in pointers]
        stores = [
            go.Assign((go.Index(go.Local(old.slot), go.Unknown()),), (old.value,)) for old in olds
        ]
        return (*olds, go.Assign(targets, values), *stores)

    def _step(self, node: Parsed) -> go.Block:
        return (go.Assign(self.expressions(node), (go.Unknown(),)),)

    def _return(self, node: Parsed) -> go.Block:
        listed = children(node)
        return (go.Return(self.expressions(listed[0]) if listed else self._results),)

    def _if(self, node: Parsed) -> go.Block:
        first = self._statement(node.child_by_field_name("initializer"))
        condition = self.expression(child(node, "condition"))
        then = self._statement(child(node, "consequence"))
        otherwise = self._statement(node.child_by_field_name("alternative"))
        return (*first, go.If(condition, then, otherwise))

    def _for(self, node: Parsed) -> go.Block:
        clause, body = children(node)[0], child(node, "body")
        if clause.type == "range_clause":
            operand = self.expression(child(clause, "right"))
            left = clause.child_by_field_name("left")
            targets = self._declared(children(left)) if left else ()
            return (go.Range(targets, operand, self._statement(body)),)
        first = self._statement(clause.child_by_field_name("initializer"))
        if clause.type == "for_clause":
            test = clause.child_by_field_name("condition")
        else:
            test = None if clause.type == "block" else clause
        # The body runs once for all iterations, so the counter is updated before it.
        update = self._statement(clause.child_by_field_name("update"))
        condition = self.expression(test) if test else go.Literal(True)
        once = (*update, go.Assign((), (condition,)), *self._statement(body))
        return (*first, go.Range((), go.Unknown(), once))

    def _switch(self, node: Parsed) -> go.Block:
        first = self._statement(node.child_by_field_name("initializer"))
        value = node.child_by_field_name("value")
        subject = go.Define(next(self._slots), self.expression(value) if value else go.Unknown())
        cases: list[tuple[go.Node, go.Block]] = []
        chain: go.Block = ()
        for case in children(node):
            if case.type == "default_case":
                chain = self._case_body(node, case, subject.slot)
            elif case.type == "type_case":
                cases.append((go.Unknown(), self._case_body(node, case, subject.slot)))
            elif case.type == "expression_case":
                tests = self.expressions(child(case, "value"))
                if value:
                    tests = tuple(go.Binary("==", go.Local(subject.slot), test) for test in tests)
                either = reduce(lambda left, right: go.Binary("||", left, right), tests)
                cases.append((either, self._case_body(node, case, subject.slot)))
        for condition, body in reversed(cases):
            chain = (go.If(condition, body, chain),)
        return (*first, subject, go.Switch(chain))

    def _case_body(self, switch: Parsed, case: Parsed, subject: int) -> go.Block:
        alias = switch.child_by_field_name("alias")
        if alias is None:
            return self._scoped(StatementLowering._sequence, case)
        value = go.Assertion(go.Local(subject), self.type(case.child_by_field_name("type")))
        define = go.Define(self._declare(text(alias)), value)
        return (define, *self._scoped(StatementLowering._sequence, case))


_Lower = Callable[[StatementLowering, Parsed], go.Block]
_STATEMENTS: dict[str, _Lower] = {
    "block": StatementLowering._sequence,
    "statement_list": StatementLowering._sequence,
    "labeled_statement": StatementLowering._sequence,
    "expression_statement": StatementLowering._effect,
    "go_statement": StatementLowering._effect,
    "defer_statement": StatementLowering._effect,
    "short_var_declaration": StatementLowering._short_declaration,
    "var_declaration": StatementLowering._declaration,
    "const_declaration": StatementLowering._declaration,
    "assignment_statement": StatementLowering._assignment,
    "inc_statement": StatementLowering._step,
    "dec_statement": StatementLowering._step,
    "return_statement": StatementLowering._return,
    "break_statement": lambda *_: (go.Jump("break"),),
    "continue_statement": lambda *_: (go.Jump("continue"),),
    "if_statement": StatementLowering._if,
    "for_statement": StatementLowering._for,
    "expression_switch_statement": StatementLowering._switch,
    "type_switch_statement": StatementLowering._switch,
}
