"""Scripts that evolve against a learner: its own training games search for what beats it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...agents.player import Player
from ...agents.rollouts.rollout import TrainingGame
from ...agents.scripts import FAMILIES, Script
from ...bridge.arrays import Array
from ...envs.rewards.shaping import COMPONENTS
from .cross_entropy import refit

EVOLVING = "evolving:"
VARIED = f"{EVOLVING}variants"
"""The name under which the games of all variants are counted. A lineage's own name stands for its centre."""
VARIANTS, ELITE, GAMES = 128, 32, 256
"""A generation has VARIANTS variants. After GAMES games, the best ELITE of them define the next."""
FIRST_SPREAD = 0.12
"""The first spread, as a share of each range. At 0.2, variants win only 2% against a strong learner."""
CENTRE_SHARE = 0.3
"""The share of a lineage's games that its centre plays. The centre is stronger than its variants."""
MARGIN = 0.25
"""The weight of the trade of losses beside the score. It tells apart variants that all lose."""
_TRADE = COMPONENTS.index("trade")


class Lineage:
    """One script's descendants, by the cross-entropy method. A generation's member 0 is its centre."""

    def __init__(self, ancestor: Script, seed: tuple[int, ...]) -> None:
        self.spec, self._family, self._seed = ancestor.spec, FAMILIES[ancestor.spec], seed
        centre = self._family.point(ancestor.all_numbers)
        self._distributions = {0: np.stack((centre, np.full_like(centre, FIRST_SPREAD)))}
        """The centre and the spread of this generation, and of any earlier one that may still be playing."""
        self._games: list[tuple[int, float, float]] = []
        """For each game of this generation's variants: the variant, its score and its margin."""

    @property
    def generation(self) -> int:
        return max(self._distributions)

    def scripts(self, generation: int) -> list[Script]:
        return [
            Script(spec=self.spec, numbers=self._family.numbers(each)) for each in self._points(generation)
        ]

    def count(self, generation: int, member: int, score: float, margin: float) -> None:
        if member and generation == self.generation:
            self._games.append((member, score, margin))

    def advance(self) -> None:
        """Begin the next generation if it is due. A lineage that beats the learner keeps its distribution."""
        if len(self._games) < GAMES:
            return
        members, scores, margins = np.array(self._games).T
        (centre, spread), fitness = self._distributions[self.generation], scores + MARGIN * margins
        if scores.mean() <= 0.5:
            lead = np.bincount(members.astype(np.int64), fitness - fitness.mean())
            played = np.unique(members).astype(np.int64)
            elite = played[np.argsort(-lead[played], kind="stable")[:ELITE]]
            centre, spread = refit(centre, spread, self._points(self.generation)[elite])
        self._distributions[self.generation + 1], self._games = np.stack((centre, spread)), []

    def state(self, playing: Iterable[int]) -> dict[str, Any]:
        """As JSON values, with only those earlier generations that are `playing`."""
        kept = sorted({self.generation, *playing})
        return {"games": self._games, "distributions": [[n, self._distributions[n].tolist()] for n in kept]}

    def restore(self, state: Mapping[str, Any]) -> None:
        self._distributions = {number: np.array(values) for number, values in state["distributions"]}
        self._games = list(map(tuple, state["games"]))

    def _points(self, generation: int) -> Array:
        centre, spread = self._distributions[generation]
        rng = np.random.default_rng((*self._seed, generation))
        return np.vstack((centre, rng.normal(centre, spread, (VARIANTS, len(centre)))))


class Evolution:
    """A learner's lineages. Their members are named `LINEAGE#GENERATION#MEMBER`."""

    def __init__(self, ancestors: Mapping[str, Script], seed: tuple[int, ...]) -> None:
        self.lineages = {
            name: Lineage(script, (*seed, index)) for index, (name, script) in enumerate(ancestors.items())
        }
        self._players: dict[str, Player] = {}

    def join(self, probabilities: Mapping[str, float], share: float) -> dict[str, float]:
        """One round's `probabilities`, with `share` split evenly among the lineages' newest generations."""
        if not self.lineages:
            return dict(probabilities)
        rest, each = (1 - share) / sum(probabilities.values()), share / len(self.lineages)
        joined = {name: rest * probability for name, probability in probabilities.items()}
        parts = (CENTRE_SHARE, *[(1 - CENTRE_SHARE) / VARIANTS] * VARIANTS)
        for name, lineage in self.lineages.items():
            lineage.advance()
            joined |= {_name(name, lineage.generation, at): each * part for at, part in enumerate(parts)}
        return joined

    def players(self, names: Iterable[str]) -> dict[str, Player]:
        """Those among the `names` that are members of a lineage."""
        members, known = {name: _parts(name) for name in names if name.startswith(EVOLVING)}, self._players
        for name, (lineage, generation, _) in members.items():
            if name not in known:
                for at, script in enumerate(self.lineages[lineage].scripts(generation)):
                    member = _name(lineage, generation, at)
                    known[member] = script.player(member)
        self._players = {name: known[name] for name in members}
        return dict(self._players)

    def count(self, game: TrainingGame) -> TrainingGame:
        """Count a game for its lineage, and return it under an opponent's name that all generations share."""
        if not game.opponent.startswith(EVOLVING):
            return game
        lineage, generation, member = _parts(game.opponent)
        if game.outcome.score is not None:
            margin = -float(np.tanh(game.components[_TRADE]))
            self.lineages[lineage].count(generation, member, 1 - game.outcome.score, margin)
        return replace(game, opponent=VARIED if member else lineage)

    def state(self, opponents: Iterable[str]) -> dict[str, Any]:
        """JSON values for each lineage. `opponents` are those of the games under way."""
        members = [_parts(name) for name in opponents if name.startswith(EVOLVING)]
        return {
            name: lineage.state(generation for of, generation, _ in members if of == name)
            for name, lineage in self.lineages.items()
        }

    def restore(self, state: Mapping[str, Any]) -> None:
        for name, lineage in self.lineages.items():
            lineage.restore(state[name])


def _name(lineage: str, generation: int, member: int) -> str:
    return f"{lineage}#{generation}#{member}"


def _parts(name: str) -> tuple[str, int, int]:
    lineage, generation, member = name.split("#")
    return lineage, int(generation), int(member)
