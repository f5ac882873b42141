"""`openra-league season`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from .options import EngineOption, RayOption, TrustOption, WorkersOption
from .output import print_leaderboard, say

_TOP = 30


def season(
    config: Annotated[
        str | None,
        typer.Argument(
            help="A TOML file, or quick, default, exploiters or openra.",
            show_default="default, or what DIR was started with",
        ),
    ] = None,
    *,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The season's folder. A second call resumes it.")],
    minutes: Annotated[float | None, typer.Option(help="The season's total time.")] = None,
    steps: Annotated[int | None, typer.Option(help="The season's total learner steps.")] = None,
    engine: EngineOption = None,
    seed: Annotated[int | None, typer.Option(help="Fixes all chance.", show_default="0")] = None,
    workers: WorkersOption = None,
    ray: RayOption = None,
    trust: TrustOption = None,
    start_from: Annotated[
        str | None, typer.Option("--from", metavar="PLAYER", help="Start from a season or a checkpoint.")
    ] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a key of the recipe, such as ppo.epochs=4."),
    ] = None,
) -> None:
    """Train a league, rate its players and print the leaderboard."""
    from ..folder import SeasonFolder
    from ..recipe_file import load_recipe, parse_overrides
    from ..report import Findings, recommendation, verdict
    from ..season.run import run_season
    from .dashboard import dashboard

    flags: dict[str, Any] = {"minutes": minutes, "steps": steps, "seed": seed, "start_from": start_from}
    flags["env.engine"] = engine and engine.lower()
    overrides = parse_overrides(changes or []) | {
        key: value for key, value in flags.items() if value is not None
    }
    recipe = None if config is None else load_recipe(config, overrides)
    with dashboard() as observer:
        board = run_season(out, recipe, overrides, workers, observer, ray)
    folder = SeasonFolder(out.expanduser())
    print_leaderboard(board, _TOP)
    found = Findings(folder)
    for line in ("", *verdict(found).values(), ""):
        say(line)
    if best := recommendation(found):
        say(f"{best[0]}: {out}@{best[1]}")
    say(f"Report: {folder.report_path}")
