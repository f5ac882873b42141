import gc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.distributed as dist
from networks import ENCODERS, observations, opinionated, policy_of
from seasons import outcome, play_tiny

from openra_league.agents.algorithms import PPO
from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import captured, side_stream
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.actor import Actor
from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.agents.settings import PPOSettings
from openra_league.envs.config import EnvConfig
from openra_league.envs.rewards.shaping import Shaping
from openra_league.league.compute.peers import DistributedPeers
from openra_league.league.season.status import Observer

pytestmark = [
    pytest.mark.cuda,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU, and ./check -m cuda"),
]


class Plain(torch.nn.Module):
    def __init__(self, spec):
        super().__init__()
        self.heads = torch.nn.Linear(len(spec.features), len(spec.actions) + 1)

    def forward(self, observation, mask, memory):
        outputs = self.heads(observation.tanh())
        return outputs[:, 1:], outputs[:, 0], memory


class Own(PPO):
    pass


def update(device, encoder="mlp", algorithm="ppo", critic="own", optimiser="adam", **peers):
    """How two updates on the same games move the weights, and their metrics. The second replays graphs."""
    network = Network(Architecture(encoder=encoder, hidden=(16,)))
    before, policy = network.weights(), policy_of(network)
    settings = PPOSettings(envs=4, group=4, minibatch=64, critic=critic, learning_rate=3e-4)
    trainer = Trainer(network.to(torch.device(device)), settings, algorithm, optimiser, **peers)
    shaping = Shaping(gross_production=1, keep_at_end=True)
    config = EnvConfig(maps=("generated-1000",), max_ticks=1200, shaping=shaping)
    setup = ActorConfig(config, (0,), views=network.views, group=trainer.algorithm.group, both_sides=True)
    actor = Actor(setup, range(4))
    for progress in (0, 1):
        rollout = actor.collect(RolloutRequest(40, policy, Lineup()))
        metrics = trainer.update(rollout, progress, np.random.default_rng(0))
    return np.concatenate([(now - before[name]).ravel() for name, now in network.weights().items()]), metrics


def assert_same_update(first, second):
    assert np.linalg.norm(first[0] - second[0]) < 0.02 * np.linalg.norm(second[0])
    assert first[1] == pytest.approx(second[1], rel=0.01, abs=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"critic": "both-sides"},
        {"encoder": f"py:{__name__}:Plain"},
        {"algorithm": f"py:{__name__}:Own"},
        {"encoder": "gru", "critic": "both-sides"},
        *({"encoder": name} for name in ("mean", "deepsets", "attention", "transformer", "cnn")),
        *({"algorithm": name} for name in ("grpo", "reinforce")),
    ],
    ids=str,
)
def test_an_update_is_the_cpus_but_for_rounding(case):
    assert_same_update(update("cuda", **case), update("cpu", **case))


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_network_is_served_as_on_the_cpu_when_others_share_its_graph(encoder, monkeypatch):
    monkeypatch.setattr("openra_league.agents.networks.inference._LARGE", 0)
    policies = [opinionated(encoder, seed=seed).policy() for seed in range(2)]
    for rows, policy in zip((300, 5, 1, 200), policies * 2, strict=True):
        seen = observations(rows, rows, policy.memory_size)
        batches = [replace(seen, memory=seen.memory.copy()) for _ in range(2)]
        assert not policy.on("cuda").compiled
        served = policy.on("cuda").probabilities(batches[0])
        np.testing.assert_allclose(served, policy.probabilities(batches[1]), atol=2e-3)


def test_a_network_is_served_while_an_update_captures_its_graphs():
    policy, seen = opinionated("transformer").policy().on("cuda"), observations(50)
    wanted = policy.probabilities(seen)
    with ThreadPoolExecutor(1) as thread:
        updating = thread.submit(update, "cuda", critic="both-sides")
        while not updating.done():
            np.testing.assert_allclose(policy.probabilities(seen), wanted, atol=1e-6)
    assert_same_update(updating.result(), update("cpu", critic="both-sides"))


def test_a_graph_outlives_another_that_was_captured_on_its_stream():
    stream, matrix = side_stream(torch.device("cuda", 0), urgent=False), torch.rand(64, 50_000, device="cuda")
    kept, dropped = (captured(lambda: matrix @ matrix.T, stream) for _ in range(2))
    del dropped
    gc.collect()
    torch.cuda.empty_cache()
    torch.testing.assert_close(kept(), matrix @ matrix.T, rtol=1e-3, atol=0)


@pytest.mark.parametrize("network", ["transformer", "cnn", f"py:{__name__}:Plain"])
def test_a_season_serves_its_network_on_the_gpu(tmp_path, network):
    changes = {"network.encoder": network, "optimiser": "soap", "ppo.envs": 200, "steps": 30_000}
    rounds = play_tiny(tmp_path, changes | {"ppo.minibatch": 10**6}).rounds()
    # In a rollout's one minibatch the weights are at most one update on from those that played.
    assert 0 <= max(each.metrics["policy/approximate_kl"] for each in rounds[1:]) < 0.05


def test_gradients_pass_through_nccl(tmp_path):
    peers = DistributedPeers(0, 1, "127.0.0.1", str(tmp_path / "store"), gpu=0)
    try:
        assert_same_update(
            update("cuda", critic="both-sides", peers=peers), update("cpu", critic="both-sides")
        )
    finally:
        dist.destroy_process_group()
    assert peers.exchanges


@pytest.mark.parametrize(("first", "second"), [("cuda", "cuda"), ("cuda", "cpu"), ("cpu", "cuda")])
def test_a_season_resumes_on_either_device(tmp_path, first, second):
    class CtrlC(Observer):
        def progress(self, status):
            if status.round == 3:
                raise KeyboardInterrupt

    changes = {"ppo.critic": "both-sides"}
    whole = play_tiny(tmp_path / "whole", changes | {"device": "cpu"})
    with pytest.raises(KeyboardInterrupt):
        play_tiny(tmp_path / "parts", changes | {"device": first}, observer=CtrlC())
    parts = play_tiny(tmp_path / "parts", changes | {"device": second})
    last = max(outcome(whole)["players"])
    for name, weights in whole.checkpoint(last).weights.items():
        np.testing.assert_allclose(parts.checkpoint(last).weights[name], weights, atol=1e-3)
