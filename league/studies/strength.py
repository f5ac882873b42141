"""What an ablation's scores say: each variant against its baseline, and the score against each key."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean, stdev
from typing import Any

from ...evaluation.intervals import CONFIDENCE, gap_of_means, t_margin
from ..files.ablation_summary import label
from .budgets import budget_of
from .matrix import Matrix


@dataclass(frozen=True)
class Strength:
    variant: str
    scores: tuple[float, ...]
    """Each seed's mean score against the panel."""
    exploiter: tuple[float, ...]
    """For each seed, what the best exploiter scored against it; empty if none was sought."""

    def compared_with(self, other: "Strength") -> str:
        """The verdict of Welch's test over the seeds, at the 5% level."""
        return _verdict(self.scores, other.scores, "stronger", "weaker")

    def exploitability_beside(self, other: "Strength") -> str:
        """The same test's verdict on the exploiters' scores. It is empty unless both were exploited."""
        if not self.exploiter or not other.exploiter:
            return ""
        return _verdict(self.exploiter, other.exploiter, "more exploitable", "less exploitable")


def difference(scores: Sequence[float], others: Sequence[float]) -> tuple[float, float, float]:
    """The difference of the means, and Welch's 95% interval, which is −1 to 1 if the scores do not vary."""
    gap, half = gap_of_means(scores, others)
    if half is None:
        return gap, -1.0, 1.0
    return gap, max(gap - half, -1.0), min(gap + half, 1.0)


def _verdict(scores: Sequence[float], others: Sequence[float], higher: str, lower: str) -> str:
    _, low, high = difference(scores, others)
    return higher if low > 0 else lower if high < 0 else "within the noise"


def over_seeds(scores: Sequence[float]) -> tuple[float, float, float]:
    """The mean and the ends of its 95% interval, by Student's t. One seed gives the interval 0 to 1."""
    mean = fmean(scores)
    if len(scores) == 1:
        return mean, 0.0, 1.0
    if math.isclose(min(scores), max(scores)):
        # At least this share of all seeds scores the same, and the rest may score anything.
        share = ((1 - CONFIDENCE) / 2) ** (1 / len(scores))
        return mean, share * mean, 1 - share * (1 - mean)
    half = t_margin(stdev(scores) / len(scores) ** 0.5, len(scores) - 1)
    return mean, max(mean - half, 0.0), min(mean + half, 1.0)


def summary(matrix: Matrix, strengths: Sequence[Strength]) -> dict[str, Any]:
    """The result as JSON values, which the command's tables and the page both show."""
    named = {each.variant: each for each in strengths}
    recipes, rows = {name: matrix.recipe_of(name, 0) for name in named}, matrix.rows
    variants = [
        _compared(own, named.get(matrix.baseline_of(name) or ""))
        | {"budget": str(budget_of(recipes[name])), "values": rows[name].values}
        for name, own in named.items()
    ]
    return {
        "engine": recipes[strengths[0].variant].env.engine,
        "seeds": matrix.seeds,
        "panel": matrix.panel,
        "games": matrix.games,
        "variants": variants,
        "grid": _by_key(matrix, named),
    }


def _spread(scores: Sequence[float]) -> dict[str, Any]:
    mean, *interval = over_seeds(scores)
    return {"score": mean, "interval": interval}


def _compared(own: Strength, baseline: Strength | None) -> dict[str, Any]:
    exploitability = _spread(own.exploiter) if own.exploiter else None
    if exploitability and baseline and (verdict := own.exploitability_beside(baseline)):
        gap, *interval = difference(own.exploiter, baseline.exploiter)
        exploitability |= {"difference": gap, "difference_interval": interval, "verdict": verdict}
    return {
        **asdict(own),
        **_spread(own.scores),
        "against": baseline and baseline.variant,
        "verdict": own.compared_with(baseline) if baseline else "",
        "exploitability": exploitability,
    }


def _by_key(matrix: Matrix, named: Mapping[str, Strength]) -> dict[str, list[dict[str, Any]]]:
    """For each key that varies, each value's score: the mean over all settings of the other keys.

    Seasons with one seed share their luck, so the interval is over the seeds' means. A part of a grid that
    lacks some combination gives nothing, since its means would mix up the keys.
    """
    levels: dict[str, dict[str, tuple[Any, list[str]]]] = {}
    for name, own in matrix.rows.items() if matrix.grid else ():
        for key, value in (own.values | {"variant": own.table}).items():
            levels.setdefault(key, {}).setdefault(label(value), (value, []))[1].append(name)
    if math.prod(map(len, levels.values())) != len(named):
        return {}

    def level(value: object, names: list[str]) -> dict[str, Any]:
        seeds = zip(*(named[name].scores for name in names), strict=True)
        return {"value": value, **_spread(list(map(fmean, seeds))), "variants": names}

    return {key: [level(*each) for each in own.values()] for key, own in levels.items() if len(own) > 1}
