"""Who plays whom in training. These names are for users' own matchmakers."""

from ...agents.rollouts.rollout import SELF
from ...evaluation.ratings.payoffs import Payoffs
from .matchmaker import Matchmaker, Pool

__all__ = ["SELF", "Matchmaker", "Payoffs", "Pool"]
