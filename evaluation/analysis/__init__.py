"""Why a player loses: its score by factor, findings, and how its games were decided."""

from .analysis import Analysis
from .findings import Finding

__all__ = ["Analysis", "Finding"]
