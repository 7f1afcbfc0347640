"""The English in which notices retire and advise versions. The patterns match masked sentences."""

import re
from typing import Literal

from tracker.queries.notices.services import SERVICE

Verdict = Literal["retires", "stays"] | None

_RETIRE = (
    r"retir\w*|deprecat\w*|sunset\w*|discontinu\w*|decommission\w*|remov\w+|disabl\w+|expir\w+"
    r"|end(?:s|ed|ing)?|eol|stop\w*|ceas\w+|drop\w*|fail\w*|reject\w*|refus\w+|block\w*|break\w*"
    r"|obsolete|withdraw\w*|un(?:supported|available)|(?:affect|impact)(?:s|ed)?|terminat\w+"
    r"|(?:switch|turn|shut|phas)\w* (?:off|down|out)|go\w* away|kill\w*|out of support|los\w+ support"
)
_WORKS = r"support\w*|available|accept\w*|work\w*|function\w*|valid|usable|served"
_NOT = r"(?:\bnot|n't|\bcannot|\bnever|\bno longer)(?: (?:be|being|been|yet|going to|currently))*"
EXEMPT = re.compile(rf"{_NOT} (?:{_RETIRE})\b|\b(?:unaffected|exempt)\b")
_VERDICT = re.compile(
    rf"(?P<stays>{EXEMPT.pattern}|\bno (?:plans?|action|changes?)\b|\bcancel+ed\b)"
    rf"|(?P<retires>{_NOT} (?:{_WORKS}|use\w*)\b|\bno longer\b|\b(?:{_RETIRE})\b"
    rf"|\b(?:(?:remain|continu|stay)\w*(?: to)?(?: be)? )?(?:{_WORKS})(?: only)? (?:until|through)\b)"
    r"|\b(?:supported|available|remains?|stays?|continues?|recommended|replacement|successor|fine"
    r"|safe|active|is out|still works?)\b"
)
# What may stand between a version and the word that says what happens to it.
_AUXILIARIES = re.compile(
    r"(?:(?:is|are|was|were|will|shall|would|may|can|has|have|do|does|be|been|being|to|now|soon"
    r"|all|both|also|still|which|that|due|set|going|about|scheduled|planned|slated|marked|for|as"
    r"|reach\w*|its|their|the|start\w*|begin\w*|become\w*|support|calls|requests|\w+ly) )*"
    r"(?:wo|is|are|does|do|ca)??"
)

_TRANSITIVE = re.compile(r"(?:remove|disable|drop|block|reject|refuse|affect|impact|deprecate)s?")
_OBJECT = re.compile(r" (?:an?|all|older|earlier|previous|support(?:ing)? (?:for|of)|changes?)\b")

MOVE = r"\b(?:upgrad|migrat|mov|updat|switch|transition|chang|bump|replac)(?:e|ed|es|ing)?\b"
NOUN = r"\b(?:(?:api-?)?versions?|apis?|previews|releases)\b"
_FILLER = (
    "the|a|an|api|apis|version|versions|apiversion|apiversions|v|rest|arm|control|plane|management"
    "|resource|manager|provider|service|services|azure|microsoft|preview|stable|ga|following|these"
    "|this|both|release|s"
)
# All of ASCII's punctuation but for + < >, which say something about a version.
_PUNCTUATION = rf"[\s!-*,-/:;=?@\[-`{{-~{SERVICE}]"
_LEADING_FILLER = re.compile(rf"(?:(?![-=]>){_PUNCTUATION}|\b(?:{_FILLER})\b)*")
# This one is matched against reversed text, so that it is tried once and not at every position.
_TRAILING_FILLER = re.compile(rf"(?:(?!=<){_PUNCTUATION}|\b(?:{_FILLER[::-1]})\b)*")

