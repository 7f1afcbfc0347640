"""`aztrack check`."""

from collections.abc import Callable
from pathlib import Path
from typing import cast

import click

from tracker import api
from tracker.cli import options
from tracker.model.findings import SEVERITIES, Severity, at_least
from tracker.model.report import Report
from tracker.outputs.json import dump, report_document
from tracker.outputs.markdown import report_markdown
from tracker.outputs.sarif import sarif_document
from tracker.outputs.text import report_text


@click.command()
@options.format_option("text", "json", "sarif", "markdown")
@click.option(
    "--all", "everything", is_flag=True, help="In text, list every finding and place, info too."
)
@options.with_report_files
@click.option(
    "--fail-on",
    type=click.Choice([*SEVERITIES, "never"], case_sensitive=False),
    default="error",
    show_default=True,
    help="Exit with 1 on a finding this severe.",
)
@options.fail_on_unresolved_option
@options.upgrade_option("Report what this release breaks, as errors.")
@options.baseline_option("Only what is new or worse since then fails.")
@options.with_selection
@options.with_workspace()
def command(
    workspace: api.Workspace,
    selection: api.Selection,
    output: str,
    everything: bool,
    html: Path | None,
    sarif: Path | None,
    fail_on: str,
    fail_on_unresolved: bool,
    upgrade_to: dict[str, str],
    baseline_file: Path | None,
) -> None:
    """Report what in the code is preview-only or retiring.

    Needs no config, credentials or `terraform init`, and no network unless modules are fetched.
    """
    report, new_unresolved, text_of = api.check_code(
        workspace, selection, upgrade_to, baseline_file, for_html=bool(html)
    )

    _print(report, output, text_of, everything or fail_on == "info")
    options.write_report_files(report, selection, html, sarif)

    options.fail_if_incomplete(report.incomplete)
    severities = (
        finding.severity for finding in report.findings if finding.baseline != "unchanged"
    )
    failing = fail_on != "never" and any(at_least(s, cast(Severity, fail_on)) for s in severities)
    if failing or (fail_on_unresolved and new_unresolved):
        raise click.exceptions.Exit(1)


def _print(
    report: Report, output: str, text_of: Callable[[str], str | None], everything: bool
) -> None:
    if output == "text":
        options.echo_lines(report_text(report, text_of, everything=everything))
    elif output == "markdown":
        options.echo_lines(report_markdown(report))
    else:
        click.echo(dump(sarif_document(report) if output == "sarif" else report_document(report)))
