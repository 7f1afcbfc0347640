"""`aztrack changes`."""

from datetime import date
from pathlib import Path

import click

from tracker.catalog.view import CatalogView
from tracker.checking import Policy, scopes
from tracker.cli import options
from tracker.cli.reading import Code
from tracker.errors import UsageError
from tracker.model.answers import ResourceDelta, Upgrade
from tracker.model.tools import require_tool
from tracker.model.usage import Unresolved
from tracker.outputs.json import dump, upgrade_document
from tracker.outputs.upgrade import upgrade_markdown, upgrade_text
from tracker.questions.upgrade import compare, everything_in
from tracker.rules.pins import known_release
from tracker.rules.scope import Scope
from tracker.rules.subject import Subject


@click.command()
@click.argument("tool")
@click.argument("before", metavar="FROM")
@click.argument("after", metavar="TO")
@options.paths_argument
@options.format_option("text", "json", "markdown")
@options.pin_option
@options.exclude_option
@options.as_of_option
@options.config_option
@options.db_option
def command(
    tool: str,
    before: str,
    after: str,
    paths: tuple[Path, ...],
    output: str,
    pins: dict[str, str],
    exclude: tuple[str, ...],
    as_of: date,
    config_file: Path | None,
    db: Path | None,
) -> None:
    """Show what an upgrade changes: for what PATH uses, or with no PATH for everything.

    For a registry module, TOOL is its path, such as avm/res/key-vault/vault.
    """
    package = tool.lower() if "/" in tool else ""
    tool = require_tool(tool.partition("/")[0])
    code = Code(paths, exclude) if paths else None
    with options.open_catalog(db, options.optional_config(config_file), as_of) as (_, view):
        subjects, unresolved = _in_use(code, tool, package, pins, view) if code else ([], [])
        package = package or _only_package(subjects, after, view)
        line = view.releases(tool, package)
        before, after = (known_release(line, package or tool, r).version for r in (before, after))
        if not code:
            subjects = list(everything_in(tool, package, before, view))
        deltas = list(compare((s for s in subjects if s.package == package), before, after, view))

    changed = tuple(delta for delta in deltas if delta != ResourceDelta(delta.resource))
    unchanged = tuple(delta.resource for delta in deltas if code and delta not in changed)
    upgrade = Upgrade(package or tool, before, after, changed, unchanged, tuple(unresolved))
    if output == "json":
        click.echo(dump(upgrade_document(upgrade)))
    else:
        options.echo_lines(upgrade_text(upgrade) if output == "text" else upgrade_markdown(upgrade))
    if code:
        code.require_complete(unresolved)


def _in_use(
    code: Code, tool: str, package: str, pins: dict[str, str], view: CatalogView
) -> tuple[list[Subject], list[Unresolved]]:
    # Any pin serves: it only has to let the tool's resources be recognised where the files give none.
    if newest := view.releases(tool).last(view.releases(tool).everything):
        pins = pins | {tool: newest.version}
    steps = list(scopes(code.readings(), view, Policy(pins)))
    subjects = [subject for step in steps if isinstance(step, Scope) for subject in step.subjects]
    return (
        [
            subject
            for subject in subjects
            if subject.tool == tool and package in ("", subject.package)
        ],
        list(dict.fromkeys(step for step in steps if isinstance(step, Unresolved))),
    )


def _only_package(subjects: list[Subject], release: str, view: CatalogView) -> str:
    """Where a tool's packages are numbered apart and none was named, the one in use that has this release."""
    packages = {subject.package: subject.tool for subject in subjects if subject.package}
    having = [
        p
        for p, tool in packages.items()
        if any(r.version == release for r in view.releases(tool, p).all)
    ]
    if len(names := sorted(having or packages)) > 1:
        raise UsageError(f"name the module in place of the tool: {', '.join(names)}")
    return names[0] if names else ""
