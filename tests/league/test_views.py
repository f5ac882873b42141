"""Networks that read the entities or the minimap, in seasons and from earlier releases."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from networks import ACTIONS, observations, one_step_games, opinionated, policy_of
from seasons import play_tiny
from staging import Stage

from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.checkpoint import Checkpoint
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.network import Network
from openra_league.agents.rollouts.actor import Actor
from openra_league.agents.rollouts.rollout import ActorConfig, Lineup, RolloutRequest
from openra_league.agents.settings import PPOSettings
from openra_league.bridge.errors import InputError
from openra_league.bridge.units import Kind
from openra_league.envs.config import EnvConfig
from openra_league.envs.entities import EntityList
from openra_league.envs.planes import PLANE_NAMES
from openra_league.envs.turns import Turn

OLD = Path(__file__).parents[1] / "samples" / "season-2-entities"


class Seeing(torch.nn.Module):
    needs_minimap, needs_entities, minimap_size, memory_size = True, True, 5, 1

    def __init__(self, spec):
        super().__init__()
        self.heads = torch.nn.Linear(16 * 5 * 5 + 7 * 8, len(spec.actions) + 1)

    def forward(self, observation, mask, memory, entities, minimap):
        assert minimap.dtype == torch.uint8
        outputs = self.heads(torch.cat((minimap.flatten(1) / 255, entities.flatten(1) / 64), dim=1))
        return outputs[:, 1:], outputs[:, 0], memory


@pytest.mark.parametrize(
    ("network", "weight", "sizes"),
    [("cnn", "minimap.patches.weight", (9, None)), (f"py:{__name__}:Seeing", "heads.weight", (5, 7))],
)
def test_a_network_learns_from_the_minimap_and_keeps_its_size(tmp_path, network, weight, sizes):
    changes = {"network.encoder": network, "env.minimap_size": 9, "env.entity_rows": 7, "steps": 64}
    folder = play_tiny(tmp_path, changes)
    before, after = (folder.checkpoint(name) for name in ("main-001", "main-002"))
    assert not np.array_equal(before.weights[weight], after.weights[weight])
    assert (after.architecture.minimap_size, after.architecture.entity_rows) == sizes
    stage = Stage("sim", minimap=True, minimap_size=30)
    stage.start(policies=(after.policy(), None))
    stage.step()


def test_a_rollout_holds_as_bytes_the_minimaps_that_the_policy_played_on():
    policy = (checkpoint := opinionated("cnn")).policy()
    views = Network(checkpoint.architecture).views
    actor = Actor(ActorConfig(EnvConfig(maps="generated-1", entities=True), (0,), views=views), range(2))
    rollout = actor.collect(RolloutRequest(12, policy, Lineup()))
    assert rollout.views.keys() == {"minimap"} and rollout.views["minimap"].dtype == np.uint8
    seen = replace(observations(48), observation=rollout.observation, action_mask=rollout.action_mask)
    again = policy.probabilities(replace(seen, **rollout.views))[range(48), rollout.action]
    np.testing.assert_allclose(again, rollout.probability, atol=1e-4)
    assert np.abs(policy.probabilities(seen)[range(48), rollout.action] - again).max() > 0.01
    assert np.array_equal(rollout.final_views["minimap"], actor.env.minimap.reshape(4, 16, 10, 10))


def test_a_cnn_learns_on_which_side_the_enemy_stands():
    def games(seed):
        batch, right = observations(128, seed), np.random.default_rng(seed).integers(2, size=128)
        batch.observation[:], batch.action_mask[:], batch.minimap[:] = 0, np.arange(ACTIONS) < 2, 0
        batch.minimap[range(128), PLANE_NAMES.index("enemy_ground"), np.arange(128) % 10, 2 + 5 * right] = 20
        return one_step_games(policy_of(trainer.network), batch, lambda actions: actions == right)

    network = Network(Architecture(encoder="cnn", hidden=(16,), minimap_size=10, channels=8))
    settings = PPOSettings(learning_rate=0.003, minibatch=64, epochs=2, critic="own", kl_to_uniform=0)
    trainer = Trainer(network, settings)
    for seed in range(25):
        trainer.update(games(seed), 0, np.random.default_rng(seed))
    assert games(99).reward.mean() > 0.9


@pytest.mark.parametrize("minimap", [None, np.zeros((3, 16, 24, 24), np.uint8), np.zeros((3, 9, 10, 10))])
def test_a_minimap_that_does_not_fit_the_network_is_refused(minimap):
    with pytest.raises(InputError, match=r"cnn needs the minimap of each row, as \(16, 10, 10\)"):
        opinionated("cnn").policy().act(replace(observations(3), minimap=minimap))


def test_a_released_checkpoint_gets_its_old_rows_in_a_game_against_one_with_new_rows(monkeypatch):
    def spy(turn, *arguments):
        made(turn, *arguments)
        seen.append(turn._seen.entities)

    seen, made = [], Turn.__init__
    monkeypatch.setattr(Turn, "__init__", spy)
    old = Checkpoint.load(OLD / "players" / "main-001.safetensors")
    stage, released = Stage("sim", entity_rows=200), Stage("sim", "v0", entities=True)
    crowd = [*[Kind.RIFLE] * 130, Kind.HEAVY_TANK]
    troops = [stage.troops(seat, [Kind.YAK, *crowd], stage.spot("guard", seat)) for seat in range(2)]
    stage.start(troops[0] + troops[1], policies=(old.policy(), opinionated("deepsets").policy()))
    released.start(troops[0] + troops[1])
    stage.step()
    assert np.array_equal(seen[0][0], released.env.entities[0, 0])
    assert Kind.AIRCRAFT + 1 in seen[0][0, :, 0] and Kind.HEAVY_TANK + 1 not in seen[0][0, :, 0]
    assert {Kind.YAK + 1, Kind.HEAVY_TANK + 1} < set(seen[1][1, :, 0])


@pytest.mark.parametrize("encoder", ["deepsets", "attention"])
def test_a_network_with_the_old_kinds_folds_the_new_ones_that_a_caller_hands_it(encoder):
    architecture = Architecture(encoder=encoder, hidden=(8,), entity_kinds="v0")
    weights = Network(architecture).weights()
    weights["policy.weight"] *= 1000
    policy, batch = Checkpoint(architecture, weights, spec="v1").policy(), observations(30)
    folded = batch.entities.copy()
    folded[..., 0] = EntityList(12, "v0").codes[folded[..., 0].astype(int)]
    assert not np.array_equal(folded, batch.entities)
    assert np.array_equal(policy.probabilities(batch), policy.probabilities(replace(batch, entities=folded)))
