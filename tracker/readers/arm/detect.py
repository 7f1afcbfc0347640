"""Telling ARM templates from other JSON by their text, since most JSON is something else."""

import re
from pathlib import Path

from tracker.readers.tree import Tree

_OPENING = re.compile(r'\s*+\{\s*+"\$schema"\s*+:\s*+"[^"]*deploymentTemplate\.json', re.IGNORECASE)
_GENERATOR = re.compile(r'"_generator"\s*+:\s*+\{\s*+"name"\s*+:\s*+"bicep"')
_SIGNS = (
    ('"$schema"', "deploymenttemplate.json"),
    ('"resources"', '"contentversion"'),
    ('"resources"', '"apiversion"', '"microsoft.'),
)
_HEADER = 2_000


def starts_as_template(text: str) -> bool:
    return _OPENING.match(text) is not None


def other_than_templates(tree: Tree, *endings: str) -> list[Path]:
    """The files that may be about Azure, without ARM templates, which can be many and large."""
    return [
        file
        for file in tree.about_azure(*endings, or_unreadable=True)
        if file.suffix != ".json" or not starts_as_template(tree.opening(file))
    ]


def may_hold_template(text: str) -> bool:
    lowered = text.lower()
    return any(all(word in lowered for word in words) for words in _SIGNS)


def may_hold_policy(text: str) -> bool:
    if '"apiVersion"' in text and '"Microsoft.Authorization/' in text:
        return True
    return '"policyRule"' in text or '"policyDefinitions"' in text or '"then"' in text


def is_compiled(text: str) -> bool:
    """The mark must be the file's own, not that of a template nested in it."""
    found = _GENERATOR.search(text, 0, _HEADER)
    return (
        found is not None
        and text.count("{", 0, found.start()) - text.count("}", 0, found.start()) == 2
    )
