"""Telling at little cost the files that have nothing to do with Azure, which most do not.

It errs towards yes. Whatever a reader looks for in code of any language must match here.
"""

import json
import re

# A pattern is only quick if it starts with fixed characters, so there is one for each start.
_SIGNS = (
    # azure, azapi, and any word that starts with az: `az vm`, `Get-AzVM`, `azcliversion`
    re.compile(rb"az(?:ure|api|(?<![a-z0-9]az)|(?<=\\[nt]az))").search,
    re.compile(rb"@20\d\d-\d").search,
)
_WORDS = (
    *(b"api-version", b"/subscriptions/", b"cloudapi.", b"open farmer", b"addbicep"),
    *(b'"contentversion"', b'"policyrule"', b'"policydefinitions"'),
)
_ARM_TYPE = re.compile(rb"microsoft\.(?!com\b)[a-z.]{2,40}\\?/").search


def is_binary(content: bytes) -> bool:
    return b"\0" in content and json.detect_encoding(content).startswith("utf-8")


def mentions_azure(content: bytes) -> bool:
    """`content` is a file as it is saved. A binary file mentions nothing."""
    if is_binary(content):
        return False
    lowered = content.replace(b"\0", b"").lower()  # That makes UTF-16 and UTF-32 ASCII.
    return bool(
        any(sign(lowered) for sign in _SIGNS)
        or any(word in lowered for word in _WORDS)
        or (b"microsoft." in lowered and _ARM_TYPE(lowered))
    )
