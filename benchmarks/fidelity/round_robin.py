"""Do strategies rank the same way? The six fighting bots play each other on the tuning maps."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import spearmanr

from openra_league.agents.bots import BOTS_VERSION
from openra_league.agents.player import Player
from openra_league.agents.scripted.strategies import STRATEGIES
from openra_league.bridge.arrays import Array
from openra_league.bridge.engine import EngineName
from openra_league.bridge.maps import TUNING_MAPS
from openra_league.envs.config import EnvConfig
from openra_league.envs.v0.spec import SPEC
from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.matches.terms import Terms

from .record import in_order, kept

NAMES = tuple(STRATEGIES)
PAIRS = tuple(combinations(NAMES, 2))
Meeting = tuple[str, str, int]
"""Two bots, and the number of a game in their match."""


def play(engine: EngineName, workers: int, meetings: Sequence[Meeting]) -> Iterator[tuple[int, Any]]:
    config = EnvConfig(engine=engine, maps=TUNING_MAPS)
    pairings = (
        Terms(seed=PAIRS.index((a, b))).pairing(number, Player.bot(a), Player.bot(b), config)
        for a, b, number in meetings
    )
    with LocalExecutor(config, workers) as executor:
        for index, played in executor.play(pairings):
            result, seat = played.result, meetings[index][2] % 2
            if result.error:
                raise SystemExit(f"{meetings[index]} failed: {result.error}")
            measures = result.measures[seat], result.measures[1 - seat]
            yield index, {"score": result.outcomes[seat].score, "ticks": result.ticks, "measures": measures}


def results(games: int, workers: int) -> tuple[list[Any], list[Any]]:
    """On OpenRA and on the simulator: the first game of every pair, then the second, and so on."""
    meetings = [(a, b, number) for number in range(games) for a, b in PAIRS]
    version = f"{SPEC.label} {BOTS_VERSION}"
    real = kept("round-robin", version, meetings, partial(play, "openra", workers))
    return real, in_order(play("sim", workers, meetings))


def mean_by_pair(games: Sequence[Any], key: str) -> Array:
    means: Array = np.reshape([game[key] for game in games], (-1, len(PAIRS))).mean(axis=0)
    return means


def standings(scores: Array) -> Array:
    """Each bot's mean score against the others."""
    totals = np.zeros(len(NAMES))
    for (a, b), score in zip(PAIRS, scores, strict=True):
        totals[[NAMES.index(a), NAMES.index(b)]] += score, 1 - score
    return totals / (len(NAMES) - 1)


def study(games: int, workers: int) -> tuple[Array, Array]:
    """Prints the comparison, and returns each pair's score on OpenRA and on the simulator."""
    both = results(games, workers)
    real, sim = (mean_by_pair(each, "score") for each in both)
    lengths = [mean_by_pair(each, "ticks") for each in both]
    print(f"\nRound robin, {games} games a pair   OpenRA   sim     ticks: OpenRA     sim")
    for (a, b), *row in zip(PAIRS, real, sim, *lengths, strict=True):
        print(f"{a + ' v ' + b:30}{row[0]:8.2f}{row[1]:6.2f}{row[2]:18.0f}{row[3]:8.0f}")
    for name, *row in zip(NAMES, standings(real), standings(sim), strict=True):
        print(f"{name:30}{row[0]:8.2f}{row[1]:6.2f}")
    print(f"mean difference in pair scores: {np.abs(real - sim).mean():.3f}")
    print(f"rank correlation of the bots: {spearmanr(standings(real), standings(sim)).statistic:.2f}")
    print(f"rank correlation of the pair scores: {spearmanr(real, sim).statistic:.2f}")
    return real, sim
