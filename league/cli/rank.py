"""`openra-league rank`."""

from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...bridge.errors import EngineError, InputError
from . import options
from .faults import error_json, print_conduct
from .findings import print_findings
from .options import check_clock, chosen_rules
from .output import Grid, leaderboard_grid, note, print_json, progress, results_only, say

if TYPE_CHECKING:
    from ..studies.ranking import Ranking

GAMES = 200
SIGMA_GAMES = 100_000
MATRIX_PLAYERS = 12
"""The printed payoff matrix has this many players, so that it fits in a terminal."""


def rank(
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="TARGET...",
            help="Players such as champion or bot:blitz, seasons, folders of checkpoints, or results tables.",
        ),
    ],
    games: Annotated[
        int | None,
        typer.Option(
            min=0,
            help="The most to play now; 0 only reads.",
            show_default=f"{GAMES}; {SIGMA_GAMES} with --sigma",
        ),
    ] = None,
    sigma: Annotated[float | None, typer.Option(help="Play until every σ is below this.")] = None,
    round_robin: Annotated[
        int | None,
        typer.Option(min=1, metavar="GAMES", help="Play until every two players have had this many games."),
    ] = None,
    as_json: options.JsonOption = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the leaderboard as CSV.")] = None,
    report: options.ReportOption = None,
    games_csv: options.GamesCsvOption = None,
    table: options.TableOption = None,
    figures: options.FiguresOption = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="a=NAME,b=NAME,result=NAME", help="The columns of a results table, if unusual."),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The encoding of tables that are not Unicode, such as cp1252."),
    ] = None,
    maps: options.MapsOption = None,
    stock_rules: options.StockRulesOption = None,
    engine: options.EngineOption = None,
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
    trust: options.TrustOption = None,
    max_ticks: options.MaxTicksOption = None,
    latency: options.LatencyOption = None,
    changes: options.RulesOption = None,
    move_timeout: options.MoveTimeoutOption = None,
) -> None:
    """Rate players by TrueSkill. Plays the most informative games, and keeps them for next time."""
    from ...envs.arena import PolicyError
    from ..compute.backends import open_compute
    from ..studies.ranking import Ranking

    if sigma is not None and not sigma > 0:
        raise InputError(f"--sigma must be above 0, not {sigma:g}")
    if round_robin and (games is not None or sigma):
        raise InputError("--round-robin fixes the games to play, so it takes neither --games nor --sigma")
    from ...evaluation.outputs import Output, check_apart, check_output_file

    written = {
        "--csv": csv,
        "--report": report,
        "--games-csv": games_csv,
        "--table": table,
        "--figures": figures,
    }
    check_apart(written, read=targets)
    if csv:
        check_output_file(csv, "--csv", Output.LEADERBOARD)
    files = options.wanted_files(report, games_csv, table, figures)
    check_clock(move_timeout, ray)
    rules = chosen_rules(
        changes, engine=engine, maps=maps, stock_rules=stock_rules, max_ticks=max_ticks, latency=latency
    )
    if games is None:
        games = SIGMA_GAMES if sigma else GAMES
    with ExitStack() as saving, results_only():
        ranking = Ranking(targets, move_timeout=move_timeout, columns=columns, encoding=encoding, **rules)
        finished, fault, told = False, None, 0

        def tell() -> None:
            nonlocal told
            for line in ranking.notes[told:]:
                note(line)
            told = len(ranking.notes)

        def advance(done: int) -> None:
            tell()  # a warning should not wait for the last game
            update(done, "")

        try:
            with (
                closing(ranking),
                open_compute(workers, ray, note) as compute,
                compute.executor(ranking.config) as executor,
            ):
                total = 2 * len(ranking.round_robin_pairs(round_robin, executor)) if round_robin else games
                with progress("games", total) as update:
                    if round_robin:
                        ranking.round_robin(round_robin, executor, seed, advance)
                    else:
                        ranking.play(games, executor, seed, sigma, advance)
                finished = True
                if files:
                    files.record(ranking, executor)
        except PolicyError as error:
            fault = error
            raise
        finally:
            if finished or fault or ranking.played:
                if finished or ranking.played:  # after printing, whether or not that works
                    if files:
                        saving.callback(files.write, ranking)
                    if csv:
                        saving.callback(ranking.write_csv, csv)
                if as_json:
                    complete = finished and not ranking.errors
                    print_json(ranking.to_json() | {"complete": complete} | error_json(fault))
                else:
                    _print(ranking, finished, bool(round_robin))
                tell()
    if ranking.errors:
        raise EngineError(
            f"{len(ranking.errors)} of {ranking.played} games failed, the first with: {ranking.errors[0]}"
        )


def _print(ranking: "Ranking", finished: bool, round_robin: bool) -> None:
    from ...evaluation.ratings.nash import best_payoffs
    from ...evaluation.ratings.payoffs import worst_opponents

    board = ranking.leaderboard()
    (payoffs, nash), worst = best_payoffs(ranking.scores, board), worst_opponents(ranking.scores)
    score, games = payoffs.matrix()
    grid = leaderboard_grid(board)
    against = [
        f"{worst[each.name].name} ({worst[each.name].score:.2f} in {worst[each.name].games})"
        if each.name in worst
        else ""
        for each in board
    ]
    rows = [[*row, opponent] for row, opponent in zip(grid.rows, against, strict=True)]
    Grid([*grid.header, "worst opponent"], rows, left=(1, len(grid.header))).print()
    say(board.caption() + f" {ranking.played:,} were played now." * bool(ranking.played))
    if not finished:
        say("INCOMPLETE: the ranking was cut short.")
    if not board.games:
        return
    if round_robin or ranking.timed:
        _print_records(ranking, [each.name for each in board])

    shown = range(min(len(board), MATRIX_PLAYERS))
    cells = [
        [str(row + 1), payoffs.names[row]]
        + [f"{score[row, column]:.2f}" if games[row, column] else "-" for column in shown]
        for row in shown
    ]
    say("")
    Grid(["#", "score against", *(str(column + 1) for column in shown)], cells, left=(1,)).print()
    if met := [games[row, column] for row in shown for column in shown if games[row, column]]:
        counts = " to ".join(f"{count:,}" for count in sorted({min(met), max(met)}))
        say(f"Each score is the mean of {counts} game{'s' * bool(max(met) > 1)}.")
    if len(board) > MATRIX_PLAYERS:
        say(f"These are the best {MATRIX_PLAYERS}; --json gives the matrix of {len(payoffs.names)}.")
    mixture = sorted(zip(nash.tolist(), payoffs.names, strict=True), key=lambda each: -each[0])
    say("")
    say("Nash mixture: " + ", ".join(f"{name} {weight:.0%}" for weight, name in mixture if weight > 0.005))
    say("It allows for the uncertainty of each score: the fewer the games, the more evenly it is spread.")
    for found in list(ranking.analyses().values())[:MATRIX_PLAYERS]:
        print_findings(found, briefly=True)


def _print_records(ranking: "Ranking", names: list[str]) -> None:
    records = ranking.records()
    if ranking.timed:
        print_conduct([(name, ranking.conduct[name]) for name in names], [records[name] for name in names])
        return
    columns = ("wins", "draws", "losses")
    say("")
    Grid(
        ("player", *columns), [(name, *(str(records[name][key]) for key in columns)) for name in names]
    ).print()
