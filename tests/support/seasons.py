"""Seasons that take a fraction of a second."""

import sqlite3
from contextlib import closing

import numpy as np

from openra_league.agents.rollouts.actor import Actor
from openra_league.league.files.folder import SeasonFolder
from openra_league.league.recipes.loading import load_recipe
from openra_league.league.season.run import run_season
from openra_league.league.season.status import Observer

SMALL = {
    "steps": 500,
    "training_maps": 2,
    "env.max_ticks": 2000,
    "network.hidden": [16],
    "ppo.envs": 4,
    "ppo.horizon": 16,
    "ppo.epochs": 1,
    "league.opponents": ["bot:steady", "bot:blitz"],
    "league.snapshot_steps": 250,
    "evaluation.maps": ["generated-1000"],
    "evaluation.games": 2,
    "evaluation.roster_games": 2,
    "evaluation.finalists": 1,
    "evaluation.final_games": 2,
    "learners.main.updates": 2,
}
TINY = SMALL | {"cloning.teacher": "bot:steady", "cloning.steps": 120, "cloning.envs": 2, "cloning.epochs": 1}
TINY |= {"ppo.kl_to_teacher": 0.01}
"""The same, with a teacher."""
PARTS = TINY | {"learners.rifles.cloning.steps": 0, "learners.rifles.ppo.kl_to_teacher": 0}
"""TINY for `examples/my_parts.toml`, in which one learner has a Spec of its own, and so no teacher."""
LEAGUE = {
    "steps": 1100,
    "ppo.kl_to_teacher": 0.1,
    "ppo.kl_to_initial": 0.1,
    "ppo.final_shaping": 0,
    "league.lineup": 1,
    "learners.main.goals": ["economy", "vehicle"],
    "learners.hunter": {"role": "main_exploiter", "updates": 2},
    "learners.raider": {"role": "league_exploiter", "updates": 1},
}
"""Changes to TINY that bring every part of the state into play."""


class Notes(Observer):
    def __init__(self):
        self.text = ""

    def note(self, text):
        self.text += text + "\n"


class Stop(Observer):
    """Presses Ctrl-C when so many rounds have been saved."""

    def __init__(self, saves):
        self.saves = saves

    def round_saved(self, status):
        self.saves -= 1
        if not self.saves:
            raise KeyboardInterrupt


def play_small(out, changes=(), recipe=None, observer=None):
    run_season(out, recipe, SMALL | dict(changes), workers=1, observer=observer)
    return SeasonFolder(out)


def play_tiny(out, changes=(), workers=1, observer=None):
    run_season(out, load_recipe("default", TINY | dict(changes)), workers=workers, observer=observer)
    return SeasonFolder(out)


def watch_handicaps(monkeypatch):
    """A dict that fills with the handicaps of the training games, by opponent."""
    met, finish = {}, Actor._finish

    def spy(actor, slot, *rest):
        game, seats = finish(actor, slot, *rest), actor.env.result(slot).game.seats
        met.setdefault(game.opponent, set()).add(max(seat.handicap for seat in seats))
        return game

    monkeypatch.setattr(Actor, "_finish", spy)
    return met


def outcome(folder):
    """All that a season produced, but for timings."""
    with closing(sqlite3.connect(folder.log_path)) as log:
        games = log.execute(
            """SELECT a.name, b.name, map, seed, digest FROM games
            JOIN players a ON a.id = first JOIN players b ON b.id = second ORDER BY 1, 2, 3, 4"""
        ).fetchall()
    return {
        "players": {name: folder.checkpoint(name).sha256 for name in folder.players()},
        "games": games,
        "rounds": [
            (each.round, each.learner, each.steps, each.metrics.get("loss/value")) for each in folder.rounds()
        ],
    }


def assert_alike(first, second):
    """Two seasons are the same but for rounding, which a different number of learner processes changes."""
    ours, theirs = outcome(first), outcome(second)
    assert [each[:3] for each in ours["rounds"]] == [each[:3] for each in theirs["rounds"]]
    assert [each[:4] for each in ours["games"]] == [each[:4] for each in theirs["games"]]
    assert [each.actions for each in first.rounds()] == [each.actions for each in second.rounds()]
    assert ours["players"].keys() == theirs["players"].keys()
    for name in ours["players"]:
        for key, weights in first.checkpoint(name).weights.items():
            np.testing.assert_allclose(second.checkpoint(name).weights[key], weights, atol=1e-4)
