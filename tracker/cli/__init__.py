"""The command line. Each command is a module here, imported only when it is run."""

import gc
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from tracker.cli.expansion import with_home
from tracker.errors import TrackerError, did_you_mean
from tracker.support.version import __version__

_COMMANDS = (
    "check",
    "fix",
    "inventory",
    "explain",
    "changes",
    "affected",
    "sync",
    "status",
    "catalog",
    "init",
    "run",
    "schedule",
)
_INTERRUPTED = 130


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name in _COMMANDS:
            command: click.Command = import_module(f"tracker.cli.{cmd_name}").command
            command.name = cmd_name
            return command
        if ctx.resilient_parsing:
            return None
        raise click.UsageError(
            f"there is no command {cmd_name!r}.{did_you_mean(cmd_name, _COMMANDS, 1)}", ctx
        )

    def invoke(self, ctx: click.Context) -> Any:
        """Run a command, and print any failure as one line.

        Exit code 1 means findings, so no failure may use it.
        """
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            ctx.exit(_INTERRUPTED)
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(TrackerError.exit_code)
        except Exception as error:
            if os.environ.get("AZTRACK_DEBUG") and not isinstance(error, TrackerError):
                raise
            from tracker.outputs.terminal import safe

            click.echo(f"aztrack: {safe(_describe(error))}", err=True)
            ctx.exit(getattr(error, "exit_code", TrackerError.exit_code))


def _describe(error: Exception) -> str:
    if isinstance(error, TrackerError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    # The error's message could quote a secret, so it is shown only with AZTRACK_DEBUG.
    return f"internal error ({type(error).__name__}). AZTRACK_DEBUG=1 shows the details to report."


@click.group("aztrack", cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="aztrack")
@click.pass_context
def aztrack(context: click.Context) -> None:
    """Warns when the Azure APIs and features behind your code are preview-only or retiring.

    \b
    Exit codes: 0 nothing at or above --fail-on, 1 findings,
    2 wrong call or config, 3 the job was not completed.
    """
    if os.environ.get("NO_COLOR"):
        context.color = False


def main() -> None:
    # Nearly all that a command allocates stays in use, so frequent collections find nothing. The
    # few that are made take the older generations in turn, or dropped cache entries would pile up.
    gc.set_threshold(300_000, 0, 0)
    # Beautiful Soup works without its CSS selectors, whose import is an eighth of a small check.
    sys.modules.setdefault("soupsieve", None)  # type: ignore[arg-type]
    warnings.filterwarnings("ignore", "The soupsieve package")
    # Windows would otherwise run a git.exe that lies in the code being checked.
    os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    for stream in (sys.stdout, sys.stderr):
        # Output is the same bytes on every system, and an odd file name must not stop the report.
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(encoding="utf-8", errors="replace", newline="\n")
    try:
        aztrack(with_home(sys.argv[1:]), prog_name="aztrack", windows_expand_args=False)
    finally:
        gc.freeze()  # Spares the interpreter's last collection, a tenth of a small check.
