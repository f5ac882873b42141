"""Finding a game's battles, from what each side lost and when."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...bridge.engine import TICKS_PER_SECOND

LULL = 15 * TICKS_PER_SECOND
"""A battle ends once nothing has been destroyed for this long."""
LONGEST = 90 * TICKS_PER_SECOND
"""A longer fight is split into several battles."""
SMALLEST = 500
"""The least losses, in credits, that make a battle. A scout's death is not one."""


@dataclass(frozen=True)
class Losses:
    """What was destroyed between one step and the one before."""

    step: int
    credits: tuple[int, int]
    """The value that each seat lost."""
    place: tuple[float, float] | None
    """None if what was destroyed was in neither step's Frame."""


def battles(losses: Sequence[Losses], ticks: Sequence[int]) -> list[dict[str, Any]]:
    """Each has the steps of its `start` and `end`, the credits `lost` by seat, and its main `place`."""
    runs: list[list[Losses]] = []
    for each in losses:
        now = ticks[each.step]
        if not runs or now - ticks[runs[-1][-1].step] > LULL or now - ticks[runs[-1][0].step] > LONGEST:
            runs.append([])
        runs[-1].append(each)
    found = []
    for run in runs:
        lost = [sum(each.credits[seat] for each in run) for seat in range(2)]
        if sum(lost) >= SMALLEST:
            place = max(run, key=lambda each: (each.place is not None, sum(each.credits))).place
            found.append({"start": run[0].step - 1, "end": run[-1].step, "lost": lost, "place": place})
    return found
