"""`openra-league rank`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...bridge.errors import EngineError, InputError
from .options import (
    EngineOption,
    JsonOption,
    MapsOption,
    MaxTicksOption,
    RayOption,
    SeedOption,
    TrustOption,
    WorkersOption,
    given,
)
from .output import Grid, leaderboard_grid, note, print_json, progress, say

if TYPE_CHECKING:
    from ..studies.ranking import Ranking

GAMES = 200
SIGMA_GAMES = 100_000
MATRIX_PLAYERS = 12
"""As many as fit in a terminal."""


def rank(
    targets: Annotated[
        list[str],
        typer.Argument(
            metavar="TARGET...", help="Players, seasons, folders of checkpoints or results tables."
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
    as_json: JsonOption = False,
    csv: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the leaderboard as CSV.")] = None,
    maps: MapsOption = None,
    engine: EngineOption = None,
    seed: SeedOption = 0,
    workers: WorkersOption = None,
    ray: RayOption = None,
    trust: TrustOption = None,
    max_ticks: MaxTicksOption = None,
) -> None:
    """Rate players by TrueSkill. Plays the games that tell most, and keeps them for next time."""
    from ..backends import open_compute
    from ..studies.ranking import Ranking

    if sigma is not None and not sigma > 0:
        raise InputError(f"--sigma must be above 0, not {sigma:g}")
    if csv:
        _check_destination(csv, targets)
    if games is None:
        games = SIGMA_GAMES if sigma else GAMES
    with redirect_stdout(sys.stderr):  # a user's Policy may print
        ranking = Ranking(targets, **given(engine=engine, maps=maps, max_ticks=max_ticks))
    finished = False
    try:
        with (
            redirect_stdout(sys.stderr),
            open_compute(workers, ray, note) as compute,
            compute.executor(ranking.config) as executor,
            progress("games", games) as update,
        ):
            ranking.play(games, executor, seed, sigma, lambda done: update(done, ""))
        finished = True
    finally:
        if finished or ranking.played:
            if csv:
                ranking.write_csv(csv)
            print_json(ranking.to_json()) if as_json else _print(ranking)
            for line in ranking.notes:
                note(line)
    if ranking.errors:
        raise EngineError(
            f"{len(ranking.errors)} of {ranking.played} games failed, the first with: {ranking.errors[0]}"
        )


def _check_destination(csv: Path, targets: list[str]) -> None:
    if csv.is_dir() or not csv.parent.is_dir():
        raise InputError(f"cannot write {csv}: --csv needs a file in a folder that exists")
    if csv.exists() and any(Path(target).exists() and csv.samefile(target) for target in targets):
        raise InputError(f"--csv would overwrite {csv}, which is being ranked")


def _print(ranking: "Ranking") -> None:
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
    if not board.games:
        return

    shown = range(min(len(board), MATRIX_PLAYERS))
    cells = [
        [str(row + 1), payoffs.names[row]]
        + [f"{score[row, column]:.2f}" if games[row, column] else "-" for column in shown]
        for row in shown
    ]
    say("")
    Grid(["#", "score against", *(str(column + 1) for column in shown)], cells, left=(1,)).print()
    if len(board) > MATRIX_PLAYERS:
        say(f"These are the best {MATRIX_PLAYERS}; --json gives the matrix of {len(payoffs.names)}.")
    mixture = sorted(zip(nash.tolist(), payoffs.names, strict=True), key=lambda each: -each[0])
    say("")
    say("Nash mixture: " + ", ".join(f"{name} {weight:.1%}" for weight, name in mixture if weight >= 0.0005))
