import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace

import numpy as np
import pytest
import torch
from networks import observations, one_step_games, policy_of

from openra_league.agents.algorithms import GRPO, Batch, Reinforce
from openra_league.agents.algorithms.objectives import clipped_loss, log_probabilities, policy_gradient_loss
from openra_league.agents.algorithms.trainer import ALGORITHMS, Trainer
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.rollout import Rollout
from openra_league.agents.settings import PPOSettings
from openra_league.league.recipes.recipe import SEAMS

RNG = np.random.default_rng
SETTINGS = {"learning_rate": 0.01, "entropy_weight": 0, "kl_to_uniform": 0, "minibatch": 128, "group": 4}


@pytest.fixture(autouse=True)
def _one_thread():
    with torch_threads(1):
        yield


def trainer_of(algorithm, encoder="mlp", peers=(), **settings):
    network = Network(Architecture(encoder=encoder, hidden=(16,)))
    return Trainer(
        network, PPOSettings(**SETTINGS | settings), algorithm, **({"peers": peers} if peers else {})
    )


def recall_games(network, games, seed, length=4):
    """The first step shows a sign, and the last pays for the action that names it. Nothing else differs."""
    policy, rng = policy_of(network), RNG(seed)
    signs, memory = (
        rng.integers(2, size=games // 4).repeat(4),
        np.zeros((games, policy.memory_size), np.float32),
    )
    steps = []
    for step in range(length):
        batch = replace(observations(games, rng.integers(2**31)), memory=memory)
        batch.observation[:], batch.action_mask[:] = 0, np.arange(batch.action_mask.shape[1]) < 2
        batch.observation[:, 0], batch.observation[:, 1] = (step == 0) * (8 * signs - 4), step
        actions, probabilities = policy.decide(batch)
        last = np.full(games, step == length - 1)
        played = {
            "action": actions,
            "probability": probabilities[np.arange(games), actions],
            "terminated": last,
        }
        played |= {"reward": (last & (actions == signs)).astype(np.float32), "env": np.arange(games)}
        steps.append(one_step_games(policy, batch, np.zeros_like, **played))
    joined, order = Rollout.join(steps), np.arange(length * games).reshape(length, games).T.ravel()
    return replace(steps_of(joined, order), memory=steps[0].memory)


def steps_of(rollout, steps):
    whole = ("games", "memory", "final_observation", "final_views", "final_mask", "final_privileged")
    return replace(
        rollout,
        **{
            each.name: getattr(rollout, each.name)[steps]
            for each in fields(rollout)
            if each.name not in (*whole, "views")
        },
        views={name: array[steps] for name, array in rollout.views.items()},
    )


def recall_after_training(algorithm, encoder, updates=40):
    trainer = trainer_of(algorithm, encoder, envs=128)
    for seed in range(updates):
        trainer.update(recall_games(trainer.network, 128, seed), 0, RNG(seed))
    return recall_games(trainer.network, 1000, 999).reward.sum() / 1000


def test_recipes_name_every_built_in_algorithm():
    assert tuple(ALGORITHMS) == SEAMS["algorithm"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_gru_learns_to_recall_a_sign(algorithm):
    assert recall_after_training(algorithm, "gru") > 0.9


def test_a_network_without_memory_cannot():
    assert recall_after_training("ppo", "mlp") < 0.6


def test_stepping_through_sequences_of_any_length_gives_what_the_grus_own_unroll_does():
    network, sizes = Network(Architecture(encoder="gru", hidden=(8,))), [4, 4, 3, 1, 1]
    batch, memory = observations(sum(sizes)), torch.randn(4, 8)
    inputs = (torch.tensor(batch.observation), torch.tensor(batch.action_mask), memory, sizes, {})
    own, module = network.unroll(*inputs), network.module
    network.module = lambda *step: module(*step)
    torch.testing.assert_close(network.unroll(*inputs), own)


def test_grpo_compares_each_game_with_its_own_group_and_seat():
    network = trainer_of("grpo").network
    rollout = recall_games(network, 16, 0, length=2)
    returns = np.array([1, 0, 1, 0, 7, 7, 7, 7, 0.1, 0.1, 0.1, 0.1, 5, 3, -1, 1], np.float32)
    seats = np.array([0] * 14 + [1] * 2).repeat(2)
    rollout = replace(rollout, reward=returns.repeat(2) * np.tile(np.float32([0.3, 0.7]), 16), seat=seats)
    batch = Batch(rollout, network)
    advantages = GRPO(PPOSettings(group=4)).targets(batch)["advantage"]
    assert advantages == pytest.approx(np.repeat([1, -1, 1, -1, *[0] * 8, 1, -1, -1, 1], 2), abs=1e-5)
    assert batch.metrics["policy/tied_games"] == 0.5


def test_grpo_leaves_the_weights_alone_when_every_group_is_tied():
    trainer = trainer_of("grpo")
    before, rollout = trainer.network.weights(), recall_games(trainer.network, 16, 0)
    metrics = trainer.update(replace(rollout, reward=np.full(64, 0.1, np.float32)), 0, RNG(0))
    assert np.isfinite(list(metrics.values())).all()
    assert all(np.array_equal(before[name], now) for name, now in trainer.network.weights().items())


@pytest.mark.parametrize("algorithm", ["grpo", "reinforce"])
def test_there_is_no_critic(algorithm):
    trainer = trainer_of(algorithm)
    before = trainer.network.weights()
    assert "loss/value" not in trainer.update(recall_games(trainer.network, 64, 0), 0, RNG(0))
    changed = {
        name for name, now in trainer.network.weights().items() if not np.array_equal(now, before[name])
    }
    assert "policy.weight" in changed and not changed & {"value.weight", "value.bias"}


def test_reinforce_weighs_each_step_by_its_discounted_return():
    network = trainer_of("reinforce").network
    rollout = replace(recall_games(network, 4, 0, length=2), reward=np.float32([0, 4, 0, 0, 2, 0, 0, -4]))
    returns = np.array([2, 4, 0, 0, 2, 0, -2, -4])
    advantages = Reinforce(PPOSettings(gamma=0.5)).targets(Batch(rollout, network))["advantage"]
    assert advantages == pytest.approx((returns - returns.mean()) / returns.std(), abs=1e-6)


def test_reinforce_takes_one_step_on_the_whole_rollout_however_it_is_cut():
    trainers = [trainer_of("reinforce", minibatch=size, max_gradient_norm=1e9) for size in (10, 10_000)]
    rollout = recall_games(trainers[0].network, 64, 0)
    cut, whole = (trainer.update(rollout, 0, RNG(0)) for trainer in trainers)
    assert cut == pytest.approx(whole, abs=1e-6) and trainers[0].state()["step.policy.bias"] == 1


@pytest.mark.parametrize(
    "loss", [policy_gradient_loss, lambda logs, gain: clipped_loss(logs - logs.detach(), gain, 0.2)]
)
def test_on_policy_each_objective_has_the_gradient_of_the_expected_reward(loss):
    logits = torch.tensor([[0.3, -0.2, 5.0, 1.0]], dtype=torch.float64, requires_grad=True)
    mask, rewards = (
        torch.tensor([[True, True, False, True]]),
        torch.tensor([1.0, -2, 9, 0.5], dtype=torch.float64),
    )
    logs, probabilities = log_probabilities(logits, mask)
    (estimate,) = torch.autograd.grad(probabilities[0].detach() @ loss(logs[0], rewards), logits)
    nudges = 1e-6 * torch.eye(4, dtype=torch.float64)
    ahead, behind = (log_probabilities(logits + sign * nudges, mask)[1] @ rewards for sign in (1, -1))
    assert (-estimate[0]).tolist() == pytest.approx(((ahead - behind) / 2e-6).tolist(), abs=1e-6)


class ThreadPeers:
    def __init__(self, rank, barrier, shared):
        self.rank, self.count, self._barrier, self._shared = rank, len(shared), barrier, shared

    def total(self, array):
        self._shared[self.rank] = array
        self._barrier.wait()
        result = sum(self._shared)
        self._barrier.wait()
        return result

    def sum_gradients(self, parameters):
        for parameter in (each for each in parameters if each.grad is not None):
            parameter.grad = self.total(parameter.grad)


@pytest.mark.parametrize("encoder", ["mlp", "gru"])
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_peers_with_uneven_shares_make_the_update_that_one_makes(algorithm, encoder):
    settings = {"minibatch": 16, "entropy_weight": 0.1, "learning_rate": 1e-3}
    alone, meeting = trainer_of(algorithm, encoder, **settings), (threading.Barrier(2, timeout=60), [0, 0])
    peers = [trainer_of(algorithm, encoder, ThreadPeers(rank, *meeting), **settings) for rank in range(2)]
    rollout = recall_games(alone.network, 32, 0)
    shares = [
        replace(steps_of(rollout, slice(4 * a, 4 * b)), memory=rollout.memory[a:b])
        for a, b in ((0, 2), (2, 32))
    ]
    with ThreadPoolExecutor(2) as threads:
        metrics, _ = threads.map(lambda trainer, share: trainer.update(share, 0, RNG(0)), peers, shares)
    assert metrics["loss/policy"] == pytest.approx(alone.update(rollout, 0, RNG(0))["loss/policy"], abs=1e-5)
    for name, weights in alone.network.weights().items():
        first, second = (each.network.weights()[name] for each in peers)
        assert np.array_equal(first, second) and first == pytest.approx(weights, abs=2e-5)
