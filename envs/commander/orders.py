"""How a commander writes orders."""

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb

NONE = -1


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
