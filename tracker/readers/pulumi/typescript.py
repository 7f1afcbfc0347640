"""Pulumi programs in TypeScript and JavaScript."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from tree_sitter import Node

from tracker.readers.pulumi.declarations import (
    COMPUTED_CLASS,
    COMPUTED_IMPORT,
    Declaration,
    Found,
    Unfollowed,
)
from tracker.readers.pulumi.evaluator import EACH, Call, Definition, Evaluator, Parameter, Workspace
from tracker.readers.pulumi.operations import (
    Reference,
    added,
    any_item,
    as_string,
    conditional,
    item_of,
    maybe_changed,
    member_of,
    object_of,
    or_default,
)
from tracker.readers.pulumi.program import Program
from tracker.readers.pulumi.references import Installed, SdkReference, sdk_references
from tracker.readers.pulumi.sdk import sdk_named
from tracker.readers.source import Place, Source
from tracker.readers.syntax.nodes import enclosing, field, fields, first_part, parts, text_of
from tracker.readers.syntax.parsers import parse_typescript
from tracker.readers.values import (
    UNKNOWN,
    Array,
    Field,
    Object,
    PartialString,
    Unknown,
    Value,
    either,
    options,
)

_WRAPPERS = {
    "as_expression",
    "await_expression",
    "computed_property_name",
    "non_null_expression",
    "parenthesized_expression",
    "satisfies_expression",
    "template_substitution",
}
_CLASSES = ("abstract_class_declaration", "class", "class_declaration")
_WORDS = {"true": True, "false": False, "null": None, "undefined": None}
_MUTATORS = {"pop", "push", "shift", "splice", "unshift"}
_COMMON_JS = re.compile(r"module\.exports|(?:module\.)?exports\.(\w+)")
_REEXPORTED = "a Pulumi Azure SDK is re-exported, and no file was found that imports it from here"


@dataclass(frozen=True)
class _Module(Reference):
    """One of the team's own files."""

    file: Evaluator

    def member(self, key: str) -> Value:
        found = self.file.exported(key)
        return found if found is not None else self if key == "default" else UNKNOWN


