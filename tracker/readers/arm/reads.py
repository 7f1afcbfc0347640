"""Finding where expressions read a resource during deployment, and under which conditions."""

from collections.abc import Container, Iterable, Iterator

from tracker.readers.arm.syntax import (
    Access,
    ArrayOf,
    Builtin,
    Declaration,
    Entry,
    Guard,
    Invoke,
    Lambda,
    Lookup,
    Loop,
    Mention,
    Name,
    Node,
    ObjectOf,
    Read,
    Resource,
    Spread,
    Template,
    is_lookup,
)

# Bicep works these out without asking Azure.
_COMPILED_MEMBERS = frozenset(("id", "name", "type"))
_ONLY_NAMING = frozenset(("parent", "scope", "dependsOn"))


def reads_in(
    node: Node, names: Container[str] = (), own_functions: Container[str] = ()
) -> list[Read]:
    """The lookups in an expression, and its mentions of `names`."""
    search = _Search(names, own_functions)
    search.visit(node, ())
    return search.found


def add_reads(template: Template, outputs: Iterable[Node]) -> None:
    """Fill in the reads of a Bicep template's declarations, variables and outputs."""
    resources = list(_with_children(template.declarations))
    existing = {one.symbol for one in resources if isinstance(one, Resource) and one.existing}
    own = template.functions.keys() | template.imports.keys()
    names = existing | template.variables.keys()
    variables = {name: reads_in(node, names, own) for name, node in template.variables.items()}
    # Few variables lead to a read, and only those are worth following.
    names = set(existing)

    def kept(reads: list[Read]) -> list[Read]:
        return [read for read in reads if isinstance(read, Lookup) or read.name in names]

    while more := [name for name in variables.keys() - names if kept(variables[name])]:
        names.update(more)
    template.variable_reads = {
        name: kept(reads) for name, reads in variables.items() if name in names
    }
    for declared in resources:
        entries = declared.body.entries if isinstance(declared.body, ObjectOf) else []
        sent = [one for one in entries if not _only_names_a_resource(one)]
        declared.reads = reads_in(ObjectOf(sent), names, own)
    template.reads = reads_in(ArrayOf([*outputs]), names, own)


def _with_children(declarations: Iterable[Declaration]) -> Iterator[Declaration]:
    for declared in declarations:
        yield declared
        if isinstance(declared, Resource):
            yield from _with_children(declared.children)


def _only_names_a_resource(entry: Entry | Spread) -> bool:
    return isinstance(entry, Entry) and isinstance(entry.key, str) and entry.key in _ONLY_NAMING


def _symbol(node: Node) -> str | None:
    """The name that `vault`, `vaults[i]` or `server::database` stands for."""
    if type(node) is Access and not isinstance(node.key, str):
        node = node.base
    return node.name.rpartition("::")[2] if type(node) is Name else None


class _Search:
    def __init__(self, names: Container[str], own_functions: Container[str]) -> None:
        self.found: list[Read] = []
        self._names = names
        self._own_functions = own_functions

    def visit(self, node: Node | Entry | Spread, guards: tuple[Guard, ...]) -> None:
        if type(node) is Name:
            if (name := node.name.rpartition("::")[2]) in self._names:
                self.found.append(Mention(name, guards))
        elif type(node) is Access:
            compiled = isinstance(node.key, str) and node.key in _COMPILED_MEMBERS
            self._owner(node.base, guards, is_read=not compiled)
            self.visit(node.key, guards)
        elif type(node) is ObjectOf:
            for entry in node.entries:
                self.visit(entry.value, guards)
        elif type(node) is Builtin:
            self._builtin(node, guards)
        elif type(node) is Invoke:
            self._invoke(node, guards)
        elif type(node) is ArrayOf:
            self._all(node.items, guards)
        elif type(node) is Loop:
            source = node.repeat.source
            self.visit(source, guards)
            has_passes = Guard(Builtin("empty", [source]), False)
            self.visit(node.body, (*guards, has_passes, Guard(node.condition, True)))
        elif type(node) is Lambda:
            self.visit(node.body, guards)
        elif type(node) is Spread:
            self.visit(node.value, guards)

    def _all(self, nodes: Iterable[Node | Spread], guards: tuple[Guard, ...]) -> None:
        for node in nodes:
            self.visit(node, guards)

    def _owner(self, node: Node, guards: tuple[Guard, ...], *, is_read: bool) -> None:
        """Visit what a member is taken from. Unless `is_read`, it counts only as a variable."""
        symbol = None if is_read else _symbol(node)
        if symbol is None:
            self.visit(node, guards)
        elif symbol in self._names:
            self.found.append(Mention(symbol, guards, reads_resource=False))

    def _builtin(self, node: Builtin, guards: tuple[Guard, ...]) -> None:
        arguments = node.arguments
        if node.name == "if" and len(arguments) == 3:
            test, yes, no = arguments
            self.visit(test, guards)
            self.visit(yes, (*guards, Guard(test, True)))
            self.visit(no, (*guards, Guard(test, False)))
            return
        if arguments and is_lookup(node.name):
            named = len(arguments) > 1 and node.name != "references"
            self.found.append(Lookup(arguments[0], arguments[1] if named else None, None, guards))
        self._all(arguments, guards)

    def _invoke(self, node: Invoke, guards: tuple[Guard, ...]) -> None:
        arguments, owner = node.arguments, node.owner
        namespace = owner.name if type(owner) is Name else None
        looks_up = node.place is not None and (namespace or node.name) not in self._own_functions
        if owner is None or namespace == "az":
            if looks_up and len(arguments) > 1:
                self.found.append(Lookup(arguments[0], arguments[1], node.place, guards))
        elif looks_up and arguments:  # `store.listKeys('2023-01-01')`
            self.found.append(Lookup(Access(owner, "id"), arguments[0], node.place, guards))
            self._owner(owner, guards, is_read=False)
        else:
            # `getSecret` becomes a Key Vault reference, which has no API version.
            self._owner(owner, guards, is_read=node.name != "getSecret")
        self._all(arguments, guards)
