"""Playing games and judging them: matches, statistics, ratings and replays."""

from .executor import Executor, LocalExecutor
from .export import export_games
from .game_log import GameLog
from .match import Match
from .player import Player
from .ratings import Leaderboard, Rating, rate
from .scores import Scores
from .tables import read_results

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
