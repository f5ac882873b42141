"""The compiled halves of a step, for a range of slots: actions to orders, and Frames to observations."""

from ...bridge.arrays import Array
from ...bridge.kernels import kernel
from ..commander.trends import write_common
from ..feature_table import scale
from .command import command, take_stock, write_mask
from .features import UNITS
from .observation import remember, write_army, write_economy, write_enemy

_SCALES = 1 / UNITS


@kernel
def give_orders(
    first: int,
    last: int,
    held: Array,
    commanders: Array,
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
                commander, frame = commanders[slot, seat], frames[slot, seat]
                action, geography = actions[slot, seat], geographies[slot, seat]
                command(orders[slot, seat], action, commander, frame, book.survey, geography)


@kernel
def observe(
    first: int,
    last: int,
    held: Array,
    commanders: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    memories: Array,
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
            memory, commander = memories[slot, seat], commanders[slot, seat]
            survey, out = book.survey, features[slot, seat]
            take_stock(commander, frame, survey, geography)
            remember(memory, frame, survey)
            write_mask(masks[slot, seat], commander, frame, survey)
            out.time_left = max_ticks - frame.tick
            write_common(out, memory, frame, book, geography)
            write_economy(out, frame, survey, commander)
            write_army(out, frame, survey, commander, geography)
            write_enemy(out, frame, survey, memory)
            scale(rows[slot, seat], _SCALES)
