"""Choosing where units search when they hunt for the enemy's last building."""

import math

import numpy as np

from ...bridge.arrays import Record
from ...bridge.frame import BLOCK
from ...bridge.kernels import helper
from .economy import reachable

HUNTERS_A_STEP = 6


@helper
def least_searched(actor: Record, commander: Record, frame: Record, geography: Record) -> tuple[int, int]:
    best, lowest = (0, 0), np.inf
    for row in range(geography.height // BLOCK):
        for column in range(geography.width // BLOCK):
            # In ticks. Bases stand near ore, and where nobody has looked yet.
            cost = commander.searched[row, column] + 600.0 * frame.explored[row, column]
            cost += 0 if frame.ore[row, column] else 400
            if cost < lowest:
                cost += 20 * math.sqrt(
                    ((column + 0.5) * BLOCK - actor.x) ** 2 + ((row + 0.5) * BLOCK - actor.y) ** 2
                )
                if cost < lowest and reachable(geography, row, column):
                    best, lowest = (row, column), cost
    return best


@helper
def claim_block(commander: Record, tick: int, row: int, column: int) -> None:
    """A hunter sees into the neighbouring blocks too, though not all of them."""
    rows, columns = commander.searched.shape
    for y in range(max(row - 1, 0), min(row + 2, rows)):
        for x in range(max(column - 1, 0), min(column + 2, columns)):
            commander.searched[y, x] = max(commander.searched[y, x], tick // 2)
    commander.searched[row, column] = tick
