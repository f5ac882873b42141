"""Small networks, and made-up inputs for them."""

from dataclasses import replace

import numpy as np

from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import ENCODERS, Architecture
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.rollout import Rollout
from openra_league.envs.entities import ENTITY_FEATURES, KIND_NAMES
from openra_league.envs.planes import PLANE_NAMES
from openra_league.envs.policy import RANDOM_NUMBERS, Observations
from openra_league.envs.rewards.shaping import COMPONENTS
from openra_league.envs.spec import find_spec

__all__ = ["ENCODERS"]
V1 = find_spec("v1")
FEATURES, ACTIONS = len(V1.features), len(V1.actions)
SMALL_VIEWS = {"entity_rows": 12, "minimap_size": 10, "channels": 2}
"""The sizes in `observations`, and a small `cnn`."""


def opinionated(encoder="mlp", seed=0, **fields):
    """A checkpoint whose choices depend clearly on what it sees."""
    architecture = Architecture(encoder=encoder, hidden=(21, 13), entity_width=8, **SMALL_VIEWS)
    weights = Network(architecture, seed).weights()
    weights["policy.weight"] *= 1200
    return Checkpoint(architecture, weights, spec="v1", **fields)


def network_of(checkpoint):
    network = Network(checkpoint.architecture)
    network.load_weights(checkpoint.weights)
    return network


def policy_of(network):
    return Checkpoint(network.architecture, network.weights(), spec=network.spec.name).policy()


def observations(rows, seed=0, memory=0):
    rng = np.random.default_rng(seed)
    features = rng.normal(size=(rows, FEATURES)) * (rng.random((rows, FEATURES)) < 0.5)
    mask = rng.random((rows, ACTIONS)) < 0.4
    mask[:, 0] = True
    entities = rng.random((rows, 12, len(ENTITY_FEATURES)))
    entities[..., ENTITY_FEATURES.index("kind")] = rng.integers(1, len(KIND_NAMES["v1"]) + 1, (rows, 12))
    entities[..., ENTITY_FEATURES.index("enemy")] = rng.integers(2, size=(rows, 12))
    entities *= (np.arange(12) < np.arange(rows)[:, None] % 11)[..., None]  # the first game has no actor
    random = rng.random((rows, RANDOM_NUMBERS), np.float32)
    return Observations(
        features.astype(np.float32),
        mask,
        random,
        np.zeros((rows, memory), np.float32),
        entities.astype(np.float32),
        minimap=rng.integers(40, size=(rows, len(PLANE_NAMES), 10, 10), dtype=np.uint8),
    )


def rows_of(batch, rows):
    return replace(
        batch, **{name: part[rows] for name, part in vars(batch).items() if isinstance(part, np.ndarray)}
    )


def one_step_games(policy, batch, pay, references=(), **fields):
    """A rollout of games that end after one step, and pay `pay(actions)`."""
    memory = np.zeros((len(batch), policy.memory_size), np.float32)
    actions, probabilities = policy.decide(replace(batch, memory=memory.copy()))
    rows, privileged = (
        np.arange(len(batch)),
        np.zeros((len(batch), FEATURES + 2 * len(COMPONENTS)), np.float32),
    )
    rollout = Rollout(
        observation=batch.observation,
        views=batch.views,
        action_mask=batch.action_mask,
        action=actions,
        probability=probabilities[rows, actions],
        reference_probabilities=np.array(references, np.float32)
        .reshape(len(references), len(batch), ACTIONS)
        .swapaxes(0, 1),
        reward=pay(actions).astype(np.float32),
        terminated=np.ones(len(batch), bool),
        truncated=np.zeros(len(batch), bool),
        env=rows % 4,
        seat=rows * 0,
        game=rows // 4,
        memory=memory,
        final_mask=batch.action_mask[:0],
        final_observation=batch.observation[:0],
        final_views={name: array[:0] for name, array in batch.views.items()},
        games=(),
        privileged=privileged,
        final_privileged=privileged[:0],
    )
    return replace(rollout, **fields)
