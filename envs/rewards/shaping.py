"""The built-in potentials, and how a potential becomes a reward."""

import numpy as np
from pydantic import Field

from ...bridge.arrays import Array, Record
from ...bridge.kernels import helper
from ..settings import Settings
from .reward import Standing

CREDITS = 10_000
"""Potentials that are money count in units of this."""
_START, _DOUBT = 0.7, 1.0
"""In units of CREDITS: the assets that a side starts with, and a term that damps a lead over a poor side."""


class Shaping(Settings):
    """The weight of each potential in Φ. A step's reward gains `discount · Φ(next) − Φ(now)`."""

    gross_production: float = 0.0
    """The cost of everything produced so far."""
    net_asset_change: float = 0.0
    """Cash, living actors and what the queues have drawn, less the same at the start."""
    army_value_alive: float = 0.0
    trade: float = 0.0
    """Value killed less value lost."""
    goal: float = 0.0
    """Goal completion, from 0 to 1."""
    lead: float = Field(0.0, exclude_if=lambda weight: not weight)
    """The weight of the function `lead`. It uses both seats' potentials, so no seat's `info` shows it."""
    discount: float = Field(1.0, gt=0, le=1)
    keep_at_end: bool = False
    """Φ keeps its value when a game ends, instead of falling to 0.

    Without this, and with `discount` at the learner's γ, shaping leaves the best policy as it is. A critic
    then soon learns to cancel it, though, and the win alone is left to learn from.
    """

    def weights(self) -> Array:
        return np.array([getattr(self, name) for name in COMPONENTS], np.float32)

    def potential(self, standing: Standing) -> Array:
        return self.weigh(standing.potentials)

    def weigh(self, potentials: Array) -> Array:
        """Φ as […, seat], from […, seat, COMPONENTS]."""
        potential: Array = potentials @ self.weights()
        return potential + np.float32(self.lead) * lead(potentials) if self.lead else potential


COMPONENTS = tuple(name for name in Shaping.model_fields if name not in ("lead", "discount", "keep_at_end"))
POTENTIALS = np.dtype([(name, "f4") for name in COMPONENTS])


@helper
def write_potentials(
    potentials: Record, frame: Record, survey: Record, first_assets: int, goal: float
) -> None:
    potentials.gross_production = frame.totals.produced / CREDITS
    potentials.net_asset_change = (survey.assets - first_assets) / CREDITS
    potentials.army_value_alive = survey.army_value / CREDITS
    potentials.trade = (frame.totals.killed - frame.totals.lost) / CREDITS
    potentials.goal = goal


def lead(potentials: Array) -> Array:
    """(a − b) / (a + b + 1), of a seat's assets and the other's. An army counts twice. Returns […, seat].

    What one seat gains the other loses, and it stays within ±1. So two players cannot earn from a long game.
    """
    named = dict(zip(COMPONENTS, np.moveaxis(potentials, -1, 0), strict=True))
    own = np.maximum(_START + named["net_asset_change"] + named["army_value_alive"], 0)
    share: Array = (own - own[..., ::-1]) / (own + own[..., ::-1] + _DOUBT)
    return share


def shaping_reward(before: Array, after: Array, cleared: Array, discount: float) -> Array:
    """F = γ·Φ′ − Φ, with Φ′ = 0 where `cleared`. If that is at a game's end, its discounted sum of F is −Φ₀.

    `before` and `after` are Φ, [games, seats]; `cleared` is [games].
    """
    reward: Array = discount * np.where(cleared[:, None], 0, after) - before
    return reward
