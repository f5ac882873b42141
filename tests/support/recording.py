"""Frames recorded from a real OpenRA game, and an Engine that shows them again.

To record anew, with OpenRA set up: python tests/support/recording.py
Of the map only its size, spawns and mines are kept; OpenRA's maps stay in its install.
"""

from pathlib import Path

import numpy as np

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.frame import FRAME
from openra_league.bridge.maps import GameMap, Terrain
from openra_league.bridge.orders import ORDERS
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play

FILE = Path(__file__).with_name("openra_frames.npz")
GAME = Game("singles", 3, (Seat(Faction.SOVIET), Seat(Faction.ALLIES, stock_bot="normal")))
FIXTURE = Fixture(GAME, (BOTS["balanced"], None))
CONFIG = EnvConfig(engine="openra", entities=True)


class Playback:
    """Ignores its orders, but keeps them in `given`, each step's with the Frame that they answered."""

    build = "recorded"

    def __init__(self):
        with np.load(FILE) as saved:
            changes, shape = saved["changes"], tuple(saved["shape"])
            mines, spawns = (tuple(map(tuple, saved[name].tolist())) for name in ("mines", "spawns"))
        self.recorded = np.bitwise_xor.accumulate(changes.T).copy(order="C").view(FRAME)
        empty = np.zeros(shape, np.uint8)
        self._map = GameMap(GAME.map, empty + np.uint8(Terrain.CLEAR), empty, empty > 0, mines, spawns)
        self.frames, self.orders = np.zeros((1, 2), FRAME), np.zeros((1, 2), ORDERS)

    def load_map(self, name):
        return self._map

    def start(self, slot, game):
        self.given, self.frames[0] = [], self.recorded[0]

    def step(self, active):
        orders = self.orders[0, 0]
        self.given.append((self.recorded[len(self.given), 0], orders["items"][: orders["length"]].copy()))
        self.frames[0] = self.recorded[len(self.given)]
        return {}

    def close(self):
        pass


def record():
    steps = []
    with BatchEnv(CONFIG, 1) as env:
        list(play(env, [FIXTURE], lambda *_: steps.append(env.engine.frames[0].view(np.uint8).copy())))
        game_map = env.engine.load_map(GAME.map)
    # Each byte's changes over time compress far better than whole Frames do.
    changes = np.ascontiguousarray((np.array(steps) ^ np.array([0 * steps[0], *steps[:-1]])).T)
    np.savez_compressed(
        FILE, changes=changes, shape=game_map.terrain.shape, mines=game_map.mines, spawns=game_map.spawns
    )


if __name__ == "__main__":
    record()
