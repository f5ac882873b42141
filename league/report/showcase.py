"""The end of a season: a few replays of its best player, and the report that links to them."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...agents.player import Player
from ...bridge.errors import InputError
from ...evaluation.matches.executor import Executor
from ...evaluation.matches.pairs import play_in_order, seat_players
from ...evaluation.ratings.leaderboard import ANCHOR, rate
from ...evaluation.replays import write_page
from ..folder import SeasonFolder
from ..players import best_player, checkpoint_player, checkpoints_in, load_player, season_scores
from .page import REPLAYS, write_report

OPPONENTS = 4


def finish_season(season: SeasonFolder, executor: Executor) -> Path:
    """Record the best player against its closest rival and the strongest bots, and write the report."""
    if season.players():
        _record(season, executor)
    return write_report(season.path)


def _record(season: SeasonFolder, executor: Executor) -> None:
    files, best = checkpoints_in(season.path), best_player(season)
    ranked = [each.name for each in rate(season_scores(season)) if each.name != best]
    rival = [name for name in ranked if name in files][:1]
    bots = [name for name in ranked if name.startswith(("bot:", "openra:"))]

    def load(name: str) -> Player:
        return checkpoint_player(season.checkpoint(name), name) if name in files else load_player(name)

    rng, pairings = np.random.default_rng(season.recipe["seed"]), []
    for name in list(dict.fromkeys([ANCHOR, *rival, *bots]))[:OPPONENTS]:
        with suppress(InputError):  # a damaged file costs its replay, not the report
            pairing = seat_players(executor.config.draw_game(rng), (load(best), load(name)))
            pairings.append(replace(pairing, record=True))
    (season.path / REPLAYS).mkdir(exist_ok=True)
    for number, played in enumerate(play_in_order(executor, pairings), 1):
        if played.replay and not played.result.error:
            write_page(played.replay, season.path / REPLAYS / f"best-{number}.html")