# The words before a version, without filler.
UP_TO = re.compile(
    r"(?:\b(?:up (?:to|until)(?: and incl\w+)?|(?:on|at) or (?:before|below)|through|thru|at most"
    r"|not? (?:later|newer) than|(?:before|prior to|than),? (?:and including|or equal to))|<=|\u2264)$"
)
BEFORE = re.compile(
    r"(?:\b(?:before|prior(?: to)?|previous to|(?<!no )(?<!not )(?:older|earlier|lower|less) than"
    r"|below|pre|predat\w+|preced\w+"
    r"|up to,? but (?:not including|excluding))|<)$"
)
AFTER = re.compile(
    r"(?:\b(?:(?:newer|later|higher|greater) than|after|since|above)|(?<![-=])>|\u2265)$"
)
EXCEPT = re.compile(
    r"\b(?:except(?: for)?|other than|(?:apart|aside) from|excluding|exception of|besides"
    r"|all but|(?:versions?|apis?) but|but not|save for)$"
)
EXCEPTION_IS = re.compile(r"\bexceptions?(?: is| are)?$")
_USES = r"calls?|requests?|refer\w*|pinned|point\w*|access|appl(?:y|ies)|made|sent|prior|up"
ADVICE = re.compile(
    rf"(?:{MOVE}.*\b(?!(?:{_USES}) to)\w+\W* to|{MOVE} to|\breplace\w*\b.*\b(?:with|by)|^with"
    r"|(?:^|[,:;] |\b(?:please|should|must|can|instead|to|and|or|then) )(?:use|adopt|target|pin)"
    r"|\b(?:should|must|can) (?:i|we) use|\badd(?:s|ed)"
    r"|\b(?:start|begin) using|\brecommend\w*(?: \w+){0,3}|superseded by|in favou?r of|at least"
    r"|\b(?:newer|new|later|latest|current|(?<!longer )(?<!not )supported)\b[^;]{0,40}"
    r"\b(?:is|are|such as|like|e\.g|for example)|\b(?:latest|newest)|->|=>|\u2192)"
    r"(?: (?:the|an?|use|using|newer|new|latest|either))*$"
)
MINIMUM = re.compile(r"\b(?:minimum|(?:oldest|earliest|lowest) (?:supported|accepted))\b")
IN_USE = re.compile(
    rf"(?:\b(?:us(?:e|es|ed|ing)|call(?:s|ed|ing)?|target\w*|specif\w+|referenc\w+|(?:{_USES}) to"
    r"|(?:rel\w+|depend\w*|based|still|are|is|you're|run\w*) on|instead of|replace|affected by)"
    rf"|{MOVE}.*\b(?:from|off|off of)|found for location.*\band)(?: (?:an?|the|old|older))*$"
)
# These turn a use around: "calls that do not use X will fail".
MUST_USE = re.compile(
    r"\b(?:unless|without|ensure|make sure|(?:verify|check|confirm) that|requir\w+ (?:you|that))\b"
    r"|\b(?!(?:please|you|we|do) )\w+ (?:(?:do|does|are|is)(?: not|n't)|not)(?: yet| already)? "
    r"(?:us|call|target|specif|on\b)"
)
PLAIN_LEAD = re.compile(
    rf"(?:^|[0-9]|\b(?:(?:{_RETIRE})(?: of| for)?"
    r"|(?:support|life|use|usage|users|callers|notice|dates?|schedule|planned) (?:of|for)"
    r"|(?:call\w*|requests?|made)\b[^,;]{0,30} with"
    r"|that|and|or|is|are|all|any|namely|why|while|because|as|when|if|then|only|support|accept|old"
    r"|older|legacy))$"
)
EXAMPLE = re.compile(r"\b(?:such as|for example|e\.g|like|including|include)$")
BOUNDARY = re.compile(
    r"\b(?:cut-?off|boundary|threshold|baseline|oldest|earliest|newest"
    rf"|(?:first|last)(?: \w+)? {NOUN}|(?:release|launch|introduction|availability|as) of$)"
)
_PUT_OFF = "(?:postponed|extended|delayed)"
DAY = re.compile(
    r"\b(?:on|by|from|after|starting|beginning|until|till|effective|as of|since|dates?|deadline"
    rf"|{_PUT_OFF}(?: from \S+)? to|due|sent|posted|published|announced"
    r"|updated|when)(?: is| of| was| to)?\W*$"
)

