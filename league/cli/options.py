"""The options that several commands share."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

EngineOption = Annotated[
    str | None, typer.Option("--engine", metavar="sim|openra", help="The built-in simulator, or real OpenRA.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="Fixes the maps, the factions and all chance.")]
WorkersOption = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="Threads or OpenRA processes.", show_default="the cores, up to 8"),
]
RayOption = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Work on this Ray cluster, such as head:6379.")
]
MapsOption = Annotated[
    list[str] | None,
    typer.Option("--map", metavar="NAME", help="Play on this map. Repeat it for several."),
]
MaxTicksOption = Annotated[
    int | None, typer.Option(min=1, help="A game's time limit; 25 ticks are a second.", show_default="45000")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, to standard output.")]


def given(**options: Any) -> dict[str, Any]:
    """The options that were set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def _trust(names: list[str] | None) -> None:
    for name in names or ():
        from ...envs import plugins

        with redirect_stdout(sys.stderr):  # a user's module may print
            plugins.load(name)


TrustOption = Annotated[
    list[str] | None,
    typer.Option(
        "--trust",
        metavar="py:MODULE:NAME",
        callback=_trust,
        help="Let checkpoints run this code, which they need for a user's network or Spec.",
    ),
]
