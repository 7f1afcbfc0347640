"""Pulumi programs in C#."""

from collections.abc import Iterator

from tree_sitter import Node

from tracker.readers.pulumi import enums
from tracker.readers.pulumi.csharp_names import FileNames, ProjectNames, split
from tracker.readers.pulumi.declarations import HANDED_OVER, Declaration, Found, Unfollowed
from tracker.readers.pulumi.evaluator import EACH, Call, Definition, Parameter, Workspace
from tracker.readers.pulumi.operations import (
    Reference,
    added,
    as_string,
    conditional,
    item_of,
    list_of,
    member_of,
    object_of,
    or_default,
)
from tracker.readers.pulumi.program import Program
from tracker.readers.pulumi.references import Installed, SdkReference
from tracker.readers.pulumi.sdk import SdkName, camel_case
from tracker.readers.source import Source
from tracker.readers.syntax.nodes import enclosing, field, fields, first_part, parts, text_of
from tracker.readers.syntax.parsers import parse_csharp
from tracker.readers.values import UNKNOWN, Field, Value, either, options

_CREATIONS = frozenset({"object_creation_expression", "implicit_object_creation_expression"})
_TYPES = {"class_declaration", "enum_declaration", "record_declaration", "struct_declaration"}
_LISTS = {"array_creation_expression", "implicit_array_creation_expression"}
_WRAPPERS = {
    "argument",
    "arrow_expression_clause",
    "cast_expression",
    "collection_element",
    "expression_element",
    "parenthesized_expression",
}
_STRING_TEXT = {"raw_string_content", "string_content", "string_literal_content"}
_PULUMI_CLASSES = ("Config", "Output")


