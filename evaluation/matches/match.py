"""A match: pairs of games between two players, seen from A's side."""

import math
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any, Self

import numpy as np

from ...agents.player import Player
from ...bridge.errors import EngineError, InputError
from ...envs.arena import by_seat
from ...envs.config import EnvConfig
from ...envs.faults import Forfeiting
from ...envs.measures import MEASURES
from ...envs.results import GameResult, Outcome
from ..analysis import Analysis
from ..intervals import CONFIDENCE, STOPPED_CONFIDENCE, Estimate, estimate_by_pairs
from ..logged import Logged
from ..outputs import check_output_folder
from ..replays import index_link, write_index, write_page
from ..versions import spec_name, versions_of
from .conduct import Conduct
from .executor import Executor, LocalExecutor, Played, check_players
from .rules import training_notes
from .sprt import PAIR_SCORES, Verdict
from .terms import Terms

COUNTS = dict(zip(("wins", "losses", "draws", "timeouts", "failed"), Outcome, strict=True))
_SPLITS = ("map", "faction", "seat")
_FORFEITS = {(True, False): "forfeit", (False, True): "opponent_forfeit", (True, True): "double_forfeit"}


@dataclass(frozen=True)
class MatchGame:
    index: int
    seat: int
    """The seat of player A."""
    result: GameResult

    @property
    def outcome(self) -> Outcome:
        return self.result.outcomes[self.seat]

    @property
    def forfeit(self) -> str | None:
        """Who forfeited, as `match --json` names it, or None if nobody did."""
        faults = self.result.forfeits
        return _FORFEITS.get((bool(faults[self.seat]), bool(faults[1 - self.seat])))

    @property
    def factions(self) -> list[str]:
        """The factions' names, by seat."""
        return [seat.faction.name.lower() for seat in self.result.game.seats]

    def to_json(self) -> dict[str, Any]:
        return {
            "index": self.index,
            "seed": self.result.game.seed,
            "map": self.result.game.map,
            "seat": self.seat,
            "factions": self.factions,
            "outcome": self.forfeit or self.outcome.value,
            "ticks": self.result.ticks,
            "digest": self.result.digest,
            **({"error": self.result.error} if self.result.error else {}),
        }


