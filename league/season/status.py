"""How a running season reports on itself, and how much of its budget it has used."""

import math
import time
from dataclasses import dataclass, field

from ...evaluation.ratings.leaderboard import Leaderboard
from ..files.folder import Round
from ..recipes.recipe import Recipe

__all__ = ["Observer", "Status"]


@dataclass(frozen=True)
class Status:
    doing: str
    round: int
    steps: int
    seconds: float
    progress: float
    """From 0 to 1."""
    speed: float | None
    """Learner steps a second, since this process began to train."""
    seconds_left: float | None
    scores: dict[str, float] = field(default_factory=dict)
    """The first main agent's recent training scores against the roster."""


class Observer:
    """Receives a season's progress. Subclass it to show that; this class does nothing."""

    def progress(self, status: Status) -> None:
        """Called often."""

    def round_saved(self, status: Status) -> None:
        """From here on, an interruption loses nothing that came before."""

    def round_logged(self, entry: Round) -> None:
        """One learner's metrics of a round, with its snapshot's rating. A resumed season repeats none."""

    def leaderboard(self, board: Leaderboard) -> None:
        """New games were rated."""

    def note(self, text: str) -> None:
        """Something that the user should know."""


class Budget:
    def __init__(self, recipe: Recipe, seconds: float, steps: int) -> None:
        self._recipe, self._began = recipe, time.monotonic() - seconds
        self._settled = steps
        self._shares: list[Share] = []
        self.reserve = 0.0
        """Seconds to leave for the closing evaluation."""
        self._trained_since: tuple[float, int] | None = None

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._began

    @property
    def steps(self) -> int:
        return self._settled + sum(share.steps for share in self._shares)

    @property
    def steps_left(self) -> int | None:
        return None if self._recipe.steps is None else max(self._recipe.steps - self.steps, 0)

    @property
    def progress(self) -> float:
        return self.progress_at(self.steps)

    def progress_at(self, steps: float) -> float:
        """The share of the training that is done after `steps`. A budget in steps ignores the clock."""
        if self._recipe.minutes is None:
            return min(steps / self._recipe.steps, 1.0) if self._recipe.steps else 1.0
        total = 60 * self._recipe.minutes
        return min(self.seconds / max(total - self.reserve, 0.8 * total), 1.0)

    def begin_round(self) -> dict[str, "Share"]:
        """Each learner's part of what is left, in proportion to its updates."""
        self._trained_since = self._trained_since or (self.seconds, self.steps)
        self._settled, self._shares = self.steps, []
        updates = {name: learner.updates for name, learner in self._recipe.learners.items()}
        shares = {name: Share(self, count / sum(updates.values())) for name, count in updates.items()}
        self._shares = list(shares.values())
        return shares

    def status(self, doing: str, round: int, scores: dict[str, float]) -> Status:
        speed = left = None
        if self._trained_since and self.steps > self._trained_since[1]:
            speed = (self.steps - self._trained_since[1]) / (self.seconds - self._trained_since[0])
            left = (self.steps_left or 0) / speed
        if self._recipe.minutes is not None:
            left = max(60 * self._recipe.minutes - self.seconds, 0)
        return Status(doing, round, self.steps, self.seconds, self.progress, speed, left, scores)


class Share:
    """One learner's view of the budget during a round. It ignores the others, which may train meanwhile."""

    def __init__(self, budget: Budget, weight: float) -> None:
        self._budget, self._weight, self._start = budget, weight, budget.steps
        self._allowance = math.inf if budget.steps_left is None else budget.steps_left * weight
        self.steps = 0

    @property
    def steps_left(self) -> float:
        return self._allowance - self.steps

    @property
    def progress(self) -> float:
        return (
            1.0 if self.steps_left <= 0 else self._budget.progress_at(self._start + self.steps / self._weight)
        )
