"""Finding Azure declarations with regular expressions. It shares no code with the readers."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

_SKIPPED = {".git", ".terraform", ".terragrunt-cache", ".venv", "node_modules"}
_BLOCK_COMMENT = re.compile(r"^[ \t]*/\*.*?\*/", re.DOTALL | re.MULTILINE)
# The two data sources that are left out declare nothing and make no call to ARM.
_TERRAFORM = re.compile(
    r'^([ \t]*)(?:(?:resource|data) +"?(?:azurerm_|azapi_(?!client_config|resource_id"))|(module) )',
    re.MULTILINE,
)
_SOURCE = re.compile(r'\bsource\s*=\s*"([^"]*)"')
_BICEP = re.compile(r"^([ \t]*)(resource|module) +\w+ +'([^']+)'[^=]*=\s*(if\b|\[)?", re.M)
_JSON_TOKEN = re.compile(r'"((?:\\.|[^"\\])*)"(\s*:)?|//.*|/\*(?s:.*?)\*/|[{}\[\]]', re.MULTILINE)
_OBJECT = re.compile(
    r"^([ -]*)apiVersion: *['\"]?(\w+\.azure\.com/v1|(?:exp\.)?infrastructure\.cluster\.x-k8s)",
    re.M,
)
_AZURE = r"azure(?:[-_]native)?\b"
# In C#, F# and Java a class does not say which package it is from.
_OTHER_PROVIDERS = re.compile(
    r"Random|AzureAD|Tls|Docker|Kubernetes|K8s|Helm|Command|Synced"
    r"|^(?:Application(?:Password)?|ServicePrincipal\w*|PrivateKey|Provider|Chart|Image)$"
)


class Declaration(NamedTuple):
    kind: str
    start: int
    end: int
    """Offsets in the file's text."""
    conditional: bool = False
    """In Bicep or ARM, it or a declaration around it has a condition or a loop."""


class File(NamedTuple):
    text: str
    declarations: list[Declaration]
    calls: list[tuple[Path, bool]]
    """The local Bicep modules that it calls, each with whether the call is conditional."""


def files_in(folder: Path) -> Iterator[tuple[Path, File]]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(set(folders) - _SKIPPED)
        for path in (Path(parent, name) for name in sorted(names)):
            if (find := _FINDERS.get(path.suffix.lower())) and path.is_file():
                content = path.read_bytes()
                text = content.decode(json.detect_encoding(content), "replace").replace(
                    "\r\n", "\n"
                )
                text = _BLOCK_COMMENT.sub(lambda comment: re.sub(".", " ", comment[0]), text)
                calls = list(_bicep_calls(path, text)) if find is _bicep else []
                yield path, File(text, list(find(path, text)), calls)


def _block_end(text: str, header: re.Match[str]) -> int:
    """A block ends on its own line, or at the next bracket with the header's indent."""
    line = text[header.start() : (text + "\n").index("\n", header.start())]
    if "{" in line and line.count("{") == line.count("}"):
        return header.start() + len(line)
    close = re.compile(rf"^{header[1]}[}}\]]", re.MULTILINE).search(text, header.end())
    return close.end() if close else len(text)


def _terraform(_: Path, text: str) -> Iterator[Declaration]:
    for header in _TERRAFORM.finditer(text):
        end = _block_end(text, header)
        if not header[2]:
            yield Declaration("Terraform block", header.start(), end)
        elif (source := _SOURCE.search(text, header.end(), end)) and source[1][:1] != ".":
            yield Declaration("remote module call", header.start(), end)


def _bicep(_: Path, text: str) -> Iterator[Declaration]:
    conditional_until = 0
    for header in _BICEP.finditer(text):
        start, end = header.start(), _block_end(text, header)
        conditional_until = max(conditional_until, end if header[4] else 0)
        if header[2] == "module" and re.match("br[:/]|ts[:/]", header[3]):
            yield Declaration("Bicep registry module", start, end, start < conditional_until)
        elif header[2] == "resource" and not header[3].startswith("Microsoft.Graph/"):
            yield Declaration("Bicep resource", start, end, start < conditional_until)


def _bicep_calls(path: Path, text: str) -> Iterator[tuple[Path, bool]]:
    for header in _BICEP.finditer(text):
        if header[2] == "module" and ":" not in header[3]:
            yield Path(os.path.normpath(path.parent / header[3])), bool(header[4])


@dataclass
class _Container:
    start: int
    key: str
    parent: "_Container | None"
    members: dict[str, str] = field(default_factory=dict)
    end: int = 0

    @property
    def conditional(self) -> bool:
        own = "condition" in self.members or "copy" in self.members
        return own or bool(self.parent and self.parent.conditional)


def _arm(path: Path, text: str) -> Iterator[Declaration]:
    compiled = '"_generator"' in text[:1000] and any(path.parent.glob("*.bicep"))
    if compiled or '"apiversion"' not in text.lower():
        return
    containers, inside, key = [], None, ""
    for token in _JSON_TOKEN.finditer(text):
        if token[0] in "{[":
            containers.append(inside := _Container(token.start(), key, inside))
            key = ""
        elif inside and token[0] in "}]":
            inside.end, inside, key = token.end(), inside.parent, ""
        elif inside and token[2]:
            inside.members[key := token[1].lower()] = ""
        elif inside and token[1] is not None and key:
            inside.members[key], key = token[1], ""
    for found in containers:
        listed = found.parent is None or found.parent.key == "resources"
        if listed and {"type", "apiversion"} <= found.members.keys():
            yield Declaration("ARM resource", found.start, found.end, found.conditional)


