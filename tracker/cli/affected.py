"""`aztrack affected`."""

import os
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from tracker.catalog.view import CatalogView
from tracker.checking import Policy, scopes
from tracker.cli import options
from tracker.cli.reading import Code
from tracker.errors import TrackerError, UsageError
from tracker.model.answers import Impact, Retiring
from tracker.model.usage import Location, Unresolved
from tracker.outputs.impact import impact_text
from tracker.outputs.json import dump, impact_document
from tracker.questions.activity_log import is_activity_log, read_activity_log
from tracker.questions.impact import as_notice, impact_on
from tracker.questions.notice_text import known_scopes, read_notice
from tracker.readers.base import BadFile
from tracker.readers.tree import decode

if TYPE_CHECKING:
    from tracker.config import Config

_EXIT_CODES = {"no": 0, "yes": 1, "cannot tell": TrackerError.exit_code}


@click.command()
@click.argument("text")
@options.paths_argument
@click.option(
    "--type",
    "types",
    metavar="TYPE",
    multiple=True,
    help="The namespace or type that the notice is about.",
)
@click.option(
    "--activity-log",
    metavar="FILE",
    help="Look in this output of `az monitor activity-log list`, or - for stdin.",
)
@options.format_option("text", "json")
@options.pin_option
@options.exclude_option
@options.as_of_option
@options.config_option
@options.db_option
def command(
    text: str,
    paths: tuple[Path, ...],
    types: tuple[str, ...],
    activity_log: str | None,
    output: str,
    pins: dict[str, str],
    exclude: tuple[str, ...],
    as_of: date,
    config_file: Path | None,
    db: Path | None,
) -> None:
    """Say whether the API versions that a notice retires are in use.

    TEXT is the notice, just its versions, a file that holds it, or - for stdin. It can also be
    an activity log, to find the callers of every version with an announced end.

    Looks in PATH, or with --config and no PATH in every team's code.
    Exits with 1 for yes, 0 for no and 3 for cannot tell.
    """
    config = options.optional_config(config_file)
    text = _read(text) if text == "-" or os.path.isfile(text) else text  # noqa: PTH113 - pathlib's raises on long text
    with options.open_catalog(db, config, as_of) as (store, view):
        if is_activity_log(text):
            impact = read_activity_log(text, None, known_scopes(types, view), view)
        else:
            retiring = read_notice(text, types, view)
            notices = replace(view.notices, api=(*view.notices.api, as_notice(retiring, view)))
            view = CatalogView(store, as_of, notices)
            parts = (
                [read_activity_log(_read(activity_log), retiring, (), view)] if activity_log else []
            )
            if config and config.teams and not paths:
                parts += _in_teams(config, store.database.path, retiring, pins, view)
            elif paths or not activity_log:
                code = Code(paths, exclude)
                policy = Policy(pins, thresholds=options.thresholds(config))
                parts.append(impact_on(scopes(code.readings(), view, policy), retiring))
                code.require_complete(())
            impact = Impact(
                retiring,
                tuple(hit for part in parts for hit in part.hits),
                tuple(caller for part in parts for caller in part.callers),
                tuple(place for part in parts for place in part.unresolved),
            )
    options.echo_lines([dump(impact_document(impact))] if output == "json" else impact_text(impact))
    raise click.exceptions.Exit(_EXIT_CODES[impact.answer])


def _read(name: str) -> str:
    try:
        with click.open_file(name, "rb") as file:
            return decode(file.read())
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    except BadFile as error:
        raise UsageError(f"cannot read {name}: {error.cause}") from None


def _in_teams(
    config: "Config", database: Path, retiring: Retiring, pins: dict[str, str], view: CatalogView
) -> Iterator[Impact]:
    """Repositories are read from the clones that the last `run` left."""
    from tracker.job.code import CodeReader

    reader = CodeReader(config, database)
    for team in config.teams:
        code = reader.read(team)
        policy = Policy(dict(team.pins) | pins, thresholds=config.thresholds_of(team))
        unread = [
            Unresolved(
                Location(f.subject), f"some of {team.name}'s code could not be read", f.cause
            )
            for f in code.failures
        ]
        yield impact_on([*scopes(code.readings, view, policy), *unread], retiring, team.name)
