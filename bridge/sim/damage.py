"""Shots in flight, what they do where they land, and deaths."""

import math

from ..arrays import Record
from ..kernels import helper
from ..units import Kind, Role
from .actors import add_unit, newest, remove
from .codes import Exposure
from .dice import uniform
from .figures import ARTILLERY_BLAST_CHANCE, FALL_TICKS, PRONE_DAMAGE, PRONE_TICKS, RANKS, UNITS
from .grid import is_seen, position
from .schedule import hasten, schedule
from .state import FIRST_SHOT, NOBODY, SOLID
from .weapons import FIRST_BLAST, UNARMED, WEAPON_NAMES, WEAPONS

SPLASH_MARGIN = 0.6
"""Cells by which a unit's edge may lie outside the cell that it is listed in."""
CRASH_TICKS, GLIDE = 30, 0.83
"""The ticks for which a wreck falls, and the share of its speed that a plane's wreck keeps."""
EJECT_CHANCE = 0.5
_SMALL_EXPLOSION = WEAPON_NAMES.index("UnitExplodeSmall")


@helper
def release(world: Record, seat: int, weapon: int, x: float, y: float, delay: int) -> Record:
    """Have a shot with no shooter land at (x, y) after a delay. There must be a free slot for the shot."""
    world.free_shot_count -= 1
    index = world.free_shots[world.free_shot_count]
    shot = world.shots[index]
    shot.x, shot.y, shot.weapon, shot.seat, shot.power = x, y, weapon, seat, 1
    shot.shooter = shot.target = shot.shooter_id = shot.target_id = NOBODY
    schedule(world, FIRST_SHOT + index, delay)
    return shot


@helper
def parachute(world: Record, craft: Record, kind: int) -> None:
    """Drop a soldier from an aircraft. It is in the game from when it lands."""
    if world.free_shot_count:
        release(world, craft.seat, UNARMED, craft.x, craft.y, FALL_TICKS).target = kind


@helper
def launch(world: Record, shooter: Record, weapon: int, x: float, y: float, delay: int) -> None:
    """Have a shot land at (x, y) after a delay, or that far from the shooter's target if it homes."""
    if world.free_shot_count == 0:
        return
    shot = release(world, shooter.seat, weapon, x, y, delay)
    shot.shooter, shot.shooter_id = shooter.slot, shooter.id
    shot.target, shot.target_id = shooter.target, shooter.target_id
    shot.power = (
        world.sides[shooter.seat].firepower * RANKS[shooter.rank].firepower * world.lethality[shooter.kind]
    )
    if delay == 0 and UNITS[shooter.kind].flies:
        # Aircraft overlap here. OpenRA's keep apart and fire in turn, so few waste a shot on a dead target.
        hasten(world, FIRST_SHOT + world.free_shots[world.free_shot_count])


@helper
def land(world: Record, index: int) -> None:
    shot = world.shots[index]
    if shot.weapon != UNARMED:
        _explode(world, shot)
    elif world.cells[int(shot.y), int(shot.x)].crowd != SOLID:
        side, kind = world.sides[shot.seat], shot.target
        if add_unit(world, side, kind, int(shot.x), int(shot.y)) and kind != Kind.RIFLE:
            soldier = newest(world, side)  # paratroopers are veterans, and pilots are not
            soldier.rank, soldier.experience = 1, int(RANKS[0].promotion * UNITS[kind].cost)
    world.free_shots[world.free_shot_count] = index
    world.free_shot_count += 1


