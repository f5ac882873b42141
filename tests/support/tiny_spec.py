"""A Spec that shares no action or feature with v0, and has more actions than a byte can count."""

import numpy as np

from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind
from openra_league.envs.seat_commander import Order, seat_spec

ACTIONS = ["wait", *(f"drive_{number}" for number in range(298)), "unpack"]


class Driver:
    def __init__(self, game_map, seat):
        self.width, self.height = game_map.width, game_map.height

    def observe(self, frame):
        mcv = frame["own"][0]
        return [mcv["x"], mcv["y"]], np.full(len(ACTIONS), frame["own_count"] and mcv["kind"] == Kind.MCV)

    def command(self, action, frame):
        mcv = frame["own"][0]
        if ACTIONS[action] == "unpack":
            yield Order(Verb.DEPLOY, actor=mcv["id"], x=mcv["x"], y=mcv["y"])
        elif action:
            yield Order(Verb.MOVE, actor=mcv["id"], x=action * 7 % self.width, y=action * 11 % self.height)


SPEC = seat_spec("tiny", 1, ACTIONS, {"east": 64, "south": 64}, Driver)


class Settler:
    """Drives off once, and unpacks as soon as it has moved."""

    spec, version, memory_size = "py:tiny_spec:SPEC", 1, 1

    def act(self, batch):
        first, east = batch.memory[:, 0] == 0, batch.feature("east")
        batch.memory[first, 0] = east[first]
        return np.where(first, 290, 299 * (abs(east - batch.memory[:, 0]) > 0.5) * batch.action_mask[:, 299])
