"""A season's rating against what the season had used by then, in steps or in minutes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...evaluation.ratings.skill import Floats
from .findings import Findings
from .training import progress

Unit = Literal["steps", "minutes"]


@dataclass(frozen=True, eq=False)
class Trajectory:
    """The first main agent's starting point and snapshots, oldest first."""

    used: Floats
    mu: Floats
    sigma: Floats
    head_start: bool
    """The first point is a clone or an import, and not random weights."""

    def at(self, used: float) -> tuple[float, float, float]:
        """The interpolated μ and σ, and how far that μ is from the μ of the nearest snapshot."""
        mu, sigma = (float(np.interp(used, self.used, each)) for each in (self.mu, self.sigma))
        return mu, sigma, abs(mu - float(self.mu[np.abs(self.used - used).argmin()]))


def trajectory(found: Findings, unit: Unit) -> Trajectory | None:
    """None until a trained snapshot is rated. All learners count towards `used`, as does a first season."""
    points = progress(found, found.main)
    rounds = found.rounds.get(found.main, [])
    logged = [each.steps for each in rounds]
    if unit == "minutes":  # only the metrics tell when a snapshot was saved
        points = [(steps, rating) for steps, rating in points if steps <= max(logged, default=-1)]
    if not any(steps for steps, _ in points):
        return None
    steps, mu, sigma = np.array([(steps, each.mu, each.sigma) for steps, each in points]).T
    if unit == "minutes":
        used = _interpolated(steps, logged, [each.seconds / 60 for each in rounds])
    else:
        used = steps + _interpolated(
            steps, logged, [found.steps_by(each.round) - each.steps for each in rounds]
        )
    head_start = found.origins[points[0][1].name].kind in ("cloned", "imported")
    if found.first is None:
        return Trajectory(used, mu, sigma, head_start)
    used += found.first.minutes if unit == "minutes" else found.first.steps
    if (first := trajectory(found.first, unit)) is None:
        return Trajectory(used, mu, sigma, head_start)
    used, mu, sigma = np.concatenate([(first.used, first.mu, first.sigma), (used, mu, sigma)], axis=1)
    return Trajectory(used, mu, sigma, first.head_start)


def _interpolated(steps: Floats, logged: list[int], values: list[float]) -> Floats:
    """The values start from 0, unless a warm start logged a round of no steps."""
    start = [] if 0 in logged else [0]
    result: Floats = np.interp(steps, start + logged, [*start, *values])
    return result
