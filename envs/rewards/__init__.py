"""Rewards: +1 for a win and −1 for a loss, plus optional potential-based shaping."""

from .reward import Reward, Standing
from .shaping import Shaping

__all__ = ["Reward", "Shaping", "Standing"]
