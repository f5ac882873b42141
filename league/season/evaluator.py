"""The evaluation games from which a season's ratings come. Training never depends on them."""

import time
import zlib
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, cycle, islice

import numpy as np

from ...agents.player import Player
from ...bridge.errors import EngineError
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import Executor
from ...evaluation.matches.pairs import pair, play_in_order
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ..recipes.recipe import Recipe
from ..report.showcase import MOST_GAMES

_RECENT = 2
"""A snapshot also meets this many of the latest snapshots before it, and the best earlier one."""
_PAIRS_WITH_EACH = 4
"""The most pairs of games that `_history` adds against any one earlier snapshot."""


class Evaluator:
    """Each series of games is logged whole, with a mark that it was played, or not at all."""

    def __init__(
        self,
        recipe: Recipe,
        log: GameLog,
        executor: Executor,
        player: Callable[[str], Player],
        tell: Callable[[str], None],
    ) -> None:
        self._seed, self._settings, self._tell = recipe.seed, recipe.evaluation, tell
        self._log, self._executor, self._player = log, executor, player
        self._main = recipe.first_main
        self._evaluated: set[str] = set()
        self._games = self._seconds = 0.0
        self.board = self._rate()

    def evaluate(self, panel: Sequence[str], snapshots: Sequence[str], round: int) -> None:
        """Play whatever the log still lacks: the panel among itself, then each snapshot in turn."""
        if self._due("roster"):
            self._play("roster", list(combinations(panel, 2)) * (self._settings.roster_games // 2), round)
        for index, name in enumerate(snapshots):
            if self._due(name):
                earlier = snapshots[:index]
                rivals = dict.fromkeys((*self._best(earlier)[:1], *earlier[-_RECENT:]))
                # With too few games for everyone, the anchor comes first and the others take turns.
                others, wanted = [*rivals, *panel[1:]], self._settings.games // 2
                turn = index * (wanted - 1) % max(len(others), 1)
                opponents = islice(cycle((*panel[:1], *others[turn:], *others[:turn])), wanted)
                meetings = [(name, other) for other in (*opponents, *self._history(name, earlier))]
                self._play(name, meetings, round)

    def play_off(self, panel: Sequence[str], snapshots: Sequence[str], round: int) -> None:
        """More games for the leaders and the newest snapshot, so that luck picks the best less often."""
        if self._due(series := f"final {round}"):
            candidates = list(dict.fromkeys((*snapshots[-1:], *self._best(snapshots))))
            finalists = candidates[: self._settings.finalists]
            meetings = []
            for name in finalists:
                others = cycle(other for other in (*finalists, *panel) if other != name)
                meetings += [(name, other) for other in islice(others, self._settings.final_games // 2)]
            self._play(series, meetings, round)

    def closing_seconds(self, learners: int) -> float:
        """About how long the last snapshots, the play-off and the report's replays will take."""
        settings = self._settings
        games = (learners + 0.5) * settings.games + settings.finalists * settings.final_games
        return (games + MOST_GAMES) * self._seconds / max(self._games, 1)

    def _history(self, name: str, earlier: Sequence[str]) -> list[str]:
        """The first main agent's further opponents: half as many again, spread over its earlier snapshots."""
        if name.rpartition("-")[0] != self._main:
            return []
        own = [each for each in earlier if each.rpartition("-")[0] == self._main]
        pairs = min(self._settings.games // 4, _PAIRS_WITH_EACH * len(own))
        return [own[(2 * place + 1) * len(own) // (2 * pairs)] for place in range(pairs)]

    def _due(self, series: str) -> bool:
        if series not in self._evaluated and self._log.state(f"played {series}") is not None:
            self._evaluated.add(series)
        return series not in self._evaluated

    def _best(self, names: Iterable[str]) -> list[str]:
        wanted = set(names)
        return [player.name for player in self.board if player.name in wanted]

    def _play(self, series: str, meetings: Sequence[tuple[str, str]], round: int) -> None:
        began, config = time.monotonic(), self._executor.config
        rng = np.random.default_rng((self._seed, zlib.crc32(series.encode())))
        pairings = [
            pairing
            for names in meetings
            for pairing in pair(config.draw_game(rng), *map(self._player, names))
        ]
        games = []
        for played in play_in_order(self._executor, pairings) if pairings else ():
            games.append(played)
            self._tell(f"rating {series.split()[0]}: game {len(games)} of {len(pairings)}")
        if games and all(game.result.error for game in games):
            raise EngineError(f"every evaluation game failed: {games[-1].result.error}")
        with self._log.transaction():
            if games:
                self._log.add(games, "evaluation", config, self._executor.fingerprint(), round)
            self._log.set_state(f"played {series}", str(round))
        self.board = self._rate()
        self._games, self._seconds = self._games + len(games), self._seconds + time.monotonic() - began

    def _rate(self) -> Leaderboard:
        return rate(self._log.scores(self._executor.config.engine))
