"""Staging a game in the batched env, on either engine, and looking at it."""

import numpy as np
import pytest

from openra_league.bridge.engine import Game, Placement, Seat
from openra_league.bridge.maps import Terrain
from openra_league.bridge.units import FIGHTS, Faction
from openra_league.envs.arena import Arena, Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.commander.geography import survey_map
from openra_league.envs.config import EnvConfig
from openra_league.envs.v1.actions import Action

ENGINES = ["sim", pytest.param("openra", marks=pytest.mark.openra)]
MAPS = {"sim": "generated-1", "openra": "singles"}


class Stage:
    """One game at a time, in which a test chooses the actions."""

    def __init__(self, engine, spec="v1", **settings):
        self.env = BatchEnv(EnvConfig(engine=engine, **settings), slots=1, spec=spec)
        self.arena = Arena(self.env)
        self.map = self.env.engine.load_map(MAPS[engine])

    def spot(self, name, seat=0):
        """One of a seat's points in GEOGRAPHY, such as `home` or `rally`."""
        return np.array(survey_map(self.map)[seat][name].tolist())

    def troops(self, seat, kinds, near):
        """Placements on the clear cells nearest to a point."""
        y, x = np.nonzero(np.isin(self.map.terrain, (Terrain.CLEAR, Terrain.ROAD)))
        nearest = np.argsort(np.hypot(x + 0.5 - near[0], y + 0.5 - near[1]), kind="stable")
        return tuple(
            Placement(seat, kind, int(x[at]), int(y[at])) for kind, at in zip(kinds, nearest, strict=False)
        )

    def start(self, placements=(), faction=Faction.SOVIET, policies=(None, None), goals=(None, None)):
        game = Game(self.map.name, 7, (Seat(faction), Seat(Faction.SOVIET)), placements)
        self.arena.start(0, Fixture(game, policies, goals))

    def step(self, first=Action.NOOP, second=Action.NOOP):
        self.arena.actions[0] = first, second
        self.arena.step()

    def wait(self, steps):
        for _ in range(steps):
            self.step()

    def until(self, condition, steps=200):
        """Whether the condition comes true within that many steps of doing nothing."""
        for _ in range(steps):
            if condition() or not self.env.running[0]:
                break
            self.step()
        return bool(condition())

    def legal(self, action, seat=0):
        return bool(self.env.action_mask[0, seat, action])

    def feature(self, name, seat=0):
        return float(self.arena.observations(np.array([seat])).feature(name)[0])

    def frame(self, seat=0):
        return self.env.engine.frames[0, seat]

    def own(self, seat=0):
        return self.frame(seat)["own"][: self.frame(seat)["own_count"]]

    def army_distances(self, point, seat=0):
        army = self.own(seat)[FIGHTS[self.own(seat)["kind"]]]
        return np.hypot(army["x"] - point[0], army["y"] - point[1])
