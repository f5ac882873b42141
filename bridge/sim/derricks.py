"""Oil derricks: engineers take them, and they pay their holder. A neutral one is no actor."""

from ..arrays import Record
from ..frame import Holder
from ..kernels import helper
from ..units import Kind
from .actors import add_building, newest, remove
from .bitsets import tiles_have
from .calibration import ENTER_TICKS
from .codes import Task
from .figures import CAPTURE_TICKS, DERRICK_CREDITS, DERRICK_TICKS
from .movement import ARRIVED, advance
from .schedule import ASLEEP
from .state import SIDE_ACTORS


@helper
def _holder(world: Record, derrick: Record, seat: int) -> int:
    actor = world.actors[derrick.slot]
    if derrick.id == 0:
        return Holder.NEUTRAL.value
    if actor.id != derrick.id or actor.hp <= 0:
        return Holder.DESTROYED.value
    return Holder.OWN.value if actor.seat == seat else Holder.ENEMY.value


@helper
def is_for_taking(holder: int) -> bool:
    return holder in (Holder.NEUTRAL.value, Holder.ENEMY.value)


@helper
def _earn(side: Record) -> None:
    side.cash += DERRICK_CREDITS
    side.totals.earned += DERRICK_CREDITS


@helper
def _take_over(world: Record, side: Record, engineer: Record, derrick: Record) -> None:
    remove(world, engineer)
    add_building(world, side, Kind.OIL_DERRICK.value, derrick.left, derrick.top)
    taken = newest(world, side)
    if derrick.id:
        taken.hp = world.actors[derrick.slot].hp
        remove(world, world.actors[derrick.slot])
    else:
        derrick.due = world.tick + DERRICK_TICKS
    derrick.id, derrick.slot, world.captured = taken.id, taken.slot, True
    _earn(side)


@helper
def capture(world: Record, engineer: Record) -> int:
    """Go on with taking derrick number `target`. Returns the ticks until the next turn, or ASLEEP."""
    side, derrick = world.sides[engineer.seat], world.derricks[engineer.target]
    if engineer.task == Task.TAKE_OVER:
        if is_for_taking(_holder(world, derrick, side.seat)) and side.count < SIDE_ACTORS:
            _take_over(world, side, engineer, derrick)
    elif is_for_taking(derrick.seen[side.seat]):
        if -1 <= engineer.column - derrick.left <= 2 and -1 <= engineer.row - derrick.top <= 2:
            engineer.task = Task.TAKE_OVER.value
            return CAPTURE_TICKS + ENTER_TICKS
        delay = advance(world, engineer, 0)
        if delay != ARRIVED:
            return delay
    engineer.task = Task.IDLE.value
    return ASLEEP


@helper
def tend_derricks(world: Record, side: Record, frame: Record) -> None:
    """Collect what a side's derricks have paid, and note in its Frame whose the others are seen to be."""
    for index in range(world.derrick_count):
        derrick = world.derricks[index]
        holder, in_view = _holder(world, derrick, side.seat), False
        if holder == Holder.OWN and derrick.due <= world.tick:
            derrick.due += DERRICK_TICKS
            _earn(side)
        for cell in range(4):
            in_view |= tiles_have(side.visible, derrick.left + (cell & 1), derrick.top + (cell >> 1))
        if in_view or derrick.seen[side.seat] == Holder.OWN:
            derrick.seen[side.seat] = frame.derricks[index].holder = holder
