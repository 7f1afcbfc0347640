"""`aztrack affected`, which says whether a retirement notice touches the code."""

import os

import click

from tracker import api
from tracker.cli import options
from tracker.errors import TrackerError, UsageError
from tracker.outputs.affected import impact_text
from tracker.outputs.json import dump, impact_document
from tracker.support.text import BinaryFile, decode

_EXIT_CODES = {"no": 0, "yes": 1, "cannot tell": TrackerError.exit_code}


@click.command()
@click.argument("text")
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
@options.with_selection
@options.with_workspace()
def command(
    workspace: api.Workspace,
    selection: api.Selection,
    text: str,
    types: tuple[str, ...],
    activity_log: str | None,
    output: str,
) -> None:
    """Say whether the API versions that a notice retires are in use.

    TEXT is the notice, just its versions, a file that holds it, or - for stdin. It can also be
    an activity log, to find the callers of every version with an announced end.

    Looks in PATH, or with --config and no PATH in every team's code.
    Exits with 1 for yes, 0 for no and 3 for cannot tell.
    """
    text = _read(text) if text == "-" or os.path.isfile(text) else text  # noqa: PTH113 - pathlib's raises on long text
    log = _read(activity_log) if activity_log else None
    impact = api.affected(workspace, selection, text, types, log, options.print_note)
    options.echo_lines([dump(impact_document(impact))] if output == "json" else impact_text(impact))
    raise click.exceptions.Exit(_EXIT_CODES[impact.answer])


def _read(name: str) -> str:
    try:
        with click.open_file(name, "rb") as file:
            return decode(file.read())
    except OSError as error:
        raise UsageError(f"cannot read {name}: {error.strerror}") from None
    except BinaryFile as error:
        raise UsageError(f"cannot read {name}: {error}") from None
