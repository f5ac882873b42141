import pickle
from dataclasses import replace

import numpy as np
import pytest
import torch
from networks import ENCODERS, network_of, observations, opinionated, rows_of

from openra_league.agents.algorithms.objectives import log_probabilities
from openra_league.agents.networks.architecture import ENTITY_ENCODERS
from openra_league.agents.networks.devices import choose_device
from openra_league.bridge.errors import InputError


@pytest.mark.parametrize("encoder", ENCODERS)
def test_a_checkpoint_plays_the_distribution_that_was_trained(encoder):
    checkpoint, batch = opinionated(encoder), observations(40, memory=13 * (encoder == "gru"))
    batch.memory[:] = np.random.default_rng(0).uniform(-1, 1, batch.memory.shape)
    observation, *inputs = map(torch.tensor, (batch.observation, batch.action_mask, batch.memory))
    inputs.append({name: torch.tensor(array) for name, array in batch.views.items()})
    logits, _, memory = (network := network_of(checkpoint)).step(network.read(observation), *inputs)
    trained = log_probabilities(logits, torch.tensor(batch.action_mask))[1]
    played = pickle.loads(pickle.dumps(checkpoint.policy())).probabilities(batch)
    np.testing.assert_allclose(played, trained.detach(), atol=2e-5)
    np.testing.assert_allclose(batch.memory, memory.detach(), atol=1e-5)
    assert played.max(axis=1).mean() > 0.3 and not played[~batch.action_mask].any()


@pytest.mark.parametrize("encoder", ENTITY_ENCODERS)
def test_entity_encoders_read_the_actors_but_not_their_order(encoder):
    policy, batch = opinionated(encoder).policy(), observations(24)
    shuffled = np.stack(
        [np.random.default_rng(row).permutation(rows) for row, rows in enumerate(batch.entities)]
    )
    before = policy.probabilities(batch)
    np.testing.assert_allclose(policy.probabilities(replace(batch, entities=shuffled)), before, atol=1e-5)
    np.testing.assert_allclose(policy.probabilities(rows_of(batch, [0])), before[:1], atol=1e-5)
    doubled = policy.probabilities(replace(batch, entities=np.tile(batch.entities, (1, 2, 1))))
    assert np.abs(doubled - before).max() > 1e-3


@pytest.mark.parametrize("encoder", ENTITY_ENCODERS)
def test_a_games_summary_is_the_same_in_a_bucket_as_alone(encoder):
    summarise = network_of(opinionated(encoder)).module.entities
    entities = torch.tensor(observations(70).entities)
    entities[::3] = entities[::3].flip(1)  # The empty rows come first.
    alone = torch.cat(
        [summarise(game[game[:, 0] > 0][None]) if game.any() else summarise(game[None]) for game in entities]
    )
    torch.testing.assert_close(summarise(entities), alone)


@pytest.mark.parametrize("part", ["kinds", "traits", "phi.weight", "rho.bias"])
def test_entity_weights_of_the_wrong_shape_are_refused(part):
    checkpoint = opinionated("deepsets")
    checkpoint.weights[f"entities.{part}"] = checkpoint.weights[f"entities.{part}"][1:]
    with pytest.raises(InputError, match=f"entities.{part} must be float32"):
        checkpoint.from_bytes(checkpoint.to_bytes())


@pytest.mark.parametrize("entities", [None, observations(2).entities, observations(3).entities[..., 1:]])
def test_entities_that_do_not_fit_the_batch_are_refused(entities):
    with pytest.raises(InputError, match="deepsets needs the entities of each row"):
        opinionated("deepsets").policy().act(replace(observations(3), entities=entities))


@pytest.mark.parametrize("encoder", ["mlp", "mean", "deepsets"])
def test_a_compiled_network_gives_the_same_bits_in_any_batch(encoder):
    policy, batch = opinionated(encoder).policy(), observations(33)
    alone = np.concatenate([policy.probabilities(rows_of(batch, [row])) for row in range(33)])
    assert np.array_equal(alone, policy.probabilities(batch))


def test_sampling_follows_the_probabilities_and_greedy_takes_the_likeliest():
    batch = rows_of(observations(2), np.ones(2000, int))
    batch.random[:, 0] = np.linspace(0, 1 - 2**-24, 2000)
    actions, probabilities = opinionated().policy().decide(batch)
    assert batch.action_mask[0, actions].all()
    np.testing.assert_allclose(
        np.bincount(actions, minlength=len(probabilities[0])) / 2000, probabilities[0], atol=1e-3
    )
    assert set(opinionated().policy(greedy=True).act(batch)) == {probabilities[0].argmax()}


def test_auto_takes_a_gpu_if_there_is_one_and_cuda_insists(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert [choose_device(name).type for name in ("auto", "cpu", "cuda")] == ["cuda", "cpu", "cuda"]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(InputError, match=r'device = "cuda", but torch .*use "cpu" or "auto"'):
        choose_device("cuda")
