"""What a script has its squads do."""

from ....bridge.arrays import Array, Record
from ....bridge.kernels import helper
from ....envs.v1.actions import Action
from ....envs.v1.state import Squad
from .view import NOOP, is_all_in, stands

LATE_TICK, LAST_TICK = 20_000, 32_000
"""Between these the bar for an attack falls, and the nerve to press it rises, so that a game is decided."""
FRESH_TICKS = 1200
"""News of the enemy's army is fresh for this long."""
_ATTACK, _DEFEND = Action.ATTACK_BASE.value, Action.DEFEND.value


@helper
def army_stance(plan: Record, view: Record, mask: Array, boldness: float) -> int:
    """The army's next stance, or NOOP to keep it. It is never chosen again, as that would bind it."""
    stance = _wanted_stance(plan, view, mask, boldness)
    if stance == Action.RETREAT and not mask[stance]:
        stance = _DEFEND
    if not mask[stance] and (stance < _DEFEND or not mask[_DEFEND]):
        stance = _ATTACK
    return stance if mask[stance] and not stands(view, stance) else NOOP


@helper
def _wanted_stance(plan: Record, view: Record, mask: Array, boldness: float) -> int:
    army, position = view.squad_value[Squad.ARMY], view.squad_position[Squad.ARMY]
    body, opposition = army * view.squad_gathered[Squad.ARMY], view.squad_opposition[Squad.ARMY]
    patience = min(max((LAST_TICK - view.tick) / (LAST_TICK - LATE_TICK), 0.1), 1.0) / boldness
    resting = stands(view, _DEFEND) or stands(view, Action.RALLY.value) or stands(view, Action.RETREAT.value)
    attack = _ATTACK + min(int(plan.target), 3)
    caution, recall = patience, plan.recall
    if is_all_in(plan, view):
        caution, recall = 1 / boldness, 4 * plan.recall
    daunted = body < plan.storm_odds * caution * max(opposition, view.enemy_defences)
    if mask[Action.SIEGE] and view.enemy_defences and daunted:
        attack = Action.SIEGE.value
    if position > 0.35 and body < plan.retreat_odds * patience * opposition:
        return Action.RETREAT.value
    if not resting and position > 0.65 and body > 0.1 * patience * plan.attack_at:
        return attack  # too far in to turn back
    if view.threat > (0.02 if resting else recall) * army + view.squad_value[Squad.GUARD]:
        return _DEFEND
    enemy, force = view.enemy_army_estimate + view.enemy_defences, view.army_value
    bar = patience * (1.0 if resting else 0.6)
    informed = min(view.enemy_army_age, view.enemy_base_age) < FRESH_TICKS or not resting
    pounce = informed and force >= bar * max(plan.pounce_at, plan.pounce_odds * enemy)
    if force >= bar * plan.attack_at or pounce:
        return attack
    return Action.RALLY.value if plan.rally >= 0.5 else _DEFEND


@helper
def detachments(plan: Record, view: Record, mask: Array) -> int:
    """An order for the raiders, the guard or the air wing, or NOOP."""
    force, raiders, guard = view.army_value, view.squad_value[Squad.RAIDERS], view.squad_value[Squad.GUARD]
    pressed = view.threat > 0.5 * view.squad_value[Squad.ARMY]
    endgame = view.tick > LAST_TICK or (view.squad_position[Squad.ARMY] > 0.8 and view.advantage > 0.5)
    raid = Action.RAID_POWER.value if plan.raid_power >= 0.5 else Action.RAID_ECONOMY.value
    if mask[Action.RECALL_RAIDERS] and (pressed or endgame):
        return Action.RECALL_RAIDERS.value
    if raiders < 0.5 * plan.raiders * force and plan.raiders > 0.1 and force >= plan.raid_at:
        raid = raid if mask[raid] else Action.RAID_ECONOMY.value
        if mask[raid] and not (view.threat or endgame):
            return raid
    if mask[Action.RELEASE_GUARD] and (stands(view, _DEFEND) or endgame):
        return Action.RELEASE_GUARD.value
    if mask[Action.POST_GUARD] and guard < (plan.guard - 0.125) * force and not endgame:
        return Action.POST_GUARD.value
    strike = Action.STRIKE_PRODUCTION.value + min(int(plan.strike_target), 3)
    if view.squad_opposition[Squad.ARMY] > 0.2 * force:
        strike = Action.STRIKE_ARMY.value
    if pressed or (view.squad_value[Squad.AIR] < plan.strike_at and view.tick < LATE_TICK):
        strike = Action.AIR_DEFEND.value
    return strike if mask[strike] else NOOP


@helper
def errands(plan: Record, view: Record, mask: Array) -> int:
    """Scouting, support powers, selling and repairs, or NOOP."""
    for action in range(Action.SELL_DAMAGED.value, Action.NUKE.value + 1):
        if mask[action]:
            return action
    if view.army_value >= 600 and not view.threat:
        if mask[Action.SCOUT_BASE] and view.enemy_base_age > plan.scout_ticks:
            return Action.SCOUT_BASE.value
        if mask[Action.SCOUT_EXPANSIONS] and view.expansions_age > 4 * plan.scout_ticks:
            return Action.SCOUT_EXPANSIONS.value
        if mask[Action.SCOUT_MIDDLE] and plan.lookout >= 0.5:
            return Action.SCOUT_MIDDLE.value
    quiet = not view.squad_opposition[Squad.ARMY] and view.squad_position[Squad.ARMY] < 0.4
    return (
        Action.REPAIR_VEHICLES.value if mask[Action.REPAIR_VEHICLES] and quiet and view.mending < 2 else NOOP
    )
