"""`aztrack status`."""

from datetime import date
from pathlib import Path

import click

from tracker.checking import source_freshness
from tracker.cli import options
from tracker.model.answers import Status
from tracker.model.report import SourceState
from tracker.model.retirements import FeatureRetirement
from tracker.news import uncovered_posts
from tracker.outputs.json import dump, status_document
from tracker.outputs.status import status_text


@click.command()
@options.format_option("text", "json")
@click.option("--all", "everything", is_flag=True, help="In text, list every problem and post.")
@options.as_of_option
@options.config_option
@options.db_option
def command(
    output: str, everything: bool, as_of: date, config_file: Path | None, db: Path | None
) -> None:
    """Show each source's age, size and last error, and what waits to be curated."""
    config = options.optional_config(config_file)
    with options.open_catalog(db, config, as_of) as (store, view):
        ages = source_freshness(store, as_of, config.sources if config else None)
        status = Status(
            store.database.path,
            as_of,
            [(age, view.sources.get(age.name, SourceState(age.name))) for age in ages],
            uncovered_posts(view.posts, view.notices, store.all(FeatureRetirement), as_of),
        )
    options.echo_lines(
        [dump(status_document(status))] if output == "json" else status_text(status, everything)
    )
