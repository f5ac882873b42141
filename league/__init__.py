"""Seasons, player names and the command line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..evaluation.matches.network_game import NetworkGame, Venue
    from .compute.backends import open_compute
    from .export import export_network
    from .files.folder import Round, SeasonFolder
    from .ladder.ladder import Ladder
    from .players import load_player
    from .recipes.loading import load_recipe
    from .report import write_report
    from .season.run import run_season
    from .season.status import Observer
    from .studies.ablation import load_matrix, run_ablation
    from .studies.exploit.run import exploit_snapshots, run_exploit
    from .studies.publication import publish
    from .studies.ranking import Ranking

__all__ = [
    "Ladder",
    "NetworkGame",
    "Observer",
    "Ranking",
    "Round",
    "SeasonFolder",
    "Venue",
    "exploit_snapshots",
    "export_network",
    "load_matrix",
    "load_player",
    "load_recipe",
    "open_compute",
    "publish",
    "run_ablation",
    "run_exploit",
    "run_season",
    "write_report",
]
_MODULES = {
    "Ladder": "ladder.ladder",
    "NetworkGame": ".evaluation.matches.network_game",
    "Observer": "season.status",
    "Ranking": "studies.ranking",
    "Round": "files.folder",
    "SeasonFolder": "files.folder",
    "Venue": ".evaluation.matches.network_game",
    "exploit_snapshots": "studies.exploit.run",
    "export_network": "export",
    "load_matrix": "studies.ablation",
    "load_player": "players",
    "load_recipe": "recipes.loading",
    "open_compute": "compute.backends",
    "publish": "studies.publication",
    "run_ablation": "studies.ablation",
    "run_exploit": "studies.exploit.run",
    "run_season": "season.run",
    "write_report": "report",
}
"""Each name is imported on first use, so that `--help` is quick."""


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_MODULES[name]}", __name__), name)
