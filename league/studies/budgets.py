"""Keeping the budgets of a study's arms equal when the study is resumed with another budget."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...bridge.errors import InputError
from ..files.folder import SeasonFolder, is_season
from ..recipes.recipe import Recipe
from ..season.state import load_state

_MOST_LISTED = 8


@dataclass(frozen=True)
class Budget:
    """An amount of seconds, if it is `timed`, or else of steps."""

    amount: float
    timed: bool

    @classmethod
    def given(cls, minutes: float | None, steps: int | None) -> "Budget":
        return cls(steps or 0, timed=False) if minutes is None else cls(60 * minutes, timed=True)

    def share(self, part: float) -> "Budget":
        return Budget(self.amount * part, self.timed)

    def of(self, steps: float, seconds: float) -> float:
        """Whichever of the two this budget counts."""
        return seconds if self.timed else steps

    def __str__(self) -> str:
        return f"{self.amount / 60:.3g} minutes" if self.timed else f"{round(self.amount):,} steps"


def budget_of(recipe: Recipe) -> Budget:
    return Budget.given(recipe.minutes, recipe.steps)


def is_spent(path: Path, recipe: Recipe) -> bool:
    """Whether the season in this folder has no more training to do."""
    state = load_state(SeasonFolder(path), lambda text: None)
    return state is not None and state.finished(recipe.own_season())


def begun_with(path: Path) -> Budget | None:
    """The budget that the season in this folder last trained under. None if it has not trained."""
    season = SeasonFolder(path)
    if not is_season(path) or not (season.players() or SeasonFolder(season.first_path).players()):
        return None
    return Budget.given(season.recipe.get("minutes"), season.recipe.get("steps"))


def season_excess(path: Path, budget: Budget) -> Budget | None:
    """What the season in this folder has used, if an earlier budget let it use more than this one would.

    Every season passes its budget a little, to finish its last rollout. That is no excess.
    """
    earlier = begun_with(path)
    if earlier is None or (earlier.timed == budget.timed and earlier.amount <= budget.amount + 0.5):
        return None
    state = load_state(SeasonFolder(path), lambda text: None)
    used = budget.of(state.steps, state.seconds) if state else 0
    return Budget(used, budget.timed) if used > budget.amount else None


def refuse_unequal(problems: Sequence[str]) -> None:
    """Each of the `problems` says why one arm cannot be brought to the budget that was asked for."""
    if not problems:
        return
    more = [f"and {len(problems) - _MOST_LISTED} more"] * (len(problems) > _MOST_LISTED)
    lines = ("these would be compared at unequal budgets:", *problems[:_MOST_LISTED], *more)
    raise InputError("\n  ".join(lines) + "\nRepeat the earlier budget and method, or use another --out.")
