"""Round 0: the weights from which a season's learners start."""

import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace

import numpy as np

from ...agents.algorithms.cloning import clone
from ...agents.checkpoint import Checkpoint
from ...agents.networks.devices import choose_device
from ...agents.networks.network import Network
from ...agents.player import Player
from ...agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from ...envs.goals import parse_goal
from ...envs.spec import find_spec
from ..compute.backends import Compute
from ..recipes.recipe import Recipe
from .learner import seed_of
from .parts import make_reward


def untrained(own: Recipe, name: str) -> Checkpoint:
    seed = int(np.random.default_rng(seed_of(own, name, "weights")).integers(2**63))
    return Checkpoint(own.architecture, Network(own.architecture, seed, own.spec).weights(), spec=own.spec)


def cloned(
    own: Recipe,
    start: Checkpoint,
    teacher: Player,
    opponents: Mapping[str, Player],
    compute: Compute,
) -> tuple[Checkpoint, dict[str, float]]:
    """Let the teacher play the opponents, or itself if there are none, and fit a network to it."""
    settings, seed = own.cloning, seed_of(own, "", "cloning")
    goals = tuple(parse_goal(goal) for learner in own.learners.values() for goal in learner.goals)
    views, draws = start.architecture.views(find_spec(own.spec)), own.ppo.timeouts == "draw"
    setup = ActorConfig(own.cloning_env(), seed, goals, views, draws, spec=own.spec, reward=make_reward(own))
    rivals = {
        name: each for name, each in opponents.items() if settings.engine == "openra" or not each.stock_bot
    }
    lineup = Lineup(rivals, dict.fromkeys(rivals, 1.0)) if rivals else Lineup()
    steps = max(math.ceil(settings.steps / settings.envs), 2)
    with closing(compute.actors(setup, settings.envs)) as actors:
        rollout = actors.collect(RolloutRequest(steps, None, lineup, (teacher,), settings.noise))()
    network = Network(start.architecture, spec=start.spec).to(choose_device(own.device))
    network.load_weights(start.weights)
    workers = max(compute.workers // own.threads, 1)
    metrics = clone(network, rollout, settings, own.ppo, np.random.default_rng(seed), workers)
    return replace(start, weights=network.weights()), metrics
