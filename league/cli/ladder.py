"""`ladder add`, `ladder retire`, `ladder run` and `ladder show`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from . import options
from .options import chosen_rules, given
from .output import Grid, leaderboard_grid, note, print_json, progress, results_only, say
from .usage import Command, Group

if TYPE_CHECKING:
    from ..ladder.standings import Standings

app = typer.Typer(cls=Group, help="Keep a standing ladder of players in one folder.", no_args_is_help=True)
Folder = Annotated[Path, typer.Argument(metavar="DIR", help="The ladder's folder.")]
Name = Annotated[str, typer.Argument(metavar="NAME", help="The entrant's name in the table.")]


@app.command(cls=Command)
def add(
    folder: Folder,
    name: Name,
    player: Annotated[
        str,
        typer.Argument(metavar="PLAYER", help="Any player, a bot's file or folder, or a season to follow."),
    ],
    maps: options.MapsOption = None,
    stock_rules: options.StockRulesOption = None,
    engine: options.EngineOption = None,
    max_ticks: options.MaxTicksOption = None,
    latency: options.LatencyOption = None,
    changes: options.RulesOption = None,
    move_timeout: Annotated[
        float | None,
        typer.Option(
            metavar="SECONDS", help="The time that an entrant's code has for a move.", show_default="1"
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Fixes the games' maps and factions.", show_default="0")
    ] = None,
    trust: options.TrustOption = None,
) -> None:
    """Enter a copy of a player; the same name again is its next version. The first add fixes the options."""
    from ..ladder.ladder import Ladder

    rules = chosen_rules(
        changes, engine=engine, maps=maps, stock_rules=stock_rules, max_ticks=max_ticks, latency=latency
    )
    with results_only():
        ladder = Ladder(folder, note)
        version = ladder.add(name, player, **rules, **given(move_timeout=move_timeout, seed=seed))
        say(f"Added {version.name} to {folder}, as version {version.number}.")
        if version.name in ladder.folder.read().followed:
            say("The season's later snapshots will be its next versions.")


@app.command(cls=Command)
def retire(folder: Folder, name: Name) -> None:
    """Take an entrant out of the table and of further games. Its games stay, and add brings it back."""
    from ..ladder.ladder import Ladder

    ladder = Ladder(folder, note)
    ladder.retire(name)
    ladder.show()
    say(f"{name} has retired from {folder}.")


@app.command(cls=Command)
def run(
    folder: Folder,
    games: Annotated[
        int | None,
        typer.Option(min=0, help="How many to play; with --watch, after each change.", show_default="200"),
    ] = None,
    watch: Annotated[
        bool, typer.Option("--watch", help="Go on until Ctrl-C, and pick up what is added.")
    ] = False,
    as_json: options.JsonOption = False,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
) -> None:
    """Play the games that tell most, newcomers first, and write the page."""
    from ..ladder.ladder import GAMES, Ladder

    ladder, played = Ladder(folder, note), 0
    total = None if watch else GAMES if games is None else games + games % 2
    with results_only():
        with progress("games", total) as update:

            def advance(done: int) -> None:
                nonlocal played
                update(played := done, "")

            standings = ladder.run(games, watch, workers, ray, advance)
        if as_json:
            print_json(standings.to_json() | {"played": played})
        else:
            _print(standings, ladder.folder.page_path, f" {played:,} were played now.")
        if len(standings.board) < 2:
            note("A game needs two entrants; add more with `ladder add`.")


@app.command(cls=Command)
def show(folder: Folder, as_json: options.JsonOption = False) -> None:
    """Print the standings, and write DIR/index.html."""
    from ..ladder.ladder import Ladder

    ladder = Ladder(folder, note)
    standings = ladder.show()
    if as_json:
        print_json(standings.to_json())
    else:
        _print(standings, ladder.folder.page_path)


def _print(standings: "Standings", page: Path, news: str = "") -> None:
    grid = leaderboard_grid(standings.board)
    more = [
        (str(standings.record.newest[each["name"]].number), str(each["forfeits"]))
        for each in standings.table["players"]
    ]
    rows = [[*row, *cells] for row, cells in zip(grid.rows, more, strict=True)]
    Grid([*grid.header, "version", "forfeits"], rows, grid.left).print()
    say(standings.board.caption() + news)
    if standings.record.retired:
        say(f"Retired: {', '.join(standings.record.retired)}.")
    say(f"The page is {page}")
