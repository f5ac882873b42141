"""What training a torch network costs, beside the sum of its bare passes and the bare games.

Each figure is the CPU time of one thread, for the same rollouts of self-play. The bare passes are one forward
pass to play each decision, another for its value, and one forward and backward to learn. The bare games are
played by a compiled network of one unit: once as the play loop plays it, many steps of a game at a time, and
once a step of all games at a time, as any batched network needs them. No weights change, so all play alike.
"""

import argparse
import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.actor import Actor
from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, Rollout, RolloutRequest
from openra_league.envs.batch import BatchEnv
from openra_league.league import load_recipe

TARGET, ROWS = 1.25, 1024
RECIPE = load_recipe("default", {"ppo.critic": "own", "ppo.learning_rate": 1e-12, "ppo.horizon": 16})
_Result = TypeVar("_Result")


def timed(work: Callable[..., _Result], *arguments: object) -> tuple[_Result, float]:
    began = time.thread_time()
    return work(*arguments), time.thread_time() - began


def playing(network: Network, steps: int) -> RolloutRequest:
    return RolloutRequest(
        steps, Checkpoint(network.architecture, network.weights(), spec="v1").policy(), Lineup()
    )


def bare_passes(network: Network, rollout: Rollout) -> float:
    seconds, decisions = 0.0, np.flatnonzero(rollout.decisions)
    for rows in np.array_split(decisions, -(-len(decisions) // ROWS)):
        views = {name: torch.from_numpy(each[rows]) for name, each in rollout.views.items()}
        observation, mask = (
            torch.from_numpy(each[rows]) for each in (rollout.observation, rollout.action_mask)
        )
        began = time.thread_time()
        for learning in (False, False, True):
            with torch.set_grad_enabled(learning):
                logits, values, _ = network.step(network.read(observation), mask, observation[:, :0], views)
        torch.autograd.backward(logits.sum() + values.sum())
        seconds += time.thread_time() - began
    return seconds


def in_lockstep(env: BatchEnv, rng: np.random.Generator) -> float:
    """The seconds for one seat's step in the bare batched env."""
    seconds, steps = 0.0, 0
    for _ in range(RECIPE.ppo.horizon):
        steps += 2 * int(env.running.sum())
        seconds += timed(env.step, (rng.random(env.action_mask.shape) * env.action_mask).argmax(axis=2))[1]
    return seconds / steps


def measure(encoder: str, rollouts: int) -> None:
    network, tiny = Network(Architecture(encoder=encoder)), Network(Architecture(hidden=(1,)))
    setup = ActorConfig(RECIPE.training_env(), (0,), views=network.views)
    actor, bare, batched = actors = [Actor(setup, range(RECIPE.ppo.envs)) for _ in range(3)]
    for each in actors * 4:  # This takes the games past their first minutes.
        each.collect(playing(tiny, 50))
    trainer, rng, costs = Trainer(network, RECIPE.ppo), np.random.default_rng(0), []
    for _ in range(1 + rollouts):
        rollout, played = timed(actor.collect, playing(network, RECIPE.ppo.horizon))
        learned = timed(trainer.update, rollout, 0, rng)[1]
        games = timed(bare.collect, playing(tiny, RECIPE.ppo.horizon))[1]
        each_step = np.array([played + learned, bare_passes(network, rollout), games]) / len(rollout)
        costs.append([*each_step, in_lockstep(batched.env, rng)])
    whole, passes, games, stepped = np.mean(costs[1:], axis=0) * 1e6
    print(
        f"{encoder}: {whole:.0f} µs a step; passes {passes:.0f}; games {games:.0f}, batched {stepped:.0f}: "
        f"{whole / (passes + games):.2f} times, and {whole / (passes + stepped):.2f} with batched games",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    usual = ["py:benchmarks/speed/network.py:Plain", "cnn", "attention", "transformer"]
    parser.add_argument("networks", nargs="*", default=usual)
    parser.add_argument("--rollouts", type=int, default=3)
    options = parser.parse_args()
    with torch_threads(1):
        for name in options.networks:
            measure(name, options.rollouts)
    print(f"target: {TARGET} times")
