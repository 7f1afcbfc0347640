"""Finding ARM API versions in text of any language.

The patterns stay strings until a file needs them, since compiling them all would slow start-up.
Each that runs over a whole file starts with fixed characters, which makes it several times faster.
"""

import re
from collections.abc import Iterator

from tracker.model.named_calls import describe_call
from tracker.model.resource_ids import ARM_HOST

_DATE = r"20\d\d-[01]\d-[0-3]\d(?i:-(?:private|public)?preview|-beta|-alpha)?(?!\d|T\d)"
_WORD = r"[A-Za-z]{2,60}"
_NAMESPACE = r"(?i:\bMicrosoft\.(?!(?:com|net|io|us|cn)\b))[A-Za-z.]{2,40}"
_PARTNER = r"\b[A-Z][A-Za-z]{1,30}\.[A-Z][A-Za-z]{1,40}"
_TYPE = rf"{_NAMESPACE}(?:/{_WORD})+"
_ASO_VERSION = r"v\d\w{0,9}20\d{6}(?:preview)?"

_AT_VERSION = rf"@(?:(?P<version>{_DATE})|[$%{{])"
_TYPE_BEFORE_AT = rf"(?:{_NAMESPACE}|{_PARTNER})(?:/{_WORD})+\Z"
_ASO_GROUP = rf"\.azure\.com/{_ASO_VERSION}"
_ASO_PACKAGE = rf"azure-service-operator/v2/api/[a-z.]{{1,40}}/{_ASO_VERSION}"
# Between the key and the date may be the rest of a name, a type annotation, and `value` or `default`.
_VERSION_KEY = (
    r"[aA](?i:pi[-_]?version)(?:\w{0,30}(?:\W{1,3}(?i:str|string))?(?:\W{1,60}(?i:value|default))?"
    rf"""\W{{1,60}}(?P<version>{_DATE})|=["' +]*[$%{{("']|["']?(?: *:)? +["']?(?:\$|\{{\{{))"""
)
_TYPE_IN_URL = rf"(?i:providers)/({_NAMESPACE}/{_WORD}(?:/[^/?\s]+/(?!providers/){_WORD}\b)*)"
_TYPE_KEY = rf"(?i:type)\W{{1,12}}({_TYPE})"
_NEXT_OBJECT = r"\},\s*\{|\n *- (?=\w+:)"
_EXPRESSION = r"\{\{.*?\}\}|\{[^{}]*\}|\$\([^()]*\)|[\"'] *\+ *[\w.]+ *\+ *[\"']"
_ARM_CALL = (
    rf"{_NAMESPACE}/|(?i:{ARM_HOST}"
    r"|\baz (?:rest|resource)\b|Invoke-AzRest|-AzResource|/subscriptions/"
    r"|azure\.mgmt\.|Azure\.ResourceManager|@azure/arm-|/resourcemanager/)"
)
# Data planes and other services have dated API versions too.
_OTHER_API = (
    r"(?i)github|openai|anthropic|stripe|/_apis/|/metadata/|identity_endpoint|msi_endpoint"
    r"|https?://(?!management\.)[^/\s]{0,200}\.(?:[a-z]{2,}|\d+)[/:]"
)
_NEIGHBOUR_LINES = 4
_REACH = 400
"""How many characters from an API version its type is looked for, which bounds long lines."""


def named_versions(text: str) -> Iterator[tuple[int, str]]:
    """Yield the offset of each API version, and `type@version` or the part of it that is written.

    A type that is not in the same URL, command or object is a guess, and is worded as one.

    That text is cut to the shape of a type and a date, so it holds no name or secret.
    """
    for found in re.finditer(_AT_VERSION, text):
        if arm_type := re.search(_TYPE_BEFORE_AT, _before(text, found.start())):
            yield found.start(), describe_call(arm_type[0], found["version"])
    for found in re.finditer(_ASO_GROUP, text):
        if group := re.search(r"[a-z.]{1,40}\Z", _before(text, found.start())):
            yield found.start(), group[0] + found[0]
    yield from ((found.start(), found[0]) for found in re.finditer(_ASO_PACKAGE, text))
    yield from _versions_after_keys(text)


