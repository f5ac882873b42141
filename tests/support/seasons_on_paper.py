"""Season folders with made-up games and metrics, written without any training."""

import json
from dataclasses import asdict
from itertools import combinations

import numpy as np
from simulated import Dice, decide, skilled

from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.storage import seal
from openra_league.envs.v0.actions import ACTIONS
from openra_league.envs.v0.features import FEATURES
from openra_league.evaluation.game_log import GameLog
from openra_league.evaluation.matches.pairs import pair
from openra_league.league.folder import SEASON_FORMAT, Round, SeasonFolder

SKILLS = {"main-000": -10, "main-001": 12, "main-002": 3, "bot:balanced": 0, "bot:rush": -5}


def checkpoint(seed, **info):
    rng, weights = np.random.default_rng(seed), {}
    for layer, shape in {"layers.0": (4, FEATURES), "policy": (ACTIONS, 4), "value": (1, 4)}.items():
        weights[f"{layer}.weight"] = rng.normal(0, 0.2, shape).astype(np.float32)
        weights[f"{layer}.bias"] = np.zeros(shape[0], np.float32)
    return Checkpoint(Architecture(hidden=(4,)), weights, info=info)


def write_season(path, skills=SKILLS, seed=0, pairs=5, **config):
    """Everyone plays `pairs` pairs against everyone. Names without a colon are snapshots."""
    season, dice, rng = SeasonFolder(path), Dice(**config), np.random.default_rng(seed)
    season.players_path.mkdir(parents=True)
    recipe = {"seed": seed, "env": dice.config.model_dump(mode="json")}
    record = {"recipe": recipe, "code_version": "1", "fingerprint": dice.fingerprint()}
    season.record_path.write_text(json.dumps(seal("season", SEASON_FORMAT, record)))
    lines = []
    for number, name in enumerate(name for name in skills if ":" not in name):
        learner, steps = name.rpartition("-")[0], 1000 * number
        checkpoint((seed, number), learner=learner, steps=steps).save(
            season.players_path / f"{name}.safetensors"
        )
        metrics = {"score/bot:rush": number / len(skills), "policy/entropy": 1 / (1 + number)}
        actions = {
            "noop": 0.4,
            "build_power": 0.1,
            "train_e1": 0.4 - 0.1 * (number > 0),
            "train_2tnk": 0.1 * (number > 0),
        }
        lines.append(
            seal("round", SEASON_FORMAT, asdict(Round(number, learner, steps, number, metrics, actions)))
        )
    season.metrics_path.write_text("".join(json.dumps(line) + "\n" for line in lines))
    meetings = list(combinations([skilled(*each) for each in skills.items()], 2)) * pairs
    games = [
        decide(each, dice.config.engine)
        for a, b in meetings
        for each in pair(dice.config.draw_game(rng), a, b)
    ]
    with GameLog(season.log_path, write=True) as log:
        log.add(games, "evaluation", dice.config, dice.fingerprint())
    return season
