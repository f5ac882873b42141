"""`openra-league ablate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from ...bridge.errors import InputError
from .options import JsonOption, RayOption
from .output import Grid, note, print_json, results_only, say


def ablate(
    config: Annotated[
        str,
        typer.Argument(metavar="MATRIX", help="A TOML file of variants or a grid, `defaults` or `league`."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Holds the seasons. A second call resumes them.")],
    steps: Annotated[int | None, typer.Option(min=0, help="Each season's learner steps.")] = None,
    as_json: JsonOption = False,
    workers: Annotated[
        int | None,
        typer.Option(min=1, max=1024, help="The cores that the seasons share out.", show_default="all"),
    ] = None,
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
    ray: RayOption = None,
) -> None:
    """Train variants of a recipe over several seeds, and compare their strength and their exploitability."""
    from ..report import write_report
    from ..studies.ablation import run_ablation
    from ..studies.exploit.run import Effort
    from ..studies.matrix import load_matrix
    from ..studies.strength import summary

    matrix = load_matrix(config)
    if steps is not None:
        base = {key: value for key, value in matrix.base.items() if key != "minutes"}
        matrix = matrix.model_copy(update={"base": base | {"steps": steps}})
    if exploit_steps is not None:
        effort = (matrix.exploit or Effort()).model_copy(update={"steps": exploit_steps, "minutes": None})
        matrix = matrix.model_copy(update={"exploit": effort})
    matrix = matrix.part(only or (), seeds or ())
    with results_only():
        result = summary(matrix, run_ablation(out, matrix, workers, note, ray))
        try:
            page = str(write_report(out))
        except InputError as error:  # The folder may hold other seasons, or a page of the user's own.
            page = None
            note(f"No page was written: {error}")
    if as_json:
        print_json(result | {"report": page})
        return
    _print_tables(result)
    if page:
        say(f"Report: {page}")


def _print_tables(result: dict[str, Any]) -> None:
    from ..report.ablation import exploiter_table, key_table, scores_caption, variant_table

    Grid(*variant_table(result), left=(0, 3, 4)).print()
    say(scores_caption(result))
    if result["grid"]:
        say("")
        Grid(*key_table(result), left=(0, 1)).print()
        say("A value's score is the mean over all settings of the other keys.")
    if (exploiters := exploiter_table(result)).rows:
        say("")
        Grid(*exploiters, left=(0, 2, 4)).print()
        say("An exploiter's score is a lower bound on how exploitable a player is.")