class Match:
    """`Match(a, b, games=200).play()` takes any of the Terms. If `play` is cut short, its games stay."""

    def __init__(self, a: Player, b: Player, **terms: object) -> None:
        self.a, self.b, self.terms = a, b, Terms.parse(terms)
        self.config = EnvConfig()
        self.timed = isinstance(a.policy, Forfeiting) or isinstance(b.policy, Forfeiting)
        """Whether `to_json` includes the move times."""
        self.fingerprint: dict[str, str] = {}
        self.verdict: Verdict | None = None
        self.pair_counts = [0] * len(PAIR_SCORES)
        """How many pairs had each of PAIR_SCORES, up to the first game that is still missing."""
        self._games: dict[int, MatchGame] = {}
        self._in_order = 0

    def play(
        self,
        executor: Executor | None = None,
        replays: Path | None = None,
        progress: Callable[["Match"], None] | None = None,
    ) -> Self:
        """Play the games that are still missing: on the local simulator, unless given an executor."""
        with ExitStack() as stack:
            executor = executor or stack.enter_context(LocalExecutor(self.config))
            check_players((self.a, self.b), executor.config)
            if self._games and executor.fingerprint() != self.fingerprint:
                raise InputError("a match cannot go on with another engine, config or version")
            self.config = executor.config.for_specs((self.a.spec, self.b.spec))
            self.fingerprint = dict(executor.fingerprint())
            wanted = [] if self.verdict else [i for i in range(self.terms.games) if i not in self._games]
            drawn = (self.terms.pairing(index, self.a, self.b, self.config) for index in wanted)
            pairings = (replace(pairing, record=bool(replays)) for pairing in drawn)
            if replays:
                check_output_folder(replays, "saving replays")
                replays.mkdir(parents=True, exist_ok=True)
                stack.callback(write_index, replays)
            # A replay waits for its turn, since the SPRT may yet discard its game.
            unsaved: dict[int, Played] = {}
            stack.callback(lambda: _save(unsaved, self._games, replays))
            for place, played in stack.enter_context(closing(executor.play(pairings))):
                unsaved[wanted[place]] = played
                self._add(wanted[place], played.result)
                _save(unsaved, range(self._in_order), replays)
                if progress:
                    progress(self)
                if self.verdict:
                    break
        if self.missing:
            raise EngineError(
                f"{self.missing} of {self.terms.games} games never came back from their workers"
            )
        return self

    def __len__(self) -> int:
        return len(self._games)

    @property
    def games(self) -> list[MatchGame]:
        """The games played so far, in the order in which they were drawn."""
        return [self._games[index] for index in sorted(self._games)]

    @property
    def missing(self) -> int:
        return 0 if self.verdict else self.terms.games - len(self._games)

    @property
    def outcomes(self) -> Counter[Outcome]:
        """A's outcomes in the games that nobody forfeited."""
        return Counter(game.outcome for game in self._games.values() if not game.forfeit)

    def conduct(self, side: int) -> Conduct:
        """The forfeits and move times of A (0) or B (1)."""
        conduct = Conduct()
        for game in self.games:
            conduct.add(game.result, game.seat ^ side)
        return conduct

    @property
    def complete(self) -> bool:
        """Whether every game was played, and none failed."""
        return not self.missing and not self.outcomes[Outcome.FAILED]

    @property
    def estimate(self) -> Estimate | None:
        """A's score and its interval; None before the first result."""
        scored = [game for game in self.games if game.outcome.score is not None]
        scores, pairs = [game.outcome.score for game in scored], [game.index // 2 for game in scored]
        confidence = STOPPED_CONFIDENCE if self.verdict else CONFIDENCE
        return estimate_by_pairs(np.array(scores), pairs, confidence) if scored else None

    def logged(self) -> list[Logged]:
        """The games, as a game log would give them."""
        return [Logged.of(game.result, by_seat(game.seat, self.a.name, self.b.name)) for game in self.games]

    def analysis(self, side: int = 0) -> Analysis:
        """Why A (0) or B (1) loses."""
        return Analysis((self.a, self.b)[side].name, self.logged(), [game.seat ^ side for game in self.games])

    def splits(self) -> dict[str, dict[str, Estimate]]:
        """A's score by map, by A's faction and by A's seat."""
        breakdowns = self.analysis().breakdowns
        return {factor: breakdowns[factor] for factor in _SPLITS}

    def measures(self, side: int) -> dict[str, float | None]:
        """MEASURES and `game_ticks` for A (0) or B (1), each averaged over the games that give it."""
        rows = [{"game_ticks": result.ticks, **result.measures[seat]} for result, seat in self._seats(side)]
        columns = {name: [row[name] for row in rows] for name in ("game_ticks", *MEASURES)}
        known = {name: [value for value in column if value is not None] for name, column in columns.items()}
        return {name: fmean(values) if values else None for name, values in known.items()}

    def action_mix(self, side: int) -> dict[str, float]:
        """Each action's share of the steps of A (0) or B (1). Empty for OpenRA's own bots."""
        player = (self.a, self.b)[side]
        counts = np.sum([result.actions[seat] for result, seat in self._seats(side)], axis=0)
        if player.stock_bot or not counts.any():
            return {}
        return dict(zip(player.spec.actions, (counts / counts.sum()).tolist(), strict=True))

    def to_json(self) -> dict[str, Any]:
        """What `match --json` prints."""
        counts, total, sprt = self.outcomes, self.estimate, self.terms.sprt
        a, b, analysis = self.conduct(0), self.conduct(1), self.analysis().to_json()
        versions = versions_of(self.fingerprint, (self.a, self.b))
        return {
            "a": self.a.name,
            "b": self.b.name,
            "specs": {"a": spec_name(self.a), "b": spec_name(self.b)},
            "engine": self.config.engine,
            "complete": self.complete,
            "games": len(self),
            **{name: counts[outcome] for name, outcome in COUNTS.items()},
            "forfeits": a.forfeits,
            "opponent_forfeits": a.opponent_forfeits,
            "missing": self.missing,
            "score": total and total.score,
            "interval": total and total.interval,
            "elo": total and total.elo,
            "elo_interval": total and [end if math.isfinite(end) else None for end in total.elo_interval],
            "pairs": self.pair_counts,
            "sprt": sprt
            and {"verdict": self.verdict, "llr": sprt.llr(self.pair_counts), "bounds": sprt.bounds},
            "splits": {factor: analysis["breakdowns"][factor] for factor in _SPLITS},
            **analysis,
            "measures": {"a": self.measures(0), "b": self.measures(1)},
            "action_mix": {"a": self.action_mix(0), "b": self.action_mix(1)},
            "conduct": {"a": a.to_json(self.timed), "b": b.to_json(self.timed)},
            "notes": training_notes((self.a, self.b), self.config),
            "terms": self.terms.model_dump(mode="json"),
            "config": self.config.model_dump(mode="json"),
            "versions": versions
            | {key: dict(zip("ab", versions[key], strict=True)) for key in ("commander", "spaces")},
            "results": [game.to_json() for game in self.games],
        }

    def _seats(self, side: int) -> Iterator[tuple[GameResult, int]]:
        whole = (game for game in self.games if game.outcome != Outcome.FAILED and not game.forfeit)
        return ((game.result, game.seat ^ side) for game in whole)

    def _add(self, index: int, result: GameResult) -> None:
        """The SPRT sees pairs in game order only, as short games end first and are no fair sample."""
        self._games[index] = MatchGame(index, self.terms.seat_of(index), result)
        while not self.verdict and {self._in_order, self._in_order + 1} <= self._games.keys():
            first, second = (self._games[self._in_order + each].outcome.score for each in range(2))
            self._in_order += 2
            if first is not None and second is not None:
                self.pair_counts[PAIR_SCORES.index((first + second) / 2)] += 1
                self.verdict = self.terms.sprt.verdict(self.pair_counts) if self.terms.sprt else None
        if self.verdict:
            self._games = {index: self._games[index] for index in range(self._in_order)}


def _save(unsaved: dict[int, Played], indices: Container[int], folder: Path | None) -> None:
    for index in [index for index in unsaved if index in indices]:
        played = unsaved.pop(index)
        if folder and played.replay:
            page = folder / f"game-{index + 1:04}-{played.result.digest[:8]}.html"
            write_page(played.replay, page, index_link(page))
            if played.replay.orarep:
                page.with_suffix(".orarep").write_bytes(played.replay.orarep)
