"""`aztrack explain`."""

from datetime import date
from pathlib import Path

import click

from tracker.cli import options
from tracker.model.rulebook import RULEBOOK
from tracker.outputs.json import dump, rule_document, story_document
from tracker.outputs.story import rule_text, story_text
from tracker.rules.stories import tell


@click.command()
@click.argument("name")
@options.format_option("text", "json")
@options.as_of_option
@options.config_option
@options.db_option
def command(name: str, output: str, as_of: date, config_file: Path | None, db: Path | None) -> None:
    """Tell the life of a type, version, property, resource, argument or rule.

    \b
    NAME is one of:
      Microsoft.KeyVault/vaults
      Microsoft.KeyVault/vaults@2023-02-01
      Microsoft.KeyVault/vaults:properties.enableRbacAuthorization
      azurerm_key_vault
      azurerm_key_vault.rbac_authorization_enabled
      stranded
    """
    if (rule := name.strip().lower()) in RULEBOOK:
        options.echo_lines([dump(rule_document(rule))] if output == "json" else rule_text(rule))
        return
    with options.open_catalog(db, options.optional_config(config_file), as_of) as (_, view):
        story = tell(name, view)
    options.echo_lines(
        [dump(story_document(story, as_of))] if output == "json" else story_text(story)
    )
