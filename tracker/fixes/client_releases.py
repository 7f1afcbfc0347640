"""The fix for a CLI or an SDK whose release calls a retiring API version."""

from collections.abc import Sequence

from tracker.analysis.clients.retirements import Exposure
from tracker.catalog.command_options import CommandOptions, options_of
from tracker.catalog.type_changes import ChangedDefault, type_changes
from tracker.catalog.view import CatalogView
from tracker.model.findings import Fix
from tracker.model.retirements import in_arm_words
from tracker.model.tools import COMMAND_TOOLS


def client_fix(exposure: Exposure, view: CatalogView, alike: Sequence[Exposure] = ()) -> Fix:
    """`alike` are those of the other commands that share the finding."""
    entry, name = exposure.entry, exposure.client.name
    caveats = "".join(dict.fromkeys(map(client_caveat, (exposure, *alike))))
    if entry and (release := entry.safe_release(view.as_of)):
        return Fix(f"Upgrade to {name} {release} or later.{caveats}", release)
    if entry and entry.replacement:
        return Fix(f"No release of {name} is safe. Move to {entry.replacement}.{caveats}")
    if entry and entry.unknown_from and not entry.first_safe:
        return Fix(
            f"No release of {name} is known to be safe. Nothing is known of those from "
            f"{entry.unknown_from} on, so check which API version the newest calls."
        )
    return Fix(f"No release of {name} is known to have left this version. Upgrade when one has.")


def client_caveat(exposure: Exposure) -> str:
    """Return the notice's caveat with a leading space. A package does not show if it applies."""
    client, caveat = exposure.client, exposure.notice.caveat
    for default in type_changes(exposure.arm_type).defaults:
        if default.caveat == caveat and client.tool in COMMAND_TOOLS:
            return _for_command(default, options_of(client.tool, client.resource))
    return f" {in_arm_words(caveat)}" if caveat else ""


def _for_command(default: ChangedDefault, command: CommandOptions) -> str:
    """A changed default only concerns a command that has an option for it."""
    for names, effects in command.effects.items():
        for effect in effects:
            if effect.property == default.property:
                option = names[0] if effect.constant else f"{names[0]} {default.was}"
                return (
                    f" In current releases {default.subject} defaults to {default.becomes}; "
                    f"to keep {default.keeps}, give {command.name} {option}."
                )
    return ""
