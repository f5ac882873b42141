"""The `openra-league` command. Its subcommands import the library only when they run, so help is quick."""

import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, NoReturn

import typer

from ...bridge.errors import EngineError, InputError
from . import engine, ladder
from .ablate import ablate
from .compiling import showing_compilation
from .exploit import exploit
from .export import export
from .match import match
from .mcp import mcp
from .output import note, say, spell_out_symbols
from .play import play
from .rank import rank
from .report import report
from .season import season
from .usage import Command, Group

_INTERRUPTED = 130
"""The status that typer gives to Ctrl-C."""

app = typer.Typer(
    cls=Group,
    help="A self-play league for OpenRA's Red Alert: train in seasons, play matches, rank the players.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (season, match, play, rank, report, exploit, ablate, export, mcp):
    app.command(cls=Command)(command)
app.add_typer(ladder.app, name="ladder")
app.add_typer(engine.app, name="engine")


def _print_version(wanted: bool) -> None:
    if wanted:
        from ..files.version import code_version

        say(f"openra-league {code_version()}")
        raise typer.Exit


@app.callback()
def _common(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit."),
    ] = False,
) -> None:
    pass


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Exit with 0 when done, 2 on bad input and 1 on anything else."""
    spell_out_symbols()
    try:
        status = _run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 1
    except (InputError, EngineError, OSError) as error:
        note(f"error: {error}")
        status = 1 if isinstance(error, EngineError | OSError) else 2
    if status == _INTERRUPTED:
        note("interrupted")
        status = 1
    if arguments is None:  # Users' code may still print at exit, so send that to standard error.
        with suppress(OSError):
            sys.stdout.flush()
        os.dup2(2, 1)
    sys.exit(status)


def _run(arguments: Sequence[str] | None) -> int | str | None:
    # A scheduler's SIGTERM keeps what was played, as Ctrl-C does.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with showing_compilation():
            app(arguments, prog_name="openra-league")
    except SystemExit as stop:
        return stop.code
    finally:
        signal.signal(signal.SIGTERM, previous)
    return 0
