"""How far the games show a field to spread, and so how firmly the prior may hold it together.

TrueSkill's prior ties every player to one common mean. Along a chain, where players meet only their
neighbours, these ties add up while the games do not, and the chain is flattened. So a share of each player's
tie is moved from the common mean to its close opponents. A perfect record then stays near those that it beat,
where a prior that was merely wider would let it run off.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.special import log_ndtr

from .scores import Tally

Floats = NDArray[np.float64]

LOOSEST = 1e-8
"""The smallest share that the common mean keeps."""
_NEAR = 0.1
"""A field is a chain if the mean squared gap between opponents is below this share of that between all."""
_WIDE = 2.0
"""The usual prior does not fit a field whose standard deviation is more than this many times σ₀."""
_GAIN, _GAMES = (5, 15), (5, 10)
"""Belief in a wide field rises from 0 to 1 over these ranges of log-likelihood gain and games a pairing."""


class Field:
    """The players of a tally, and who met whom."""

    def __init__(self, tally: Tally, players: int) -> None:
        self._tally, self._players = tally, players
        links = coo_array((tally.count, (tally.winner, tally.loser)), shape=(players, players))
        self.group: NDArray[np.int32] = connected_components(links, directed=False)[1]
        """Each player's group. A chain of games links the players of a group."""
        self._sizes = np.bincount(self.group)
        self._low = np.minimum(tally.winner, tally.loser)
        codes = self._low * players + np.maximum(tally.winner, tally.loser)
        self._pairing = np.unique(codes, return_inverse=True)[1]

    def centred(self, values: Floats) -> Floats:
        """Each player's value, less the mean of its group."""
        centred: Floats = values - (np.bincount(self.group, values) / self._sizes)[self.group]
        return centred

    def variance(self, mean: Floats) -> Floats:
        """The variance of the skills in each group."""
        variance: Floats = np.bincount(self.group, self.centred(mean) ** 2) / self._sizes
        return variance

    def ties(self, mean: Floats, sigma: float) -> Floats:
        """The precision with which each row ties its players, mostly those whose games are contested.

        Two players alone are tied to each other as firmly as the usual prior, of σ₀ = `sigma`, ties them.
        """
        tally, pairing = self._tally, self._pairing
        points = tally.count * np.where(tally.drawn, 0.5, tally.winner == self._low)
        score = (np.bincount(pairing, points) / np.bincount(pairing, tally.count))[pairing]
        far = 1 + ((mean[tally.winner] - mean[tally.loser]) / sigma) ** 4
        return self._shares(tally.count * (score * (1 - score) + 1e-6) / far) / (4 * sigma**2)

    def common_share(self, tied: Floats, free: Floats, sigma: float, noise: float) -> Floats:
        """For each player, the share of its tie that the common mean keeps: 1 in an ordinary table.

        `tied` and `free` are the skills with all of that tie and with none. `sigma` is σ₀, and `noise` the
        variance of a game.
        """
        tally, variance = self._tally, np.maximum(self.variance(free), 1e-9)
        gaps = self._shares(tally.count.astype(np.float64)) * (free[tally.winner] - free[tally.loser]) ** 2
        between_opponents = self._by_group(gaps) / self._sizes + 1e-9
        room = np.minimum(between_opponents / (2 * variance) / _NEAR, (_WIDE * sigma) ** 2 / variance)

        # Scattered single games look like a chain by chance, and are always fitted a little better if free.
        gain = self._log_likelihood(free, noise) - self._log_likelihood(tied, noise) - 0.2 * self._sizes
        pairings = self._by_group(1 / np.bincount(self._pairing)[self._pairing])
        games = self._by_group(tally.count.astype(np.float64)) / np.maximum(pairings, 1)
        belief = np.maximum(np.interp(gain, _GAIN, (0, 1)), np.interp(games, _GAMES, (0, 1)))
        share: Floats = (np.clip(room**3, LOOSEST, 1) ** belief)[self.group]
        return share

    def _log_likelihood(self, mean: Floats, noise: float) -> Floats:
        """The log-likelihood of each group's games, with a draw as half a win and half a loss."""
        tally = self._tally
        lead, lost = (mean[tally.winner] - mean[tally.loser]) / noise**0.5, tally.drawn / 2
        return self._by_group(tally.count * ((1 - lost) * log_ndtr(lead) + lost * log_ndtr(-lead)))

    def _by_group(self, rows: Floats) -> Floats:
        return np.asarray(np.bincount(self.group[self._tally.winner], rows, len(self._sizes)), np.float64)

    def _shares(self, weight: Floats) -> Floats:
        """Each player divides 1 among its rows, by weight."""
        winner, loser = self._tally.winner, self._tally.loser
        total = np.bincount(winner, weight, self._players) + np.bincount(loser, weight, self._players)
        shares: Floats = weight / total[winner] + weight / total[loser]
        return shares
