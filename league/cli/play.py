"""`openra-league play`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...bridge.errors import EngineError, InputError
from ..printable import printable
from .options import JsonOption, TrustOption, given
from .output import note, print_json, results_only, say

if TYPE_CHECKING:
    from ...bridge.openra.network.venue import Venue
    from ...evaluation.matches.network_game import NetworkResult
    from ...evaluation.results.adding import ResultsTable

_VERBS = {"win": "won against", "loss": "lost to", "draw": "drew with", "failed": "has no result against"}


def play(
    player: Annotated[
        str,
        typer.Argument(
            metavar="PLAYER",
            help="bot:NAME, champion, a checkpoint, DIR, DIR@NAME or py:module:name.",
            show_default=False,
        ),
    ],
    map: Annotated[
        str | None,
        typer.Option(
            "--map", metavar="MAP", help="A name, a title, an .oramap or a folder.", show_default="singles"
        ),
    ] = None,
    faction: Annotated[
        str | None,
        typer.Option(
            metavar="SIDE", help="The agent's side (allies or soviet), or its country.", show_default="any"
        ),
    ] = None,
    port: Annotated[
        int | None, typer.Option(help="The port to host on; 0 is any free one.", show_default="1234")
    ] = None,
    listen: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines join.", show_default="127.0.0.1"),
    ] = None,
    join: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Enter that lobby instead of hosting one.")
    ] = None,
    password: Annotated[
        str, typer.Option(envvar="OPENRA_LEAGUE_PASSWORD", help="The lobby's password.", show_default=False)
    ] = "",
    replays: Annotated[Path, typer.Option(metavar="DIR", help="Where the .orarep goes.")] = Path(),
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the result to this table, for `rank`.")
    ] = None,
    opponent: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The opponent's name in that table.", show_default="its own"),
    ] = None,
    greedy: Annotated[bool, typer.Option("--greedy", help="A network takes its likeliest action.")] = False,
    as_json: JsonOption = False,
    trust: TrustOption = None,
) -> None:
    """Host a multiplayer game of the real OpenRA with PLAYER in one slot, for you to join."""
    from ...evaluation.matches.network_game import NetworkGame, Venue
    from ...evaluation.outputs import check_output_file, check_output_folder
    from ...evaluation.results.adding import ResultsTable
    from ..players import load_player

    if join is not None and given(port=port, listen=listen):
        raise InputError("--port and --listen are for hosting; --join takes HOST:PORT")
    if opponent is not None and not (results and opponent.strip()):
        raise InputError("--opponent needs a name, and a table to write it in: give --results FILE")
    venue = (
        Venue.host(password=password, **given(port=port, listen=listen))
        if join is None
        else Venue.join(join, password)
    )
    check_output_folder(replays, "--replays")
    if results:
        check_output_file(results, "--results")
    table = ResultsTable(results) if results else None
    with results_only():
        agent = load_player(player, greedy, note=note)
        game = NetworkGame(agent, venue, map, replays, lambda line: note(printable(line)), faction)

        def direct(lobby: Venue) -> None:
            for line in _directions(lobby, game.map):
                (note if as_json else say)(line)

        try:
            note("Loading OpenRA…")
            result = game.play(direct)
        finally:
            # A game that was decided counts, even if Ctrl-C comes while the agent is leaving it.
            if game.result and as_json:
                print_json(game.result.to_json())
            elif game.result:
                _print(game.result)
            if game.result and table:
                _rate(game.result, table, opponent)
    if result.outcome.score is None:
        raise EngineError(result.error)


def _rate(result: "NetworkResult", table: "ResultsTable", opponent: str | None) -> None:
    if result.outcome.score is None:
        note("The game is not rated, because it has no result.")
    elif result.departures:
        reasons = printable("; ".join(result.departures))
        note(f"The game is not rated, because it did not keep to the league's rules: {reasons}.")
    else:
        table.add(result.player, opponent or result.opponent, result.outcome.score, "openra")
        note(f"Added to {table.path}.")


def _directions(venue: "Venue", map: str | None) -> list[str]:
    from ...bridge.openra.install import RELEASE
    from ...bridge.openra.map_files import is_own

    if not venue.hosting:
        return [f"Joined the lobby at {venue}. Ctrl-C leaves."]
    address = "this machine's address" if venue.everywhere else venue.address
    lines = [
        f"Waiting for you at {venue}. Ctrl-C stops.",
        f"In OpenRA's Red Alert, {RELEASE}, choose Multiplayer, then Direct IP,",
        f"and enter {address} and port {venue.port}{', then the password' * bool(venue.password)}.",
        "You are then the lobby's admin. Choose the map and your faction, and tick Ready.",
        "The options are the league's. A game with other options, or with a handicap, is not rated.",
    ]
    if map and is_own(map):
        lines.append("Your OpenRA needs the same map in its own maps folder.")
    return lines


def _print(result: "NetworkResult") -> None:
    verb = _VERBS[result.outcome.value]
    say(f"{result.player} {verb} {result.opponent} on {result.map}, after {result.ticks:,} ticks.")
    if result.forfeit:
        say(f"{result.opponent} left the game, which counts as a loss.")
    if result.replay:
        say(f"The replay is {result.replay}")
