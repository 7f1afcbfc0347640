"""Finding az commands, Az cmdlets and ARM URLs in text that no grammar reads.

The patterns stay strings until a file needs them, since compiling them all would slow start-up.
"""

import re
from collections.abc import Iterator

AZ_COMMAND, CMDLET, ARM_URL = "az command", "Az cmdlet", "ARM URL"

# Commands that call no resource provider, and words that follow a variable or prose about the CLI.
_NO_GROUP = (
    "login|logout|account|version|upgrade|extension|bicep|config|configure|cloud|ad"
    "|devops|pipelines|boards|repos|artifacts|cli|commands?|i[nsf]|or|and|as|not|to"
)
_DATA_PLANE = (
    r"keyvault\W+(?:secret|key|certificate)\b|storage\W+(?:blob|file|queue|message|entity)[ \"']"
)
# A list of languages has "az" too, before "ba" or "az-latn".
_LISTED_GROUP = r"(?:vm|ml|dt|sf|(?![a-z]{2}\b)[a-z][a-z0-9-]+)"
_AZ = (
    rf"""az(?:\.cmd|\.exe)?(?!\W+(?:{_DATA_PLANE}|(?:{_NO_GROUP})[ "']))"""
    rf"""(?: +[a-z][a-z0-9-]+ +[a-z\\^`-]|["'],\s*["']{_LISTED_GROUP}["'],\s*["'][a-z-])"""
)
_CMDLET = r"-Az(?!Account\b|Context\b|AccessToken\b|Config\b|AD[A-Z]|DO)[A-Z]\w+\b(?![:-])"
_VERB = r"(?:[A-Z][A-Za-z]+|get|set|new|add|update|remove|invoke)\Z"
_URL = (
    r"management(?<!schema\.management)"
    r"\.(?:azure\.com|usgovcloudapi\.net|chinacloudapi\.cn)/+(?:subscriptions|providers)/"
)
# What stands before a command and not before a mention of one. A backtick alone quotes prose.
_COMMAND_START = (
    r"""(?:^[ -]*|[;&|{\[=:!@"'>]|[$@=] *\(|[=(] *`|\\n|\b(?i:call|sudo|then|do|else|exec|run|time|/c)|-c)"""
    r"\s*(?:[\w.]*/)*\Z"
)
_PROSE = (
    r"""(?i)(?:^|[{,])\W*(?:name|display_?name|description|title|summary|message|label|help\w*)["']?\s*[:=][^,}]*\Z"""
    r"|\b(?:echo|print\w*|write-(?:host|output|warning|error)|console\.\w+|errorf|log\w*\.\w+)"
    r"[ (][^;&|]*\Z"
)
_DOCSTRING = r'''(?s)(?:\A|:\n)\s*r?""".*?"""'''
_REACH = 400


def named_commands(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset and the kind of each. The text must be without its comments."""
    text = re.sub(_DOCSTRING, lambda found: " " * len(found[0]), text)
    for kind, pattern in ((AZ_COMMAND, _AZ), (CMDLET, _CMDLET), (ARM_URL, _URL)):
        for found in re.finditer(pattern, text):
            before = text[max(found.start() - _REACH, 0) : found.start()].rpartition("\n")[2]
            if kind == CMDLET:
                before, verbs = re.subn(_VERB, "", before)
                if not verbs:
                    continue
            is_run = kind == ARM_URL or re.search(_COMMAND_START, before)
            if is_run and not re.search(_PROSE, before):
                yield found.start(), kind
