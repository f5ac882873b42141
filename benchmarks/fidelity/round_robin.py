"""Do strategies rank the same way? Six bots play each other on the tuning maps."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from openra_league.agents.bots import BOTS, bot_version
from openra_league.agents.player import Player
from openra_league.agents.scripted.v1 import presets
from openra_league.bridge.arrays import Array
from openra_league.bridge.engine import EngineName
from openra_league.bridge.maps import TUNING_MAPS
from openra_league.envs.config import EnvConfig
from openra_league.envs.results import Outcome
from openra_league.envs.spec import spec_of
from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.matches.terms import Terms

from .record import in_order, kept

FIELD = (*presets.STRATEGIES, "bunker", "tycoon")
SIM_GAMES = 120
"""Of each pair. They are cheap, and leave little noise but OpenRA's."""
Meeting = tuple[str, str, int, int]
"""Two bots, the seed of their match, and the number of a game in it."""


def play(engine: EngineName, workers: int, meetings: Sequence[Meeting]) -> Iterator[tuple[int, Any]]:
    config = EnvConfig(engine=engine, maps=TUNING_MAPS)
    pairings = (
        Terms(seed=seed).pairing(number, Player.bot(a), Player.bot(b), config)
        for a, b, seed, number in meetings
    )
    with LocalExecutor(config, workers) as executor:
        for index, played in executor.play(pairings):
            result, seat = played.result, meetings[index][3] % 2
            if result.error:
                raise SystemExit(f"{meetings[index]} failed: {result.error}")
            outcome, measures = result.outcomes[seat], (result.measures[seat], result.measures[1 - seat])
            game = {"score": outcome.score, "timeout": outcome == Outcome.TIMEOUT, "ticks": result.ticks}
            yield index, {**game, "measures": measures}


def _meetings(pairs: Sequence[tuple[str, str]], games: int) -> list[Meeting]:
    """The first game of every pair, then the second, and so on."""
    return [(a, b, seed, number) for number in range(games) for seed, (a, b) in enumerate(pairs)]


def _by_pair(games: Sequence[Any], key: str, pairs: int) -> Array:
    """[game, pair]."""
    return np.reshape([game[key] for game in games], (-1, pairs))


def _standings(names: Sequence[str], scores: Array) -> Array:
    """Each bot's mean score against the others."""
    totals = np.zeros(len(names))
    for pair, score in zip(combinations(range(len(names)), 2), scores, strict=True):
        totals[list(pair)] += score, 1 - score
    return totals / (len(names) - 1)


def _noise(scores: Array, games: int) -> str:
    """The differences that so few games would show if OpenRA were the simulator."""
    drawn = np.random.default_rng(0).choice(scores, (1000, games))
    gaps = np.abs(drawn.mean(axis=1) - scores.mean(axis=0))
    return f"{gaps.mean():.3f} on average, {gaps.max(axis=1).mean():.2f} at worst"


def study(names: Sequence[str], games: int, workers: int) -> tuple[Array, Array]:
    """Prints the comparison, and returns each pair's score on OpenRA and on the simulator."""
    pairs = list(combinations(names, 2))
    version = f"{sorted({spec_of(BOTS[name]).label for name in names})} {list(map(bot_version, names))}"
    both = (
        kept("round-robin", version, _meetings(pairs, games), partial(play, "openra", workers)),
        in_order(play("sim", workers, _meetings(pairs, max(games, SIM_GAMES)))),
    )
    real, sim = (_by_pair(each, "score", len(pairs)).mean(axis=0) for each in both)
    lengths = [_by_pair(each, "ticks", len(pairs)).mean(axis=0) for each in both]
    print(f"\nRound robin, {games} games a pair   OpenRA   sim     ticks: OpenRA     sim")
    for (a, b), *row in zip(pairs, real, sim, *lengths, strict=True):
        print(f"{a + ' v ' + b:30}{row[0]:8.2f}{row[1]:6.2f}{row[2]:18.0f}{row[3]:8.0f}")
    standings = _standings(names, real), _standings(names, sim)
    for name, *row in zip(names, *standings, strict=True):
        print(f"{name:30}{row[0]:8.2f}{row[1]:6.2f}")
    gaps = np.abs(real - sim)
    print(f"pair scores differ by {gaps.mean():.3f} on average, {gaps.max():.2f} at worst")
    print(f"by chance alone they would differ by {_noise(_by_pair(both[1], 'score', len(pairs)), games)}")
    print(f"rank correlation of the bots: {spearmanr(*standings).statistic:.2f}")
    print(f"rank correlation of the pair scores: {spearmanr(real, sim).statistic:.2f}")
    limits = [np.mean([game["timeout"] for game in each]) for each in both]
    print(f"games that reach the time limit: OpenRA {limits[0]:.1%}, sim {limits[1]:.1%}")
    rejected = np.mean([seat["orders_rejected"] for game in both[0] for seat in game["measures"]])
    print(f"orders that OpenRA rejects, as a mean over games: {rejected:.2%}")
    return real, sim
