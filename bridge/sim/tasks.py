"""What an actor does when its turn comes."""

from ..arrays import Record
from ..kernels import helper
from ..units import Kind
from .actors import add_building, newest, remove
from .aircraft import fly
from .bitsets import add_disc
from .calibration import DEPLOY_TICKS, NEAR_ENOUGH
from .codes import Task
from .combat import fight, has_target, is_watchful, next_look, weapon_against
from .construction import fits, update_zoning
from .derricks import capture
from .figures import UNITS
from .grid import is_seen
from .harvesting import harvest
from .movement import ARRIVED, advance
from .powers import fly_mission
from .routing import set_goal
from .schedule import ASLEEP
from .state import NOBODY, SIDE_ACTORS
from .upkeep import sell, service
from .weapons import UNARMED, WEAPONS


@helper
def _unpack(world: Record, side: Record, mcv: Record) -> None:
    left, top, mcv.task = mcv.column - 1, mcv.row - 1, Task.IDLE.value
    update_zoning(world)
    if side.count < SIDE_ACTORS and fits(world, Kind.YARD.value, left, top, mcv.slot, NOBODY):
        share = mcv.hp / UNITS[mcv.kind].hp
        remove(world, mcv)
        add_building(world, side, Kind.YARD.value, left, top)
        yard = newest(world, side)
        yard.hp = max(int(yard.hp * share), 1)


@helper
def _chase(world: Record, actor: Record) -> None:
    """Head for a target that is out of range, or for where it was last seen. Artillery may back away."""
    target = world.actors[actor.target]
    known = target.id == actor.target_id and target.health_seen > 0
    able = not UNITS[actor.kind].building and weapon_against(actor, target) != UNARMED
    if not (able and (known or has_target(world, actor))):
        actor.task, actor.target_id = Task.IDLE.value, 0
    elif known or is_seen(world, target):
        dx, dy = target.x - actor.x, target.y - actor.y
        if dx * dx + dy * dy < (WEAPONS[weapon_against(actor, target)].min_range + 1) ** 2:
            dx, dy = -dx, -dy
        x, y = (
            min(max(int(actor.x + dx), 0), world.width - 1),
            min(max(int(actor.y + dy), 0), world.height - 1),
        )
        set_goal(world, actor, x, y)


@helper
def _run_errand(world: Record, actor: Record) -> int:
    if actor.task == Task.SELL:
        sell(world, actor)
        return ASLEEP
    return service(world, actor) if actor.task == Task.SERVICE else capture(world, actor)


@helper
def act(world: Record, actor: Record) -> int:
    """Returns the ticks until the actor's next turn, or ASLEEP."""
    side, figures = world.sides[actor.seat], UNITS[actor.kind]
    if figures.flies:
        return fly_mission(world, actor) if actor.task == Task.MISSION else fly(world, actor)
    if actor.task >= Task.PROSPECT:
        return harvest(world, actor) if actor.task <= Task.UNLOAD else _run_errand(world, actor)
    if actor.task == Task.UNPACK:
        _unpack(world, side, actor)
        return ASLEEP
    # The last enemy about may have fallen unseen, which a gun that is shelling it cannot know.
    watchful = is_watchful(world, side, actor) or bool(figures.siege and actor.task == Task.ATTACK)
    if watchful and (actor.task != Task.MOVE or figures.turret):
        delay = fight(world, actor)
        if delay and actor.task != Task.MOVE:
            return delay
    elif actor.task != Task.ATTACK:
        actor.target_id = 0
    if actor.task == Task.ATTACK:
        _chase(world, actor)
    if actor.task != Task.IDLE:
        delay = advance(world, actor, NEAR_ENOUGH if actor.task <= Task.ATTACK_MOVE else 0)
        if delay != ARRIVED:
            if watchful:  # a unit sees from the cell that it sets out for
                add_disc(side.visible, actor.column, actor.row, figures.sight)
            return delay
        if actor.task == Task.DEPLOY:
            actor.task = Task.UNPACK.value
            return DEPLOY_TICKS
        actor.task = Task.IDLE.value
    return next_look(world, actor) if watchful else ASLEEP