def _yaml(_: Path, text: str) -> Iterator[Declaration]:
    for found in re.finditer(rf"^( *)\S+:\n(?:\1 .*\n)*?\1 +type: *{_AZURE}:", text, re.MULTILINE):
        # The innermost key above `type` is the resource's name.
        indent = len(found[0].rpartition("\n")[2].partition("type")[0])
        names = re.finditer(rf"^ {{0,{indent - 1}}}\S+:$", text[: found.end()], re.MULTILINE)
        yield Declaration("Pulumi constructor", list(names)[-1].start(), found.end())
    for found in _OBJECT.finditer(text):
        indent = len(found[1])
        rest = re.compile(rf"(?:\n(?: {{{indent}}}(?!---).*|[ \t]*(?:#.*)?(?=\n)))*")
        end = rest.match(text, (text + "\n").index("\n", found.end())).end()
        keys = dict(re.findall(rf"^ {{{indent}}}(\w+): *(.*)", text[found.start() : end], re.M))
        is_azure = ".azure." in found[2] or keys.get("kind", "").startswith("Azure")
        if is_azure and keys.keys() & {"metadata", "spec"}:
            yield Declaration("ASO or CAPZ object", found.start(), end)


def _calls(pattern: str, names: set[str], text: str) -> Iterator[Declaration]:
    """Find `pattern`, with `NAME` standing for any of the names, outside line comments."""
    choice = f"(?:{'|'.join(names) or '(?!)'})"
    for found in re.finditer(pattern.replace("NAME", choice), text):
        start = text.rfind("\n", 0, found.start()) + 1
        if not text[start : found.start()].lstrip().startswith(("#", "//")):
            yield Declaration("Pulumi constructor", start, found.end())


def _imported(clauses: list[str]) -> set[str]:
    """Return the local names in clauses such as `a, b as c`."""
    parts = (re.findall(r"\w+", part) for clause in clauses for part in clause.split(","))
    return {words[-1] for words in parts if words}


def _typescript(_: Path, text: str) -> Iterator[Declaration]:
    clauses = re.findall(rf"""import ([^;'"]+?) from ["']@pulumi/{_AZURE}""", text)
    clauses += re.findall(rf"""(?:const|let|var) ([^=]+)= require\(["']@pulumi/{_AZURE}""", text)
    return _calls(r"\bnew NAME(?:\.\w+)*(?<!\.Provider)\(", _imported(clauses), text)


def _python(_: Path, text: str) -> Iterator[Declaration]:
    clauses = re.findall(rf"from pulumi_{_AZURE}[\w.]* import (\([^)]*|.*)", text)
    clauses += re.findall(rf"import (pulumi_{_AZURE}(?:[\w.]* as \w+)?)", text)
    call = r"(?<![\w.])(?=(?:\w+\.)*[A-Z]\w*\()NAME(?:\.\w+)*(?<!Args)(?<!Provider)\("
    return _calls(call, _imported(clauses), text)


def _go(_: Path, text: str) -> Iterator[Declaration]:
    path = (
        r'"github\.com/pulumi/pulumi-azure(?:-native(?:-sdk)?)?/(?:[\w/]*?/)??([a-z]\w+)(?:/v\d+)*"'
    )
    names = {alias or package for alias, package in re.findall(rf"(?:(\w+) )?{path}", text)}
    return _calls(r"\bNAME\.New\w+\(\s*ctx\b", names, text)


def _dotnet_or_java(path: Path, text: str) -> Iterator[Declaration]:
    if re.search(r"Pulumi\.Azure(?:Native)?\b|com\.pulumi\.azure(?:native)?\.", text):
        call = r"(?<![\w.])([A-Z][\w.]*)\s*\([^,;()]+,\s*(?:new\s*\(\)|(?:new )?[\w.]+Args\b)"
        classes = {name for name in re.findall(call, text) if not _OTHER_PROVIDERS.search(name)}
        for source in path.parent.glob(f"*{path.suffix}"):  # The program's own components
            classes -= set(re.findall(r"\bclass (\w+)", source.read_text(errors="replace")))
        if "Pulumi.Kubernetes" in text:
            classes -= {"ConfigMap", "Deployment", "Namespace", "Secret", "Service"}
        yield from _calls(
            call.replace(r"([A-Z][\w.]*)", "NAME"), set(map(re.escape, classes)), text
        )


_FINDERS = {
    **dict.fromkeys((".tf", ".tofu"), _terraform),
    ".bicep": _bicep,
    **dict.fromkeys((".json", ".jsonc"), _arm),
    **dict.fromkeys((".yaml", ".yml"), _yaml),
    **dict.fromkeys((".ts", ".js"), _typescript),
    ".py": _python,
    ".go": _go,
    **dict.fromkeys((".cs", ".fs", ".java"), _dotnet_or_java),
}