# The words after a version, without filler.
AND_EARLIER = re.compile(
    r"(?:(?:inclusive|included)\W+)?(?:and|or|plus)"
    r"(?: (?:all|any|every|anything|everything|its|the|versions?|apis?))*"
    r" (?:earlier|older|below|prior|lower|previous|before|preceding|predecessors)\b(?! than)"
)
AND_LATER = re.compile(
    r"(?:(?:and|or)(?: (?:all|any|an?))? (?:later|newer|above|higher|greater|up|subsequent|after)"
    r"|onwards?)\b|\+"
)
IS_MINIMUM = re.compile(r"(?:is|will be|becomes) the (?:oldest|earliest|lowest|minimum)\b")
PLAIN_TRAIL = re.compile(
    r"$|(?:on(?! (?:down|back|up))|by|in|at|as|before|after|from|starting|beginning|effective|for"
    r"|because|due|to(?! the (?:very )?(?:first|oldest|earliest))|of|with|which|that|when|until|any"
    r"|next|soon|now|today|must|should|needs?|will|while|but|so"
    rf"|(?:has been|is|was) {_PUT_OFF}"
    r"|(?:and|or) (?:will|you|we|it|they|is|are|(?:all|every|any)(?: \w+)? previews?))\b"
    r"|[0-9]|(?:and|or)\W*$|->|=>|\u2192"
)

# Sentences that retire more than the versions that they name.
OLDER = re.compile(
    r"\b(?:(?P<every>all|every)(?: the| of the)? |(?P<those>the|these|those) )?"
    r"(?:(?:earlier|older|previous|prior|preceding|lower|(?P<other>other|remaining))"
    rf"(?: (?!than|to)\S+){{0,4}}? {NOUN}(?! than)|predecessors"
    rf"|(?:(?P<anything>anything|everything)|{NOUN})(?: \w+){{0,2}} "
    r"(?:(?P<than>before|prior to|older than|earlier than) (?:it|that|this|them|these|the one)\b"
    r"|(?:older|earlier)\b(?! than)))"
)
PREVIEWS = re.compile(
    r"\b(?:(?P<every>all|every|any)|(?P<those>the|these|those|following|some|several|certain|two))?"
    rf"(?: ?\b(?:of|the|other|remaining|apis?)\b| ?{SERVICE})* ?"
    rf"\b(?:previews|preview(?: (?:api|rest|control.plane|{SERVICE}))* (?:versions|apis)"
    r"|(?<=every )preview)\b(?! (?:listed|below|above|shown|in the)|:)"
)
EVERY_VERSION = re.compile(rf"\b(?:all|every)(?: (?:api|rest|control.plane|{SERVICE}))* {NOUN}")
ALSO = re.compile(r"\b(?:too|also|as well|along with|together with|plus|so (?:will|is|are))\b")
AND_MORE = re.compile(
    r"\b(?:as well as|along with|together with|among others|and more|etc)\b|\.\.\."
)
PRONOUN = re.compile(
    r"(?:(?:however|but),? )?(?:it|they|(?:this|that|these|those)(?: api)? versions?) "
)
BY_AGE = re.compile(
    rf"{NOUN}(?: \w+){{0,2}} (?:before|prior to|older than|more than) "
    r"(?:\w+,? ){0,2}(?:\d{4}(?![-\d])|years?|months)"
)


def verdicts(text: str) -> list[Verdict]:
    """Return whether each telling word in a text says that something retires or that it stays."""
    return ["retires" if match["retires"] else "stays" for match in _VERDICT.finditer(text)]


def predicate(tail: str) -> Verdict:
    """Return the verdict that directly follows a version, as "will soon be retired" does."""
    match = _VERDICT.search(tail)
    if not (match and _AUXILIARIES.fullmatch(tail, 0, match.start())):
        return None
    rest = tail[match.end() :]
    if match["retires"]:
        # "X removes a property" says what the version does, and not what happens to it.
        return None if _TRANSITIVE.fullmatch(match[0]) or _OBJECT.match(rest) else "retires"
    but = re.search(r"\b(?:but|and|yet|though|although|before) (?:it |they )?", rest)
    return (but and predicate(rest[but.end() :])) or "stays"


def head_of(lead: str) -> str:
    """Return the words before a version without the filler at their end, such as "API version"."""
    filler = _TRAILING_FILLER.match(lead[::-1])
    return lead[: len(lead) - (filler.end() if filler else 0)].lstrip()


def tail_of(trail: str) -> str:
    """Return the words after a version without the filler at their start."""
    filler = _LEADING_FILLER.match(trail)
    return trail[filler.end() if filler else 0 :]
