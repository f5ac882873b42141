"""The games behind a ranking, read from their logs, and each player's Analysis of them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from ...envs.config import EnvConfig
from ...evaluation.analysis import Analysis
from ...evaluation.game_log import GameLog
from ...evaluation.logged import Logged
from ...evaluation.ratings.leaderboard import rate
from ...evaluation.ratings.scores import Scores


def games_among(
    path: Path, config: EnvConfig, names: Mapping[str, str], by: Literal["name", "key"] = "name"
) -> list[Logged]:
    """A log's games among the keys of `names`, under their new names. Rating them has checked the log."""
    if not path.is_file() or not path.stat().st_size:
        return []
    with GameLog(path, thorough=False) as log:
        return [
            game._replace(names=(names[game.names[0]], names[game.names[1]]))
            for game in log.games(config.engine, by, like=config)
            if game.names[0] in names and game.names[1] in names
        ]


def analyse_each(games: Iterable[Logged], scores: Scores) -> dict[str, Analysis]:
    """By player, in the order of the ratings. They share the risk of a false finding among them."""
    own = defaultdict(list)
    for game in games:
        for name in game.names if game.names[0] != game.names[1] else ():
            own[name].append(game)
    names = [each.name for each in rate(scores) if each.name in own] if own else []
    return {name: Analysis(name, own[name], among=len(own)) for name in names}
