"""The adapters for Stable-Baselines3."""

from .adapters.sb3_envs import MaskableVecEnv
from .adapters.sb3_policy import SB3Policy

__all__ = ["MaskableVecEnv", "SB3Policy"]
