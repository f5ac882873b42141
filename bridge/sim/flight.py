"""How aircraft move. A helicopter slides any way it likes; a plane flies on, and turns in a circle."""

import math

import numpy as np

from ..arrays import Record
from ..kernels import helper
from .bitsets import add_disc
from .combat import bearing
from .figures import RANKS, UNITS

COS, SIN = np.cos(np.arange(256) * np.pi / 128), np.sin(np.arange(256) * np.pi / 128)
"""By heading."""
CRUISE_TICKS, COMBAT_TICKS = 8, 4
"""The ticks that one move lasts, far from a target and near one."""


@helper
def speed_of(world: Record, craft: Record) -> float:
    return float(UNITS[craft.kind].speed * RANKS[craft.rank].speed / world.travel_time)


@helper
def swerve(craft: Record, heading: int) -> int:
    """The shorter turn to a heading, from -128 to 127."""
    return int((heading - craft.aim + 128 & 255) - 128)


@helper
def turn(craft: Record, angle: int, ticks: int) -> int:
    """Turn by an angle, or as much of it as there is time for. Returns the mean heading meanwhile."""
    most = int(32 * ticks / UNITS[craft.kind].turn * RANKS[craft.rank].speed)
    before, angle = craft.aim, min(max(angle, -most), most)
    craft.aim = before + angle
    return int(before + (angle >> 1) & 255)


@helper
def glide(world: Record, craft: Record, dx: float, dy: float, ticks: int) -> int:
    """Start a straight move, which stops short at the map's edge. Returns its ticks."""
    x, y = min(max(craft.x + dx, 0.0), world.width - 0.01), min(max(craft.y + dy, 0.0), world.height - 0.01)
    craft.vx, craft.vy, craft.arrival = (x - craft.x) / ticks, (y - craft.y) / ticks, world.tick + ticks
    craft.x, craft.y, craft.column, craft.row = x, y, int(x), int(y)
    if UNITS[craft.kind].sight:
        add_disc(world.sides[craft.seat].visible, craft.column, craft.row, UNITS[craft.kind].sight)
    return ticks


@helper
def fly_on(world: Record, craft: Record, angle: int, ticks: int) -> int:
    """Start a plane's move forwards, while it turns by up to `angle`."""
    heading, cells = turn(craft, angle, ticks), speed_of(world, craft) * ticks
    return glide(world, craft, COS[heading] * cells, SIN[heading] * cells, ticks)


@helper
def fly_towards(world: Record, craft: Record, x: float, y: float, ticks: int) -> int:
    """Start a move towards a point. A plane that is too near to turn to it first flies on to make room."""
    figures, dx, dy, speed = UNITS[craft.kind], x - craft.x, y - craft.y, speed_of(world, craft)
    angle = swerve(craft, bearing(dx, dy))
    if figures.hovers:
        turn(craft, angle, ticks)
        share = min(speed * ticks / max(math.sqrt(dx * dx + dy * dy), 0.01), 1.0)
        return glide(world, craft, dx * share, dy * share, ticks)
    radius, inwards = figures.speed * figures.turn * 4 / math.pi, craft.aim + (64 if angle > 0 else -64) & 255
    inside = (dx - COS[inwards] * radius) ** 2 + (dy - SIN[inwards] * radius) ** 2 < radius**2
    ahead_x, ahead_y = craft.x + COS[craft.aim & 255], craft.y + SIN[craft.aim & 255]
    room = 0 <= ahead_x < world.width and 0 <= ahead_y < world.height
    return fly_on(world, craft, 0 if inside and room else angle, ticks)


@helper
def is_over(world: Record, craft: Record, x: float, y: float, ticks: int) -> bool:
    """Whether an aircraft is as near to a point as moves of that length will bring it."""
    slack = 0.05 if UNITS[craft.kind].hovers else 0.75 * speed_of(world, craft) * ticks
    return bool((x - craft.x) ** 2 + (y - craft.y) ** 2 <= slack**2)
