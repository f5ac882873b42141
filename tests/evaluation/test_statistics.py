import math

import numpy as np
import pytest
import rating_accuracy as simulation
from scipy.stats import binomtest, ttest_ind

from openra_league.bridge.errors import InputError
from openra_league.evaluation.intervals import elo, elo_score, estimate, gap_of_means
from openra_league.evaluation.matches.sprt import Sprt


@pytest.mark.parametrize("kind", simulation.KINDS)
def test_intervals_hold_the_truth_93_to_97_percent_of_the_time(kind):
    rng = np.random.default_rng(0)
    for score in (0.2, 0.5, 0.7):
        assert 0.93 <= simulation.coverage(score, kind, 100, 4000, rng) <= 0.97
    for score in (0.02, 0.9, 0.97, 0.995):
        assert simulation.coverage(score, kind, 100, 4000, rng) >= 0.93


def test_single_games_get_wilsons_interval():
    wilson = binomtest(30, 100).proportion_ci(method="wilson")
    assert estimate([1] * 30 + [0] * 70, [1] * 100).interval == pytest.approx(wilson)


def test_the_interval_is_over_pairs_not_games():
    decided_by_map, decided_by_seat = estimate([2, 0] * 25, [2] * 50), estimate([1] * 50, [2] * 50)
    assert decided_by_map.score == decided_by_seat.score
    assert np.ptp(decided_by_map.interval) > 4 * np.ptp(decided_by_seat.interval) > 0


def test_a_perfect_score_has_a_finite_elo_and_an_open_interval():
    perfect = estimate([2] * 10, [2] * 10)
    assert 0.6 < perfect.interval[0] < perfect.interval[1] == 1
    assert 0 < perfect.elo_interval[0] < perfect.elo < perfect.elo_interval[1] == math.inf


def test_400_elo_are_odds_of_ten_to_one():
    assert (elo(10 / 11), elo_score(-400)) == pytest.approx((400, 1 / 11))


def test_the_llr_of_wins_and_losses_alone_is_walds():
    sprt, p = Sprt(elo0=0, elo1=100), elo_score(100)
    assert sprt.llr([20, 0, 0, 0, 30]) == pytest.approx(
        30 * math.log(2 * p) + 20 * math.log(2 - 2 * p), abs=1e-3
    )


@pytest.mark.parametrize("kind", ["even", "map matters"])
def test_the_sprt_keeps_its_error_rates(kind):
    sprt, rng = Sprt(elo1=150, alpha=0.1, beta=0.2), np.random.default_rng(0)
    assert 0.03 < simulation.sprt_trials(sprt, 0, kind, 500, rng)[0] <= sprt.alpha
    assert 0.08 < 1 - simulation.sprt_trials(sprt, 150, kind, 500, rng)[0] <= sprt.beta


def test_hypotheses_in_the_wrong_order_are_refused():
    with pytest.raises(InputError, match="must be below"):
        Sprt.parse({"elo0": 60})


def test_the_gap_between_seeds_has_welchs_interval():
    first, second = [0.7, 0.8, 0.95], [0.5, 0.52, 0.6, 0.55]
    gap, margin = gap_of_means(first, second)
    welch = ttest_ind(first, second, equal_var=False).confidence_interval()
    assert (gap - margin, gap + margin) == pytest.approx(welch)


def test_a_perfect_score_has_the_elo_of_one_more_game_that_was_drawn():
    assert estimate([2] * 10, [2] * 10).elo == pytest.approx(400 * math.log10(20.5 / 0.5))
