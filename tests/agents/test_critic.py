from dataclasses import replace

import numpy as np
import pytest
from networks import network_of, observations, one_step_games, opinionated

from openra_league.agents.algorithms.batches import Batch
from openra_league.agents.algorithms.ppo import PPO
from openra_league.agents.algorithms.trainer import ALGORITHMS, Trainer
from openra_league.agents.networks import layers
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.player import Player
from openra_league.agents.rollouts.actor import Actor
from openra_league.agents.rollouts.rollout import SELF, ActorConfig, Lineup, RolloutRequest
from openra_league.agents.settings import PPOSettings
from openra_league.bridge.errors import InputError
from openra_league.envs.config import EnvConfig
from openra_league.envs.rewards.shaping import COMPONENTS
from openra_league.envs.v1.features import FEATURE_NAMES

RNG = np.random.default_rng
FEATURES, POTENTIALS = len(FEATURE_NAMES), len(COMPONENTS)
SETTINGS = PPOSettings(critic="both-sides", kl_to_teacher=0, learning_rate=0.003, minibatch=128, epochs=2)
SETUP = ActorConfig(EnvConfig(maps=("generated-1000",), max_ticks=2400), (0,), both_sides=True)


@pytest.fixture(autouse=True)
def _one_thread():
    with torch_threads(1):
        yield


def gamble(seed, encoder="mlp"):
    """Games whose pay is what the other seat holds, of which the learner sees nothing."""
    privileged = np.zeros((512, FEATURES + 2 * POTENTIALS), np.float32)
    privileged[:, 3] = RNG(seed).choice((-1, 1), 512)
    policy, batch = opinionated(encoder).policy(), observations(512, seed=seed)
    return one_step_games(
        policy, batch, lambda _: privileged[:, 3], privileged=privileged, final_privileged=privileged[:0]
    )


def trainer(encoder="mlp", **changes):
    return Trainer(network_of(opinionated(encoder)), SETTINGS.model_copy(update=changes))


def against(*names):
    players = {name: Player.bot(name) for name in names if name != SELF}
    return RolloutRequest(70, opinionated().policy(), Lineup(players, dict.fromkeys(names, 1.0)))


@pytest.mark.parametrize("encoder", ["mlp", "gru"])
def test_it_explains_what_the_fog_hides_from_the_networks_own_value(encoder):
    def explained(critic):
        learner = trainer(encoder, critic=critic)
        return [learner.update(gamble(seed, encoder), 0, RNG(seed)) for seed in range(12)][-1]

    assert explained("both-sides")["value/explained_variance"] > 0.8
    assert explained("own")["value/explained_variance"] < 0.1


def test_it_learns_from_returns_under_critic_lambda_and_not_gae_lambda():
    rollout, ends = gamble(0), np.arange(512) % 8 == 7
    rollout = replace(rollout, terminated=ends, memory=rollout.memory[ends])

    def learned(**changes):
        learner = trainer(epochs=1, **changes)
        learner.update(rollout, 0, RNG(0))
        return learner.critic.network.weights()["value.weight"]

    assert np.array_equal(usual := learned(), learned(gae_lambda=0.1))
    assert not np.array_equal(usual, learned(critic_lambda=0.1))


def test_the_policy_never_sees_the_other_side():
    rollout, learner = gamble(0), trainer()
    shapes = {name: array.shape for name, array in learner.network.weights().items()}
    learner.update(rollout, 0, RNG(0))
    assert shapes == {name: array.shape for name, array in opinionated().weights.items()}
    assert shapes == {name: array.shape for name, array in learner.network.weights().items()}

    batches = [
        Batch(each, learner.network, critic=learner.critic)
        for each in (rollout, replace(rollout, privileged=-rollout.privileged))
    ]
    np.testing.assert_array_equal(*(batch.outputs()[0] for batch in batches))
    assert not np.allclose(*(batch.estimate(1, 1)[1] for batch in batches))

    seeing, blind = (Actor(replace(SETUP, both_sides=both), range(4)) for both in (True, False))
    first, second = (actor.collect(against(SELF, "blitz")) for actor in (seeing, blind))
    assert np.array_equal(first.probability, second.probability) and first.privileged.any()
    assert np.array_equal(first.observation, second.observation) and not second.privileged.size


