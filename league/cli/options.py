"""The options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ...bridge.errors import InputError, unknown
from .output import note, results_only

if TYPE_CHECKING:
    from ..studies.publication import Publication

EngineOption = Annotated[
    str | None, typer.Option("--engine", metavar="sim|openra", help="The built-in simulator, or real OpenRA.")
]
SeedOption = Annotated[int, typer.Option(min=0, help="Fixes the maps, the factions and every random choice.")]
WorkersOption = Annotated[
    int | None,
    typer.Option(min=1, max=1024, help="Threads or OpenRA processes.", show_default="every core"),
]
RayOption = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Work on this Ray cluster, such as head:6379.")
]
MapsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--map", metavar="MAP", help="A name, a title, an .oramap or a folder. Repeat it for several."
    ),
]
StockRulesOption = Annotated[
    bool | None,
    typer.Option("--stock-rules", help="Play the terrain of each --map under the game's own rules."),
]
MaxTicksOption = Annotated[
    int | None, typer.Option(min=1, help="A game's time limit; 25 ticks are a second.", show_default="45000")
]
LatencyOption = Annotated[
    int | None,
    typer.Option(min=0, metavar="TICKS", help="How late orders take effect.", show_default="each Spec's own"),
]
RulesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Change a rule, such as fog=false or decision_ticks=120."
    ),
]
MoveTimeoutOption = Annotated[
    float | None,
    typer.Option(
        metavar="SECONDS",
        help="Give each py: player a process and this long for a move. A fault then forfeits one game.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, to standard output.")]


def given(**options: Any) -> dict[str, Any]:
    """The options that were set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def chosen_rules(assignments: list[str] | None, **flags: Any) -> dict[str, Any]:
    """Keys of EnvConfig, from `--set` and the flags that stand for one. `env.` may lead a key."""
    from ...evaluation.matches.rules import MAP_KEYS, RULES
    from ..recipes.loading import parse_overrides

    rules = {
        key.lower().removeprefix("env."): value for key, value in parse_overrides(assignments or []).items()
    }
    for key in rules:
        if key not in (*RULES, *MAP_KEYS):
            raise unknown("rule", key, (*RULES, *MAP_KEYS))
        if flags.get(key) not in (None, rules[key]):
            raise InputError(f"{key} is given twice, as {flags[key]} and with --set as {rules[key]}")
    return rules | given(**flags)


def check_clock(move_timeout: float | None, ray: str | None) -> None:
    from ...agents.isolation.policy import check_move_timeout

    if move_timeout is not None:
        check_move_timeout(move_timeout)
        if ray is not None:
            raise InputError("--move-timeout plays on this machine only; leave out either it or --ray")


def wanted_files(
    report: Path | None, games_csv: Path | None, table: Path | None, figures: Path | None
) -> "Publication | None":
    """The report's code is imported only if a file is asked for, so that a plain match starts sooner."""
    if not (report or games_csv or table or figures):
        return None
    from ..studies.publication import Publication

    return Publication(report, games_csv, table, figures, note)


def _trust(names: list[str] | None) -> None:
    for name in names or ():
        from ...envs import plugins

        with results_only():
            plugins.load(name)


TrustOption = Annotated[
    list[str] | None,
    typer.Option(
        "--trust",
        metavar="py:MODULE:NAME",
        callback=_trust,
        help="Let checkpoints run this code, which they need for a user's network or Spec.",
    ),
]


_FILES = "Saving the results"
ReportOption = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE.html", help="A page on why players lose, with replays.", rich_help_panel=_FILES
    ),
]
GamesCsvOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A row for each game.", rich_help_panel=_FILES)
]
FiguresOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The report's charts, as SVG.", rich_help_panel=_FILES)
]
TableOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE.md|FILE.tex", help="The leaderboard, for a paper.", rich_help_panel=_FILES),
]
