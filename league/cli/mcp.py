"""`openra-league mcp`."""

from pathlib import Path
from typing import Annotated

import typer

from ...bridge.errors import InputError
from ...bridge.extras import require_extra
from . import options
from .engine import note_missing_art
from .options import chosen_rules
from .output import note, results_only


def mcp(
    opponent: Annotated[
        str, typer.Option(metavar="PLAYER", help="The opponent, unless the model chooses another.")
    ] = "bot:steady",
    name: Annotated[str, typer.Option(help="The model's name in replays and results.")] = "model",
    results: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add each result to this table, for `rank`.")
    ] = None,
    replays: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Where the replays go.", show_default="the user's data folder"),
    ] = None,
    maps: options.MapsOption = None,
    stock_rules: options.StockRulesOption = None,
    engine: options.EngineOption = None,
    max_ticks: options.MaxTicksOption = None,
    latency: options.LatencyOption = None,
    changes: options.RulesOption = None,
    trust: options.TrustOption = None,
) -> None:
    """Let a language model play: serve one seat to an MCP client, on standard input and output."""
    require_extra("the MCP server", "mcp", "mcp")
    from platformdirs import user_data_path

    from ...bridge.paths import expanded
    from ...envs.config import EnvConfig
    from ...evaluation.outputs import check_output_file, check_output_folder
    from ...evaluation.results.adding import ResultsTable
    from ..mcp.seat import ModelSeat
    from ..mcp.server import serve
    from ..players import load_player

    if not name.strip():
        raise InputError("--name must not be empty")
    config = EnvConfig.parse(
        chosen_rules(
            changes, engine=engine, maps=maps, stock_rules=stock_rules, max_ticks=max_ticks, latency=latency
        )
    )
    # A client starts its servers in a folder of its own choice, and with no shell that would expand `~`.
    replays = expanded(replays or user_data_path("openra-league", appauthor=False) / "replays").absolute()
    check_output_folder(replays, "--replays")
    if results:
        check_output_file(expanded(results), "--results")
    if config.engine == "openra":
        note_missing_art()
    with results_only():
        rival = load_player(opponent, note=note)
    table = ResultsTable(results) if results else None
    serve(ModelSeat(name, rival, config, replays, table, note))
