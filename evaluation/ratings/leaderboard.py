"""Ratings of a set of games, best first."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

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
    """A chain of games links the players of a group, and only they are comparable. 1 is the main group."""
    spec: str | None = None
    """The name of the player's Spec. It is None for a stock bot, and for a player known only from a table."""

    @property
    def rating(self) -> float:
        """μ − 3σ: a skill that the player almost surely has."""
        return self.mu - 3 * self.sigma

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"rating": self.rating}


@dataclass(frozen=True)
class Leaderboard:
    players: tuple[Rating, ...]
    """The highest `rating` comes first."""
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

    @property
    def mixed(self) -> bool:
        """Whether the players play more than one Spec."""
        return len({player.spec for player in self.players} - {None}) > 1

    def caption(self) -> str:
        """Where the ratings come from, and how far they can be compared."""
        where = f" on {ENGINE_TITLES.get(self.engine, self.engine)}" if self.engine else ""
        scale = f"anchored at μ = {MU:g} for {self.anchor}" if self.anchor else f"not anchored on {ANCHOR}"
        text = f"TrueSkill from {self.games:,} game{'s' * (self.games != 1)}{where}, {scale}."
        if self.mixed:
            text += " Each player sees and acts through its own Spec."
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
        Rating(
            name,
            float(mu[at]),
            float(sigma[at]),
            int(games[at]),
            groups[component[at]],
            scores.specs.get(name),
        )
        for at, name in enumerate(scores.names)
    ]
    ratings.sort(key=lambda each: (-round(each.rating, 4), each.name))
    return Leaderboard(tuple(ratings), int(tally.count.sum()), scores.engine, anchor if anchored else None)
