"""Playing games and judging them: matches, statistics, ratings and replays."""

from ..agents.player import Player
from .game_log import GameLog
from .matches.executor import Executor, LocalExecutor
from .matches.export import export_games
from .matches.match import Match
from .ratings.leaderboard import Leaderboard, Rating, rate
from .ratings.scores import Scores
from .results.tables import read_results

__all__ = [
    "Executor",
    "GameLog",
    "Leaderboard",
    "LocalExecutor",
    "Match",
    "Player",
    "Rating",
    "Scores",
    "export_games",
    "rate",
    "read_results",
]
