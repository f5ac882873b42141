"""Which purchases are offered: those that the engine would take, the player can pay for, and have a use."""

from ...bridge.arrays import Array, Record
from ...bridge.kernels import helper
from ...bridge.units import BUILDING, COST, POWER, QUEUE_OF, Kind, Role
from ..commander.orders import NONE
from .actions import BATCH, FIRST_STANCE, PRODUCT, Action
from .state import Squad

QUEUE_LIMIT = (1, 1, 3, 2, 1)
"""By Role: a queue this long takes no more. Short queues keep decisions close to their effects."""
MAX_BUILDINGS, MAX_UNITS = 60, 200
"""With these a player's own actors always fit into a Frame."""
CREDIT_MINUTES = 0.25
"""The queues may owe this many minutes of income beyond the cash in hand."""
RICH = 2500
"""Spare credits with which a player may build more producers than its refineries could feed."""


@helper
def mask_purchases(mask: Array, commander: Record, memory: Record, frame: Record, survey: Record) -> None:
    spare, surplus = frame.cash - survey.unpaid, frame.power_supply - frame.power_drain
    for queue in range(2):
        if frame.queues[queue].length:
            surplus += POWER[frame.queues[queue].kind]
    solvent = spare + CREDIT_MINUTES * memory.income >= 0
    buildings = survey.own_roles[Role.BUILDING] + survey.own_roles[Role.DEFENCE]
    reserve = _reserve(frame, survey, spare)
    for action in range(1, FIRST_STANCE):
        kind = PRODUCT[frame.faction, action]
        queue, mask[action] = QUEUE_OF[kind], False
        if not frame.buildable[kind] or frame.queues[queue].length >= QUEUE_LIMIT[queue]:
            continue
        room = buildings < MAX_BUILDINGS if BUILDING[kind] else frame.own_count - buildings < MAX_UNITS
        if POWER[kind] > 0:
            urgent = surplus < 0
        else:
            urgent = (
                survey.threat > 0
                and Role.DEFENCE <= queue <= Role.INFANTRY
                and not frame.queues[queue].length
            )
        earns = kind == Kind.REFINERY or kind == Kind.HARVESTER or (POWER[kind] > 0 and surplus < 30)
        mask[action] = (
            room
            and (solvent or urgent)
            and (earns or not reserve or spare - COST[kind] * BATCH[action] >= reserve)
            and (POWER[kind] >= 0 or surplus + POWER[kind] >= 0)
            and _has_use(action, kind, commander, memory, frame, survey, surplus, spare >= RICH)
        )


@helper
def _reserve(frame: Record, survey: Record, spare: int) -> int:
    """The credits that a player without a harvester sets aside to buy one, if it has that many."""
    coming = survey.own[Kind.HARVESTER] + frame.queued[Kind.HARVESTER] + frame.queued[Kind.REFINERY]
    needed = COST[Kind.REFINERY] + COST[Kind.POWER] * (frame.power_supply - frame.power_drain < 30)
    return int(needed) if not coming and survey.own[Kind.YARD] and spare >= COST[Kind.REFINERY] else 0


@helper
def _has_use(
    action: int,
    kind: int,
    commander: Record,
    memory: Record,
    frame: Record,
    survey: Record,
    surplus: int,
    rich: bool,
) -> bool:
    owned, refineries = survey.own[kind] + frame.queued[kind], survey.own[Kind.REFINERY]
    pads = survey.own[Kind.HELIPAD] + survey.own[Kind.AIRFIELD]
    if action <= Action.BUILD_ADVANCED_POWER:
        useful = surplus < (200 if survey.own[Kind.RADAR] else 100)  # the most that one building draws
    elif action == Action.BUILD_REFINERY:
        useful = owned < 2 + 2 * survey.own[Kind.YARD]
    elif action == Action.BUILD_BARRACKS:
        useful = owned <= refineries or (rich and refineries > 0 and owned < 7)
    elif action == Action.BUILD_WAR_FACTORY:
        useful = owned == 0 or (owned < 4 and (2 * owned < refineries or (rich and refineries > 1)))
    elif action <= Action.BUILD_TECH_CENTRE or action == Action.BUILD_MISSILE_SILO:
        useful = owned == 0 and refineries > 1
    elif action == Action.BUILD_AIRFIELD:
        useful = owned < min(commander.squads[Squad.AIR].count + 1, 6)
    elif action <= Action.BUILD_ANTI_TANK:
        useful = survey.threat > 0 or survey.own_roles[Role.DEFENCE] < 3 * refineries
    elif action == Action.BUILD_ANTI_AIR:
        useful = memory.enemy_flies and owned < 2 * refineries
    elif action == Action.TRAIN_HARV:
        useful = owned < 3 * refineries
    elif Action.TRAIN_MH60 <= action <= Action.TRAIN_MIG:
        useful = commander.squads[Squad.AIR].count < 3 * pads
    elif action == Action.EXPAND_NEAR:
        useful = owned == 0 and (commander.near_field != NONE or survey.own[Kind.YARD] == 0)
    elif action == Action.EXPAND_FAR:
        useful = owned == 0 and commander.far_field != NONE and survey.own[Kind.YARD] > 0
    elif action == Action.CAPTURE_DERRICK:
        useful = frame.queued[kind] == 0 and owned < 2 and commander.derricks_free > 0
    else:
        useful = True
    return bool(useful)
