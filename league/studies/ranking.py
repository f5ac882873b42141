"""Ranking seasons, checkpoints, single players and results tables together."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import combinations
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...bridge.errors import EngineError, InputError
from ...envs.faults import Forfeiting
from ...evaluation.analysis import Analysis
from ...evaluation.game_log import GameLog
from ...evaluation.logged import Logged
from ...evaluation.matches.conduct import Conduct
from ...evaluation.matches.executor import Executor, LocalExecutor, Pairing, Played
from ...evaluation.matches.pairs import pair, play_in_order
from ...evaluation.matches.rules import contrast, differing, spelled, training_notes
from ...evaluation.ratings.adaptive import FOCUS, choose_pairs, round_size
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ...evaluation.ratings.payoffs import matchups
from ...evaluation.ratings.scores import Scores
from ...evaluation.versions import versions_of
from ..players import close_players
from .entrants import Columns, Entrants, Target
from .kept_games import kept_games, same_versions
from .ranked_games import analyse_each, games_among
from .standings import records, standings_json, write_standings

__all__ = ["Ranking"]

MAX_ROUND_ROBIN = 10_000_000
"""The most games that a round robin may have."""
_ROUND_ROBIN_BATCH = 256
"""A round robin saves its games after this many pairs."""


class Ranking:
    """`Ranking(["runs/a", "bot:blitz"]).play(200).leaderboard()`. Further keywords are keys of EnvConfig.

    `move_timeout` is as in `load_player`, and `columns` and `encoding` as in `read_results`.
    """

    def __init__(
        self,
        targets: Iterable[Target],
        *,
        move_timeout: float | None = None,
        columns: Columns = None,
        encoding: str | None = None,
        **config: Any,
    ) -> None:
        self._entrants = Entrants(
            [targets] if isinstance(targets, str) else targets, config, move_timeout, columns, encoding
        )
        self.players, self.config = self._entrants.players, self._entrants.config
        self.notes = self._entrants.notes
        """What the reader of the ratings should know."""
        self.scores = self._entrants.scores
        self.tables = self._entrants.tables
        """The part of `scores` that comes from results tables."""
        self.played = 0
        """How many games this object played, failed ones included."""
        self.errors: list[str] = []
        """The cause of each failed game."""
        self.conduct: dict[str, Conduct] = defaultdict(Conduct)
        """Each player's forfeits and move times, in the games that this object played."""
        self._clocked = [name for name, each in self.players.items() if isinstance(each.policy, Forfeiting)]
        self.timed = move_timeout is not None or bool(self._clocked)
        """Whether the results include move times."""
        self._keys = {name: player.key or name for name, player in self.players.items()}
        self._meetings: Counter[tuple[str, str]] = Counter()
        self._cache: Path | None = None
        self._unkept: list[Logged] = []
        self._analyses: dict[str, Analysis] | None = None

    def play(
        self,
        games: int,
        executor: Executor | None = None,
        seed: int = 0,
        sigma: float | None = None,
        progress: Callable[[int], None] | None = None,
    ) -> Self:
        """Read the games kept from earlier rankings, then play up to `games` more and keep those too.

        With `sigma`, stop once every player that can play has a smaller σ. If this is cut short, the pairs
        played so far still count.
        """
        if len(self.players) < 2:
            return self
        with ExitStack() as stack:
            executor = executor or stack.enter_context(LocalExecutor(self.config))
            try:
                self._read_cache(executor)
            except (InputError, EngineError) as error:
                if games:
                    raise
                self.notes.append(f"Games from earlier rankings were not read: {error}")
            goal = self.played + games
            while self.played + 2 <= goal and not (sigma and self.largest_sigma() < sigma):
                # With `sigma`, the best pairs depend little on the results, so larger, faster batches do.
                size = max(round_size(self.scores, len(self.players)), len(self.players) if sigma else 0)
                count = min(size, (goal - self.played) // 2)
                pairs = choose_pairs(self.scores, count, list(self.players), 0 if sigma else FOCUS)
                self._play_round(list(self._pairings(pairs, executor, seed)), executor, progress)
        return self

    def round_robin(
        self,
        games: int,
        executor: Executor | None = None,
        seed: int = 0,
        progress: Callable[[int], None] | None = None,
    ) -> Self:
        """Play until every two players have had `games`, rounded up to pairs. Earlier games count."""
        with ExitStack() as stack:
            executor = executor or stack.enter_context(LocalExecutor(self.config))
            pairs = self.round_robin_pairs(games, executor)
            if games % 2:
                self.notes.append(f"Games come in pairs, so every two players have {games + 1}.")
            if len(self.players) < 2:
                self.notes.append("A round robin needs two players that can play.")
            elif len(pairs) < (games + 1) // 2 * math.comb(len(self.players), 2):
                self.notes.append("Earlier games count towards the round robin, so only the rest are played.")
            for start in range(0, len(pairs), _ROUND_ROBIN_BATCH):
                batch = pairs[start : start + _ROUND_ROBIN_BATCH]
                self._play_round(list(self._pairings(batch, executor, seed)), executor, progress)
        return self

    def round_robin_pairs(self, games: int, executor: Executor) -> list[tuple[str, str]]:
        """The pairs that a round robin still lacks. Everyone meets once before anyone meets again."""
        if games < 1 or games * math.comb(len(self.players), 2) > MAX_ROUND_ROBIN:
            raise InputError(
                f"a round robin has from 1 to {MAX_ROUND_ROBIN:,} games in all, "
                f"not {games:,} for every two of {len(self.players)} players"
            )
        if len(self.players) < 2:
            return []
        self._read_cache(executor)
        had = {(name, each.name): each.games for name, own in matchups(self.scores).items() for each in own}
        lacking = {two: games - had.get(two, 0) for two in combinations(self.players, 2)}
        return [two for done in range(0, games, 2) for two, count in lacking.items() if count > done]

    def close(self) -> None:
        """End the processes of players with a move timeout. They would start again for another game."""
        close_players(self.players.values())

    def records(self) -> dict[str, dict[str, int]]:
        """Each player's games, as `wins`, `draws`, `losses`, `forfeits` and `opponent_forfeits`."""
        return records(self.scores, self.conduct)

    def leaderboard(self) -> Leaderboard:
        return rate(self.scores)

    def largest_sigma(self) -> float:
        """The largest σ among the players that can play."""
        return max(each.sigma for each in self.leaderboard() if each.name in self.players)

    def games(self) -> list[Logged]:
        """The games behind the ratings, except those of results tables."""
        games = [game for log in self._entrants.logs for game in games_among(*log)]
        if self._cache:
            games += games_among(self._cache, self.config, self._kept_names(), by="key")
        return games + self._unkept

    def analyses(self) -> dict[str, Analysis]:
        """Why each player loses that has any of those games, the best player first."""
        if self._analyses is None:
            self._analyses = analyse_each(self.games(), self.scores)
        return self._analyses

    def to_json(self) -> dict[str, Any]:
        """What `rank --json` prints."""
        standings, analyses = standings_json(self.scores, self.conduct, self.timed), self.analyses()
        nothing = Analysis("", []).to_json()
        for player in standings["players"]:
            player |= analyses[player["name"]].to_json() if player["name"] in analyses else nothing
        return {**standings, "played": self.played, "failed": len(self.errors), "notes": self.notes}

    def write_csv(self, path: Path) -> None:
        """The leaderboard, for a spreadsheet."""
        players = standings_json(self.scores, self.conduct, self.timed)["players"]
        write_standings(Path(path), players, self.timed)

    def _read_cache(self, executor: Executor) -> None:
        fingerprint = executor.fingerprint()
        path = kept_games(executor.config, fingerprint)
        if self._cache == path:
            return
        if self._cache is not None:
            raise InputError("a ranking cannot go on with another engine, config or version")
        if other := differing(self._entrants.rules, executor.config):
            raise InputError(
                f"the seasons' games have {spelled(other)}, and are never rated with games that have "
                f"{contrast(other, executor.config)}; give the executor this ranking's `config`"
            )
        kept = Scores.of([], engine=executor.config.engine)
        if path.is_file() and path.stat().st_size:
            with GameLog(path) as log:
                kept, self._meetings = log.scores(executor.config.engine, by="key"), log.meetings()
                if not all(same_versions(each, fingerprint) for _, each in log.conditions()):
                    self.notes.append("Some kept games were played with an earlier version of the engine.")
        self.scores = Scores.join([self.scores, kept.renamed(self._kept_names())])
        self._cache, self.config, self._analyses = path, executor.config, None
        now = versions_of(fingerprint, self.players.values())
        if not all(same_versions(each, now) for each in self._entrants.versions):
            self.notes.append("A season's games were played with another version of the engine or commander.")
        self.notes += training_notes(self.players.values(), executor.config)
        if self._clocked:
            self.notes.append("Games against a clock are not kept for later rankings.")
        if unkept := [
            name for name, each in self.players.items() if not each.key and name not in self._clocked
        ]:
            self.notes.append(
                f"Games of {', '.join(unkept)} are not kept; give the Policy a `version` for that."
            )

    def _pairings(self, pairs: list[tuple[str, str]], executor: Executor, seed: int) -> Iterator[Pairing]:
        """Two players' nth pair depends on their content and the seed alone, so none is played twice."""
        for names in pairs:
            (low, a), (high, b) = sorted((self._keys[name], name) for name in names)
            digest = int.from_bytes(hashlib.sha256(f"{low} {high}".encode()).digest()[:8])
            game = executor.config.draw_game(np.random.default_rng((seed, digest, self._meetings[low, high])))
            self._meetings[low, high] += 1
            yield from pair(game, self.players[a], self.players[b])

    def _play_round(
        self, pairings: list[Pairing], executor: Executor, progress: Callable[[int], None] | None
    ) -> None:
        games: list[Played] = []
        try:
            with closing(play_in_order(executor, pairings)) as results:
                for game in results:
                    games.append(game)
                    if progress:
                        progress(self.played + len(games))
        finally:
            self._keep(games[: len(games) // 2 * 2], executor)
        if all(game.result.error for game in games):
            raise EngineError(f"{len(games)} games in a row failed, the first with: {games[0].result.error}")

    def _keep(self, games: list[Played], executor: Executor) -> None:
        self.played += len(games)
        self.errors += [game.result.error for game in games if game.result.error]
        for game in games:
            for seat, name in enumerate(game.pairing.names):
                self.conduct[name].add(game.result, seat)
        rows = [
            (*game.pairing.names, score)
            for game in games
            if (score := game.result.outcomes[0].score) is not None
        ]
        self.scores = Scores.join([self.scores, Scores.of(rows)])
        keyed, self._analyses = [], None
        for game in games:
            if all(self._is_kept(name) for name in game.pairing.names):
                keyed.append(game)
            elif not game.result.error:
                self._unkept.append(Logged.of(game.result, game.pairing.names))
        if keyed and self._cache:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            with GameLog(self._cache, write=True) as log:
                log.add(keyed, "evaluation", executor.config, executor.fingerprint())

    def _is_kept(self, name: str) -> bool:
        return bool(self.players[name].key) and name not in self._clocked

    def _kept_names(self) -> dict[str, str]:
        """The name of each player whose games are kept, by its key."""
        return {each.key: name for name, each in self.players.items() if each.key and self._is_kept(name)}
