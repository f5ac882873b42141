from dataclasses import replace

import numpy as np
import pytest
import torch
from networks import (
    ENCODERS,
    SMALL_VIEWS,
    network_of,
    observations,
    one_step_games,
    opinionated,
    policy_of,
    rows_of,
)

from openra_league.agents.algorithms.batches import Batch
from openra_league.agents.algorithms.cloning import agreement, clone, held_out
from openra_league.agents.algorithms.losses import AlgorithmLoss
from openra_league.agents.algorithms.ppo import PPO
from openra_league.agents.algorithms.trainer import Trainer
from openra_league.agents.networks import layers
from openra_league.agents.networks.architecture import Architecture
from openra_league.agents.networks.devices import torch_threads
from openra_league.agents.networks.network import Network
from openra_league.agents.settings import CloningSettings, PPOSettings
from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs.v1.actions import ACTION_NAMES, ACTIONS

RNG = np.random.default_rng


@pytest.fixture(autouse=True)
def _one_thread():
    with torch_threads(1):
        yield


def learner(encoder="mlp", **settings):
    network = Network(Architecture(encoder=encoder, hidden=(32, 32), entity_width=8, **SMALL_VIEWS))
    return Trainer(
        network,
        PPOSettings(
            **{
                "learning_rate": 0.01,
                "minibatch": 128,
                "entropy_weight": 0,
                "critic": "own",
                "skip_forced": False,
            }
            | settings
        ),
    )


def all_legal(rows, seed=0, memory=0):
    return replace(observations(rows, seed, memory), action_mask=np.ones((rows, ACTIONS), bool))


def update(ppo, batch, reward=lambda actions: actions == 3, references=()):
    return ppo.update(one_step_games(policy_of(ppo.network), batch, reward, references), 0, RNG(0))


@pytest.mark.parametrize("encoder", ENCODERS)
def test_ppo_learns_the_action_that_pays(encoder):
    ppo = learner(encoder)
    for seed in range(12):
        update(ppo, all_legal(256, seed))
    assert policy_of(ppo.network).probabilities(all_legal(50, 99, ppo.network.memory_size))[:, 3].mean() > 0.5


def test_kl_to_uniform_keeps_bad_actions_in_use_until_the_budget_ends():
    def others(progress, **settings):
        ppo = learner(**settings)
        for seed in range(25):
            rollout = one_step_games(
                policy_of(ppo.network), all_legal(256, seed), lambda taken: taken == 3, ()
            )
            ppo.update(rollout, progress, RNG(0))
        return 1 - policy_of(ppo.network).probabilities(all_legal(50, 99))[:, 3].mean()

    assert others(0, kl_to_uniform=0.1) > 0.005 > 10 * others(0, kl_to_uniform=0, entropy_weight=0.1)
    assert others(1, kl_to_uniform=0.1) == others(1, kl_to_uniform=0)


def test_the_annealing_power_hastens_exploration_and_gamma_but_not_the_learning_rate():
    def weights(progress, power):
        ppo = learner(annealing_power=power, entropy_weight=0.5, kl_to_uniform=0.5, final_learning_rate=1)
        for seed in range(3):
            rollout = one_step_games(policy_of(ppo.network), all_legal(256, seed), lambda taken: taken == 3)
            ppo.update(rollout, progress, RNG(0))
        return ppo.network.weights()["layers.0.weight"]

    assert np.array_equal(weights(0.5, 3), weights(0.875, 1))
    assert not np.allclose(weights(0.5, 3), weights(0.5, 1))
    ppo = learner(annealing_power=3, learning_rate=0.01, final_learning_rate=0)
    rollout = one_step_games(policy_of(ppo.network), all_legal(256), lambda taken: taken == 3)
    assert ppo.update(rollout, 0.5, RNG(0))["schedule/learning_rate"] == 0.005


@pytest.mark.parametrize(
    ("encoder", "skip", "read"), [("mlp", False, True), ("mlp", True, False), ("gru", True, True)]
)
def test_skipped_steps_are_never_read_unless_a_memory_needs_them(encoder, skip, read):
    batch, forced, weights = observations(200), np.arange(200) % 4 == 1, []
    batch.action_mask[forced, 1:] = False
    for shift in (0, 1):
        ppo = learner(encoder, skip_forced=skip)
        rollout = one_step_games(policy_of(ppo.network), batch, lambda actions: actions == 3)
        ends = np.arange(200) % 4 == 3
        seen = rollout.observation + np.float32(shift) * forced[:, None]
        ppo.update(
            replace(rollout, observation=seen, terminated=ends, memory=rollout.memory[ends]), 0, RNG(0)
        )
        weights.append(ppo.network.weights()["layers.0.weight"])
    assert np.array_equal(*weights) != read