class TypeScript(Program):
    LANGUAGE = "TypeScript or JavaScript"
    FUNCTIONS = frozenset(
        {"arrow_function", "function_declaration", "function_expression", "method_definition"}
    )
    SCOPES = FUNCTIONS | {
        "catch_clause",
        "for_in_statement",
        "for_statement",
        "statement_block",
    }
    CALLS = frozenset({"call_expression", "new_expression"})
    NAMES = frozenset(
        {"call_expression", "identifier", "member_expression", "shorthand_property_identifier"}
    )
    HOLDERS = frozenset(
        {
            "arguments",
            "array",
            "assignment_expression",
            "object",
            "pair",
            "public_field_definition",
            "return_statement",
            "spread_element",
        }
    )

    def __init__(self, source: Source, workspace: Workspace) -> None:
        self._exports: dict[str, list[tuple[Node, tuple[str, ...]]]] = defaultdict(list)
        """Each name's expression, and the keys that lead from its value to what is exported."""
        self._exported_whole: list[Node] = []
        self._exporting: set[str] = set()
        root = parse_typescript(source.text, jsx=source.path.suffix in (".jsx", ".tsx"))
        super().__init__(source, root, workspace)

    # Names

    def bind(self, node: Node) -> None:
        match node.type:
            case "import_statement":
                self._import(node)
            case "export_statement":
                self._export(node)
            case "import_alias":
                self.declare(parts(node)[0], parts(node)[-1])
            case "variable_declarator":
                self._pattern(field(node, "name"), field(node, "value"))
            case "catch_clause":
                self._pattern(field(node, "parameter"), None)
            case "for_in_statement":
                over_items = text_of(field(node, "operator")) == "of"
                listed = field(node, "right") if over_items else None
                self._pattern(field(node, "left"), listed, (EACH,))
            case "assignment_expression" | "augmented_assignment_expression":
                self._assignment(*fields(node, "left", "right"))
            case "member_expression" if text_of(field(node, "property")) in _MUTATORS:
                self.change(node)
            case "call_expression" if text_of(field(node, "function")) == "Object.assign":
                self.change(field(node, "arguments"))
            case kind if kind in self.FUNCTIONS:
                self._bind_function(node)
            case kind if kind in (*_CLASSES, "enum_declaration"):
                self.define(node)

    def _import(self, statement: Node) -> None:
        for clause in parts(statement):
            # The statement stands for the module that it imports.
            is_require = clause.type == "import_require_clause"
            for item in parts(clause):
                if item.type == "identifier" and is_require:
                    self.declare(item, clause)
                elif item.type == "identifier":
                    self.declare(item, statement, ("default",))
                elif item.type == "namespace_import":
                    self._pattern(first_part(item), statement)
                elif item.type == "named_imports":
                    for names in filter(None, map(parts, parts(item))):
                        self.declare(names[-1], statement, (text_of(names[0]),))

    def _export(self, statement: Node) -> None:
        """Declarations need nothing here, since every top-level name is taken to be exported."""
        words = {child.type for child in statement.children}
        clause = first_part(statement)
        if "default" in words:
            self._exports["default"].append((parts(statement)[-1], ()))
        elif "=" in words and clause:
            self._exported_whole.append(clause)
        elif "*" in words:
            self._exported_whole.append(statement)
        elif clause and clause.type == "namespace_export":
            self._exports[text_of(first_part(clause))].append((statement, ()))
        elif clause and clause.type == "export_clause":
            for names in filter(None, map(parts, parts(clause))):
                imported = statement, (text_of(names[0]),)
                own = field(statement, "source") is None
                self._exports[text_of(names[-1])].append((names[0], ()) if own else imported)

    def _assignment(self, target: Node | None, value: Node | None) -> None:
        exported = _COMMON_JS.fullmatch(text_of(target))
        if not (exported and value):
            self.change(target, value)
        elif exported[1]:
            self._exports[exported[1]].append((value, ()))
        else:
            self._exported_whole.append(value)

    def _bind_function(self, function: Node) -> None:
        if function.type == "function_declaration":
            self.define(function)
        is_constructor = self.name_of(function) == "constructor"
        called = (enclosing(function, _CLASSES) if is_constructor else None) or function
        single = field(function, "parameter")
        for position, node in enumerate(
            [single] if single else parts(field(function, "parameters"))
        ):
            pattern, default = (node, None) if single else fields(node, "pattern", "value")
            if pattern and pattern.type == "rest_pattern":
                self._pattern(pattern, None)
            else:
                self.add_parameter(node, Parameter(called, position, "", default))
                self._pattern(pattern, node)

    def _pattern(
        self,
        node: Node | None,
        value: Node | None,
        path: tuple[str, ...] = (),
        default: Node | None = None,
    ) -> None:
        if node is None:
            return
        if node.type == "identifier":
            self.declare(node, value, path, default)
        elif node.type == "shorthand_property_identifier_pattern":
            self.declare(node, value, (*path, text_of(node)), default)
        elif node.type == "pair_pattern":
            key, inner = fields(node, "key", "value")
            self._pattern(inner, value, (*path, text_of(key).strip("\"'")))
        elif node.type.endswith("assignment_pattern"):
            self._pattern(field(node, "left"), value, path, field(node, "right"))
        elif node.type == "array_pattern" and (listed := _awaited_together(value)):
            for index, part in enumerate(names := parts(node)):
                self._pattern(part, listed[index] if len(listed) == len(names) else None)
        else:
            for part in parts(node):
                is_member = node.type == "object_pattern" and part.type != "rest_pattern"
                self._pattern(part, value if is_member else None, path)

    def name_of(self, function: Node) -> str:
        holder = function.parent
        assigned = holder if holder and holder.type == "variable_declarator" else None
        return super().name_of(function) or text_of(field(assigned, "name"))

    def declared_in(self, scope: Node | None, name: str) -> Value:
        """A class's methods and read-only fields, and an enum's members."""
        for member in parts(scope):
            if text_of(field(member, "name")) != name:
                continue
            if member.type == "method_definition":
                return self.value(member)
            if member.type == "enum_assignment" or any(
                c.type == "readonly" for c in member.children
            ):
                return self.value(field(member, "value"))
        return UNKNOWN

    def exported(self, name: str) -> Value | None:
        if name in self._exporting:  # Files can export `*` from each other.
            return None
        self._exporting.add(name)
        found = [
            member_of(self.value(node), path[0]) if path else self.value(node)
            for node, path in self._exports.get(name, ())
        ]
        if not found and (declared := super().exported(name)) is not None:
            found = [declared]
        if not found:
            wholes = [one for node in self._exported_whole for one in options(self.value(node))]
            found = [m for whole in wholes if (m := _in_whole_export(whole, name)) is not None]
        self._exporting.remove(name)
        return either(found) if found else None

    def _module(self, specifier: Value) -> Value:
        if not isinstance(specifier, str):
            return UNKNOWN
        scope, _, rest = specifier.partition("/")
        package, *path = rest.removesuffix(".js").split("/")
        if scope == "@pulumi" and (sdk := sdk_named(package)):
            return SdkReference(sdk.child(*filter(None, path)))
        files = self.workspace.imported(self.source.path, specifier)
        return _Module(files[0]) if files else Installed(specifier.removeprefix("@pulumi/"))

    # Declarations

    def call(self, node: Node) -> Call:
        given, spread = self.arguments(field(node, "arguments"), "spread_element")
        return Call(node, field(node, "function") or field(node, "constructor"), given, {}, spread)

    def is_handed_over(self, node: Node) -> bool:
        assignment = enclosing(node, ("assignment_expression",))
        exported = _COMMON_JS.fullmatch(text_of(field(assignment, "left")))
        return super().is_handed_over(node) and not (exported and self._is_imported)

    @property
    def _is_imported(self) -> bool:
        return bool(self.workspace.importers(self.source.path))

    def found_at(self, node: Node) -> Iterator[Found]:
        match node.type:
            case "new_expression":
                yield from self._construction(self.call(node))
            case "call_expression":
                yield from self._found_in_call(self.call(node))
            case "extends_clause":
                bases = self.members(self.value(field(node, "value")), constructed=True)
                yield from (Declaration(base, self.place(node)) for base in bases)
            case "subscript_expression":
                owner, key = map(self.value, fields(node, "object", "index"))
                computed = any(isinstance(one, Unknown) for one in options(key))
                if computed and any(one.name.is_module for one in sdk_references(owner)):
                    yield Unfollowed(COMPUTED_CLASS, self.place(node))
            case "export_statement" if self._exports_sdk(node) and not self._is_imported:
                yield Unfollowed(_REEXPORTED, self.place(node))

    def _construction(self, call: Call) -> Iterator[Found]:
        for member, named in self.members(self.callee(call), constructed=True).items():
            given = call.argument(1)
            arguments = self.value(given) if given or call.spread else None
            label = as_string(self.value(call.argument(0)))
            yield Declaration(member, self.place(call.node), label, arguments, named.tentative)

    def _found_in_call(self, call: Call) -> Iterator[Found]:
        for member, named in self.members(self.callee(call), constructed=False).items():
            yield Declaration(member, self.place(call.node), tentative=named.tentative)
        if call.name in ("import", "require"):
            names = options(self.value(call.argument(0)))
            partial = [name.text for name in names if isinstance(name, PartialString)]
            if any(text.startswith("@pulumi/") for text in partial) or (
                UNKNOWN in names and self._names_sdk_as_data()
            ):
                yield Unfollowed(COMPUTED_IMPORT, self.place(call.node))

    def _names_sdk_as_data(self) -> bool:
        return bool(re.search(r"(?<!from )(?<!require\()[\"'`]@pulumi/azure", self.source.text))

    def _exports_sdk(self, statement: Node) -> bool:
        if any(child.type == "type" for child in statement.children):
            return False
        listed = [
            field(item, "name")
            for clause in parts(statement)
            for item in parts(clause)
            if item.type in ("export_specifier", "variable_declarator")
        ]
        exported = [statement] if field(statement, "source") else [*listed, *parts(statement)]
        references = (one for node in exported for one in sdk_references(self.value(node)))
        return any(self.can_declare(one.name) for one in references)

    # Values

    def evaluate(self, node: Node) -> Value:
        match node.type:
            case "identifier" | "shorthand_property_identifier":
                variables = self.variables(node)
                named = self.value_of(variables) if variables else Installed(text_of(node))
                return self.constant(node, named)
            case "this":
                return maybe_changed(self.value(enclosing(node, _CLASSES)))  # It may be a subclass.
            case "member_expression" | "nested_identifier":
                owner, key = fields(node, "object", "property")
                return self.constant(node, member_of(self.value(owner), text_of(key)))
            case "subscript_expression":
                return self.constant(
                    node, item_of(*map(self.value, fields(node, "object", "index")))
                )
            case "import_statement" | "import_require_clause" | "export_statement":
                return self._module(self.value(field(node, "source")))
            case "call_expression" | "new_expression":
                return self._result(self.call(node))
            case "ternary_expression":
                branches = fields(node, "condition", "consequence", "alternative")
                return conditional(*map(self.value, branches))
            case "binary_expression":
                return self._operation(*fields(node, "left", "operator", "right"))
            case "type_assertion" | "sequence_expression":
                return self.value(parts(node)[-1])
            case kind if kind in _WRAPPERS:
                return self.value(first_part(node))
            case kind if kind in (*self.FUNCTIONS, *_CLASSES, "enum_declaration"):
                return Definition(self, node)
        return self._literal(node)

    def _literal(self, node: Node) -> Value:
        match node.type:
            case "string" | "template_string":
                pieces = (text_of(p) if p.type == "string_fragment" else p for p in parts(node))
                return self.string(node, pieces)
            case "number":
                return self.number(node)
            case "object":
                return object_of(map(self._property, parts(node)))
            case "array":
                items = parts(node)
                exact = all(item.type != "spread_element" for item in items)
                return Array([self.value(item) for item in items], exact)
            case "spread_element":
                return any_item(self.value(first_part(node)), of_objects=False)
        return self.constant(node, _WORDS.get(node.type, UNKNOWN))

    def _result(self, call: Call) -> Value:
        function = text_of(call.function)
        if function in ("import", "require"):
            return either(map(self._module, options(self.value(call.argument(0)))))
        if call.name == "interpolate":
            return self.value(field(call.node, "arguments"))
        if function == "Object.assign":
            return object_of([*map(self.value, call.positional), *[UNKNOWN] * call.spread])
        if (
            call.name == "map"
            and (callback := call.argument(0))
            and callback.type == "arrow_function"
        ):
            return Array([maybe_changed(self.returned_by(callback))], exact=False)
        return self.result(call)

    def passed(self, parameter: Parameter) -> Value:
        """A callback gets the value of a promise or an output, or the items of a list."""
        listed = parameter.function.parent
        if not (
            listed and listed.parent and listed.type == "arguments" and parameter.position == 0
        ):
            return super().passed(parameter)
        call = self.call(listed.parent)
        owner = self.value(field(call.function, "object"))
        if call.name in ("map", "flatMap", "forEach"):
            return any_item(owner, of_objects=False)
        return owner if call.name in ("then", "apply") else UNKNOWN

    def _operation(self, left: Node | None, operator: Node | None, right: Node | None) -> Value:
        if text_of(operator) not in ("&&", "||", "??", "+"):
            return UNKNOWN
        first, second = self.value(left), self.value(right)
        if text_of(operator) == "&&":
            return conditional(first, second, first)
        if text_of(operator) == "+":
            return added(first, second)
        return or_default(first, second, if_false=text_of(operator) == "||")

    def _property(self, node: Node) -> Field | Value:
        if node.type == "spread_element":
            return self.value(first_part(node))
        if node.type == "shorthand_property_identifier":
            return Field(text_of(node), self.value(node), self.place(node))
        key, value = fields(node, "key", "value")
        is_word = key and key.type == "property_identifier"
        name = text_of(key) if is_word else as_string(self.value(key))
        place = self.place(node)
        if key and key.type == "computed_property_name":
            place = Place(place.source, place.start, place.end, computed=True)
        return Field(name, self.value(value), place) if name else UNKNOWN


def _in_whole_export(whole: Value, name: str) -> Value | None:
    """What `export * from` or `module.exports =` gives by a name."""
    if isinstance(whole, _Module):
        return whole.file.exported(name)
    if isinstance(whole, SdkReference):
        return replace(whole, tentative=True).member(name)
    return whole.fields[name].value if isinstance(whole, Object) and name in whole.fields else None


def _awaited_together(value: Node | None) -> list[Node]:
    """The items of `[a, b]` or of `await Promise.all([a, b])`."""
    if value and text_of(value).startswith("await Promise.all("):
        value = first_part(field(first_part(value), "arguments"))
    return parts(value) if value and value.type == "array" else []
