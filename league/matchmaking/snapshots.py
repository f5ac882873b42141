"""When a learner has earned a snapshot."""

from ...evaluation.ratings.payoffs import Payoffs
from ..recipes.recipe import LeagueSettings, Role
from .matchmaker import Pool


def snapshot_due(role: Role, steps: int, pool: Pool, payoffs: Payoffs, settings: LeagueSettings) -> bool:
    """Whether a learner that has taken `steps` since its last snapshot gets a new one."""
    if steps >= settings.snapshot_steps:
        return True
    rivals = [pool.target] if role == "main_exploiter" else pool.opponents
    strong = bool(rivals) and payoffs.scores(pool.learner, rivals).min() >= settings.snapshot_score
    return strong and steps >= max(settings.snapshot_min_steps, 1)
