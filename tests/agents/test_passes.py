from dataclasses import replace

import numpy as np
import pytest
import torch
from networks import ACTIONS, FEATURES, observations, one_step_games, opinionated
from torch import nn

from openra_league.agents.algorithms import PPO, passes
from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.networks import serving
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.settings import PPOSettings
from openra_league.envs.rewards.shaping import COMPONENTS

OWN = f"py:{__name__}:Own"


class Own(nn.Module):
    def __init__(self, spec, layer="Tanh", keeps=False):
        super().__init__()
        self.layers = nn.Sequential(nn.Linear(FEATURES, 8), getattr(nn, layer)(*[8] * ("Norm" in layer)))
        self.heads, self.keeps = nn.Linear(8, ACTIONS + 1), keeps
        self.register_buffer("scale", torch.ones(1))

    def forward(self, observation, mask, memory):
        outputs = self.heads(self.layers(observation * self.scale))
        if self.keeps:
            self.last = outputs.detach()
        return outputs[:, 1:], outputs[:, 0], memory


class Centring(PPO):
    """Its loss is no sum over steps."""

    def loss(self, minibatch):
        return (minibatch.value - minibatch.value.mean()).square().mean(), {}


def learned(workers, encoder="mlp", options=None, algorithm="ppo", optimiser="soap"):
    architecture = Architecture(encoder=encoder, hidden=(16,), entity_width=8, options=options or {})
    network, rng = Network(architecture), np.random.default_rng(0)
    privileged = rng.random((400, FEATURES + 2 * len(COMPONENTS)), np.float32)
    rollout = one_step_games(opinionated().policy(), observations(400), lambda actions: actions % 3)
    ends = np.arange(400) % 5 == 4
    rollout = replace(
        rollout,
        privileged=privileged,
        final_privileged=privileged[:0],
        terminated=ends,
        memory=rollout.memory[ends],
    )
    settings = PPOSettings(minibatch=200, epochs=5 if optimiser == "soap" else 1)
    trainer = Trainer(network, settings, algorithm, optimiser, workers=workers)
    with torch_threads(1):
        return trainer.update(rollout, 0, rng), network.weights(), trainer.state()


CASES = [
    {},
    {"encoder": "gru"},
    {"encoder": "transformer"},
    {"encoder": OWN},
    {"algorithm": f"py:{__name__}:Centring"},
    {"algorithm": "reinforce"},
]


@pytest.mark.parametrize("case", [*CASES, {"encoder": OWN, "options": {"layer": "Dropout"}}], ids=str)
def test_any_number_of_threads_learns_exactly_the_same(case, monkeypatch):
    monkeypatch.setattr(passes, "_CPU_STEPS", 50)
    np.testing.assert_equal(learned(1, **case), learned(3, **case))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_shards_learn_what_a_whole_minibatch_does(case, monkeypatch):
    whole = learned(1, optimiser="py:torch.optim:SGD", **case)
    monkeypatch.setattr(passes, "_CPU_STEPS", 30)
    sharded = learned(2, optimiser="py:torch.optim:SGD", **case)
    assert sharded[0] == pytest.approx(whole[0], rel=1e-4, abs=1e-6)
    for name, array in whole[1].items():
        np.testing.assert_allclose(sharded[1][name], array, atol=1e-6)


@pytest.mark.parametrize(
    ("options", "divisible"),
    [({}, True), ({"layer": "Dropout"}, False), ({"layer": "BatchNorm1d"}, False), ({"keeps": True}, False)],
)
def test_a_network_that_draws_or_keeps_state_is_not_shared_among_threads(options, divisible):
    network = Network(Architecture(encoder=OWN, options=options))
    assert network.divisible == divisible
    assert not network.weights().get("layers.1.num_batches_tracked")


@pytest.mark.parametrize("encoder", ["mlp", "deepsets", "attention", "cnn"])
def test_the_fixed_shapes_of_a_gpu_serve_each_checkpoint_its_own_logits(encoder, monkeypatch):
    checkpoints = [opinionated(encoder, seed) for seed in range(2)]
    graph = serving._Graph(network := Network(checkpoints[0].architecture))
    weights = [[torch.tensor(each.weights[name]) for name in graph.weights] for each in checkpoints]
    for rows, index in ((200, 0), (3, 1), (1, 0)):
        seen, policy = observations(rows, rows), checkpoints[index].policy()
        wanted = serving.frozen(policy.architecture, policy.weights, network.spec, "cpu")[0](seen)[0]
        with monkeypatch.context() as patch:
            patch.setattr(torch.compiler, "is_compiling", lambda: True)
            np.testing.assert_allclose(graph.serve(weights[index], seen)[0], wanted, atol=1e-3)
