"""Players of known skill, and an executor that decides their games by chance and can misbehave."""

import hashlib
from itertools import islice
from types import SimpleNamespace

import numpy as np

from openra_league.agents.player import Player
from openra_league.envs.config import EnvConfig
from openra_league.envs.measures import MEASURES
from openra_league.envs.results import GameResult, Outcome
from openra_league.evaluation.matches.executor import Played
from openra_league.evaluation.ratings.skill import NOISE


def skilled(name, skill=0.0):
    return Player(
        name, SimpleNamespace(act=lambda batch: [0] * len(batch), skill=skill), key=f"key of {name}"
    )


def decide(pairing, engine="sim", outcome=None):
    """Each seat's income is its player's skill, and it took the action with its seat's number."""
    game, skills = pairing.game, [getattr(player.policy, "skill", 0.0) for player in pairing.players]
    digest = hashlib.sha256(repr((game, pairing.names)).encode()).hexdigest()[:16]
    lead = skills[0] - skills[1] + np.random.default_rng(int(digest, 16)).normal(0, NOISE**0.5)
    outcome = outcome or (Outcome.WIN if lead > 0 else Outcome.LOSS)
    measures = tuple(dict.fromkeys(MEASURES) | {"income": skill} for skill in skills)
    names = tuple(player.spec.actions for player in pairing.players)
    actions = tuple(tuple(int(action == seat) for action in range(len(names[seat]))) for seat in range(2))
    error = "the worker crashed" if outcome is Outcome.FAILED else None
    outcomes = (outcome, outcome.opposite())
    return Played(pairing, GameResult(engine, game, outcomes, 1000, digest, measures, actions, error, names))


class Dice:
    """Ends each batch of `slots` games in reverse. `mishaps` maps the nth game that it ever took to the first
    seat's Outcome, to an exception, or to None for a game that gets lost."""

    def __init__(self, slots=1, mishaps=(), build="1", **config):
        self.config, self.slots, self.build = EnvConfig.parse(config), slots, build
        self.mishaps, self.taken = dict(mishaps), []

    def fingerprint(self):
        return {"config": self.config.digest(), "engine": self.build, "commander": "1"}

    def play(self, pairings):
        waiting, before = enumerate(pairings), len(self.taken)
        while batch := list(islice(waiting, self.slots)):
            self.taken += [pairing for _, pairing in batch]
            for index, pairing in reversed(batch):
                mishap = self.mishaps.get(before + index, False)
                if isinstance(mishap, BaseException):
                    raise mishap
                if mishap is not None:
                    yield index, decide(pairing, self.config.engine, mishap)
