"""Goals: a composition that a player is asked to reach. It is observed, and can be rewarded."""

import re

import numpy as np
from pydantic import Field

from ..bridge.arrays import Array, Record
from ..bridge.errors import InputError, unknown
from ..bridge.kernels import helper
from ..bridge.units import Kind, Role
from .settings import Settings


class Goal(Settings):
    """How many of each to own at once. Zero asks for nothing."""

    refineries: int = Field(0, ge=0, le=50)
    harvesters: int = Field(0, ge=0, le=50)
    infantry: int = Field(0, ge=0, le=200)
    vehicles: int = Field(0, ge=0, le=200)
    """Fighting vehicles."""
    defences: int = Field(0, ge=0, le=50)

    def targets(self) -> tuple[int, ...]:
        return tuple(getattr(self, part) for part in GOAL_PARTS)


GOAL_PARTS = tuple(Goal.model_fields)
GOALS = {
    "none": Goal(),
    "economy": Goal(refineries=4, harvesters=8),
    "infantry": Goal(refineries=2, harvesters=3, infantry=40),
    "vehicle": Goal(refineries=3, harvesters=5, vehicles=12),
    "balanced": Goal(refineries=3, harvesters=5, infantry=20, vehicles=6, defences=2),
}


def parse_goal(text: str) -> Goal:
    """One of GOALS by name, or a composition such as `harvesters=6,vehicles=10`."""
    text = text.strip().lower()
    if "=" not in text:
        if text not in GOALS:
            raise unknown("goal", text, GOALS)
        return GOALS[text]
    parts = [[word.strip() for word in part.split("=")] for part in re.split("[,;]", text) if part.strip()]
    if any(len(part) != 2 for part in parts):
        raise InputError(f"cannot read the goal {text!r}; write it like harvesters=6,vehicles=10")
    return Goal.parse(dict(parts))


@helper
def completion(targets: Array, survey: Record) -> float:
    """The mean, over the parts that the goal asks for, of min(1, owned / target); 0 without a goal.

    Only finished, living actors count, so that neither waiting nor ordering and cancelling changes it.
    """
    owned = (
        survey.own[Kind.REFINERY],
        survey.own[Kind.HARVESTER],
        survey.own_roles[Role.INFANTRY],
        np.int16(survey.army_count - survey.own_roles[Role.INFANTRY]),
        survey.own_roles[Role.DEFENCE],
    )
    total, parts = 0.0, 0
    for part in range(len(owned)):
        if targets[part] > 0:
            total += min(1.0, owned[part] / targets[part])
            parts += 1
    return total / max(parts, 1)