class CSharp(Program):
    """Construct one for each file of a project before reading any, since they share names."""

    LANGUAGE = "C#"
    FUNCTIONS = frozenset(
        {
            "constructor_declaration",
            "lambda_expression",
            "local_function_statement",
            "method_declaration",
        }
    )
    SCOPES = FUNCTIONS | _TYPES | {"block", "declaration_list", "foreach_statement"}
    CALLS = _CREATIONS | {"constructor_initializer", "invocation_expression"}

    def __init__(self, source: Source, workspace: Workspace, project: ProjectNames) -> None:
        self._names = FileNames(project)
        super().__init__(source, parse_csharp(source.text), workspace)

    # Names

    def bind(self, node: Node) -> None:
        name, names = field(node, "name"), self._names
        match node.type:
            case "using_directive" if parts(node):
                usings = names.project.usings if node.children[0].type == "global" else names.usings
                usings.add(text_of(parts(node)[-1]), text_of(name))
            case "namespace_declaration" | "file_scoped_namespace_declaration":
                nested = enclosing(node, ("namespace_declaration",))
                outer = names.namespaces[-1] if nested else ()
                names.namespaces.append((*outer, *split(text_of(name))))
            case "variable_declarator" if name:
                self.declare(name, parts(node)[-1] if len(parts(node)) > 1 else None)
                if _is_settable_field(node):
                    self.change(name)
            case "argument" if node.children[0].type in ("out", "ref"):
                self.change(first_part(node))
            case "property_declaration" if name:
                is_fixed = " set" not in text_of(field(node, "accessors")).replace("init", "set")
                self.declare(name, field(node, "value") if is_fixed else None)
            case "parameter_list":
                self._bind_parameters(node)
            case "implicit_parameter":
                self.declare(node, None)
            case "foreach_statement" if left := field(node, "left"):
                self.declare(left, field(node, "right"), (EACH,))
            case "assignment_expression" if node.parent and "initializer" not in node.parent.type:
                self.change(field(node, "left"))
            case "member_access_expression" if text_of(name) in ("Add", "AddRange"):
                self.change(node)
            case "method_declaration" | "local_function_statement":
                self.define(node)
            case kind if kind in _TYPES:
                namespace = names.namespaces[-1] if names.namespaces else ()
                names.project.types[text_of(name)].append((namespace, Definition(self, node)))

    def _bind_parameters(self, listed: Node) -> None:
        function = listed.parent or listed
        if function.type == "constructor_declaration":
            function = enclosing(function, _TYPES) or function
        # Calls are not told apart by the types of their arguments.
        body = parts(field(function, "body")) if function.type in _TYPES else []
        overloaded = sum(member.type == "constructor_declaration" for member in body) > 1
        for position, node in enumerate(parts(listed)):
            if name := field(node, "name"):
                default = last if (last := parts(node)[-1]) != name else None
                at = None if overloaded else position
                self.add_parameter(node, Parameter(function, at, text_of(name), default))
                self.declare(name, node)

    # Declarations

    def call(self, node: Node) -> Call:
        given = parts(next((c for c in parts(node) if c.type == "argument_list"), None))
        if node.type == "constructor_initializer":
            function: Node | None = node.children[1]
        else:
            function = _written_type(node) if node.type in _CREATIONS else field(node, "function")
        return Call(
            node,
            function,
            [one for one in given if not field(one, "name")],
            {text_of(name): one for one in given if (name := field(one, "name"))},
        )

    def found_at(self, node: Node) -> Iterator[Found]:
        if node.type in _CREATIONS:
            yield from self._construction(self.call(node))
        elif node.type == "invocation_expression":
            for name, tentative in self._in_sdk(field(node, "function")):
                if len(name.path) == 3 and (member := name.lookup()):
                    yield Declaration(member, self.place(node), tentative=tentative)
        elif node.type == "base_list" and (base := first_part(node)):
            for name, tentative in self._in_sdk(field(base, "type") or base):
                if member := name.resource():
                    yield Declaration(member, self.place(node), tentative=tentative)
        elif node.type in ("typeof_expression", "type_argument_list") and self._uses_reflection:
            names = (name for part in parts(node) for name, _ in self._in_sdk(part))
            if any(name.resource() and not enums.is_enum(name) for name in names):
                yield Unfollowed(HANDED_OVER, self.place(node))

    @property
    def _uses_reflection(self) -> bool:
        """Whether a type that is only named may be constructed all the same."""
        files = (self, *self.workspace.neighbours(self.source.path))
        return any(file.calls("CreateInstance") or file.calls("GetConstructor") for file in files)

    def _construction(self, call: Call) -> Iterator[Found]:
        label, arguments = call.argument(0, "name"), call.argument(1, "args")
        for name, tentative in self._names.in_sdk(self._type_created(call)) if label else ():
            if member := name.resource():
                value = self.value(arguments) if arguments else None
                at = self.place(call.node)
                yield Declaration(member, at, as_string(self.value(label)), value, tentative)

    def _type_created(self, call: Call) -> str:
        """`new(…)` takes its type from where it goes. Failing that, `VaultArgs` shows it."""
        if call.function:
            return text_of(call.function)
        holder = call.node.parent
        if holder and holder.type == "assignment_expression":
            target = field(holder, "left")
            name = field(target, "name") or target
            for variable in self.variables(name) if name else ():
                typed = enclosing(variable.name, ("property_declaration", "variable_declaration"))
                return text_of(field(typed, "type"))
        arguments = text_of(field(first_part(call.argument(1)), "type"))
        return arguments.removesuffix("Args") if arguments.endswith("Args") else ""

    def _in_sdk(self, node: Node | None) -> list[tuple[SdkName, bool]]:
        return self._names.in_sdk(text_of(node))

    # Values

    def evaluate(self, node: Node) -> Value:
        inner = parts(node)
        match node.type:
            case "identifier":
                return self._name(node)
            case "member_access_expression" | "qualified_name":
                return self._enum_member(node) or self._member(node)
            case "element_access_expression":
                owner, index = fields(node, "expression", "subscript")
                return item_of(self.value(owner), self.value(first_part(index)))
            case "conditional_expression":
                branches = fields(node, "condition", "consequence", "alternative")
                return conditional(*map(self.value, branches))
            case "switch_expression":
                return either(self.value(parts(arm)[-1]) for arm in inner[1:] if parts(arm))
            case "binary_expression" if (operator := text_of(field(node, "operator"))) in (
                "??",
                "+",
            ):
                left, right = map(self.value, fields(node, "left", "right"))
                return added(left, right) if operator == "+" else or_default(left, right)
            case "invocation_expression":
                call = self.call(node)
                is_text = call.name == "ToString" and not call.positional
                return (
                    self.value(field(call.function, "expression")) if is_text else self.result(call)
                )
            case "postfix_unary_expression" if text_of(node).endswith("!"):
                return self.value(inner[0])
            case kind if kind in _CREATIONS | _LISTS:
                return self._created(node)
            case kind if kind in _WRAPPERS and inner:
                return self.value(inner[-1])
            case kind if kind in self.FUNCTIONS:
                return Definition(self, node)
        return self._literal(node)

    def _literal(self, node: Node) -> Value:
        inner = parts(node)
        match node.type:
            case "string_literal" | "raw_string_literal" | "interpolated_string_expression":
                return self.string(node, _pieces(inner))
            case "verbatim_string_literal":
                return self.constant(node, text_of(node)[2:-1].replace('""', '"'))
            case "integer_literal":
                return self.number(node)
            case "boolean_literal":
                return self.constant(node, text_of(node) == "true")
            case "null_literal":
                return None
            case "initializer_expression" | "collection_expression":
                return list_of(()) if not inner and _is_list(node) else self._initializer(inner)
            case "anonymous_object_creation_expression":
                return object_of(self._anonymous_members(node))
        return UNKNOWN

    def _name(self, node: Node) -> Value:
        if variables := self.variables(node):
            return self.value_of(variables)
        name = text_of(node)
        if types := self._names.own_types(name):
            return either(types)
        installed = Installed(f"pulumi.{name}" if name in _PULUMI_CLASSES else name)
        return self._enum_member(node) or installed

    def _member(self, node: Node) -> Value:
        owner, name = first_part(node), field(node, "name")
        key = text_of(name).partition("<")[0]
        if owner == name:  # `this.Name`
            return self.declared_in(field(enclosing(node, _TYPES), "body"), key)
        return either(
            member_of(one, key if isinstance(one, Reference) else camel_case(key))
            for one in options(self.value(owner))
        )

    def _enum_member(self, node: Node) -> Value:
        """None unless the name can only be one member, of an enum that the SDK has."""
        first = node
        while first.type != "identifier" and (inner := first_part(first)):
            first = inner
        # A property may be named after its type: `public SkuName SkuName`.
        if any(variable.value for variable in self.variables(first)):
            return None
        values = {enums.member_value(name) for name, _ in self._in_sdk(node)} - {None}
        return self.constant(node, values.pop()) if len(values) == 1 else None

    def _created(self, node: Node) -> Value:
        call, last = self.call(node), parts(node)[-1]
        if last.type == "initializer_expression" and not (call.positional or call.keywords):
            return self.value(last)
        classes = options(self.callee(call))
        is_known = any(isinstance(one, Installed | SdkReference) for one in classes)
        return self.result(call) if is_known else UNKNOWN

    def _initializer(self, items: list[Node]) -> Value:
        if items and all(item.type == "initializer_expression" for item in items):
            pairs = [(item, *parts(item)) for item in items]  # `{ { "key", value } }`
            return object_of(self._entry(*pair) if len(pair) == 3 else UNKNOWN for pair in pairs)
        if all(item.type == "assignment_expression" for item in items):
            return object_of(self._assigned_member(item) for item in items)
        return list_of(map(self.value, items))

    def _assigned_member(self, item: Node) -> Field | Value:
        key, value = fields(item, "left", "right")
        if key and key.type == "identifier":
            return Field(camel_case(text_of(key)), self.value(value), self.place(item))
        return self._entry(item, first_part(key), value)

    def _entry(
        self, item: Node, key: Node | None = None, value: Node | None = None
    ) -> Field | Value:
        name = as_string(self.value(key))
        return Field(name, self.value(value), self.place(item)) if name else UNKNOWN

    def _anonymous_members(self, node: Node) -> Iterator[Field | Value]:
        for part in parts(node):
            before, after = part.prev_sibling, part.next_sibling
            if before and before.type == "=" and (key := before.prev_sibling):
                yield Field(camel_case(text_of(key).lstrip("@")), self.value(part))
            elif not (after and after.type == "="):
                yield Field(camel_case(text_of(field(part, "name") or part)), self.value(part))


