"""What a commander remembers from step to step, and how it writes orders."""

import numpy as np

from ...bridge.frame import BLOCKS
from ...bridge.kernels import Record, helper
from ...bridge.orders import Verb
from ..actions import Action
from ..geography import MAX_FIELDS, POINT

NONE = -1
SHUNNED = 8
"""How many unreachable targets are remembered."""

COMMANDER = np.dtype(
    [
        ("stance", "i4"),  # an Action
        ("stance_tick", "i4"),
        ("goal", POINT),  # where the stance wants the army now
        ("sent", POINT),  # where it was last sent
        ("resend", "?"),  # every unit needs new orders
        ("trail", "?"),  # enemy troops were seen at a place that the army has not reached since
        ("enemy_base_razed", "?"),  # the army found nothing left at the enemy spawn
        ("target", "i4"),  # the id under attack, or 0
        ("target_gap", "f4"),  # the nearest that any unit has come to it
        ("target_health", "i4"),
        ("progress_tick", "i4"),  # when either of those last fell
        ("shunned", "i4", (SHUNNED,)),
        ("shun_count", "i4"),
        ("raid_field", "i4"),  # how many enemy ore fields the raid has found empty
        ("scout", "i4"),  # an id, or 0
        ("scout_leg", "i4"),
        ("place_tries", "i4", (2,)),  # by queue
        ("free_field", "i4"),  # the index of the field to expand to, or NONE
        ("ore_home", "i4"),
        ("ore_free", "i4"),
        ("prospect_tick", "i4"),  # when those three are next worked out
        ("relief_tick", "i4"),  # when spent fields are next looked for
        ("field_tick", "i4", (MAX_FIELDS,)),  # until when no further MCV is sent to each field
        ("searched", "i4", (BLOCKS, BLOCKS)),  # when a hunter was last sent to each block
    ],
    align=True,
)

NEW_COMMANDER = np.zeros((), COMMANDER)
NEW_COMMANDER["stance"] = Action.DEFEND


@helper
def _append(orders: Record, verb: Verb) -> Record:
    order = orders.items[orders.length]
    orders.length += 1
    order.verb = verb
    order.kind = order.count = order.x = order.y = order.actor = order.target = 0
    return order


@helper
def order_item(orders: Record, verb: Verb, kind: int, count: int) -> Record:
    order = _append(orders, verb)
    order.kind, order.count = kind, count
    return order


@helper
def order_actor(orders: Record, verb: Verb, actor: Record) -> Record:
    order = _append(orders, verb)
    order.actor = actor.id
    return order


@helper
def aim(order: Record, geography: Record, x: float, y: float) -> None:
    """Point an order at the cell of the map that is nearest to (x, y)."""
    # A point on a cell's edge goes to the enemy's side, not to the right, so that seats are treated alike.
    order.x = min(max(int(x + 0.01 * geography.axis.x), 0), geography.width - 1)
    order.y = min(max(int(y + 0.01 * geography.axis.y), 0), geography.height - 1)


@helper
def send(orders: Record, verb: Verb, actor: Record, geography: Record, to: Record) -> None:
    aim(order_actor(orders, verb, actor), geography, float(to.x), float(to.y))


@helper
def copy_point(point: Record, source: Record) -> None:
    point.x, point.y = source.x, source.y