def test_a_users_algorithm_gets_every_steps_value_under_a_recipe_that_skips():
    class Own(PPO):
        def targets(self, batch):
            self.values = batch.estimate(1, 1)[1]
            return super().targets(batch)

    ppo, batch, ends = learner(skip_forced=True), observations(20), np.arange(20) == 19
    ppo.algorithm, batch.action_mask[5:, 1:] = Own(ppo.settings), False
    rollout = one_step_games(policy_of(ppo.network), batch, lambda actions: actions, terminated=ends)
    ppo.update(rollout, 0, RNG(0))
    assert ppo.algorithm.values.all()


def test_steps_without_a_choice_leave_the_policy_loss_alone():
    batch = observations(200)
    batch.action_mask[100:, 1:] = False
    reference = opinionated().policy().probabilities(batch)
    settings = {"epochs": 1, "minibatch": 1000, "kl_to_teacher": 1}
    mixed = update(
        learner(**settings), batch, lambda actions: actions + 100.0 * (np.arange(200) >= 100), [reference]
    )
    pure = update(learner(**settings), rows_of(batch, slice(100)), lambda actions: actions, [reference[:100]])
    for name in ("loss/policy", "policy/entropy", "loss/kl_to_teacher"):
        assert mixed[name] == pytest.approx(pure[name], abs=1e-5)
    assert mixed["loss/value"] > 2 * pure["loss/value"] and mixed["policy/decision_steps"] == 0.5


@pytest.mark.parametrize(
    ("encoder", "onednn"),
    [("mlp", False), ("mlp", torch.backends.mkldnn.is_available()), ("gru", False), ("deepsets", False)],
)
def test_a_network_learns_by_hand_what_it_learns_by_autograd(encoder, onednn, monkeypatch):
    batch = observations(300)
    batch.action_mask[250:, 1:] = False
    references = [opinionated(seed=seed).policy().probabilities(batch) for seed in (1, 2)]
    rollout = one_step_games(opinionated(encoder).policy(), batch, lambda actions: actions % 3, references)
    settings = PPOSettings(minibatch=100, kl_to_teacher=0.3, kl_to_initial=0.1, entropy_weight=0.2, clip=0.02)

    def learned():
        trained, cloned = network_of(opinionated(encoder)), network_of(opinionated(encoder))
        metrics = Trainer(trained, settings).update(rollout, 0.5, RNG(0))
        metrics |= clone(cloned, rollout, CloningSettings(minibatch=100, epochs=1), settings, RNG(0))
        return metrics, [*trained.weights().values(), *cloned.weights().values()]

    monkeypatch.setattr(layers, "_ONEDNN", onednn)
    metrics, weights = learned()
    monkeypatch.setattr(layers.Layers, "of", lambda network: None)
    monkeypatch.setattr(AlgorithmLoss, "by_hand", lambda loss, outputs: False)
    monkeypatch.setattr(Network, "graphed", encoder != "gru")  # as on a GPU
    wanted_metrics, wanted_weights = learned()
    assert (
        metrics == pytest.approx(wanted_metrics, rel=1e-3, abs=1e-6) and 0.1 < metrics["policy/clipped"] < 0.9
    )
    for array, wanted in zip(weights, wanted_weights, strict=True):
        np.testing.assert_allclose(array, wanted, atol=2e-5)


@pytest.mark.parametrize(("settings", "shift"), [({"kl_to_teacher": 1}, 0), ({}, ACTIONS)])
def test_a_rollout_that_does_not_fit_is_refused(settings, shift):
    rollout = one_step_games(opinionated().policy(), observations(8), lambda actions: actions)
    with pytest.raises(InputError, match="with a reference for each KL term"):
        learner(**settings).update(replace(rollout, action=rollout.action + shift), 0, RNG(0))


def test_the_default_optimiser_is_torchs_adam_and_takes_up_its_state():
    rollout = one_step_games(opinionated().policy(), observations(64), lambda actions: actions % 3)
    settings = PPOSettings(kl_to_teacher=0, encoder_learning_rate=0.5)
    own = Trainer(network_of(opinionated()), settings)
    torchs = Trainer(network_of(opinionated()), settings, options={"optimiser": {"eps": 1e-5}})
    for _ in range(2):
        for trainer in (own, torchs):
            trainer.update(rollout, 0, RNG(0))
        np.testing.assert_equal(
            (own.state(), own.network.weights()), (torchs.state(), torchs.network.weights())
        )
        own.restore(torchs.state())


def test_a_rollout_with_no_choice_at_all_trains_the_value_alone():
    ppo, batch = learner(), observations(64)
    batch.action_mask[:, 1:] = False
    before = ppo.network.weights()
    assert np.isfinite(list(update(ppo, batch, np.ones_like).values())).all()
    changed = {name for name, now in ppo.network.weights().items() if not np.array_equal(now, before[name])}
    assert "value.bias" in changed and not changed & {"policy.weight", "policy.bias"}


