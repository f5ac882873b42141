"""The adapters for Stable-Baselines3."""

from .adapters.sb3 import MaskableVecEnv, SB3Policy

__all__ = ["MaskableVecEnv", "SB3Policy"]
