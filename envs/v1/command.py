"""The first half of a step: from actions to orders."""

from ...bridge.arrays import Array, Record
from ...bridge.kernels import helper, kernel
from ...bridge.orders import Verb
from ...bridge.units import Kind
from ..commander.orders import order_actor, order_item
from .actions import BATCH, FIRST_STANCE, PRODUCT, Action
from .army import lead_army
from .powers import use_power
from .raids import lead_aircraft, lead_raiders
from .scouting import lead_scout, send_scout
from .squads import detach, disband, muster
from .state import Squad
from .upkeep import for_sale, keep_base, mend_vehicles

STANCE_TICKS, ERRAND_TICKS = 400, 1000
"""The ticks for which the army and the air wing must keep a stance, and the same for the other squads."""
RAIDERS_SHARE, GUARD_SHARE = 1 / 3, 1 / 4
"""The shares of the army's value that one request for raiders, or for a guard, takes."""


@kernel
def give_orders(
    first: int,
    last: int,
    held: Array,
    commanders: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    actions: Array,
    all_orders: Array,
) -> None:
    for slot in range(first, last):
        for seat in range(2):
            book, commander, orders = books[slot, seat], commanders[slot, seat], all_orders[slot, seat]
            if not held[slot, seat] or book.stock_bot:
                continue
            frame, geography, orders.length = frames[slot, seat], geographies[slot, seat], 0
            _act(orders, actions[slot, seat], commander, frame, book.survey, geography)
            bought = orders.length
            if bought:
                commander.purchase_tick = frame.tick
            # While orders are on their way, the Frame shows units as if they had none.
            if frame.tick > commander.orders_tick + book.latency:
                _carry_on(orders, commander, frame, book.survey, geography)
                if orders.length > bought:
                    commander.orders_tick = frame.tick


@helper
def _act(
    orders: Record, action: int, commander: Record, frame: Record, survey: Record, geography: Record
) -> None:
    if action == Action.NOOP:
        return
    if action < FIRST_STANCE:
        order_item(orders, Verb.PRODUCE, PRODUCT[frame.faction, action], BATCH[action])
        if PRODUCT[frame.faction, action] == Kind.MCV:
            commander.going_far = action == Action.EXPAND_FAR
    elif action < Action.REPAIR_VEHICLES:
        _set_stance(action, commander, frame, geography)
    elif action == Action.REPAIR_VEHICLES:
        commander.repair_wanted = True
    elif action <= Action.SELL_SPARE:
        index = for_sale(action, commander, frame, survey)
        order_actor(orders, Verb.SELL, frame.own[index])
        commander.members[index].verb = Verb.SELL.value
    else:
        use_power(orders, action, commander, frame, geography)


@helper
def _set_stance(action: int, commander: Record, frame: Record, geography: Record) -> None:
    number, stance, ticks = Squad.ARMY.value, action, STANCE_TICKS
    if action >= Action.SCOUT_BASE:
        number, ticks = Squad.SCOUT.value, ERRAND_TICKS
        send_scout(commander, frame, geography, action)
    elif action >= Action.STRIKE_PRODUCTION:
        number = Squad.AIR.value
    elif action >= Action.RAID_ECONOMY:
        number = Squad.GUARD.value if action >= Action.POST_GUARD else Squad.RAIDERS.value
        squad, ticks = commander.squads[number], ERRAND_TICKS
        if action in (Action.RECALL_RAIDERS.value, Action.RELEASE_GUARD.value):
            disband(commander, number)
            stance = squad.stance
        elif action == Action.POST_GUARD:
            detach(commander, frame, number, GUARD_SHARE, False)
        elif squad.count == 0 or action == squad.stance:
            detach(commander, frame, number, RAIDERS_SHARE, True)
            squad.progress_tick = frame.tick
    squad = commander.squads[number]
    if stance != squad.stance:
        squad.stance, squad.stance_tick, squad.progress_tick = stance, frame.tick, frame.tick
    squad.bound_until = frame.tick + ticks
    if number != Squad.ARMY:
        muster(commander, frame, geography)


@helper
def _carry_on(orders: Record, commander: Record, frame: Record, survey: Record, geography: Record) -> None:
    """Give the orders that need no action: do the chores, and keep each squad to its stance."""
    keep_base(orders, commander, frame, survey, geography)
    mend_vehicles(orders, commander, frame, survey, geography)
    if commander.squads[Squad.SCOUT].count:
        lead_scout(orders, commander, frame, geography)
    lead_army(orders, commander, frame, survey, geography)
    if commander.squads[Squad.RAIDERS].count:
        lead_raiders(orders, commander, frame, geography)
    if commander.squads[Squad.AIR].count:
        lead_aircraft(orders, commander, frame, survey, geography)
