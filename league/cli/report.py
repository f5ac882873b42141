"""`openra-league report`."""

from pathlib import Path
from typing import Annotated

import typer

from .output import say


def report(
    folders: Annotated[
        list[Path],
        typer.Argument(metavar="DIR...", help="A season, several to compare, or an ablation's folder."),
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Needed for several.", show_default="DIR/report.html")
    ] = None,
) -> None:
    """Write a season's report, or compare seasons: one HTML file that works offline."""
    from ..report import write_report

    say(str(write_report(*folders, out=out)))
