"""`openra-league season`."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .faults import error_json
from .options import EngineOption, JsonOption, RayOption, TrustOption, WorkersOption, given
from .output import print_json, print_leaderboard, results_only, say

if TYPE_CHECKING:
    from ...evaluation.ratings.leaderboard import Leaderboard

_TOP = 30


def season(
    config: Annotated[
        str | None,
        typer.Argument(
            metavar="RECIPE",
            help="A TOML file, a shipped recipe such as quick, or a season.json to play that season again.",
            show_default="that of DIR or of --from, or else default",
        ),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The season's folder. A second call resumes it.")],
    minutes: Annotated[float | None, typer.Option(help="The season's total time.")] = None,
    steps: Annotated[int | None, typer.Option(help="The season's total learner steps.")] = None,
    engine: EngineOption = None,
    seed: Annotated[int | None, typer.Option(help="Fixes every random choice.", show_default="0")] = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
    learner_processes: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="Spread each learner's games and updates over N processes."),
    ] = 1,
    trust: TrustOption = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="PLAYER", help="Start from a season or a checkpoint.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe, such as ppo.epochs=4."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train a league, rate its players and print the leaderboard."""
    from ...bridge.paths import expanded
    from ...envs.arena import PolicyError
    from ...evaluation.ratings.leaderboard import rate
    from ..files.folder import SeasonFolder
    from ..players import season_scores
    from ..recipes.loading import parse_overrides
    from ..report import Findings, recommendation, verdict
    from ..season.run import run_season
    from .dashboard import dashboard

    flags = {"minutes": minutes, "steps": steps, "seed": seed, "start_from": start_from}
    overrides = parse_overrides(changes or []) | given(**flags, **{"env.engine": engine and engine.lower()})
    folder = SeasonFolder(expanded(out))
    with results_only():
        try:
            with dashboard() as observer:
                board = run_season(out, config, overrides, workers, observer, ray, learner_processes)
        except PolicyError as error:
            board = rate(season_scores(folder))
            if as_json:
                print_json(_json(board) | {"complete": False} | error_json(error))
            elif board.games:
                print_leaderboard(board, _TOP)
                say("INCOMPLETE: the season was cut short. The same command resumes it.")
            raise
        found = Findings(folder)
        best = recommendation(found)
        if as_json:
            player = f"{out}@{best[1]}" if best else None
            print_json(_json(board) | {"complete": True, "best": player, "report": str(folder.report_path)})
            return
        print_leaderboard(board, _TOP)
        for line in ("", *verdict(found).values(), ""):
            say(line)
        if best:
            say(f"{best[0]}: {out}@{best[1]}")
        say(f"Report: {folder.report_path}")


def _json(board: "Leaderboard") -> dict[str, Any]:
    return asdict(board) | {"players": [each.to_json() for each in board]}