def test_what_one_seat_does_not_see_is_what_the_other_does():
    rollout = Actor(SETUP, range(2)).collect(against(SELF))
    for own, privileged, seats in (
        (rollout.observation, rollout.privileged, rollout.seat),
        (rollout.final_observation, rollout.final_privileged, rollout.seat[rollout.truncated]),
    ):
        first, second = seats == 0, seats == 1
        assert np.array_equal(privileged[first, :FEATURES], own[second])
        assert not np.array_equal(own[first], own[second])
        assert np.array_equal(privileged[first, FEATURES:-POTENTIALS], privileged[second, -POTENTIALS:])


def test_of_an_opponent_with_another_spec_it_sees_only_the_potentials():
    actor = Actor(SETUP, range(2))
    actor.collect(replace(against(SELF), steps=60))
    privileged = actor.collect(against("rush")).privileged
    assert not privileged[:, :FEATURES].any() and privileged[:, -POTENTIALS:].any()


def test_it_starts_with_the_value_of_a_trained_mlp():
    rollout, learner = gamble(0), trainer()
    own, critics = (Batch(rollout, learner.network, critic=each) for each in (None, learner.critic))
    assert critics.estimate(1, 1)[1] == pytest.approx(own.estimate(1, 1)[1], abs=1e-5)


def test_it_resumes_from_its_state_and_learns_by_hand_what_it_learns_by_autograd(monkeypatch):
    first = trainer()
    first.update(gamble(0), 0, RNG(0))
    state, weights = first.state(), first.network.weights()
    first.update(gamble(1), 0, RNG(1))

    monkeypatch.setattr(layers.Layers, "of", lambda network: None)
    second = trainer()
    second.network.load_weights(weights)
    second.restore(state)
    second.update(gamble(1), 0, RNG(1))
    for name, array in first.critic.state().items():
        np.testing.assert_allclose(second.critic.state()[name], array, atol=1e-4)


@pytest.mark.parametrize("algorithm", ["grpo", "reinforce"])
def test_an_algorithm_without_values_keeps_none(algorithm):
    assert Trainer(network_of(opinionated()), SETTINGS, algorithm).critic is None


def test_a_rollout_of_one_side_is_refused():
    with pytest.raises(InputError, match="both_sides"):
        trainer().update(replace(gamble(0), privileged=np.zeros((512, 0), np.float32)), 0, RNG(0))


@pytest.mark.parametrize("steps", [1, 4])
def test_the_critic_takes_so_many_gradient_steps_for_each_of_the_policys(steps):
    settings = PPOSettings(minibatch=256, critic_steps=steps, skip_forced=False)
    trainer = Trainer(network_of(opinionated("mlp")), settings, optimiser="soap")
    trainer.update(gamble(0), 0, RNG(0))
    state = trainer.state()
    assert (state["step.value.bias"], state["critic:optimiser:step.value.bias"]) == (2, 2 * steps)


def test_an_algorithm_sees_the_gamma_of_the_seasons_progress():
    trainer, seen = Trainer(network_of(opinionated("mlp")), PPOSettings(gamma=0.9, final_discounting=0.2)), []
    for progress in (0, 0.5, 1, 1.3):
        trainer.update(gamble(0), progress, RNG(0))
        seen.append(trainer.algorithm.settings.gamma)
    assert seen == pytest.approx([0.9, 0.97, 0.98, 0.98])
    assert PPOSettings(gamma=0.993, final_discounting=1).at(0.7).gamma == 0.993


class Shortsighted(PPO):
    def __init__(self, settings):
        super().__init__(settings.model_copy(update={"gamma": 0.5, "clip": 0.7}))


def test_the_schedule_keeps_the_settings_that_an_algorithm_gave_itself(monkeypatch):
    monkeypatch.setitem(ALGORITHMS, "ppo", Shortsighted)
    trainer = Trainer(network_of(opinionated("mlp")), PPOSettings(final_discounting=0.2))
    trainer.update(gamble(0), 1, RNG(0))
    assert (trainer.algorithm.settings.gamma, trainer.algorithm.settings.clip) == pytest.approx((0.9, 0.7))
