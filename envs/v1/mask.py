"""Which actions are legal."""

from ...bridge.arrays import Array, Record
from ...bridge.kernels import helper
from ...bridge.units import Kind
from ..commander.orders import NONE
from .actions import ACTIONS, FIRST_STANCE, Action
from .budget import MAX_UNITS, mask_purchases
from .powers import power_of
from .scouting import FRESH_TICKS, stale_field
from .state import Squad
from .targets import knows_target
from .upkeep import for_sale

SMALLEST_ATTACK = 1000
"""The least army value, in credits, that may attack. A player who can afford no more may attack with less."""
SMALLEST_SPLIT, SMALLEST_RAID = 1500, 1000
"""The least army value from which a squad may be split off, and the least value of its raiding units."""


@helper
def write_mask(
    mask: Array,
    commander: Record,
    memory: Record,
    frame: Record,
    survey: Record,
    geography: Record,
    latency: int,
) -> None:
    for action in range(ACTIONS):
        mask[action] = action == Action.NOOP
    _mask_army(mask, commander, memory, frame, survey)
    _mask_detachments(mask, commander, frame, survey, geography)
    # Until an order has arrived, the Frame does not show what it spent, sold or used.
    if frame.tick > commander.purchase_tick + latency:
        mask_purchases(mask, commander, memory, frame, survey)
        for action in range(Action.SELL_DAMAGED.value, Action.SELL_SPARE.value + 1):
            mask[action] = for_sale(action, commander, frame, survey) != NONE
        for action in range(Action.SPY_PLANE.value, Action.NUKE.value + 1):
            mask[action] = frame.powers[power_of(action)].ready
        mask[Action.NUKE] = mask[Action.NUKE] and knows_target(Action.ATTACK_BASE.value, survey)


@helper
def _mask_army(mask: Array, commander: Record, memory: Record, frame: Record, survey: Record) -> None:
    """Mask the army's stances. The present one is legal too, and choosing it commits the army to it again."""
    army = commander.squads[Squad.ARMY]
    if army.count == 0 or frame.tick < army.bound_until:
        return
    if army.value >= SMALLEST_ATTACK or (memory.income < 200 and frame.cash < 100):
        mask[Action.ATTACK_BASE] = True
        for action in range(FIRST_STANCE + 1, Action.ATTACK_ARMY.value):
            mask[action] = knows_target(action, survey)
        mask[Action.ATTACK_ARMY], mask[Action.SIEGE] = commander.trail, commander.artillery > 0
    opposed = memory.enemy_army >= 100 or survey.enemy_defences > 0 or memory.lost_lately >= 100
    full = survey.army_count + survey.own[Kind.HARVESTER] >= MAX_UNITS - 10 and army.value >= SMALLEST_ATTACK
    may_wait = army.stance >= Action.DEFEND or opposed or army.value < SMALLEST_ATTACK
    mask[Action.DEFEND] = mask[Action.RALLY] = survey.threat > 0 or (may_wait and not full)
    mask[Action.RETREAT] = army.enemy_army_near + army.defences_near > 0


@helper
def _mask_detachments(
    mask: Array, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    army, raiders = commander.squads[Squad.ARMY], commander.squads[Squad.RAIDERS]
    guard, wing = commander.squads[Squad.GUARD], commander.squads[Squad.AIR]
    scout = commander.squads[Squad.SCOUT]
    can_split = army.value >= SMALLEST_SPLIT and army.count > commander.artillery
    if frame.tick >= raiders.bound_until and geography.field_count:
        more = can_split and commander.quick >= SMALLEST_RAID and raiders.value < army.value
        for action in range(Action.RAID_ECONOMY.value, Action.RECALL_RAIDERS.value):
            mask[action] = more if raiders.count == 0 or action == raiders.stance else True
        mask[Action.RAID_POWER] = mask[Action.RAID_POWER] and knows_target(Action.RAID_POWER.value, survey)
        mask[Action.RECALL_RAIDERS] = raiders.count > 0
    if frame.tick >= guard.bound_until:
        # While the army itself defends, a guard would do just what it does.
        mask[Action.POST_GUARD] = can_split and 2 * guard.value < army.value and army.stance < Action.DEFEND
        mask[Action.RELEASE_GUARD] = guard.count > 0
    if wing.count and frame.tick >= wing.bound_until:
        for action in range(Action.STRIKE_PRODUCTION.value, Action.AIR_DEFEND.value + 1):
            mask[action] = action != wing.stance
    free = scout.stance == Action.SCOUT_MIDDLE if scout.count else army.count > 1
    if free and frame.tick >= scout.bound_until:
        mask[Action.SCOUT_BASE] = frame.tick - commander.base_seen > FRESH_TICKS
        mask[Action.SCOUT_EXPANSIONS] = stale_field(commander, frame, geography, geography.home) != NONE
        mask[Action.SCOUT_MIDDLE] = scout.count == 0
    mask[Action.REPAIR_VEHICLES] = commander.wounded > 0 and survey.own[Kind.REPAIR_DEPOT] > 0
