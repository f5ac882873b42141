"""What a script builds, and how it grows its income."""

from ....bridge.arrays import Array, Record
from ....bridge.kernels import helper
from ....bridge.units import POWER, Kind
from ....envs.v1.actions import Action
from ....envs.v1.state import Squad
from .strategy import NEVER
from .view import NOOP, bought, is_all_in, owned, product

_POWER, _ADVANCED = Action.BUILD_POWER.value, Action.BUILD_ADVANCED_POWER.value
_REFINERY, _BARRACKS = Action.BUILD_REFINERY.value, Action.BUILD_BARRACKS.value
_FACTORY, _DEPOT = Action.BUILD_WAR_FACTORY.value, Action.BUILD_REPAIR_DEPOT.value
_RADAR, _TECH = Action.BUILD_RADAR.value, Action.BUILD_TECH_CENTRE.value
_AIRFIELD, _SILO = Action.BUILD_AIRFIELD.value, Action.BUILD_MISSILE_SILO.value
_GUARD, _GUN = Action.BUILD_ANTI_INFANTRY.value, Action.BUILD_ANTI_TANK.value
_FLAK = Action.BUILD_ANTI_AIR.value
LOW_ORE = 5000
"""Credits."""


@helper
def power_for(view: Record, mask: Array, action: int) -> int:
    """The action, or the power plant that it needs first; NOOP if that is not legal."""
    drain = 0 if action == NOOP else -POWER[product(view, action)]
    if view.power_surplus < drain + 20 * (action != NOOP and not mask[action]):
        action = _ADVANCED if mask[_ADVANCED] else _POWER
    return action if mask[action] else NOOP


@helper
def next_building(plan: Record, view: Record) -> int:
    """The missing building whose turn is earliest, once that turn has come."""
    refineries, yards = bought(view, _REFINERY), owned(view, Kind.YARD.value)
    best, turn = NOOP, NEVER
    all_in = is_all_in(plan, view)
    if refineries + 1 <= (2 if all_in else min(plan.refineries + 0.5, 4) + 2 * (yards - 1)):
        best, turn = _REFINERY, min(refineries + 1, 6 if yards < 2 else 2)
    starving = view.ore_home < LOW_ORE or view.tick > plan.expand_at
    factory, radar = bought(view, _FACTORY) > 0, bought(view, _RADAR) > 0
    pads = 1 + view.squad_value[Squad.AIR] // 2700
    for action, due, wanted in (
        (_BARRACKS, plan.barracks_turn, 1.0),
        (_FACTORY, min(plan.factory_turn, 3.0 if starving else NEVER), 1.0 * (refineries > 0)),
        (_DEPOT, min(plan.depot_turn, 3.0 if starving else NEVER), 1.0 * (factory and refineries > 1)),
        (_RADAR, min(plan.radar_turn, 3.0 if all_in else NEVER), 1.0 * (refineries > 1)),
        (_AIRFIELD, plan.airfield_turn, 1.0 * radar * min(pads, 4)),
        (_TECH, plan.tech_turn, 1.0 * (factory and radar and refineries > 1)),
        (_SILO, plan.silo_turn, 1.0 * (bought(view, _TECH) > 0 and refineries > 1)),
    ):
        if due < turn and bought(view, action) < wanted:
            best, turn = action, due
    return best if view.tick >= plan.pace * (turn - 2) else NOOP


@helper
def next_producer(plan: Record, view: Record, mask: Array, planned: bool) -> int:
    """For money that the queues cannot spend. Each producer speeds its queue up.

    If `planned`, it is one of those that the strategy asks for.
    """
    barracks, factories = bought(view, _BARRACKS), bought(view, _FACTORY)
    if barracks and barracks + 0.5 < plan.barracks:
        return power_for(view, mask, _BARRACKS)
    if factories and factories + 0.5 < plan.factories:
        return power_for(view, mask, _FACTORY)
    if planned:
        return NOOP
    return power_for(view, mask, _FACTORY if factories < 4 and barracks > factories + 1 else _BARRACKS)


@helper
def next_defence(plan: Record, view: Record, outnumbered: bool) -> int:
    if is_all_in(plan, view):
        return NOOP
    aircraft = 0.0
    for kind in range(Kind.LONGBOW.value, Kind.YAK.value + 1):
        aircraft += view.enemy[kind]
    if bought(view, _RADAR) and bought(view, _FLAK) + 0.5 < min(aircraft * plan.counter, 3):
        return _FLAK
    due = bought(view, _REFINERY) >= min(plan.defence_turn, plan.refineries) and plan.defence_turn < NEVER
    due = due and view.tick >= plan.pace * (plan.defence_turn - 2)
    guards = due * plan.anti_infantry + outnumbered * plan.panic_defences - bought(view, _GUARD)
    guns = due * plan.anti_tank - bought(view, _GUN)
    if max(guards, guns) < 0.5:
        return NOOP
    return _GUARD if guards >= guns else _GUN


@helper
def next_income(plan: Record, view: Record, mask: Array) -> int:
    """An engineer, a harvester or an MCV."""
    if mask[Action.CAPTURE_DERRICK] and view.tick >= plan.derricks_at and not view.threat:
        return Action.CAPTURE_DERRICK.value
    yards, refineries = owned(view, Kind.YARD.value), owned(view, Kind.REFINERY.value)
    if is_all_in(plan, view) and owned(view, Kind.HARVESTER.value) > 2:
        return NOOP
    due = yards == 0 or (view.tick >= plan.expand_at and yards < 2) or (view.ore_home < LOW_ORE and yards < 4)
    if due and mask[Action.EXPAND_NEAR] and not view.threat:
        far = plan.expand_far >= 0.5 and mask[Action.EXPAND_FAR]
        return Action.EXPAND_FAR.value if far else Action.EXPAND_NEAR.value
    harvesters = bought(view, Action.TRAIN_HARV.value) + bought(view, _REFINERY) - refineries
    wanted = min(plan.harvesters * refineries, 12, 2 + view.ore_home / 1000)
    return Action.TRAIN_HARV.value if harvesters + 0.5 <= wanted and mask[Action.TRAIN_HARV] else NOOP
