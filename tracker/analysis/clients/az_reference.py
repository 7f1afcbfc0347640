"""Telling an az command's own words and options from the values that it is given."""

import re

from msgspec.structs import replace

from tracker.catalog.az_reference import az_command
from tracker.catalog.command_types import target_of
from tracker.catalog.view import CatalogView
from tracker.model.az_reference import UP_TO_VERB, AzCommand
from tracker.model.usage import Usage

_GLOBAL_OPTIONS = ("-o", "-h")
_OPTION = re.compile(r"--[a-z][a-z0-9-]*")
_COMMAND = re.compile(rf"{UP_TO_VERB}|(?P<no_verb>az(?: [a-z][a-z0-9-]*(?= |$)){{0,3}})")


def as_in_reference(usage: Usage, view: CatalogView) -> Usage:
    """Cut off the positional arguments, and complete the options that are abbreviated.

    What only looks like an option, as a password can, is dropped.
    """
    words = usage.resource.split()
    names = (" ".join(words[:length]) for length in range(min(len(words), 10), 1, -1))
    command = next(filter(None, (az_command(view, name) for name in names)), None)
    # The reference lacks the commands that were removed, and those of private extensions.
    likely = _COMMAND.match(usage.resource)
    name = command.name if command else likely[0] if likely else "az"
    if not command and likely and likely["no_verb"] and target_of("az", name) is None:
        name = " ".join(name.split()[:2])  # Nothing shows where its values start.
    settings = tuple(
        replace(setting, path=option)
        for setting in usage.settings
        if (option := _option(setting.path, command))
    )
    return replace(usage, resource=name, settings=settings)


def _option(written: str, command: AzCommand | None) -> str | None:
    if written in _GLOBAL_OPTIONS or (command and command.spellings(written)):
        return written
    if not _OPTION.fullmatch(written):
        return None
    names = " ".join(command.options).split() if command else ()
    completions = [name for name in names if name.startswith(written)]
    return completions[0] if len(completions) == 1 else written
