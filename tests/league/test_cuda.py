import numpy as np
import pytest
import torch
import torch.distributed as dist
from networks import policy_of
from seasons import outcome, play_tiny

from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.networks.architecture import Architecture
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


def update(device, encoder="mlp", algorithm="ppo", critic="own", **peers):
    """How one update on the same games moves the weights, and its metrics."""
    network = Network(Architecture(encoder=encoder, hidden=(16,)))
    before, entities = network.weights(), network.needs_entities
    settings = PPOSettings(envs=4, group=4, minibatch=64, critic=critic, kl_to_teacher=0)
    trainer = Trainer(network.to(torch.device(device)), settings, algorithm, **peers)
    shaping = Shaping(gross_production=1, keep_at_end=True)
    config = EnvConfig(maps=("generated-1000",), max_ticks=1200, entities=entities, shaping=shaping)
    setup = ActorConfig(config, (0,), entities=entities, group=trainer.algorithm.group, both_sides=True)
    policy = policy_of(network)
    rollout = Actor(setup, range(4)).collect(RolloutRequest(40, policy, Lineup()))
    metrics = trainer.update(rollout, 0, np.random.default_rng(0))
    return np.concatenate([(now - before[name]).ravel() for name, now in network.weights().items()]), metrics


def assert_same_update(first, second):
    assert np.linalg.norm(first[0] - second[0]) < 0.02 * np.linalg.norm(second[0])
    assert first[1] == pytest.approx(second[1], rel=0.01, abs=1e-3)


@pytest.mark.parametrize(
    "case",
    [
        {},
        {"critic": "both-sides"},
        {"encoder": "gru", "critic": "both-sides"},
        *({"encoder": name} for name in ("mean", "deepsets", "attention", "transformer")),
        *({"algorithm": name} for name in ("grpo", "reinforce")),
    ],
    ids=str,
)
def test_an_update_is_the_cpus_but_for_rounding(case):
    assert_same_update(update("cuda", **case), update("cpu", **case))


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