def calls_arm(text: str) -> bool:
    """Whether text has a sign of ARM: its host, a type, an id or a management package."""
    return bool(re.search(_ARM_CALL, text))


def _versions_after_keys(text: str) -> Iterator[tuple[int, str]]:
    """Yield those after `apiVersion`, `?api-version=`, `--api-version` and the like."""
    is_about_arm: bool | None = None
    for found in re.finditer(_VERSION_KEY, text):
        at, version = found.start(), found["version"]
        before = _before(text, at)
        # The last type in a URL is the one that is called.
        if in_url := list(re.finditer(_TYPE_IN_URL, before)):
            guessed = not _is_one_url(before[in_url[-1].start() :])
            yield at, describe_call(_without_names(in_url[-1][1]), version, guessed=guessed)
        elif re.search(_OTHER_API, line := "".join(_around(text, at, 0))):
            continue
        elif near := _type_near(text, at):
            yield at, describe_call(near[0], version, guessed=near[1])
        elif version:
            is_about_arm = calls_arm(text) if is_about_arm is None else is_about_arm
            if is_about_arm:
                yield at, version
        elif calls_arm(line):
            yield at, describe_call(None, None)


def _type_near(text: str, offset: int) -> tuple[str, bool] | None:
    """Return the nearest type that follows a key or is in a URL, and whether it is only a guess."""
    for lines in range(_NEIGHBOUR_LINES + 1):
        before, after = _around(text, offset, lines)
        earlier = re.split(_NEXT_OBJECT, before)[-1]
        later = re.split(_NEXT_OBJECT, after)[0]
        above = [(offset - len(earlier) + m.start(), m[1]) for m in re.finditer(_TYPE_KEY, earlier)]
        below = [(offset + m.start(), m[1]) for m in re.finditer(_TYPE_KEY, later)]
        if above or below:
            at, arm_type = above[-1] if above else below[0]
            return arm_type, not _belong_together(text, at, offset)
        if in_url := re.findall(_TYPE_IN_URL, before + after):
            return _without_names(in_url[-1]), True
    return None


def _is_one_url(text: str) -> bool:
    """Whether text is a single path with the start of its query."""
    return bool(re.fullmatch(r"""[^\s?,;|"']+\?(?:[^\s?"']*&)?""", re.sub(_EXPRESSION, "x", text)))


def _belong_together(text: str, type_key: int, version_key: int) -> bool:
    """Whether two keys are options of one command, or members of one object."""
    first, last = sorted((type_key, version_key))
    between, lead = text[first:last], text[version_key - 1 : version_key]
    if lead in ("?", "&"):
        return False
    if lead == "-":
        return not re.search(r"[\n;|&()]", re.sub(r"[\\`^]\r?\n|\$\([^()]*\)", " ", between))
    while (flat := re.sub(r"\{[^{}]*\}|\([^()]*\)|\[[^][]*\]", "", between)) != between:
        between = flat
    if re.search(r"[][{}();]", between):
        return False
    lines = between.split("\n")
    if all(line.rstrip().endswith(",") for line in lines[:-1]):
        return "," in between
    # In YAML, the keys of one object start in the same column.
    column = len(re.split(r"[^ -]", _before(text, first), maxsplit=1)[0])
    columns = [len(line) - len(line.lstrip(" ")) for line in lines[1:-1] if line.strip()]
    return (
        bool(re.match(r"""[\w-]+["']? *:""", lines[0]))
        and len(lines[-1]) - len(lines[-1].lstrip(" ")) == column
        and all(other >= column for other in columns)
        and "\n---" not in between
    )


def _without_names(path: str) -> str:
    namespace, *segments = path.split("/")
    return "/".join([namespace, *segments[::2]])


def _before(text: str, offset: int) -> str:
    return text[max(offset - _REACH, 0) : offset].rpartition("\n")[2]


def _around(text: str, offset: int, lines: int) -> tuple[str, str]:
    """Return the text before an offset and after it, each with so many further lines."""
    before = text[max(offset - _REACH, 0) : offset].split("\n")[-lines - 1 :]
    after = text[offset : offset + _REACH].split("\n")[: lines + 1]
    return "\n".join(before), "\n".join(after)
