"""Ratings of a set of games, best first."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .prior import Field
from .scores import Scores
from .skill import MU, posterior

ANCHOR = "bot:balanced"
ENGINE_TITLES = {"sim": "the simulator", "openra": "OpenRA"}


@dataclass(frozen=True)
class Rating:
    name: str
    mu: float
    sigma: float
    games: int
    group: int
    """Players are comparable only within a group, whom a chain of games links. 1 is the main group."""

    @property
    def rating(self) -> float:
        """μ − 3σ: a skill that the player almost surely has."""
        return self.mu - 3 * self.sigma


@dataclass(frozen=True)
class Leaderboard:
    players: tuple[Rating, ...]
    """By falling `rating`."""
    games: int
    engine: str | None
    anchor: str | None
    """The player whose μ is fixed at 25, if it took part."""

    def __iter__(self) -> Iterator[Rating]:
        return iter(self.players)

    def __len__(self) -> int:
        return len(self.players)

    def __getitem__(self, name: str) -> Rating:
        return {player.name: player for player in self.players}[name]

    @property
    def groups(self) -> int:
        return max((player.group for player in self.players), default=0)

    def caption(self) -> str:
        """Where the ratings come from, and how far they can be compared."""
        where = f" on {ENGINE_TITLES.get(self.engine, self.engine)}" if self.engine else ""
        scale = f"anchored at μ = {MU:g} for {self.anchor}" if self.anchor else f"not anchored on {ANCHOR}"
        text = f"TrueSkill from {self.games:,} game{'s' * (self.games != 1)}{where}, {scale}."
        if self.groups > 1:
            text += f" {self.groups} groups never met: ratings compare only within a group."
        return text


def rate(scores: Scores, anchor: str = ANCHOR) -> Leaderboard:
    """Converged TrueSkill, shifted so that `anchor` has μ = 25. The order of the games does not matter."""
    players, tally = len(scores.names), scores.tally()
    mu, sigma = posterior(tally, players)
    games = np.bincount(tally.winner, tally.count, players) + np.bincount(tally.loser, tally.count, players)
    component = Field(tally, players).group

    # The anchor's group comes first, then larger groups, then names in the order of the alphabet.
    sizes = np.bincount(component)
    anchored = anchor in scores.names and games[scores.names.index(anchor)] > 0
    if anchored:
        index = scores.names.index(anchor)
        mu[component == component[index]] += MU - mu[index]
        sizes[component[index]] = players + 1
    groups: dict[int, int] = {}
    for index in sorted(range(players), key=lambda each: (-sizes[component[each]], scores.names[each])):
        groups.setdefault(component[index], len(groups) + 1)

    ratings = [
        Rating(name, float(mu[index]), float(sigma[index]), int(games[index]), groups[component[index]])
        for index, name in enumerate(scores.names)
    ]
    ratings.sort(key=lambda each: (-round(each.rating, 4), each.name))
    return Leaderboard(tuple(ratings), int(tally.count.sum()), scores.engine, anchor if anchored else None)
