"""`engine setup`, `engine status` and `engine maps`."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from ...bridge.paths import expanded
from .options import JsonOption
from .output import Grid, note, print_json, say
from .usage import Command, Group

app = typer.Typer(cls=Group, help="Set up and inspect the real OpenRA.", no_args_is_help=True)


@app.command(cls=Command)
def setup(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="OpenRA's folder, macOS app or AppImage.")],
) -> None:
    """Compile the bridge against an installed OpenRA, and remember where that is."""
    from ...bridge.openra.catalog import read_catalog
    from ...bridge.openra.install import RELEASE
    from ...bridge.openra.setup import set_up

    install = set_up(path)
    say(f"OpenRA {RELEASE} at {install.root} is ready, with {len(read_catalog(install).maps)} maps.")
    say("Try: openra-league match bot:steady openra:normal --engine openra --games 2")
    if (named := os.environ.get("OPENRA_DIR")) and expanded(named).resolve() != install.root:
        note(f"note: OPENRA_DIR is set, so {named} is used instead until you unset it")


@app.command(cls=Command)
def status(json: JsonOption = False) -> None:
    """Show which OpenRA and .NET SDK would be used, and what is missing."""
    from ...bridge.openra import setup

    found = setup.status()
    if json:
        print_json(asdict(found))
        return
    say(f"OpenRA    {f'{found.version} at {found.install}' if found.install else 'missing'}")
    say(f".NET SDK  {found.sdk or 'missing'}")
    if found.ready:
        say(f"host      {found.host or 'will be compiled on first use'}")
        say(f"build     {found.build}")
        say(f"content   {found.content or 'missing, which only `play` and .orarep files need'}")
    for problem in found.problems:
        say(problem)


@app.command(cls=Command)
def maps() -> None:
    """List the install's two-player maps and your own, by the names that --map takes."""
    from ...bridge.maps import REPORTING_MAPS, TUNING_MAPS
    from ...bridge.openra.catalog import read_catalog
    from ...bridge.openra.install import find_install
    from ...bridge.openra.map_files import maps_in, user_map_folders

    uses = dict.fromkeys(TUNING_MAPS, "tuning") | dict.fromkeys(REPORTING_MAPS, "reporting")
    install = find_install()
    rows = [
        [name, each.title, f"{each.map.width}×{each.map.height}", uses.get(name, "")]
        for name, each in read_catalog(install).maps.items()
    ]
    own = {each.name: each.title for folder in user_map_folders(install) for each in maps_in(folder)}
    rows += [[name, title, "", "yours"] for name, title in sorted(own.items())]
    Grid(["name", "title", "cells", "set"], rows, left=(0, 1, 3)).print()


def note_missing_art() -> None:
    """Say so if `.orarep` files cannot be written, or may not play as the game went."""
    from ...bridge.openra.art import read_art
    from ...bridge.openra.install import find_install

    if (art := read_art(find_install())).problem:
        note(f"note: {'' if art.frames else 'no .orarep is written, since '}{art.problem}")
