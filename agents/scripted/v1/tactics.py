"""Playing a Strategy: compiled rules that pick one action from the same observation that networks get."""

from ....bridge.arrays import Array, Record
from ....bridge.engine import TICKS_PER_SECOND
from ....bridge.kernels import helper, kernel
from ....bridge.units import Kind
from .base import next_building, next_defence, next_income, next_producer, power_for
from .stances import army_stance, detachments, errands
from .troops import next_troop
from .view import NOOP, owned

EARLY_MINUTES = 4


@kernel
def decide(
    first: int, last: int, plans: Array, views: Array, masks: Array, boldness: Array, actions: Array
) -> None:
    """`views` are rows of features in their natural units. The most urgent action that is legal wins."""
    for row in range(first, last):
        plan, view, mask = plans[0], views[row], masks[row]
        action = army_stance(plan, view, mask, boldness[row])
        if action == NOOP:
            action = detachments(plan, view, mask)
        if action == NOOP:
            action = errands(plan, view, mask)
        if action == NOOP:
            action = _purchase(plan, view, mask)
        actions[row] = action


@helper
def _purchase(plan: Record, view: Record, mask: Array) -> int:
    minutes = min(view.tick / (60 * TICKS_PER_SECOND), EARLY_MINUTES)
    outnumbered = view.threat > 0.7 * view.army_value
    wanted = max(plan.early_army * minutes, plan.caution * view.enemy_army_estimate)
    earning = owned(view, Kind.HARVESTER.value) > 0
    troops_first = earning and (outnumbered or view.army_value < wanted)
    rich = view.cash - view.unpaid > plan.float_cash and earning
    defence = next_defence(plan, view, outnumbered)
    action = power_for(view, mask, defence if outnumbered else NOOP)
    if action == NOOP and troops_first:
        action = next_troop(plan, view, mask, True)
    if action == NOOP and (not outnumbered or view.cash > view.unpaid):
        action = next_producer(plan, view, mask, True) if rich and view.income > 3000 else NOOP
        if action == NOOP:
            action = power_for(view, mask, next_building(plan, view))
        if action == NOOP:
            action = next_income(plan, view, mask)
        if action == NOOP:
            action = power_for(view, mask, defence)
    if action == NOOP and (earning or view.tick > 3000 or plan.barracks_turn < 1):
        action = next_troop(plan, view, mask, view.cash - view.unpaid > plan.float_cash / 3)
    if action == NOOP and rich:
        action = next_producer(plan, view, mask, False)
    return action
