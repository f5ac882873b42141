"""Which unit a script trains next."""

import numpy as np

from ....bridge.arrays import Array, Record
from ....bridge.kernels import helper
from ....bridge.units import BUILDS, COST, FIGHTS, FLIES, ROLE, Role
from ....envs.v1.actions import ACTIONS, Action
from ....envs.v1.features import SEEN
from ....envs.v1.squads import GROUND_DEFENCE
from .view import NOOP, bought, is_all_in, owned, product

SMALLEST_SHARE = 0.05
"""A unit with less is not trained."""
ROCKETS_TO_AIRCRAFT = 0.5
"""The least share of rocket soldiers, for the aircraft's share of the enemy's forces."""
ALL_IN_SHARE = 0.9
"""The least share of battle tanks, and of artillery, once it is all in."""
_INFANTRY, _ARMOUR, _AIRCRAFT, _DEFENCES = range(4)
_CLASS = np.select(
    [FIGHTS & (ROLE == Role.INFANTRY), FIGHTS & (ROLE == Role.VEHICLE), FIGHTS & FLIES, GROUND_DEFENCE],
    [_INFANTRY, _ARMOUR, _AIRCRAFT, _DEFENCES],
    -1,
)
# How well each does against infantry, armour, aircraft and defences, from -1 to 1.
_MATCHES = {
    Action.TRAIN_E1: (0.5, -0.4, -0.3, -0.5),
    Action.TRAIN_E2: (0.0, -0.3, -0.5, -0.3),
    Action.TRAIN_E3: (-0.6, 1.0, 1.0, 0.0),
    Action.TRAIN_E4: (0.3, -0.5, -0.5, -0.3),
    Action.TRAIN_JEEP: (0.5, -0.8, -0.5, -1.0),
    Action.TRAIN_APC: (0.8, -0.8, -0.3, -0.5),
    Action.TRAIN_FTRK: (0.2, -0.6, 1.0, -0.8),
    Action.TRAIN_1TNK: (-0.3, 0.2, -0.3, 0.0),
    Action.TRAIN_2TNK: (-0.2, 0.5, -0.3, 0.5),
    Action.TRAIN_3TNK: (-0.2, 0.5, -0.3, 0.5),
    Action.TRAIN_4TNK: (0.2, 0.5, 0.5, 0.5),
    Action.TRAIN_ARTY: (0.8, -0.6, -0.8, 1.0),
    Action.TRAIN_V2RL: (0.8, -0.5, -0.8, 1.0),
    Action.TRAIN_MH60: (0.0, 0.0, 0.0, 0.0),
    Action.TRAIN_HELI: (-0.5, 0.6, 0.6, 0.3),
    Action.TRAIN_YAK: (0.0, 0.0, 0.0, 0.0),
    Action.TRAIN_MIG: (-0.5, 0.6, 0.0, 0.3),
}
_TRAINS, _MATCH = np.array(list(_MATCHES), np.int64), np.array(list(_MATCHES.values()))
_BREAKS_BASES = np.isin(
    np.arange(ACTIONS), (Action.TRAIN_2TNK, Action.TRAIN_3TNK, Action.TRAIN_ARTY, Action.TRAIN_V2RL)
)
_NEEDS = np.zeros(ACTIONS, np.int64)
"""The action that builds the last of a unit's prerequisites."""
for _need, _units in {
    Action.BUILD_BARRACKS: [Action.TRAIN_E1, Action.TRAIN_E2, Action.TRAIN_E3],
    Action.BUILD_ANTI_INFANTRY: [Action.TRAIN_E4],
    Action.BUILD_WAR_FACTORY: [Action.TRAIN_JEEP, Action.TRAIN_APC, Action.TRAIN_FTRK, Action.TRAIN_1TNK],
    Action.BUILD_REPAIR_DEPOT: [Action.TRAIN_2TNK, Action.TRAIN_3TNK],
    Action.BUILD_RADAR: [Action.TRAIN_ARTY, Action.TRAIN_V2RL],
    Action.BUILD_AIRFIELD: [Action.TRAIN_MH60, Action.TRAIN_YAK],
    Action.BUILD_TECH_CENTRE: [Action.TRAIN_4TNK, Action.TRAIN_HELI, Action.TRAIN_MIG],
}.items():
    _NEEDS[_units] = _need


@helper
def _enemy_mix(view: Record) -> tuple[float, float, float, float]:
    """Shares by value. While little was seen, they add up to less than 1."""
    infantry = armour = aircraft = defences = 0.0
    for kind in range(len(SEEN)):
        value = view.enemy[kind] * COST[kind]
        infantry += value * (_CLASS[kind] == _INFANTRY)
        armour += value * (_CLASS[kind] == _ARMOUR)
        aircraft += 2 * value * (_CLASS[kind] == _AIRCRAFT)  # few units can answer them
        defences += value * (_CLASS[kind] == _DEFENCES)
    total = infantry + armour + aircraft + defences + 2000
    return infantry / total, armour / total, aircraft / total, defences / total


@helper
def next_troop(plan: Record, view: Record, mask: Array, any_will_do: bool) -> int:
    """The legal unit that is furthest below its share. One above it is trained only if `any_will_do`."""
    shares = (
        *(plan.e1, plan.e2, plan.e3, plan.e4, plan.jeep, plan.apc, plan.ftrk, plan.light_tank),
        *(plan.medium_tank, plan.heavy_tank, plan.mammoth_tank, plan.arty, plan.v2rl),
        *(plan.mh60, plan.heli, plan.yak, plan.mig),
    )
    mix, best, lowest, value_in_all, share_in_all = _enemy_mix(view), NOOP, np.inf, 0.0, 0.0
    for index in range(len(_TRAINS)):
        action, edge = _TRAINS[index], 0.0
        kind, planned = product(view, action), shares[index]
        if action == Action.TRAIN_E3:
            planned = max(planned, ROCKETS_TO_AIRCRAFT * plan.counter * mix[_AIRCRAFT])
        elif _BREAKS_BASES[action] and is_all_in(plan, view):
            planned = max(planned, ALL_IN_SHARE)
        if planned < SMALLEST_SHARE or not BUILDS[int(view.soviet), kind]:
            continue
        if not mask[action] and not owned(view, product(view, _NEEDS[action])):
            continue
        for sort in range(len(mix)):
            edge += _MATCH[index, sort] * mix[sort]
        share, value = planned * np.exp(plan.counter * edge), bought(view, action) * COST[kind]
        value_in_all, share_in_all = value_in_all + value, share_in_all + share
        if mask[action] and (value + COST[kind] / 2) / share < lowest:
            best, lowest = action, (value + COST[kind] / 2) / share
    return best if any_will_do or lowest * share_in_all <= 1.2 * value_in_all + 2000 else NOOP
