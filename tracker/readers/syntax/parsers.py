"""The parsers of the languages whose grammars need no help. Each is imported when it is needed."""

from tree_sitter import Language, Node, Parser


def parse_csharp(text: str) -> Node:
    import tree_sitter_c_sharp

    return _parse(tree_sitter_c_sharp.language(), text)


def parse_go(text: str) -> Node:
    import tree_sitter_go

    return _parse(tree_sitter_go.language(), text)


def parse_typescript(text: str, *, jsx: bool) -> Node:
    """It reads JavaScript too."""
    from tree_sitter_typescript import language_tsx, language_typescript

    return _parse(language_tsx() if jsx else language_typescript(), text)


def _parse(grammar: object, text: str) -> Node:
    return Parser(Language(grammar)).parse(text.encode()).root_node
