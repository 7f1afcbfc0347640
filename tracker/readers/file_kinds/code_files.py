"""Telling a team's code and config from prose, data, third parties' code and what tools write."""

import os
import re
from collections.abc import Sequence
from pathlib import Path


def _suffixes(names: str) -> tuple[str, ...]:
    return tuple(f".{name}" for name in names.split())


JAVASCRIPT_SUFFIXES = _suffixes("ts mts cts tsx js mjs cjs jsx")
"""With TypeScript's, in the order in which an import tries them."""
PROGRAM_SUFFIXES = JAVASCRIPT_SUFFIXES + _suffixes("py go cs csx fs fsx vb java kt scala")
SHELL_SUFFIXES = _suffixes("sh bash zsh ksh azcli")
POWERSHELL_SUFFIXES = _suffixes("ps1 psm1")
TEMPLATE_SUFFIXES = _suffixes(
    "j2 jinja jinja2 tmpl tpl gotmpl tftpl template in erb ejs hbs mustache liquid envsubst"
)
_CODE = (
    *PROGRAM_SUFFIXES,
    *TEMPLATE_SUFFIXES,
    *SHELL_SUFFIXES,
    *POWERSHELL_SUFFIXES,
    *_suffixes("json jsonc yaml yml hcl jsonnet libsonnet cue bat cmd rb rs"),
)
_PROSE = _suffixes("md mdx markdown rst adoc asciidoc txt text tex rtf html htm eml po drawio svg")
_DATA = _suffixes("csv tsv log out jsonl ndjson har cast snap golden ics sarif patch diff")
_BINARY = _suffixes("png jpg jpeg gif ico pdf zip gz xz jar dll exe so woff woff2 xlsx docx pptx")
_SET_ASIDE = (*_suffixes("bak backup orig old rej disabled todo example sample"), "~")
_BUILT = (*_suffixes("map min.js d.ts lock sum lock.hcl lock.json"), "-lock.json", "-lock.yaml")
NOT_CODE = (*_PROSE, *_DATA, *_BINARY, *_SET_ASIDE, *_BUILT, "npm-shrinkwrap.json")
_PROSE_NAMES = frozenset(("readme", "changelog", "changes", "news", "notice", "license"))
_OTHERS_FOLDERS = frozenset(("vendor", "site-packages", ".python_packages", ".external_modules"))
_RECORDING_FOLDERS = frozenset(("recordings", "cassettes", "sessionrecords", "__snapshots__"))

_HEADER = 4096
_NOT_CODE_HEADER = "|".join(
    (
        # Schemas and API specs
        r"""^\W*(?:swagger|openapi)["']?\s*:\s*["']?\d""",
        r"""\$schema["']?\s*:\s*["']?https?://json-schema\.org""",
        r"^kind: CustomResourceDefinition",
        # Recorded calls and activity logs
        r"""^\W*(?:http_)?interactions["']?\s*:""",
        r'"[Ee]ntries"\s*:\s*\[\s*\{\s*"(?:RequestUri|request|startedDateTime)"',
        r'"(?:eventDataId|eventTimestamp)"\s*:',
        # What aztrack prints, and its config and notices
        r'\A\s*\{\s*"format"\s*:\s*\d+,\s*"(?:as_of|answer|tool|name)"',
        r"sarif-(?:schema-)?2\.1",
    )
)
_SPEC_EXAMPLE_START = r'\s*\{[^{]*"parameters"\s*:\s*\{[^{]*"api-version"'
_SPEC_EXAMPLE_RESPONSES = r'"responses"\s*:\s*\{\s*"\d{3}"'
_OWN_TOML = r"(?m)^\s*\[\[\s*(?:teams|api|feature)\s*\]\]"


def has_code_suffix(name: str) -> bool:
    return name.lower().endswith(_CODE)


def is_passed_over_by_name(file: str, scanned: Sequence[Path]) -> bool:
    """Only the folders beneath a scanned path count, so that one which the user names is read."""
    above = max((len(str(path)) for path in scanned if file.startswith(str(path))), default=0)
    lowered = file.lower()
    folders = lowered[above:].split(os.sep)[:-1]  # noqa: PTH206 - a Path for each file is slow
    return (
        lowered.endswith(NOT_CODE)
        or lowered.rpartition(os.sep)[2] in _PROSE_NAMES
        or not _OTHERS_FOLDERS.isdisjoint(folders)
        or not _RECORDING_FOLDERS.isdisjoint(folders)
    )


def is_passed_over(path: Path, text: str) -> bool:
    """Whether the content or the neighbours of a file show that it is not code."""
    if path.suffix == ".toml":
        return bool(re.search(_OWN_TOML, text))
    if path.suffix == ".js":  # It is compiled from the TypeScript beside it.
        return os.path.exists(path.with_suffix(".ts"))  # noqa: PTH110 - it never raises
    if path.name.lower().endswith(PROGRAM_SUFFIXES):
        return False
    # `run --dry-run` writes the digests into its report folder.
    if path.parent.name == "digests" and os.path.exists(path.parent.parent / ".aztrack-files"):  # noqa: PTH110
        return True
    header = text[:_HEADER]
    is_example = re.match(_SPEC_EXAMPLE_START, header) and re.search(_SPEC_EXAMPLE_RESPONSES, text)
    return bool(is_example or re.search(_NOT_CODE_HEADER, header, re.MULTILINE))
