"""Loading a world into the CPU's cache before its step, all at once instead of one miss after another."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ..arrays import Array, Record
from ..kernels import helper, kernel
from .bitsets import tiles_end
from .state import ACTOR, FIRST_TICK, NODE, SIDE, TILE_MARGIN, TILES_ACROSS, WHEEL, WORLD

_LINE = 64
_ROW = 8 * TILES_ACROSS
_FIELDS: Any = SIDE.fields, WORLD.fields
_TILES = tuple(_FIELDS[0][name][1] for name in ("present", "visible", "base_sight", "news"))
_ROSTER, _NODES = _FIELDS[0]["roster"][1], _FIELDS[1]["nodes"][1]
_ACTOR_END, _NODE = ACTOR.itemsize - 1, NODE.itemsize


def _typed(context: Any, record: Any, offset: Any) -> tuple[Any, Any]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address, word = (
            builder.gep(builder.bitcast(arguments[0], cgutils.voidptr_t), [arguments[1]]),
            ir.IntType(32),
        )
        shape = ir.FunctionType(ir.VoidType(), (cgutils.voidptr_t, word, word, word))
        prefetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(prefetch, (address, word(0), word(3), word(1)))  # to read, into all levels, as data
        return context.get_dummy_value()

    return types.void(record, types.int64), generate


_fetch = intrinsic(_typed)
"""Asks for the byte at an offset from the start of a record."""


@helper
def _fetch_all(record: Record, start: int, end: int) -> None:
    for offset in range(start, end, _LINE):
        _fetch(record, offset)


@helper
def _prefetch_world(world: Record) -> None:
    _fetch_all(world, _NODES + FIRST_TICK * _NODE, _NODES + (FIRST_TICK + WHEEL) * _NODE)
    for seat in range(2):
        side = world.sides[seat]
        _fetch_all(side, 0, _ROSTER)
        for index in range(side.count):
            _fetch(world.actors[side.roster[index]], 0)
            _fetch(world.actors[side.roster[index]], _ACTOR_END)
        for start in _TILES:
            for row in range(start + TILE_MARGIN * _ROW, start + tiles_end(world.height) * _ROW, _ROW):
                _fetch_all(side, row + 8 * TILE_MARGIN, row + 8 * tiles_end(world.width) + _LINE // 2)
    for seat in range(2):
        side = world.sides[seat]
        for index in range(side.count):
            actor = world.actors[side.roster[index]]
            for row in range(max(actor.row - 1, 0), min(actor.row + 2, world.height)):
                _fetch(world.cells[row, actor.column], 0)


@kernel
def prefetch_worlds(first: int, last: int, active: Array, worlds: Array) -> None:
    for slot in range(first, last):
        if active[slot]:
            _prefetch_world(worlds[slot])
