"""Season folders with made-up games and metrics, written without any training."""

import json
from dataclasses import asdict
from itertools import combinations

import numpy as np
from simulated import Dice, decide, skilled

from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.storage import seal
from openra_league.envs.v1.actions import ACTIONS
from openra_league.envs.v1.spec import SPEC
from openra_league.evaluation.game_log import GameLog
from openra_league.evaluation.matches.pairs import pair
from openra_league.league.files.folder import SEASON_FORMAT, Round, SeasonFolder

SKILLS = {"main-000": -10, "main-001": 12, "main-002": 3, "bot:balanced": 0, "bot:blitz": -5}


def checkpoint(seed, **info):
    rng, weights = np.random.default_rng(seed), {}
    for layer, shape in {
        "layers.0": (4, len(SPEC.features)),
        "policy": (ACTIONS, 4),
        "value": (1, 4),
    }.items():
        weights[f"{layer}.weight"] = rng.normal(0, 0.2, shape).astype(np.float32)
        weights[f"{layer}.bias"] = np.zeros(shape[0], np.float32)
    return Checkpoint(Architecture(hidden=(4,)), weights, info=info, spec="v1")


def write_season(path, skills=SKILLS, seed=0, pairs=5, teacher=None, finished=False, recipe=(), **config):
    """Everyone plays `pairs` pairs against everyone. Names without a colon are snapshots, 1,000 steps apart.

    With a `teacher`, a main agent's second snapshot is the clone. Learners not named main… are exploiters.
    """
    season, dice, rng = SeasonFolder(path), Dice(**config), np.random.default_rng(seed)
    season.players_path.mkdir(parents=True)
    snapshots = [name for name in skills if ":" not in name]
    roles = {name[:-4]: "main" if name.startswith("main") else "main_exploiter" for name in snapshots}
    recipe = {
        "seed": seed,
        "env": dice.config.model_dump(mode="json"),
        "cloning": {"steps": 100 if teacher else 0},
        "learners": {name: {"role": role} for name, role in roles.items()},
        **dict(recipe),
    }
    taught = teacher and {"name": teacher}
    record = {"recipe": recipe, "teacher": taught, "code_version": "1", "fingerprint": dice.fingerprint()}
    season.record_path.write_text(json.dumps(seal("season", SEASON_FORMAT, record)))
    rounds = []
    for index, name in enumerate(snapshots):
        learner, number = name[:-4], int(name[-3:])
        round = max(number - bool(teacher), 0) if roles[learner] == "main" else number + 1
        info = {"learner": learner, "steps": 1000 * round, "teacher": taught if number or round else None}
        checkpoint((seed, index), **info).save(season.players_path / f"{name}.safetensors")
        rounds.append(_round(round, learner, skills[name]))
    write_rounds(season, rounds)
    meetings = list(combinations([_player(*each) for each in skills.items()], 2)) * pairs
    games = [
        decide(each, dice.config.engine)
        for a, b in meetings
        for each in pair(dice.config.draw_game(rng), a, b)
    ]
    with GameLog(season.log_path, write=True) as log:
        log.add(games, "evaluation", dice.config, dice.fingerprint())
        if finished:
            log.set_state("reported", str(max((each.round for each in rounds), default=0)))
    return season


def write_rounds(season, rounds):
    lines = (json.dumps(seal("round", SEASON_FORMAT, asdict(each))) + "\n" for each in rounds)
    season.metrics_path.write_text("".join(lines))


def _player(name, skill):
    player = skilled(name, skill)
    player.policy.spec = "v0" if name in ("bot:balanced", "bot:idle") else "v1"
    return player


def _round(number, learner, skill):
    if not number:
        return Round(0, learner, 0, 0)
    metrics = {
        "score/bot:blitz": 1 / (1 + 1.3**-skill),
        "policy/entropy": 1 / (1 + number),
        "games/timeouts": 0,
        "games/ticks": 45_000,
    }
    tanks = 0.1 * (number > 1)
    actions = {"noop": 0.5, "build_power": 0.1, "train_e1": 0.4 - tanks, "train_2tnk": tanks}
    return Round(number, learner, 1000 * number, 30 * number, metrics, actions)
