"""The compiled halves of an env step, for a range of slots: actions to orders, and Frames to observations."""

import numpy as np

from ..bridge.kernels import Array, Record, helper, kernel
from .actions import Action
from .commander.command import command, take_stock, write_mask
from .commander.state import COMMANDER, NEW_COMMANDER
from .goals import GOAL_PARTS, completion
from .measures import TALLY, count_step, scramble
from .observation import (
    MEMORY,
    remember,
    scale,
    write_army,
    write_economy,
    write_enemy,
    write_entities,
    write_map,
)
from .rewards import write_potentials
from .survey import SURVEY, take_survey

# All that the env keeps for one seat of one game.
PLAYER = np.dtype(
    [
        ("seed", "u8"),
        ("stock_bot", "?"),
        ("goal", "i4", (len(GOAL_PARTS),)),
        ("tally", TALLY),
        ("memory", MEMORY),
        ("survey", SURVEY),
        ("commander", COMMANDER),
    ],
    align=True,
)
NEW_PLAYER = np.zeros((), PLAYER)
NEW_PLAYER["commander"] = NEW_COMMANDER


@kernel
def give_orders(
    first: int,
    last: int,
    active: Array,
    players: Array,
    geographies: Array,
    frames: Array,
    actions: Array,
    masks: Array,
    orders: Array,
) -> None:
    for slot in range(first, last):
        for seat in range(2):
            player, action = players[slot, seat], actions[slot, seat]
            if not active[slot] or player.stock_bot:
                continue
            if not masks[slot, seat, action]:
                player.tally.masked += 1
                action = Action.NOOP.value
            player.tally.actions[action] += 1
            frame, geography = frames[slot, seat], geographies[slot, seat]
            command(orders[slot, seat], action, player.commander, frame, player.survey, geography)


@kernel
def observe(
    first: int,
    last: int,
    active: Array,
    players: Array,
    geographies: Array,
    frames: Array,
    max_ticks: int,
    features: Array,
    rows: Array,
    masks: Array,
    random: Array,
    potentials: Array,
    entities: Array,
) -> None:
    """`features` and `rows` are the same memory, by name and by column."""
    for slot in range(first, last):
        for seat in range(2 if active[slot] else 0):
            player, frame, geography = players[slot, seat], frames[slot, seat], geographies[slot, seat]
            survey, out = player.survey, features[slot, seat]
            take_survey(survey, frame, geography)
            take_stock(player.commander, frame, survey, geography)
            remember(player.memory, frame, survey)
            write_mask(masks[slot, seat], player.commander, frame, survey)
            goal = completion(player.goal, survey)
            count_step(player.tally, frame, survey, goal)
            write_potentials(potentials[slot, seat], frame, survey, player.tally.first_assets, goal)
            out.tick, out.time_left, out.goal_completion = frame.tick, max_ticks - frame.tick, goal
            _write_features(out, player, frame, geography)
            scale(rows[slot, seat])
            _draw(random[slot, seat], player)
            if entities.shape[2]:
                write_entities(entities[slot, seat], frame, geography)


@helper
def _write_features(out: Record, player: Record, frame: Record, geography: Record) -> None:
    write_economy(out, frame, player.survey, player.memory, player.commander)
    write_army(out, frame, player.survey, player.memory, player.commander)
    write_enemy(out, frame, player.survey, player.memory)
    write_map(out, frame, player.survey, player.memory, geography)
    for part in range(len(player.goal)):
        out.goal[part] = player.goal[part]


@helper
def _draw(random: Array, player: Record) -> None:
    bits = scramble(player.seed << np.uint64(32) | np.uint64(player.tally.steps))
    for index in range(len(random)):
        bits = scramble(bits)
        random[index] = (bits >> np.uint64(40)) / 2**24
