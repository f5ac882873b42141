"""What the env keeps for a seat of any Spec: the survey, the tally, potentials and random numbers."""

import numpy as np

from ..bridge.arrays import Array, Record
from ..bridge.kernels import helper, kernel
from .commander.survey import SURVEY, take_survey
from .goals import GOAL_PARTS, completion
from .interface import NOOP
from .measures import TALLY, count_step, scramble
from .rewards.shaping import write_potentials

BOOK = np.dtype(
    [
        ("seed", "u8"),
        ("stock_bot", "?"),
        ("latency", "i4"),
        ("goal", "i4", (len(GOAL_PARTS),)),
        ("completion", "f8"),  # of the goal, now
        ("tally", TALLY),
        ("survey", SURVEY),
    ],
    align=True,
)


@kernel
def first_outside(actions: Array, counts: Array) -> int:
    """The first row, `2 * slot + seat`, whose action is not below its count, or −1 if there is none."""
    for row in range(2 * len(actions)):
        if not 0 <= actions[row >> 1, row & 1] < counts[row >> 1, row & 1]:
            return row
    return -1


@kernel
def take_actions(
    first: int,
    last: int,
    running: Array,
    held: Array,
    books: Array,
    masks: Array,
    chosen: Array,
    actions: Array,
    counts: Array,
) -> None:
    """Copy the `chosen` actions to `actions`, and count them. A masked action becomes NOOP.

    The seats of a game that has ended are no longer `held`, so the step's later stages skip them.
    """
    for slot in range(first, last):
        for seat in range(2):
            held[slot, seat] &= running[slot]
            if not held[slot, seat]:
                continue
            actions[slot, seat] = chosen[slot, seat]
            if not books[slot, seat].stock_bot:
                if not masks[slot, seat, actions[slot, seat]]:
                    books[slot, seat].tally.masked += 1
                    actions[slot, seat] = NOOP
                counts[slot, seat, actions[slot, seat]] += 1


@kernel
def conclude(
    first: int,
    last: int,
    running: Array,
    frames: Array,
    last_tick: int,
    terminated: Array,
    truncated: Array,
    reward: Array,
) -> None:
    """End the games that are decided or out of time. The reward is 1 for a win and −1 for a loss."""
    for slot in range(first, last):
        reward[slot, 0] = reward[slot, 1] = 0
        if running[slot]:
            lost = frames[slot, 0].lost, frames[slot, 1].lost
            reward[slot, 0], reward[slot, 1] = int(lost[1]) - int(lost[0]), int(lost[0]) - int(lost[1])
            terminated[slot] = lost[0] or lost[1]
            truncated[slot] = not terminated[slot] and frames[slot, 0].tick > last_tick
            if terminated[slot] or truncated[slot]:
                running[slot] = False


@kernel
def read_frames(
    first: int,
    last: int,
    active: Array,
    books: Array,
    geographies: Array,
    frames: Array,
    random: Array,
    potentials: Array,
) -> None:
    for slot in range(first, last):
        for seat in range(2 if active[slot] else 0):
            book, frame, geography = books[slot, seat], frames[slot, seat], geographies[slot, seat]
            take_survey(book.survey, frame, geography)
            book.completion = goal = completion(book.goal, book.survey)
            count_step(book.tally, frame, book.survey, goal)
            write_potentials(potentials[slot, seat], frame, book.survey, book.tally.first_assets, goal)
            _draw(random[slot, seat], book)


@helper
def _draw(random: Array, book: Record) -> None:
    bits = scramble(book.seed << np.uint64(32) | np.uint64(book.tally.steps))
    for index in range(len(random)):
        bits = scramble(bits)
        random[index] = (bits >> np.uint64(40)) / 2**24
