"""Games on the simulator, and how well the scores on one set of maps predict those on another."""

from collections.abc import Sequence
from itertools import combinations
from unittest.mock import patch

import numpy as np

from openra_league.agents.scripted.v1.presets import ALL
from openra_league.bridge.arrays import Array
from openra_league.bridge.maps import GameMap
from openra_league.bridge.sim import engine
from openra_league.bridge.sim.setup import prepare
from openra_league.envs.config import EnvConfig
from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.matches.terms import Terms
from openra_league.league import load_player

Pairs = Sequence[tuple[str, str]]
SCRIPTS = [(f"bot:{a}", f"bot:{b}") for a, b in combinations(ALL, 2)]
MIRRORS = [(f"bot:{name}", f"bot:{name}") for name in ALL]


def play(maps: Sequence[GameMap], pairs: Pairs, games: int, seed: int = 0, seat: int | None = None) -> Array:
    """The first player's scores, as [pair, map, game]. Each game has its own seed, and the seats alternate.

    The maps need not be any that the simulator knows by name.
    """
    grounds = {str(index): prepare(each) for index, each in enumerate(maps)}
    players = [(load_player(a), load_player(b)) for a, b in pairs]
    scores, config = np.zeros((len(pairs), len(maps), games)), EnvConfig()
    cells = list(np.ndindex(scores.shape))
    seats = [sum(cell) % 2 if seat is None else seat for cell in cells]
    pairings = (
        Terms(seed=seed * len(cells) + index, seat=seats[index]).pairing(
            0, *players[pair], config.model_copy(update={"maps": (str(place),)})
        )
        for index, (pair, place, _) in enumerate(cells)
    )
    with patch.object(engine, "_ground", grounds.__getitem__), LocalExecutor(config) as executor:
        for index, played in executor.play(pairings):
            scores[cells[index]] = played.result.outcomes[seats[index]].score
    return scores


def error(family: Array, real: Array) -> tuple[float, float]:
    """The root mean square difference of the pairs' scores: as measured, and beyond sampling noise.

    A family's maps are a sample of it. The real maps are the target itself, so only their games are noisy.
    """
    squared = np.mean((family.mean((1, 2)) - real.mean((1, 2))) ** 2)
    noise = family.mean(2).var(1, ddof=1).mean() / family.shape[1] + real.var(2, ddof=1).mean() / real[0].size
    return float(np.sqrt(squared)), float(np.sqrt(max(squared - noise, 0)))
