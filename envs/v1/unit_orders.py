"""Orders to one unit, given only if it is not already carrying out the same."""

import math

from ...bridge.arrays import Record
from ...bridge.kernels import helper
from ...bridge.orders import Verb
from ..commander.geography import distance
from ..commander.orders import order_actor, send

DRIFT = 4.0
"""Cells that a goal may drift before units are sent to it again."""


@helper
def steer(goal: Record, x: float, y: float) -> None:
    if (goal.x - x) ** 2 + (goal.y - y) ** 2 > DRIFT**2:
        goal.x, goal.y = x, y


@helper
def room_for(count: int) -> float:
    """Cells around a point that so many units need, to stand at rest."""
    return 1.5 + 0.6 * math.sqrt(count)


@helper
def go(
    orders: Record, member: Record, actor: Record, verb: Verb, goal: Record, room: float, geography: Record
) -> None:
    """Send a unit to the goal, unless it is on its way there, or idle within `room` cells of it."""
    if actor.idle:
        needed = distance(actor, goal) > room
    else:
        needed = member.verb != verb or member.x != goal.x or member.y != goal.y
    if needed:
        send(orders, verb, actor, geography, goal)
        member.verb, member.x, member.y = verb, goal.x, goal.y


@helper
def tell(orders: Record, member: Record, actor: Record, verb: Verb, target: int) -> None:
    if actor.idle or member.verb != verb or member.target != target:
        order_actor(orders, verb, actor).target = target
        member.verb, member.target = verb, target
