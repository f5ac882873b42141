"""Playing a Strategy: compiled rules that pick one action from the same observation that networks get."""

import numpy as np

from ....bridge.arrays import Array, Record
from ....bridge.kernels import helper, kernel
from ....bridge.units import POWER, ROLE, Kind, Role
from ....envs.v0.actions import ACTIONS, FIRST_STANCE, PRODUCT, Action
from ....envs.v0.command import MAX_UNITS
from .strategies import Strategy

_LONGEST_LIST = 16
_NOOP = Action.NOOP.value
LATE_TICK = 24_000
"""From here on the bar for an attack falls, so that a starved game is still decided."""

PLAN = np.dtype(
    [
        ("buildings", "i8", (_LONGEST_LIST,)),  # Actions, then NOOP
        ("defences", "i8", (_LONGEST_LIST,)),
        ("troops", "f8", (ACTIONS,)),
        *((name, "i8") for name, kind in Strategy.__annotations__.items() if kind in (int, bool, Action)),
    ]
)


def compile_plan(strategy: Strategy) -> Array:
    plan = np.zeros(1, PLAN)
    for name, value in vars(strategy).items():
        if name == "troops":
            plan[name][0, list(value)] = list(value.values())
        elif isinstance(value, tuple):
            plan[name][0, : len(value)] = value
        else:
            plan[name] = value
    return plan


@kernel
def decide(
    first: int, last: int, plans: Array, views: Array, masks: Array, boldness: Array, actions: Array
) -> None:
    """`views` are rows of features in their natural units. The most urgent action that is legal wins."""
    for row in range(first, last):
        plan, view, mask = plans[0], views[row], masks[row]
        action = _stance(plan, view, plan.attack_at * boldness[row])
        if not mask[action]:
            action = _produce(plan, view, mask)
        if (
            action == _NOOP
            and plan.scouts
            and mask[Action.SCOUT]
            and view.explored < 0.2
            and view.army_value >= 900
        ):
            action = Action.SCOUT.value
        actions[row] = action


@helper
def _produce(plan: Record, view: Record, mask: Array) -> int:
    building = _next_building(plan, view, mask)
    if building != _NOOP and mask[building]:
        return building
    vehicle = _next_vehicle(plan, view, mask)
    if vehicle != _NOOP and mask[vehicle]:
        return vehicle
    defence = _first_missing(plan.defences, view)
    if defence != _NOOP and mask[defence] and view.own[Kind.REFINERY] >= 2 and view.power_surplus >= 0:
        return defence
    infantry = 0.0
    for kind in range(Kind.RIFLE.value, Kind.HARVESTER.value):
        infantry += view.own[kind] + view.queued[kind]
    if view.own[Kind.REFINERY] + view.queued[Kind.REFINERY] == 0 and view.own[Kind.YARD]:
        return _NOOP
    urgent = infantry < plan.early_infantry or view.threat > view.army_value / 2
    if urgent or (view.cash >= plan.infantry_cash and infantry < plan.max_infantry) or view.cash > 2500:
        return _next_troop(plan, view, mask, Role.INFANTRY.value)
    return _NOOP


@helper
def _product(view: Record, action: int) -> int:
    return int(PRODUCT[int(view.soviet), action])


@helper
def _first_missing(wanted: Array, view: Record) -> int:
    for index in range(len(wanted)):
        if wanted[index] == _NOOP:
            break
        count = 0
        for earlier in range(index + 1):
            count += wanted[earlier] == wanted[index]
        if view.own[_product(view, wanted[index])] < count:
            return int(wanted[index])
    return _NOOP


@helper
def _next_building(plan: Record, view: Record, mask: Array) -> int:
    action = _first_missing(plan.buildings, view)
    if action == _NOOP and view.own[Kind.REFINERY] < plan.harvesters // 2 + view.own[Kind.YARD]:
        action = Action.BUILD_REFINERY.value if view.own[Kind.YARD] > 1 else _NOOP
    if action == _NOOP and view.cash > 2500 and view.own[_product(view, Action.BUILD_BARRACKS.value)] < 5:
        action = Action.BUILD_BARRACKS.value  # each one speeds the queue up
    drain = 0 if action == _NOOP else -POWER[_product(view, action)]
    if view.power_surplus < drain:
        return (
            Action.BUILD_ADVANCED_POWER.value
            if mask[Action.BUILD_ADVANCED_POWER]
            else Action.BUILD_POWER.value
        )
    return action


@helper
def _next_vehicle(plan: Record, view: Record, mask: Array) -> int:
    for kind in range(Kind.HARVESTER.value, len(view.queued)):
        if view.queued[kind]:  # one at a time, so that each choice is made as late as can be
            return _NOOP
    harvesters = view.own[Kind.HARVESTER] + view.queued[Kind.REFINERY]
    if harvesters < min(plan.harvesters, 2.5 * view.own[Kind.REFINERY]) and view.threat <= view.army_value:
        return Action.TRAIN_HARV.value
    due = view.tick >= plan.expand_at and view.own[Kind.YARD] < 2
    starved = view.ore_home < 3000 and view.own[Kind.YARD] < 3
    if (due or starved or view.own[Kind.YARD] == 0) and mask[Action.EXPAND] and not view.threat:
        return Action.EXPAND.value
    action = _next_troop(plan, view, mask, Role.VEHICLE.value)
    if action == _NOOP and view.cash >= 1000:
        return Action.TRAIN_FTRK.value if view.soviet else Action.TRAIN_1TNK.value
    return action


@helper
def _next_troop(plan: Record, view: Record, mask: Array, role: int) -> int:
    """The legal unit of that role that is furthest below its share."""
    best, lowest = _NOOP, np.inf
    for action in range(Action.TRAIN_E1.value, Action.EXPAND.value):
        kind = _product(view, action)
        if mask[action] and plan.troops[action] > 0 and ROLE[kind] == role:
            filled = (view.own[kind] + view.queued[kind] + 1) / plan.troops[action]
            if filled < lowest:
                best, lowest = action, filled
    return best


@helper
def _stance(plan: Record, view: Record, attack_at: float) -> int:
    army, attacking = view.army_value, view.stance[Action.ATTACK_BASE - FIRST_STANCE] > 0
    if view.tick > LATE_TICK:
        attack_at *= max(1 - (view.tick - LATE_TICK) / 12_000, 0.1)
    outmatched = view.enemy_army_near + view.enemy_defences_near > 1.5 * army * view.army_gathered
    if attacking and view.army_position > 0.55 and army > 0.15 * attack_at and not outmatched:
        return Action.ATTACK_BASE.value  # too far in to turn back
    if view.threat > 0.1 * army:
        return Action.DEFEND.value
    troops = 0.0
    for kind in range(Kind.RIFLE.value, len(view.own)):
        troops += view.own[kind]
    if army >= (0.6 if attacking else 1.0) * attack_at or troops >= MAX_UNITS - 10:
        return Action.ATTACK_BASE.value
    if army >= plan.harass_at:
        fleeing = view.stance[Action.RETREAT - FIRST_STANCE] > 0 and view.stance_age < 400
        return Action.RETREAT.value if outmatched or fleeing else Action.HARASS.value
    if view.stance[Action.DEFEND - FIRST_STANCE] > 0 and view.enemy_army_age < 200:
        return Action.DEFEND.value
    return int(plan.wait)
