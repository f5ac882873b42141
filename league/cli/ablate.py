"""`openra-league ablate`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .options import JsonOption, WorkersOption
from .output import Grid, note, print_json, say


def ablate(
    config: Annotated[str, typer.Argument(metavar="MATRIX", help="A TOML file of variants, or `defaults`.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Holds the seasons. A second call resumes them.")],
    steps: Annotated[int | None, typer.Option(min=0, help="Each season's learner steps.")] = None,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
) -> None:
    """Train variants of a recipe over several seeds, and compare their scores against a fixed panel."""
    from ...evaluation.ratings.leaderboard import ENGINE_TITLES
    from ..studies.ablation import load_matrix, over_seeds, run_ablation

    matrix = load_matrix(config)
    if steps is not None:
        base = {key: value for key, value in matrix.base.items() if key != "minutes"}
        matrix = matrix.model_copy(update={"base": base | {"steps": steps}})
    with redirect_stdout(sys.stderr):  # a user's Policy may print
        results = run_ablation(out, matrix, workers, note)
    engine = matrix.recipe_of(results[0].variant, 0).env.engine
    named = {each.variant: each for each in results}
    baselines = [matrix.baseline_of(name) for name in named]
    verdicts = [
        each.compared_with(named[baseline]) if baseline else ""
        for each, baseline in zip(results, baselines, strict=True)
    ]
    if as_json:
        variants = [
            asdict(each)
            | {
                "score": over_seeds(each.scores)[0],
                "interval": over_seeds(each.scores)[1:],
                "against": baseline,
                "verdict": verdict,
            }
            for each, baseline, verdict in zip(results, baselines, verdicts, strict=True)
        ]
        print_json({"engine": engine, "seeds": matrix.seeds, "panel": matrix.panel, "variants": variants})
        return

    def cell(scores: Sequence[float]) -> str:
        return "{:.3f} ({:.2f} to {:.2f})".format(*over_seeds(scores)) if scores else ""

    rows = [
        (each.variant, cell(each.scores), baseline or "", verdict, cell(each.exploiter))
        for each, baseline, verdict in zip(results, baselines, verdicts, strict=True)
    ]
    Grid(
        ("variant", "score (95% interval)", "against", "verdict", "exploiter's score"),
        rows,
        left=(0, 2, 3),
    ).print()
    say(
        f"{matrix.games} games against each of the panel on {ENGINE_TITLES[engine]}; "
        f"intervals are over {len(matrix.seeds)} seeds."
    )
