"""What comes before a season's clock starts: trying out its parts, and compiling kernels."""

from collections.abc import Mapping

import numpy as np

from ...agents.algorithms.trainer import Trainer
from ...agents.bots import BOTS
from ...agents.checkpoint import Checkpoint
from ...agents.networks.architecture import Architecture
from ...agents.networks.network import Network
from ...agents.player import Player
from ...agents.rollouts.actor import Actor, between_games
from ...agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from ...agents.settings import PPOSettings
from ...bridge.maps import generated_maps
from ...envs.batch import BatchEnv
from ...envs.config import EnvConfig
from ..compute.trainer_config import TrainerConfig
from ..recipes.recipe import Recipe
from .memory import check_memory
from .parts import make_matchmaker, make_reward


def check_learners(recipe: Recipe, inits: Mapping[str, Checkpoint]) -> None:
    """Raises InputError if a learner's parts cannot be made, or its rollouts would not fit into memory."""
    for name in recipe.learners:
        own, init = recipe.of(name), inits.get(name)
        trainer = Trainer(*TrainerConfig.of(own, init).arguments())
        network, whole_games = trainer.network, bool(trainer.algorithm.group)
        check_memory(
            own, network.spec, network.views.values(), whole_games, not init and own.cloning.steps > 0
        )
        make_matchmaker(recipe, name)
        if reward := make_reward(own):
            with BatchEnv(EnvConfig(), 1, spec=network.spec, reward=reward) as env:
                env.potential()


def compile_kernels(recipe: Recipe) -> None:
    """Play two steps of each Spec on the simulator and learn from them. With cached kernels that is quick."""
    if "sim" not in (recipe.env.engine, recipe.cloning.engine if recipe.cloning.steps else None):
        return
    names = {"bot:balanced", *recipe.league.opponents, *recipe.league.evolving, *recipe.evaluation.opponents}
    bots = [Player.bot(name) for name in BOTS if f"bot:{name}" in names]
    config, settings = EnvConfig(maps=generated_maps(0, 1)), PPOSettings(epochs=1, critic="own")
    for spec, gru in {(own.spec, own.network.encoder == "gru") for own in map(recipe.of, recipe.learners)}:
        network = Network(Architecture(encoder="gru" if gru else "mlp"), spec=spec)
        actor = Actor(ActorConfig(config, (0,), spec=spec), range(1))
        policy = Checkpoint(network.architecture, network.weights(), spec=spec).policy()
        with actor.env:
            for bot in bots:
                actor.restore(between_games([0]), Lineup())
                rollout = actor.collect(RolloutRequest(2, policy, Lineup({bot.name: bot}, {bot.name: 1})))
        Trainer(network, settings).update(rollout, 0, np.random.default_rng(0))
