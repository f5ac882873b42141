"""Which recipe is ahead once all have used the same steps, or the same minutes."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from scipy.special import ndtri

from ...evaluation.intervals import gap_of_means
from .figures import counted, listed, short
from .findings import RISK
from .trajectory import Trajectory, Unit

SAME_END = 1.02
"""Seasons with one budget end within this factor of each other, since each finishes its last rollout."""
_MOST_NAMES = 5


class Race:
    def __init__(self, recipes: Mapping[str, Sequence[Trajectory]], unit: Unit) -> None:
        """`recipes` has one Trajectory for each seed of each recipe."""
        self._recipes, self._unit = recipes, unit
        lines = [line for seeds in recipes.values() for line in seeds]
        self.end = min(float(line.used[-1]) for line in lines)
        """The most that every season reached."""
        self.rated = all(line.used[0] <= self.end for line in lines)
        """False if one season ended before another had a rated player."""
        self._all_ended = all(line.used[-1] <= SAME_END * self.end for line in lines)

    @property
    def point(self) -> str:
        amount = short(self.end)
        return f"{amount} {self._unit.removesuffix('s' * (amount == '1'))}"

    def mu(self, name: str) -> list[float]:
        """The μ of each seed of that recipe, at `end`."""
        return [line.at(self.end)[0] for line in self._recipes.get(name, ())]

    def summary(self) -> str:
        best, *others = sorted(self._recipes, key=lambda name: -fmean(self.mu(name)))
        level = f"μ {fmean(self.mu(best)):.1f} over {counted(len(self.mu(best)), 'seed')}"
        if not others:
            return f"{best} is at {level}."
        place = "ends highest" if self._all_ended else "is highest there"
        faster, started_ahead, within, single = (list[str]() for _ in range(4))
        for name in others:
            size, margin, seeded = self._gap(best, name, self.end)
            head_start, doubt, _ = self._gap(best, name, -math.inf)
            helped = head_start > doubt and any(line.head_start for line in self._recipes[best])
            clear = started_ahead if helped else faster
            (clear if size > margin else within).append(f"{name} (by {size:.1f} ± {margin:.1f})")
            if not seeded:
                single.append(name)
        noise = "the noise" if single else "the noise between seeds"
        sentences = (
            (faster, f"Beyond {noise}, it learned faster than {{}}."),
            (started_ahead, f"Beyond {noise}, it is ahead of {{}}, but it also started ahead."),
            (within, f"It is within {noise} of {{}}."),
            (
                single,
                "Against {}, only the noise of the ratings is known: it takes two differing seeds of each "
                "to tell a recipe from luck.",
            ),
        )
        said = (text.format(listed(names, _MOST_NAMES)) for names, text in sentences if names)
        return " ".join((f"{best} {place}, at {level}.", *said))

    def _gap(self, name: str, other: str, used: float) -> tuple[float, float, bool]:
        """The gap in μ, its 95% margin, and whether that margin comes from the spread between seeds.

        A μ that lies between two snapshots is a guess. So the margin grows by its distance from the nearer.
        """
        sides = [[line.at(used) for line in self._recipes[each]] for each in (name, other)]
        size, between_seeds = gap_of_means(*([mu for mu, _, _ in side] for side in sides))
        variance = sum((sigma / len(side)) ** 2 for side in sides for _, sigma, _ in side)
        noise = between_seeds or float(ndtri(1 - RISK)) * math.sqrt(variance)
        guessed = sum(fmean(distance for _, _, distance in side) for side in sides)
        return size, noise + guessed, between_seeds is not None