def test_a_truncated_step_bootstraps_from_its_final_observation():
    checkpoint, batch, finals = opinionated(), observations(4), observations(2, seed=1)
    network, cut = network_of(checkpoint), np.array([True, False, True, False])
    rollout = one_step_games(checkpoint.policy(), batch, np.zeros_like, terminated=~cut, truncated=cut)
    rollout = replace(
        rollout,
        final_observation=finals.observation,
        final_views=finals.views,
        final_mask=finals.action_mask,
    )
    _, following = Batch(one_step_games(checkpoint.policy(), finals, np.zeros_like), network).estimate(1, 1)
    returns = np.add(*Batch(rollout, network).estimate(0.5, 0.95))
    assert returns == pytest.approx([0.5 * following[0], 0, 0.5 * following[1], 0], abs=1e-6)


def test_per_env_normalisation_ignores_what_a_whole_env_shares():
    def bias(normalisation, offsets):
        ppo = learner(normalise_advantages=normalisation, value_weight=0)
        update(ppo, all_legal(128), lambda actions: (actions % 2) + offsets * (np.arange(128) % 4))
        return ppo.network.weights()["policy.bias"]

    assert bias("env", 5) == pytest.approx(bias("env", 0), abs=1e-4)
    assert bias("batch", 5) != pytest.approx(bias("batch", 0), abs=1e-4)


def test_each_kl_term_pulls_towards_its_own_reference_under_its_own_name():
    ppo, references = (
        learner(kl_to_teacher=30, kl_to_initial=10),
        np.eye(ACTIONS)[np.full((2, 256), [[5], [7]])],
    )
    history = [update(ppo, all_legal(256, seed), references=references) for seed in range(15)]
    probabilities = policy_of(ppo.network).probabilities(all_legal(50, 99)).mean(axis=0)
    assert probabilities[[5, 7]] == pytest.approx([0.75, 0.25], abs=0.12)
    assert (
        history[-1]["loss/kl_to_teacher"]
        < history[-1]["loss/kl_to_initial"]
        < history[0]["loss/kl_to_initial"]
    )


@pytest.mark.parametrize("share", [0.0, 0.1, 1.0])
def test_the_encoder_learns_at_its_share_of_the_rate(share):
    ppo = learner("deepsets", encoder_learning_rate=share, epochs=1)
    before = ppo.network.weights()
    update(ppo, all_legal(128), lambda actions: actions)
    moved = {name: np.abs(now - before[name]).max() / 0.01 for name, now in ppo.network.weights().items()}
    # Adam's first step is as long as its learning rate.
    assert [moved["entities.rho.bias"], moved["layers.0.weight"]] == pytest.approx([share, share], rel=0.05)
    assert moved["layers.1.weight"] == pytest.approx(1, rel=0.05)


def test_a_restored_optimiser_goes_on_exactly_as_the_original():
    original, copy, forgetful = (learner(encoder_learning_rate=0.5) for _ in range(3))
    update(original, all_legal(128))
    copy.restore(original.state())
    for ppo in (forgetful, copy, original):
        ppo.network.load_weights(original.network.weights())
        update(ppo, all_legal(128, 1))
    first, second, third = (ppo.network.weights()["layers.0.weight"] for ppo in (original, copy, forgetful))
    assert np.array_equal(first, second) and not np.array_equal(first, third)


def test_divergence_stops_training_with_a_message():
    with pytest.raises(EngineError, match="diverged"):
        update(learner(), all_legal(16), lambda actions: actions + 1e30)


def test_cloning_learns_a_rule_and_is_judged_on_games_that_it_did_not_see():
    batch, settings = all_legal(2000), CloningSettings(epochs=8, minibatch=100, learning_rate=0.01)
    rule = np.where(batch.observation[:, 0] > 0, 3, 4)
    noise = RNG(0).integers(3, 5, 2000)

    def accuracy(labels):
        network = learner().network
        rollout = one_step_games(policy_of(network), batch, np.zeros_like, [np.eye(ACTIONS)[labels]])
        return clone(network, rollout, settings, PPOSettings(), RNG(0))["cloning/accuracy"]

    assert accuracy(rule) > 0.9 and accuracy(noise) < 0.6


def test_whole_games_are_held_out_with_both_their_seats():
    steps = np.arange(200)
    where = {
        "terminated": steps % 5 == 4,
        "env": steps // 50,
        "seat": steps // 25 % 2,
        "game": steps // 5 % 5,
    }
    rollout = one_step_games(opinionated().policy(), observations(200), np.zeros_like, **where)
    by_game = held_out(rollout, 0.1).reshape(4, 2, 5, 5).sum(axis=(1, 3))
    assert sorted(by_game.ravel()) == [0] * 18 + [10] * 2


def test_agreement_gives_precision_and_recall_on_decision_steps():
    predicted, taught = np.array([0, 0, 0, 1, 1, 1]), np.array([0, 0, 1, 1, 0, 2])
    assert agreement(predicted, taught, np.arange(6) >= 2, ACTION_NAMES) == pytest.approx(
        {
            "cloning/accuracy": 3 / 6,
            "cloning/decision_accuracy": 1 / 4,
            "cloning_precision/noop": 0,
            "cloning_precision/build_power": 1 / 3,
            "cloning_recall/noop": 0,
            "cloning_recall/build_power": 1 / 2,
            "cloning_recall/build_advanced_power": 0,
        }
    )
