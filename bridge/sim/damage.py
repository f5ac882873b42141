"""Shots in flight, what they do where they land, and deaths."""

import math

from ..arrays import Record
from ..kernels import helper
from ..units import Role
from .actors import remove
from .figures import PRONE_DAMAGE, PRONE_TICKS, RANKS, UNITS
from .grid import position
from .schedule import schedule
from .state import FIRST_SHOT, NOBODY
from .weapons import UNARMED, WEAPONS

SPLASH_MARGIN = 0.6
"""Cells by which a unit's edge may lie outside the cell that it is listed in."""


@helper
def launch(world: Record, shooter: Record, weapon: int, x: float, y: float, delay: int) -> None:
    """Have a shot land at (x, y) after a delay, or that far from the shooter's target if it homes."""
    if world.free_shot_count == 0:
        return
    world.free_shot_count -= 1
    index = world.free_shots[world.free_shot_count]
    shot = world.shots[index]
    shot.x, shot.y, shot.weapon, shot.seat = x, y, weapon, shooter.seat
    shot.shooter, shot.shooter_id = shooter.slot, shooter.id
    shot.target, shot.target_id = shooter.target, shooter.target_id
    shot.power = (
        world.sides[shooter.seat].firepower * RANKS[shooter.rank].firepower * world.lethality[shooter.kind]
    )
    schedule(world, FIRST_SHOT + index, delay)


@helper
def land(world: Record, index: int) -> None:
    """Hurt the target, and whoever else stands near, friend or foe."""
    shot = world.shots[index]
    weapon, target = WEAPONS[shot.weapon], world.actors[shot.target]
    aimed = shot.target if target.id == shot.target_id else NOBODY
    if weapon.homing and aimed != NOBODY:
        x, y = position(world, target)
        shot.x, shot.y = shot.x + x, shot.y + y
    if aimed != NOBODY and target.hp > 0:
        _strike(world, shot, target)
    if aimed != NOBODY or not weapon.homing:
        reach = weapon.splash + SPLASH_MARGIN * (weapon.splash > 0.5)
        for row in range(max(int(shot.y - reach), 0), min(int(shot.y + reach) + 1, world.height)):
            for column in range(max(int(shot.x - reach), 0), min(int(shot.x + reach) + 1, world.width)):
                slot = world.cells[row, column].occupant
                while slot != NOBODY:
                    victim = world.actors[slot]
                    if slot != aimed and slot != shot.shooter:
                        _strike(world, shot, victim)
                    slot = victim.neighbour
    world.free_shots[world.free_shot_count] = index
    world.free_shot_count += 1


@helper
def _strike(world: Record, shot: Record, victim: Record) -> None:
    weapon, figures = WEAPONS[shot.weapon], UNITS[victim.kind]
    x, y = position(world, victim)
    dx, dy = max(abs(shot.x - x) - figures.half_width, 0.0), max(abs(shot.y - y) - figures.half_height, 0.0)
    gap = max(math.sqrt(dx * dx + dy * dy) - figures.radius, 0.0)
    infantry = figures.role == Role.INFANTRY
    if gap >= weapon.splash or (weapon.infantry_only and not infantry):
        return
    point, part = int(gap / weapon.spread), gap / weapon.spread - int(gap / weapon.spread)
    share = weapon.falloff[point] * (1 - part) + weapon.falloff[point + 1] * part
    if infantry and world.tick - victim.hurt < PRONE_TICKS:
        share *= PRONE_DAMAGE
    side = world.sides[victim.seat]
    victim.hp -= int(
        weapon.damage[figures.armour] * share * shot.power * side.frailty * RANKS[victim.rank].relief + 0.5
    )
    victim.hurt = world.tick
    side.base_changed |= figures.power > 0
    if victim.hp <= 0:
        kill(
            world,
            victim,
            shot.seat,
            shot.shooter if world.actors[shot.shooter].id == shot.shooter_id else NOBODY,
        )


@helper
def kill(world: Record, victim: Record, seat: int, slot: int) -> None:
    """The killer is the actor in `slot`, or NOBODY if it is gone; either way `seat` gets the credit."""
    figures = UNITS[victim.kind]
    world.sides[victim.seat].totals.lost += figures.cost
    if seat != victim.seat:
        world.sides[seat].totals.killed += figures.cost
        if slot != NOBODY and UNITS[world.actors[slot].kind].role > Role.DEFENCE:
            killer = world.actors[slot]
            killer.experience += figures.cost
            while killer.experience >= RANKS[killer.rank].promotion * UNITS[killer.kind].cost:
                killer.rank += 1
    remove(world, victim)
    victim.x, victim.y = position(world, victim)
    victim.arrival = victim.target_id = 0
    if figures.explosion != UNARMED:
        launch(world, victim, figures.explosion, victim.x, victim.y, 0)
