"""Who acts when. Actors and shots wait in one ring-shaped list per tick, and cost nothing until it comes."""

from ..arrays import Record
from ..kernels import helper
from .state import FIRST_TICK, WHEEL

ASLEEP = 0
"""This stands for the ticks until an actor's next turn when it has no turn until it is woken."""


@helper
def is_asleep(world: Record, node: int) -> bool:
    return bool(world.nodes[node].after == node)


@helper
def unschedule(world: Record, node: int) -> None:
    link = world.nodes[node]
    world.nodes[link.before].after, world.nodes[link.after].before = link.after, link.before
    link.before = link.after = node


@helper
def schedule(world: Record, node: int, delay: int) -> None:
    """Put a sleeping node last among those due in `delay` ticks. With no delay it is due in this tick."""
    head = FIRST_TICK + (world.tick + min(delay, WHEEL - 1) & WHEEL - 1)
    link, last = world.nodes[node], world.nodes[head].before
    link.before, link.after = last, head
    world.nodes[last].after = world.nodes[head].before = node


@helper
def wake(world: Record, actor: Record) -> None:
    """Have an actor act as soon as it has finished the move that it is making."""
    unschedule(world, actor.slot)
    schedule(world, actor.slot, max(actor.arrival - world.tick, 1))


@helper
def hasten(world: Record, node: int) -> None:
    """Put a node first among those due in this tick."""
    unschedule(world, node)
    head = FIRST_TICK + (world.tick & WHEEL - 1)
    link, first = world.nodes[node], world.nodes[head].after
    link.before, link.after = head, first
    world.nodes[first].before = world.nodes[head].after = node
