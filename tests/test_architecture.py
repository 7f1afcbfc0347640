"""docs/architecture.md describes the code as it is."""

import ast
import re
from importlib import import_module
from pathlib import Path

from tracker.released_names import MOVED

TOP = Path(__file__).parents[1]
PAGE = (TOP / "docs" / "architecture.md").read_text()
PUBLIC = {
    (module, name)
    for module, names in re.findall(r"^\| `(tracker[\w.]*)` \| (.*) \|$", PAGE, re.MULTILINE)
    for name in re.findall(r"\w+", names)
}


def test_it_names_every_folder():
    package = TOP / "tracker"
    folders = {file.parent.relative_to(package).as_posix() for file in package.glob("*/**/*.py")}
    short = {re.sub(r"^(readers|sources)/", "", folder) for folder in folders}
    assert {folder for folder in short if f"`{folder}/`" not in PAGE} == set()


def test_every_public_name_exists():
    assert ("tracker", "check") in PUBLIC
    assert [pair for pair in PUBLIC if not hasattr(import_module(pair[0]), pair[1])] == []


def test_every_name_that_a_release_offered_is_public():
    offered = {(module, name) for module, names in MOVED.items() for name in names}
    for program in TOP.glob("tests/released/*/program.py"):
        for node in ast.walk(ast.parse(program.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("tracker"):
                offered |= {(node.module, alias.name) for alias in node.names}
    assert offered - PUBLIC == set()
