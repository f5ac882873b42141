"""Finding the way: floods over the open cells, 64 cells to a machine word, shared by units with one goal."""

from collections.abc import Callable

from ..arrays import Array, Record
from ..kernels import helper
from .bitsets import FAR, nearest_member, plane_has, plane_put, words_across
from .state import FIELDS

DIRECT = -1
"""The route of a unit that heads straight for its goal, until something is in the way."""
DIRECT_RANGE = 8
"""A goal further than this many cells gets a flow field at once."""
SHARING = 4
"""A unit shares a flow field if its goal is this many times nearer to the field's source than to the unit."""
_NO_SIGN = (1 << 63) - 1


@helper
def moves_between(x: int, y: int, column: int, row: int) -> int:
    return max(abs(x - column), abs(y - row))


@helper
def label(labels: Array, x: int, y: int) -> int:
    return plane_has(labels[0], x, y) | plane_has(labels[1], x, y) << 1


@helper
def set_goal(world: Record, unit: Record, x: int, y: int) -> None:
    """Head for a cell, or for the open one nearest to it."""
    if not plane_has(world.open, x, y):
        x, y = nearest_member(world, world.open, world.open, x, y)
    gap = moves_between(x, y, unit.column, unit.row)
    # A goal that only drifts keeps its kind of route, or a chase could run into one dead end again and again.
    if gap <= 1 or moves_between(x, y, unit.goal_column, unit.goal_row) > 3:
        unit.route = DIRECT if gap <= DIRECT_RANGE else 0
    unit.goal_column, unit.goal_row = x, y


@helper
def restart(world: Record, side: Record, route: int, x: int, y: int) -> None:
    field, labels = side.fields[route], side.labels[route]
    for plane in range(2):
        for row in range(world.height + 2):
            labels[plane, row, 0] = labels[plane, row, 1] = labels[plane, row, 2] = 0
    plane_put(labels[0], x, y, True)
    field.column, field.row, field.top, field.bottom = x, y, y + 1, y + 1
    field.waves, field.complete, field.layout, field.used = 1, False, world.layout, world.tick


@helper
def _reached(labels: Array, row: int, wide: bool) -> tuple[int, int, int]:
    """The three words of a row, with a bit for each labelled cell. Only a `wide` map uses the last."""
    last = labels[0, row, 2] | labels[1, row, 2] if wide else 0
    return labels[0, row, 0] | labels[1, row, 0], labels[0, row, 1] | labels[1, row, 1], last


@helper
def _widened(west: int, bits: int, east: int) -> int:
    """A word's cells and their neighbours in the row, given the words on either side of it."""
    return bits | bits << 1 | bits >> 1 & _NO_SIGN | west >> 63 & 1 | east << 63


@helper
def _mark(labels: Array, row: int, word: int, cells: int, mark: int) -> int:
    labels[0, row, word] |= cells & -(mark & 1)
    labels[1, row, word] |= cells & -(mark >> 1)
    return cells


def _spreader(wide: bool) -> Callable[[Record, Record, Array], None]:
    """The flood is compiled twice, so that narrow maps pay nothing for the third word of a row."""

    @helper
    def spread(world: Record, field: Record, labels: Array) -> None:
        mark = field.waves % 3 + 1
        first, last, top, bottom = max(field.top - 1, 1), min(field.bottom + 1, world.height), FAR, 0
        above, here = (0, 0, 0), _reached(labels, first, wide)
        for row in range(first, last + 1):
            below = _reached(labels, row + 1, wide)
            west, middle = above[0] | here[0] | below[0], above[1] | here[1] | below[1]
            east = above[2] | here[2] | below[2]
            new = _mark(labels, row, 0, _widened(0, west, middle) & world.open[row, 0] & ~here[0], mark)
            new |= _mark(labels, row, 1, _widened(west, middle, east) & world.open[row, 1] & ~here[1], mark)
            if wide:
                new |= _mark(labels, row, 2, _widened(middle, east, 0) & world.open[row, 2] & ~here[2], mark)
            if new:
                top, bottom = min(top, row), row
            above, here = here, below
        field.waves, field.complete, field.top, field.bottom = field.waves + 1, bottom == 0, top, bottom

    return spread


_spread_narrow, _spread_wide = _spreader(False), _spreader(True)


@helper
def _spread(world: Record, field: Record, labels: Array) -> None:
    """Add one wave: the open cells that touch one reached before."""
    if words_across(world) > 2:
        _spread_wide(world, field, labels)
    else:
        _spread_narrow(world, field, labels)


@helper
def _reaches(world: Record, side: Record, route: int, x: int, y: int) -> bool:
    """Continue a flood until it covers a cell. Returns whether it ever does."""
    field, labels = side.fields[route], side.labels[route]
    while not label(labels, x, y):
        if field.layout != world.layout:
            restart(world, side, route, field.column, field.row)
        elif field.complete:
            return False
        else:
            _spread(world, field, labels)
    return True


@helper
def _field_from(world: Record, side: Record, x: int, y: int, slack: int) -> int:
    """The field whose source is nearest to a cell, if within `slack`; otherwise a new one from that cell."""
    best, oldest = DIRECT, 0
    for route in range(FIELDS):
        field = side.fields[route]
        if field.waves and moves_between(x, y, field.column, field.row) <= slack:
            best, slack = route, moves_between(x, y, field.column, field.row)
        if field.used < side.fields[oldest].used:
            oldest = route
    if best == DIRECT:
        best = oldest
        restart(world, side, best, x, y)
    side.fields[best].used = world.tick
    return best


@helper
def _settle_for_nearest(world: Record, side: Record, unit: Record) -> None:
    """Move a unit's goal to the nearest cell that it can get to."""
    region = DIRECT
    for route in range(FIELDS):
        field = side.fields[route]
        if (
            field.complete
            and field.layout == world.layout
            and label(side.labels[route], unit.column, unit.row)
        ):
            region = route
    if region == DIRECT:
        region = _field_from(world, side, unit.column, unit.row, -1)
        while not side.fields[region].complete:
            _spread(world, side.fields[region], side.labels[region])
    side.fields[region].used, labels = world.tick, side.labels[region]
    x, y = unit.goal_column, unit.goal_row
    unit.goal_column, unit.goal_row = nearest_member(world, labels[0], labels[1], x, y)


@helper
def plan(world: Record, side: Record, unit: Record) -> None:
    """Give a unit a field that covers its cell and leads to its goal, or as near to it as there is a way."""
    slack = moves_between(unit.column, unit.row, unit.goal_column, unit.goal_row) // SHARING
    field = side.fields[unit.route]
    if not field.waves or moves_between(field.column, field.row, unit.goal_column, unit.goal_row) > slack:
        unit.route = _field_from(world, side, unit.goal_column, unit.goal_row, slack)
    side.fields[unit.route].used = world.tick
    while not _reaches(world, side, unit.route, unit.column, unit.row):
        _settle_for_nearest(world, side, unit)
        unit.route = _field_from(world, side, unit.goal_column, unit.goal_row, 0)
