"""The compiled halves of a step, for a range of slots: actions to orders, and Frames to observations."""

import numpy as np

from ...bridge.arrays import Array
from ...bridge.kernels import kernel
from .command import command, take_stock, write_mask
from .observation import MEMORY, remember, scale, write_army, write_economy, write_enemy, write_map
from .state import COMMANDER, NEW_COMMANDER

PLAYER = np.dtype([("memory", MEMORY), ("commander", COMMANDER)], align=True)
NEW_PLAYER = np.zeros(1, PLAYER)
NEW_PLAYER["commander"] = NEW_COMMANDER


@kernel
def give_orders(
    first: int,
    last: int,
    held: Array,
    players: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    actions: Array,
    orders: Array,
) -> None:
    for slot in range(first, last):
        for seat in range(2):
            book = books[slot, seat]
            if held[slot, seat] and not book.stock_bot:
                commander, frame = players[slot, seat].commander, frames[slot, seat]
                action, geography = actions[slot, seat], geographies[slot, seat]
                command(orders[slot, seat], action, commander, frame, book.survey, geography)


@kernel
def observe(
    first: int,
    last: int,
    held: Array,
    players: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    max_ticks: int,
    features: Array,
    rows: Array,
    masks: Array,
) -> None:
    """`features` and `rows` are the same memory, by name and by column."""
    for slot in range(first, last):
        for seat in range(2):
            if not held[slot, seat]:
                continue
            book, frame, geography = books[slot, seat], frames[slot, seat], geographies[slot, seat]
            memory, commander = players[slot, seat].memory, players[slot, seat].commander
            survey, out = book.survey, features[slot, seat]
            take_stock(commander, frame, survey, geography)
            remember(memory, frame, survey)
            write_mask(masks[slot, seat], commander, frame, survey)
            out.tick, out.time_left, out.goal_completion = frame.tick, max_ticks - frame.tick, book.completion
            write_economy(out, frame, survey, memory, commander)
            write_army(out, frame, survey, memory, commander)
            write_enemy(out, frame, survey, memory)
            write_map(out, frame, survey, memory, geography)
            for part in range(len(book.goal)):
                out.goal[part] = book.goal[part]
            scale(rows[slot, seat])
