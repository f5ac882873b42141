"""The commander's two duties in a step: say which actions are legal, and carry one out."""

from ...bridge.arrays import Array, Record
from ...bridge.frame import NO_KIND
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ...bridge.units import ROLE, Kind, Role
from ..commander.construction import place_buildings
from ..commander.economy import deploy, find_ore, relieve_spent_field
from ..commander.orders import NONE, order_actor, order_item
from .actions import ACTIONS, BATCH, FIRST_STANCE, PRODUCT, STANCES, Action
from .army import lead_army
from .expansion import prospect
from .scouting import continue_scouting, start_scouting, track_scout

QUEUE_LIMIT = (1, 1, 3, 2)
"""By Role: a queue this long takes no more. Short queues keep decisions close to their effects."""
MAX_BUILDINGS, MAX_UNITS = 60, 200
"""With these a player's own actors always fit into a Frame."""
REPAIR_BELOW, REPAIR_CASH = 80, 50
"""A building is repaired below REPAIR_BELOW percent of its health, if the player has REPAIR_CASH credits."""


@helper
def take_stock(commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    """Bring the commander's memory up to date with a new Frame."""
    prospect(commander, frame, survey, geography)
    track_scout(commander, frame, geography)
    commander.trail |= survey.enemy_troops > 0


@helper
def write_mask(mask: Array, commander: Record, frame: Record, survey: Record) -> None:
    """An action is legal exactly when the engine would accept it and it would change something."""
    buildings = survey.own_roles[Role.BUILDING] + survey.own_roles[Role.DEFENCE]
    for action in range(ACTIONS):
        kind = PRODUCT[frame.faction, action]
        mask[action] = False
        if kind != NO_KIND and frame.buildable[kind]:
            role = ROLE[kind]
            room = (
                buildings < MAX_BUILDINGS if role <= Role.DEFENCE else frame.own_count - buildings < MAX_UNITS
            )
            mask[action] = room and frame.queues[role].length < QUEUE_LIMIT[role]
    for action in range(FIRST_STANCE, FIRST_STANCE + STANCES):
        mask[action] = survey.army_count > 0 and action != commander.stance
    mask[Action.NOOP] = True
    mask[Action.EXPAND] &= commander.free_field != NONE and survey.own[Kind.MCV] + frame.queued[Kind.MCV] == 0
    mask[Action.ATTACK_ARMY] &= commander.trail
    mask[Action.SCOUT] = survey.army_count > 0 and commander.scout == 0


@helper
def command(
    orders: Record, action: int, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    """Write the orders for one legal action, and for the chores that need none."""
    orders.length = 0
    place_buildings(orders, commander, frame, survey, geography)
    continue_scouting(orders, commander, frame, geography)
    if PRODUCT[frame.faction, action] != NO_KIND:
        order_item(orders, Verb.PRODUCE, PRODUCT[frame.faction, action], BATCH[action])
    elif action == Action.SCOUT:
        start_scouting(orders, commander, frame, geography)
    elif action != Action.NOOP:
        commander.stance, commander.stance_tick, commander.resend = action, frame.tick, True
    for index in range(survey.base_count):
        actor = frame.own[survey.base[index]]
        if ROLE[actor.kind] <= Role.DEFENCE:
            if actor.health < REPAIR_BELOW and not actor.repairing and frame.cash >= REPAIR_CASH:
                order_actor(orders, Verb.REPAIR, actor)
        elif actor.idle and actor.kind == Kind.MCV:
            deploy(orders, actor, commander, frame, survey, geography, commander.free_field)
        elif actor.idle and survey.own[Kind.REFINERY]:
            find_ore(orders, actor, frame, geography, 1)
    relieve_spent_field(orders, commander, frame, survey, geography)
    lead_army(orders, commander, frame, survey, geography)
