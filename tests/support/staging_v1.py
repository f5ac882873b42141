"""Staging a game of `v1`, with bases that stand from the start."""

import numpy as np
import pytest
from staging import ENGINES, Stage

from openra_league.bridge.engine import Placement
from openra_league.bridge.maps import Terrain
from openra_league.bridge.units import Kind
from openra_league.envs.policy import sample
from openra_league.envs.v1.actions import Action

TANKS = [Kind.HEAVY_TANK] * 6
PLOT = 4
"""Cells, which any building fits into."""


class RandomV1:
    spec = "v1"

    def act(self, batch):
        return sample(batch.action_mask, batch.random[:, 0])


class StageV1(Stage):
    def __init__(self, engine, **settings):
        super().__init__(engine, **settings)
        if engine == "openra":
            self.map = self.env.engine.load_map("warwind")  # it has derricks, and room in the middle

    def buildings(self, seat, kinds, near, beside=()):
        """Placements on the free plots nearest to a point, clear of the spawns and of those `beside`."""
        clear = np.isin(self.map.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (self.map.ore == 0)
        for x, y in self.map.spawns:
            clear[max(y - 2, 0) : y + 4, max(x - 2, 0) : x + 3] = False
        placed = list(beside)
        for kind in kinds:
            for other in placed:
                clear[max(other.y - 1, 0) : other.y + PLOT, max(other.x - 1, 0) : other.x + PLOT] = False
            y, x = np.nonzero(np.lib.stride_tricks.sliding_window_view(clear, (PLOT, PLOT)).all(axis=(2, 3)))
            at = np.argmin(np.hypot(x + 1.5 - near[0], y + 1.5 - near[1]))
            placed.append(Placement(seat, kind, int(x[at]), int(y[at])))
        return tuple(placed[len(beside) :])

    def between(self, share):
        """The point that share of the way from seat 0's spawn to the other."""
        return self.spot("home") + share * (self.spot("enemy") - self.spot("home"))

    def do(self, action, seat=0, steps=200):
        """Wait until an action is legal, and take it."""
        assert self.until(lambda: self.legal(action, seat), steps), f"{action.name} never became legal"
        self.step(*((Action.NOOP, action) if seat else (action,)))

    def units(self, kind, seat=0):
        return self.own(seat)[self.own(seat)["kind"] == kind]

    def count(self, kind, seat=0):
        return len(self.units(kind, seat))

    def distances(self, kind, point, seat=0):
        units = self.units(kind, seat)
        return np.hypot(units["x"] - point[0], units["y"] - point[1])


@pytest.fixture(scope="module", params=ENGINES)
def stage(request):
    """With cash enough that no test waits for ore."""
    staged = StageV1(request.param, cash=90_000)
    yield staged
    staged.env.close()
