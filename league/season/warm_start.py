"""Round 0: the weights from which a season's learners start."""

import math
from collections.abc import Callable, Sequence
from contextlib import closing

import numpy as np

from ...agents.algorithms.cloning import clone
from ...agents.checkpoint import Checkpoint
from ...agents.networks.network import Network, choose_device
from ...agents.rollouts.actor import ActorConfig
from ...agents.rollouts.actors import Actors
from ...agents.rollouts.rollout import SELF, Opponent, RolloutRequest
from ...envs.goals import parse_goal
from ...envs.policy import Policy
from ..recipe import Recipe
from .learner import seed_of


def untrained(recipe: Recipe, name: str) -> Checkpoint:
    seed = int(np.random.default_rng(seed_of(recipe, name, "weights")).integers(2**63))
    return Checkpoint(recipe.network, Network(recipe.network, seed).weights())


def cloned(
    recipe: Recipe,
    start: Checkpoint,
    teacher: Policy,
    opponents: Sequence[Opponent],
    open_actors: Callable[[ActorConfig, int], Actors],
) -> tuple[Checkpoint, dict[str, float]]:
    """Let the teacher play the opponents, or itself if there are none, and fit a network to it."""
    settings, seed = recipe.cloning, seed_of(recipe, "", "cloning")
    goals = tuple(parse_goal(goal) for learner in recipe.learners.values() for goal in learner.goals)
    setup = ActorConfig(
        recipe.cloning_env(), seed, goals, start.architecture.needs_entities, recipe.ppo.timeouts == "draw"
    )
    rivals = tuple(each for each in opponents if settings.engine == "openra" or not each.stock_bot)
    rivals = rivals or (Opponent(SELF),)
    steps = max(math.ceil(settings.steps / settings.envs), 2)
    with closing(open_actors(setup, settings.envs)) as actors:
        request = RolloutRequest(steps, None, rivals, (1.0,) * len(rivals), (teacher,), settings.noise)
        rollout = actors.collect(request)()
    network = Network(start.architecture).to(choose_device(recipe.device))
    network.load_weights(start.weights)
    metrics = clone(network, rollout, settings, recipe.ppo, np.random.default_rng(seed))
    return Checkpoint(start.architecture, network.weights()), metrics
