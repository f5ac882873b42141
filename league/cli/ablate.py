"""`openra-league ablate`."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from .options import JsonOption, WorkersOption
from .output import Grid, note, print_json, results_only, say

if TYPE_CHECKING:
    from ..studies.ablation import Strength


def ablate(
    config: Annotated[
        str, typer.Argument(metavar="MATRIX", help="A TOML file of variants, `defaults` or `league`.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Holds the seasons. A second call resumes them.")],
    steps: Annotated[int | None, typer.Option(min=0, help="Each season's learner steps.")] = None,
    as_json: JsonOption = False,
    workers: WorkersOption = None,
    exploit_steps: Annotated[
        int | None, typer.Option(min=1, help="The steps that are spent on exploiting each season's player.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option("--variant", metavar="NAME", help="Only this variant. Repeatable.")
    ] = None,
    seeds: Annotated[
        list[int] | None,
        typer.Option("--seed", min=0, metavar="N", help="In place of the matrix's seeds. Repeatable."),
    ] = None,
) -> None:
    """Train variants of a recipe over several seeds, and compare their strength and their exploitability."""
    from ...evaluation.ratings.leaderboard import ENGINE_TITLES
    from ..report.figures import counted, with_interval
    from ..studies.ablation import budget_of, load_matrix, run_ablation
    from ..studies.exploit.run import Effort

    matrix = load_matrix(config)
    if steps is not None:
        base = {key: value for key, value in matrix.base.items() if key != "minutes"}
        matrix = matrix.model_copy(update={"base": base | {"steps": steps}})
    if exploit_steps is not None:
        effort = (matrix.exploit or Effort()).model_copy(update={"steps": exploit_steps, "minutes": None})
        matrix = matrix.model_copy(update={"exploit": effort})
    matrix = matrix.part(only or (), seeds or ())
    with results_only():
        named = {each.variant: each for each in run_ablation(out, matrix, workers, note)}
    engine = matrix.recipe_of(next(iter(named)), 0).env.engine
    variants = [_compared(each, named.get(matrix.baseline_of(name) or "")) for name, each in named.items()]
    for each in variants:
        each["budget"] = str(budget_of(matrix.recipe_of(each["variant"], 0)))
    if as_json:
        print_json({"engine": engine, "seeds": matrix.seeds, "panel": matrix.panel, "variants": variants})
        return
    rows = [
        (
            each["variant"],
            each["budget"],
            with_interval(each["score"], each["interval"]),
            each["against"] or "",
            each["verdict"],
        )
        for each in variants
    ]
    Grid(("variant", "budget", "score (95% interval)", "against", "verdict"), rows, left=(0, 3, 4)).print()
    say(
        f"{matrix.games} games against each of the panel on {ENGINE_TITLES[engine]}; "
        f"intervals are over {counted(len(matrix.seeds), 'seed')}."
    )
    if exploited := [_exploitability_row(each) for each in variants if each["exploitability"]]:
        say("")
        header = ("variant", "exploiter's score", "against", "difference", "verdict")
        Grid(header, exploited, left=(0, 2, 4)).print()
        say("An exploiter's score is a lower bound on how exploitable a player is.")


def _compared(own: "Strength", baseline: "Strength | None") -> dict[str, Any]:
    from ..studies.ablation import difference, over_seeds

    def spread(scores: Sequence[float]) -> dict[str, Any]:
        mean, *interval = over_seeds(scores)
        return {"score": mean, "interval": interval}

    exploitability = spread(own.exploiter) if own.exploiter else None
    if exploitability and baseline and (verdict := own.exploitability_beside(baseline)):
        gap, *interval = difference(own.exploiter, baseline.exploiter)
        exploitability |= {"difference": gap, "difference_interval": interval, "verdict": verdict}
    return {
        **asdict(own),
        **spread(own.scores),
        "against": baseline and baseline.variant,
        "verdict": own.compared_with(baseline) if baseline else "",
        "exploitability": exploitability,
    }


def _exploitability_row(variant: dict[str, Any]) -> tuple[str, ...]:
    from ..report.figures import with_interval

    found, compared = variant["exploitability"], ("", "", "")
    if "verdict" in found:
        gap = with_interval(found["difference"], found["difference_interval"], "+")
        compared = (variant["against"], gap, found["verdict"])
    return variant["variant"], with_interval(found["score"], found["interval"]), *compared