def _pieces(inner: list[Node]) -> Iterator[Node | str]:
    for piece in inner:
        if piece.type in _STRING_TEXT:
            yield text_of(piece)
        elif piece.type == "escape_sequence":
            yield piece
        elif piece.type == "interpolation":
            yield held[1] if len(held := parts(piece)) == 3 else piece


def _is_settable_field(declarator: Node) -> bool:
    """Whether other files can assign to it."""
    member = declarator.parent.parent if declarator.parent else None
    modifiers = {text_of(part) for part in parts(member) if part.type == "modifier"}
    return bool(modifiers - {"private", "static"}) and modifiers.isdisjoint(("const", "readonly"))


def _is_list(initializer: Node) -> bool:
    """Whether an empty `{ }` or `[]` is a list, and not an object."""
    parent = initializer.parent
    if initializer.type == "collection_expression" or (parent and parent.type in _LISTS):
        return True
    return "List<" in text_of(field(parent, "type"))


def _written_type(creation: Node) -> Node | None:
    """For `new(…)`, the type of the variable, property, method or list that it is the value of."""
    if creation.type == "object_creation_expression":
        return field(creation, "type")
    owner = creation.parent
    if owner and owner.type in (
        "collection_element",
        "expression_element",
        "initializer_expression",
    ):
        typed = enclosing(creation, ("variable_declaration", "property_declaration", *_CREATIONS))
        listed = field(typed, "type")
        if listed and listed.type == "generic_name":
            return first_part(parts(listed)[-1])
        return field(listed, "type") if listed and listed.type == "array_type" else None
    if owner and owner.type in ("return_statement", "arrow_expression_clause"):
        owner = enclosing(owner, (*CSharp.FUNCTIONS, "property_declaration"))
    elif owner and owner.type == "variable_declarator":
        owner = owner.parent
    return field(owner, "type") or field(owner, "returns")
