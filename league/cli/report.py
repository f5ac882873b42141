"""`openra-league report`."""

from pathlib import Path
from typing import Annotated

import typer

from .output import say


def report(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A season's folder.")]) -> None:
    """Write a season's report: one HTML file that works offline."""
    from ..report import write_report

    say(str(write_report(folder)))
