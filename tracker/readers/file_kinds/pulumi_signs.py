"""Telling the programs that Pulumi's reader takes."""

import re

# These are compiled only once a file has the word "pulumi" or a token's start.
PULUMI_SDK = r"(?i)pulumi[-_./]azure(?:native|(?![a-z]))"
_OTHER_PULUMI_SIGNS = (
    r"(?i)(?:pulumi[-_./]|ediri[-_./])(?:azurerm|azapi)\b|\.azure\.com/v\w*\d{8}"
    r"""|["'`]azure(?:-native\w*:\w+(?:/\w+)?|:\w+/\w+):\w"""
)


def uses_pulumi_for_azure(text: str) -> bool:
    return "ulumi" in text and names_pulumi_sdk(text)


def names_pulumi_sdk(text: str) -> bool:
    return bool(re.search(PULUMI_SDK, text) or re.search(_OTHER_PULUMI_SIGNS, text))
