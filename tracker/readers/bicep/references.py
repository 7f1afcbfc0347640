"""Finding the files that a Bicep file includes, much faster than parsing it would."""

import re
from pathlib import Path

from tracker.readers.bicep.registry import is_remote
from tracker.readers.includes import beside

_GAP = r"[ \t]*+(?>(?:/\*.*?\*/[ \t]*+)*)"
_STATEMENT = rf"\n{_GAP}(?:module\b{_GAP}\w++|using){_GAP}'([^'\n]++)'"
_PLAIN = re.compile(_STATEMENT, re.DOTALL)
# Steps over comments and strings, so that a module commented out does not hide its file.
_CAREFUL = re.compile(
    rf"{_STATEMENT}|/\*.*?(?:\*/|\Z)|//[^\n]*+|'''.*?(?:'{{3,}}|\Z)|'[^'\\\n]*+(?:\\.[^'\\\n]*+)*'?",
    re.DOTALL,
)


def included_files(file: Path, text: str) -> list[Path]:
    """The local modules that a .bicep file calls, or the template that a .bicepparam file uses."""
    text = "\n" + text
    targets = _PLAIN.findall(text)
    if targets and ("/*" in text or "'''" in text):
        targets = _CAREFUL.findall(text)
    return [beside(file, one) for one in dict.fromkeys(targets) if one and not is_remote(one)]
