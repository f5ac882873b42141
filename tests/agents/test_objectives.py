import numpy as np
import pytest
import torch

from openra_league.agents.algorithms.objectives import (
    advantages,
    clipped_loss,
    divergence,
    entropy,
    lambdas,
    log_probabilities,
    normalise,
    td_errors,
)

GAMMA = 0.9


def trajectories(seed):
    """(rewards, values, the value of what follows the last step or None after a real end) for each."""
    rng = np.random.default_rng(seed)
    return [
        (rng.normal(size=length), rng.normal(size=length), rng.normal() if truncated else None)
        for length, truncated in [(5, True), (1, False), (7, False), (1, True), (4, True), (3, False)]
    ]


def gae(games, gae_lambda):
    rewards, values = (np.concatenate([game[part] for game in games]) for part in (0, 1))
    last = np.concatenate([np.arange(len(game[0])) == len(game[0]) - 1 for game in games])
    cut = np.concatenate([np.full(len(game[0]), game[2] is not None) for game in games])
    finals = np.array([game[2] for game in games if game[2] is not None])
    deltas = td_errors(rewards, values, last & ~cut, last & cut, finals, GAMMA)
    return advantages(deltas, last, GAMMA * gae_lambda)


@pytest.mark.parametrize("gae_lambda", [0.0, 0.7, 1.0])
def test_gae_is_the_direct_sum_at_truncation_and_at_termination(gae_lambda):
    games, expected = trajectories(0), []
    for rewards, values, final in games:
        following = [*values[1:], final or 0.0]
        deltas = [r + GAMMA * after - now for r, after, now in zip(rewards, following, values, strict=True)]
        expected += [
            sum((GAMMA * gae_lambda) ** k * delta for k, delta in enumerate(deltas[t:]))
            for t in range(len(deltas))
        ]
    assert gae(games, gae_lambda) == pytest.approx(expected)


def test_gae_over_the_valued_steps_alone_still_counts_the_time_between_them():
    rng, valued = np.random.default_rng(0), np.array([1, 0, 0, 1, 1, 0, 1, 0], bool)
    rewards, values = rng.normal(size=(2, len(valued)))
    last = np.arange(len(valued)) == len(valued) - 1
    expected, later, value, end = [], 0.0, 0.0, len(valued)
    for step in np.flatnonzero(valued)[::-1]:
        gap = end - step
        earned = rewards[step:end] @ GAMMA ** np.arange(gap)
        later = earned + GAMMA**gap * value - values[step] + (GAMMA * 0.7) ** gap * later
        expected.insert(0, later)
        value, end = values[step], step
    deltas = td_errors(rewards, values, last, last & False, np.zeros(0), GAMMA)
    assert advantages(deltas, last, GAMMA * lambdas(valued, 0.7))[valued] == pytest.approx(expected)


def test_gae_at_lambda_one_is_the_bootstrapped_return_less_the_value():
    for rewards, values, final in trajectories(1):
        total = sum(GAMMA**k * reward for k, reward in enumerate([*rewards, final or 0.0]))
        assert gae([(rewards, values, final)], 1.0)[0] == pytest.approx(total - values[0])


@pytest.mark.parametrize("advantage", [1.5, -1.5])
@pytest.mark.parametrize("ratio", [0.5, 0.9, 1.1, 1.6])
def test_the_clipped_gradient_matches_finite_differences(ratio, advantage):
    mask = torch.tensor([[True, True, False, True]])
    logits = torch.tensor([[0.3, -0.2, 5.0, 1.0]], dtype=torch.float64, requires_grad=True)
    old = log_probabilities(logits, mask)[0][0, 1].item() - np.log(ratio)

    def loss(values):
        return clipped_loss(log_probabilities(values, mask)[0][0, 1] - old, torch.tensor(advantage), 0.2)

    (gradient,) = torch.autograd.grad(loss(logits), logits)
    nudges = 1e-6 * torch.eye(4, dtype=torch.float64)
    numeric = [((loss(logits + nudge) - loss(logits - nudge)) / 2e-6).item() for nudge in nudges]
    assert gradient[0].tolist() == pytest.approx(numeric, abs=1e-6)
    gone_far_enough = ratio > 1.2 if advantage > 0 else ratio < 0.8
    assert np.sign(gradient[0, 1].item()) == (0 if gone_far_enough else -np.sign(advantage))
    assert gradient[0, 2] == 0


@pytest.mark.parametrize("size", [1e4, 1e30])
def test_losses_and_gradients_stay_finite_with_extreme_logits_and_one_legal_action(size):
    logits = torch.tensor([[size, -size, 0], [-size, size, size], [size, -size, size]], requires_grad=True)
    mask = torch.tensor([[True, True, True], [True, False, False], [True, True, False]])
    logs, probabilities = log_probabilities(logits, mask)
    guide = torch.tensor([[0.0, 1, 0], [1, 0, 0], [0.5, 0.5, 0]])
    log_ratios = logs[:, 0] - torch.tensor([-100.0, 0.0, 0.0])
    terms = [entropy(logs, probabilities), divergence(guide, logs)]
    terms += [clipped_loss(log_ratios, torch.full((3,), sign), 0.2) for sign in (1.0, -1.0)]
    torch.stack(terms).sum().backward()
    assert torch.stack(terms).isfinite().all() and logits.grad.isfinite().all()
    assert probabilities[1].tolist() == [1, 0, 0] and terms[0][1] == 0 and not logits.grad[1].any()


def test_entropy_and_kl_count_legal_actions_only():
    mask = torch.tensor([[True, True, False, True, True]])
    logs, probabilities = log_probabilities(torch.tensor([[2.0, 2, 9, 2, 2]]), mask)
    assert entropy(logs, probabilities).item() == pytest.approx(np.log(4))
    assert divergence(probabilities, logs).item() == pytest.approx(0, abs=1e-6)
    assert divergence(torch.tensor([[0.5, 0.5, 0, 0, 0]]), logs).item() == pytest.approx(np.log(2))


def test_advantages_are_normalised_within_each_group_over_decision_steps():
    values = np.array([1.0, 3, 99, 10, 30, 7, 5])
    counted = np.array([True, True, False, True, True, True, False])
    assert normalise(values, counted, np.array([0, 0, 0, 1, 1, 2, 4])) == pytest.approx(
        [-1, 1, 0, -1, 1, 0, 0]
    )
    whole = normalise(values, counted, np.zeros(7, int))[counted]
    assert (whole.mean(), whole.std()) == pytest.approx((0, 1), abs=1e-6)