@helper
def _explode(world: Record, shot: Record) -> None:
    """Hurt the target, and whoever else stands near, friend or foe. Aircraft keep too far apart for that."""
    weapon, target = WEAPONS[shot.weapon], world.actors[max(shot.target, 0)]
    aimed = shot.target if target.id == shot.target_id else NOBODY
    if weapon.homing and aimed != NOBODY:
        x, y = position(world, target)
        shot.x, shot.y = shot.x + x, shot.y + y
    if aimed != NOBODY and target.hp > 0:
        _strike(world, shot, target)
    if shot.weapon >= FIRST_BLAST:
        for seat in range(2):
            for index in range(world.sides[seat].flyers - 1, -1, -1):
                _strike(world, shot, world.actors[world.sides[seat].flock[index]])
    if (aimed != NOBODY or not weapon.homing) and (aimed == NOBODY or target.exposure != Exposure.AIR):
        reach = weapon.splash + SPLASH_MARGIN * (weapon.splash > 0.5)
        for row in range(max(int(shot.y - reach), 0), min(int(shot.y + reach) + 1, world.height)):
            for column in range(max(int(shot.x - reach), 0), min(int(shot.x + reach) + 1, world.width)):
                slot = world.cells[row, column].occupant
                while slot != NOBODY:
                    victim = world.actors[slot]
                    if slot != aimed and slot != shot.shooter:
                        _strike(world, shot, victim)
                    slot = victim.neighbour


@helper
def _strike(world: Record, shot: Record, victim: Record) -> None:
    weapon, figures = WEAPONS[shot.weapon], UNITS[victim.kind]
    x, y = position(world, victim)
    dx, dy = max(abs(shot.x - x) - figures.half_width, 0.0), max(abs(shot.y - y) - figures.half_height, 0.0)
    gap = max(math.sqrt(dx * dx + dy * dy) - figures.radius, 0.0)
    infantry = figures.role == Role.INFANTRY
    if gap >= weapon.splash or (weapon.infantry_only and victim.exposure == Exposure.ARMOUR):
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
        known = shot.shooter != NOBODY and world.actors[shot.shooter].id == shot.shooter_id
        kill(world, victim, shot.seat, shot.shooter if known else NOBODY)


@helper
def kill(world: Record, victim: Record, seat: int, slot: int) -> None:
    """Destroy an actor. `seat` is credited with the kill if it sees it.

    `slot` holds the killer, or is NOBODY if the killer is gone.
    """
    figures = UNITS[victim.kind]
    world.sides[victim.seat].totals.lost += figures.cost
    if seat != victim.seat:
        world.sides[seat].totals.killed += figures.cost * is_seen(world, victim)
        if slot != NOBODY and not UNITS[world.actors[slot].kind].building:
            killer = world.actors[slot]
            killer.experience += figures.cost
            while killer.experience >= RANKS[killer.rank].promotion * UNITS[killer.kind].cost:
                killer.rank += 1
    remove(world, victim)
    victim.x, victim.y = position(world, victim)
    victim.arrival = victim.target_id = 0
    if figures.flies and victim.exposure != Exposure.ARMOUR:
        _crash(world, victim)
    elif victim.kind == Kind.GRENADIER and world.free_shot_count:
        # Whatever a dying grenadier's grenades destroy is credited to his killer.
        shot = release(world, seat, figures.explosion, victim.x, victim.y, 0)
        if slot != NOBODY:
            shot.shooter, shot.shooter_id = slot, world.actors[slot].id
    elif figures.explosion != UNARMED:
        launch(world, victim, _explosion(world, victim), victim.x, victim.y, 0)


@helper
def _explosion(world: Record, victim: Record) -> int:
    """A siege weapon explodes with full force only while it is loaded."""
    figures = UNITS[victim.kind]
    dud = victim.kind == Kind.ARTILLERY and uniform(world.sides[victim.seat]) >= ARTILLERY_BLAST_CHANCE
    return (
        _SMALL_EXPLOSION
        if figures.siege and (dud or victim.reloaded > world.tick)
        else int(figures.explosion)
    )


@helper
def _crash(world: Record, craft: Record) -> None:
    figures = UNITS[craft.kind]
    if figures.ammo and uniform(world.sides[craft.seat]) < EJECT_CHANCE:
        parachute(world, craft, Kind.RIFLE.value)
    glide = 0.0 if figures.hovers else GLIDE * CRASH_TICKS
    launch(
        world, craft, figures.explosion, craft.x + craft.vx * glide, craft.y + craft.vy * glide, CRASH_TICKS
    )
