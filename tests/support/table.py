"""One game on a bare Engine, with orders given by hand."""

from contextlib import closing

import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from staging import ENGINES, MAPS

from openra_league.bridge.engine import Game, Placement, Seat
from openra_league.bridge.maps import Terrain
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Faction, Kind, Role
from openra_league.envs.config import EnvConfig


class Table:
    """One game, with orders given by hand."""

    def __init__(self, engine, name):
        self.engine, self.map = engine, engine.load_map(name)
        self.frames = engine.frames[0]
        self.home = self.map.spawns[0]

    def start(self, *placements, seed=0, handicap=0, latency=0):
        seats = Seat(Faction.ALLIES, handicap, latency=latency), Seat(Faction.SOVIET)
        self.engine.start(0, Game(self.map.name, seed, seats, placements))

    def beside(self, seat, kind, dx, dy):
        return Placement(seat, kind, self.home[0] + dx, self.home[1] + dy)

    def site(self, cells, side=4, seat=0):
        """The top left corner of a square of clear ground, about that many cells from a seat's spawn."""
        clear = np.isin(self.map.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (self.map.ore == 0)
        y, x = np.nonzero(sliding_window_view(clear, (side, side)).all(axis=(2, 3)))
        gaps = [np.hypot(x + side / 2 - column, y + side / 2 - row) for column, row in self.map.spawns]
        best = (np.abs(gaps[seat] - cells) + 0.1 * gaps[1 - seat]).argmin()
        return int(x[best]), int(y[best])

    def base(self, seat, *kinds):
        """Up to eight buildings around a seat's spawn."""
        x, y = self.map.spawns[seat]
        clear = np.isin(self.map.terrain, (Terrain.CLEAR, Terrain.ROAD)) & (self.map.ore == 0)
        clear[y - 1 : y + 3, x - 1 : x + 2] = False
        for kind in kinds:
            rows, columns = np.nonzero(sliding_window_view(clear, (5, 4)).all(axis=(2, 3)))
            best = np.hypot(columns + 1 - x, rows + 1 - y).argmin()
            clear[rows[best] : rows[best] + 5, columns[best] : columns[best] + 4] = False
            yield Placement(seat, kind, int(columns[best]), int(rows[best]))

    def one(self, kind, seat=0):
        (actor,) = self.own(kind, seat)
        return actor

    def order(self, verb, seat=0, **fields):
        orders = self.engine.orders[0, seat]
        orders["items"][orders["length"]] = 0
        for name, value in {"verb": verb, **fields}.items():
            orders["items"][orders["length"]][name] = value
        orders["length"] += 1

    def step(self, steps=1):
        for _ in range(steps):
            assert self.engine.step(np.ones(1, bool)) == {}

    def until(self, condition, steps=150):
        for taken in range(steps):
            if condition():
                return taken
            self.step()
        raise AssertionError(f"not within {steps} steps")

    def own(self, kind, seat=0):
        actors = self.frames[seat]["own"][: self.frames[seat]["own_count"]]
        return actors[actors["kind"] == kind]

    def enemies(self, seat=0):
        return self.frames[seat]["enemies"][: self.frames[seat]["enemy_count"]]

    def totals(self, *names, seat=0):
        return tuple(int(self.frames[seat]["totals"][name]) for name in names)

    def deploy(self):
        self.order(Verb.DEPLOY, actor=self.own(Kind.MCV)["id"][0], x=self.home[0], y=self.home[1])
        self.until(lambda: self.frames[0]["buildable"][Kind.POWER])

    def finish(self, kind):
        """Returns the steps that the building took."""
        self.order(Verb.PRODUCE, kind=kind, count=1)
        return self.until(lambda: self.frames[0]["queues"][Role.BUILDING]["ready"])

    def build(self, kind):
        steps = self.finish(kind)
        self.order(Verb.PLACE, kind=kind, x=self.home[0], y=self.home[1])
        self.step(2)
        return steps


@pytest.fixture(scope="module", params=ENGINES)
def table(request):
    with closing(EnvConfig(engine=request.param).open_engine(1, 1)) as engine:
        yield Table(engine, MAPS[request.param])
