"""Ranking seasons, checkpoints, single players and results tables together."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import asdict
from pathlib import Path
from typing import Any, Self

import numpy as np

from ...bridge.errors import EngineError, InputError
from ...evaluation.game_log import GameLog
from ...evaluation.matches.executor import Executor, LocalExecutor, Pairing, Played
from ...evaluation.matches.pairs import pair, play_in_order
from ...evaluation.ratings.adaptive import FOCUS, choose_pairs, round_size
from ...evaluation.ratings.leaderboard import Leaderboard, rate
from ...evaluation.ratings.nash import best_payoffs
from ...evaluation.ratings.payoffs import worst_opponents
from ...evaluation.ratings.scores import Scores
from ...evaluation.results.spreadsheet import write_csv
from .entrants import Entrants, Target
from .kept_games import kept_games, same_versions

__all__ = ["Ranking"]

_CSV = ("rank", "name", "mu", "sigma", "rating", "games", "group", "nash", "worst_opponent", "worst_score")


class Ranking:
    """`Ranking(["runs/a", "bot:rush"]).play(200).leaderboard()`. The keywords are keys of EnvConfig."""

    def __init__(self, targets: Iterable[Target], **config: Any) -> None:
        self._entrants = Entrants([targets] if isinstance(targets, str) else targets, config)
        self.players, self.config = self._entrants.players, self._entrants.config
        self.notes = self._entrants.notes
        """What the reader of the ratings should know."""
        self.scores = self._entrants.scores
        self.played = 0
        """By this object, failed games included."""
        self.errors: list[str] = []
        """The cause of each failed game."""
        self._keys = {name: player.key or name for name, player in self.players.items()}
        self._meetings: Counter[tuple[str, str]] = Counter()
        self._cache: Path | None = None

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
                # A small σ for everyone hangs little on the results, and a fuller batch plays faster.
                size = max(round_size(self.scores, len(self.players)), len(self.players) if sigma else 0)
                count = min(size, (goal - self.played) // 2)
                pairs = choose_pairs(self.scores, count, list(self.players), 0 if sigma else FOCUS)
                self._play_round(list(self._pairings(pairs, executor, seed)), executor, progress)
        return self

    def leaderboard(self) -> Leaderboard:
        return rate(self.scores)

    def largest_sigma(self) -> float:
        """Among the players that can play."""
        return max(each.sigma for each in self.leaderboard() if each.name in self.players)

    def to_json(self) -> dict[str, Any]:
        """What `rank --json` prints."""
        board = self.leaderboard()
        (payoffs, weights), worst = best_payoffs(self.scores, board), worst_opponents(self.scores)
        score, games = payoffs.matrix()
        nash = dict(zip(payoffs.names, weights.tolist(), strict=True))
        return {
            "engine": board.engine,
            "anchor": board.anchor,
            "games": board.games,
            "played": self.played,
            "failed": len(self.errors),
            "groups": board.groups,
            "players": [
                {
                    **asdict(each),
                    "rating": each.rating,
                    "nash": nash.get(each.name),
                    "worst_opponent": asdict(worst[each.name]) if each.name in worst else None,
                }
                for each in board
            ],
            "payoffs": {
                "players": payoffs.names,
                "score": [[None if np.isnan(cell) else cell for cell in row] for row in score.tolist()],
                "games": games.tolist(),
            },
            "notes": self.notes,
        }

    def write_csv(self, path: Path) -> None:
        """The leaderboard, for a spreadsheet."""
        rows = []
        for place, each in enumerate(self.to_json()["players"], 1):
            worst = each["worst_opponent"] or {}
            cells = {
                **each,
                "rank": place,
                "worst_opponent": worst.get("name"),
                "worst_score": worst.get("score"),
            }
            rows.append(
                [round(cells[key], 4) if isinstance(cells[key], float) else cells[key] for key in _CSV]
            )
        write_csv(path, _CSV, rows)

    def _read_cache(self, executor: Executor) -> None:
        fingerprint = executor.fingerprint()
        path = kept_games(executor.config, fingerprint)
        if self._cache == path:
            return
        if self._cache is not None:
            raise InputError("a ranking cannot go on with another engine, config or version")
        kept = Scores.of([], engine=executor.config.engine)
        if path.is_file() and path.stat().st_size:
            with GameLog(path) as log:
                kept, self._meetings = log.scores(executor.config.engine, by="key"), log.meetings()
        names = {player.key: name for name, player in self.players.items() if player.key}
        self.scores, self._cache = Scores.join([self.scores, kept.renamed(names)]), path
        if not all(same_versions(each, fingerprint) for each in self._entrants.fingerprints):
            self.notes.append("A season's games were played with another version of the engine or commander.")
        if unkept := [name for name, player in self.players.items() if not player.key]:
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
        rows = [
            (*game.pairing.names, score)
            for game in games
            if (score := game.result.outcomes[0].score) is not None
        ]
        self.scores = Scores.join([self.scores, Scores.of(rows)])
        keyed = [game for game in games if all(player.key for player in game.pairing.players)]
        if keyed and self._cache:
            self._cache.parent.mkdir(parents=True, exist_ok=True)
            with GameLog(self._cache, write=True) as log:
                log.add(keyed, "evaluation", executor.config, executor.fingerprint())
