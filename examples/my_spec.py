"""A Spec that gives unit orders, and a bot for it.

openra-league match py:my_spec:Charger bot:idle
openra-league season --out run --set spec=py:my_spec:RIFLES
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from openra_league.bridge.maps import GameMap
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind, Role
from openra_league.envs.policy import Observations
from openra_league.envs.seat_commander import Order, seat_spec

ACTIONS = ("noop", "train", "charge")
FEATURES = {"cash": 4096.0, "riflemen": 16.0, "enemies": 16.0}
BASE = (Kind.POWER, Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS)


class Rifles:
    """Puts up a power plant and a barracks by itself. The policy says when to train and when to charge."""

    def __init__(self, game_map: GameMap, seat: int) -> None:
        self.home, self.enemy = game_map.spawns[seat], game_map.spawns[1 - seat]

    def observe(self, frame: Any) -> tuple[list[float], list[bool]]:
        riflemen = int(sum(frame["own"]["kind"][: frame["own_count"]] == Kind.RIFLE))
        can_train = frame["buildable"][Kind.RIFLE] and not frame["queued"][Kind.RIFLE]
        return [frame["cash"], riflemen, frame["enemy_count"]], [True, can_train, bool(riflemen)]

    def command(self, action: int, frame: Any) -> Iterator[Order]:
        own, queue = frame["own"][: frame["own_count"]], frame["queues"][Role.BUILDING]
        for mcv in own[(own["kind"] == Kind.MCV) & own["idle"]]:
            yield Order(Verb.DEPLOY, actor=mcv["id"], x=mcv["x"], y=mcv["y"])
        missing = [kind for kind in BASE if frame["buildable"][kind] and kind not in own["kind"]]
        if queue["ready"]:
            yield Order(Verb.PLACE, kind=queue["kind"], x=self.home[0], y=self.home[1])
        elif missing and not queue["length"]:
            yield Order(Verb.PRODUCE, kind=missing[0])
        if ACTIONS[action] == "train":
            yield Order(Verb.PRODUCE, kind=Kind.RIFLE, number=5)
        if ACTIONS[action] == "charge":
            x, y = frame["enemies"][["x", "y"]][0].tolist() if frame["enemy_count"] else self.enemy
            for rifleman in own[(own["kind"] == Kind.RIFLE) & own["idle"]]:
                yield Order(Verb.ATTACK_MOVE, actor=rifleman["id"], x=x, y=y)


RIFLES = seat_spec("rifles", 1, ACTIONS, FEATURES, Rifles)


class Charger:
    spec = RIFLES

    def act(self, batch: Observations) -> Any:
        return np.where(batch.feature("riflemen") >= 20, 2, batch.action_mask[:, 1].astype(int))
