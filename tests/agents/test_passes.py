import time
from dataclasses import replace

import numpy as np
import pytest
import torch
from networks import ACTIONS, FEATURES, observations, one_step_games, opinionated
from torch import nn
from torch.utils.checkpoint import checkpoint

from openra_league.agents.algorithms import PPO, passes
from openra_league.agents.algorithms.losses import AlgorithmLoss
from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.networks import serving
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.settings import PPOSettings
from openra_league.bridge.threads import Threads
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
    alone = learned(1, **case)
    for workers in (3, 5):  # The critic learns after the policy, and beside it.
        np.testing.assert_equal(alone, learned(workers, **case))


@pytest.mark.parametrize("case", CASES, ids=str)
def test_shards_learn_what_a_whole_minibatch_does(case, monkeypatch):
    whole = learned(1, optimiser="py:torch.optim:SGD", **case)
    monkeypatch.setattr(passes, "_CPU_STEPS", 30)
    sharded = learned(2, optimiser="py:torch.optim:SGD", **case)
    assert sharded[0] == pytest.approx(whole[0], rel=1e-4, abs=1e-6)
    for name, array in whole[1].items():
        np.testing.assert_allclose(sharded[1][name], array, atol=1e-6)


@pytest.mark.parametrize("case", [{}, {"encoder": "attention"}, {"algorithm": "reinforce"}], ids=str)
def test_the_padded_inputs_of_a_gpus_graphs_learn_what_plain_shards_do(case, monkeypatch):
    monkeypatch.setattr(passes, "_CPU_STEPS", 70)
    plain = learned(1, optimiser="py:torch.optim:SGD", **case)
    monkeypatch.setattr(Network, "graphed", True)
    monkeypatch.setattr(AlgorithmLoss, "by_hand", lambda *_: False)
    padded = learned(1, optimiser="py:torch.optim:SGD", **case)
    assert padded[0] == pytest.approx(plain[0], rel=1e-4, abs=1e-6)
    for name, array in plain[1].items():
        np.testing.assert_allclose(padded[1][name], array, atol=1e-6)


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


class Unusual(nn.Module):
    """Each `habit` computes the same as `plain` does, but for those that keep something or mix the rows."""

    def __init__(self, spec, habit):
        super().__init__()
        self.habit, self.first = habit, nn.Linear(FEATURES, 8)
        self.table = nn.Embedding(2, 8, sparse=habit == "sparse")
        self.heads = nn.Parameter(torch.randn(ACTIONS + 1, 8) / 8)
        self.seen = nn.Parameter(torch.zeros(()), requires_grad=False)
        self.register_buffer("largest", torch.zeros(()))

    def forward(self, observation, mask, memory):
        hidden = self.first(observation.tanh()) + self.table(mask[:, 1].long())
        if self.habit == "counts" and self.training:
            self.seen += len(observation)
        if self.habit == "scales" and self.training:
            self.largest.clamp_(min=observation.max())
        if self.habit == "centres":
            hidden = hidden - hidden.mean(dim=0)
        if self.habit.endswith("checkpoint"):
            outputs = checkpoint(self.last, hidden, use_reentrant=self.habit != "checkpoint")
        else:
            outputs = self.last(hidden)
        return outputs[:, 1:], outputs[:, 0], memory

    def last(self, hidden):
        return hidden.tanh() @ (self.heads.T.contiguous() if self.habit == "transposed" else self.heads.T)


UNUSUAL = f"py:{__name__}:Unusual"


@pytest.mark.filterwarnings("ignore:None of the inputs have requires_grad")
@pytest.mark.parametrize("habit", ["transposed", "sparse", "checkpoint", "reentrant checkpoint"])
@pytest.mark.parametrize("algorithm", ["ppo", "reinforce"])
def test_how_a_network_comes_by_its_gradients_changes_nothing(habit, algorithm, monkeypatch):
    monkeypatch.setattr(passes, "_CPU_STEPS", 50)
    plain, other = (learned(2, UNUSUAL, {"habit": each}, algorithm, "adam")[1] for each in ("plain", habit))
    for name, array in plain.items():
        np.testing.assert_allclose(other[name], array, atol=1e-5)


@pytest.mark.parametrize("habit", ["counts", "scales", "centres"])
def test_a_network_that_keeps_statistics_or_mixes_rows_gets_whole_minibatches(habit):
    network = Network(Architecture(encoder=UNUSUAL, options={"habit": habit}))
    assert not network.divisible
    assert network.weights()["seen"] == network.weights()["largest"] == 0


class Forgetful(Own):
    def forward(self, observation, mask, memory):
        self.input = observation
        time.sleep(0.005)
        return super().forward(self.input, mask, memory)


def test_lanes_take_turns_at_a_network_that_keeps_state():
    network = Network(Architecture(encoder=f"py:{__name__}:Forgetful"))
    serve = serving.frozen(network.architecture, network.weights(), network.spec, "cpu")[0]
    batches = [observations(5, seed) for seed in range(4)]
    np.testing.assert_equal(Threads(4).map(serve, batches), list(map(serve, batches)))


class Selective(PPO):
    def loss(self, minibatch):
        errors = minibatch.value - minibatch.targets["return"]
        means = {"all": errors, "precise": errors.double(), "some": errors[:7]}
        terms = {name: minibatch.mean(each) - each.mean() for name, each in means.items()}
        return super().loss(minibatch)[0], terms


def test_a_loss_may_take_the_mean_of_some_steps_or_in_double_precision():
    metrics = learned(1, algorithm=f"py:{__name__}:Selective", optimiser="adam")[0]
    assert [metrics[name] for name in ("all", "precise", "some")] == pytest.approx([0, 0, 0], abs=1e-5)


class Decaying(PPO):
    def targets(self, batch):
        self.weight = batch.network.module.layers[0].weight
        return super().targets(batch)

    def loss(self, minibatch):
        return super().loss(minibatch)[0] + 1e4 * self.weight.square().sum(), {}


def test_a_loss_may_read_the_weights_themselves():
    plain, decayed = (
        np.abs(learned(2, algorithm=each, optimiser="adam")[1]["layers.0.weight"])
        for each in ("ppo", f"py:{__name__}:Decaying")
    )
    assert (decayed <= plain + 1e-5)[plain > 0.01].all()
    assert decayed.sum() < plain.sum()
