import numpy as np
import pytest

from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.evaluation.ratings.nash import best_payoffs, nash_mixture
from openra_league.evaluation.ratings.payoffs import Matchup, worst_opponents
from openra_league.evaluation.ratings.scores import Scores

CYCLE = [("rock", "scissors", 1), ("scissors", "paper", 1), ("paper", "rock", 1)] * 20


def mixture(games, names=()):
    scores = Scores.of(games, names)
    payoffs, nash = best_payoffs(scores, rate(scores))
    return dict(zip(payoffs.names, nash, strict=True))


def test_a_cycle_is_mixed_evenly_and_a_loser_or_stranger_is_left_out():
    games = CYCLE + [(name, "weak", 1) for name in ("rock", "paper", "scissors")] * 5
    expected = {"rock": 1 / 3, "paper": 1 / 3, "scissors": 1 / 3, "weak": 0, "stranger": 0}
    assert mixture(games, ["stranger"]) == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(
    ("wins", "losses", "share"), [(1, 0, 3 / 4), (2, 0, 7 / 8), (2, 1, 11 / 16), (30, 5, 1)]
)
def test_of_two_players_each_gets_the_probability_that_it_is_the_better(wins, losses, share):
    games = [("a", "b", 1)] * wins + [("a", "b", 0)] * losses
    assert mixture(games) == pytest.approx({"a": share, "b": 1 - share}, abs=0.03)


def test_a_lucky_lead_is_shared_and_a_proven_one_is_not():
    games = [("a", other, score) for other in "bc" for score in (1, 0.5)] + [("b", "c", 1), ("b", "c", 0)]
    few, many = mixture(games), mixture(games * 100)
    assert 0.5 < few["a"] < 0.8 and min(few.values()) > 0.1
    assert many == pytest.approx({"a": 1, "b": 0, "c": 0}, abs=1e-3)
    assert mixture(games[::-1]) == pytest.approx(few)


@pytest.mark.parametrize("players", [2, 12])
def test_with_very_many_games_the_mixture_is_that_of_the_observed_scores(players):
    random, games = np.random.default_rng(players), []
    for a, b in zip(*np.triu_indices(players, 1), strict=True):
        wins = int(random.integers(100, 900))
        games += [(str(a), str(b), 1)] * wins + [(str(a), str(b), 0)] * (1000 - wins)
    scores = Scores.of(games)
    payoffs, nash = best_payoffs(scores, rate(scores))
    assert nash.sum() == pytest.approx(1)
    assert (np.nan_to_num(payoffs.matrix()[0], nan=0.5) @ nash).max() < 0.51


def test_copies_of_a_player_share_its_weight():
    score = np.array([[0.5, 1, 0], [0, 0.5, 1], [1, 0, 0.5]])[np.ix_([0, 0, 1, 2], [0, 0, 1, 2])]
    assert nash_mixture(score) == pytest.approx([1 / 6, 1 / 6, 1 / 3, 1 / 3], abs=1e-4)


@pytest.mark.parametrize("players", [2, 7, 60])
def test_nobody_beats_the_mixture(players):
    draws = np.random.default_rng(players).random((players, players))
    score = 0.5 + (draws - draws.T) / 2
    assert (score @ nash_mixture(score)).max() < 0.5005


def test_players_that_never_met_are_judged_by_their_ratings():
    assert mixture([("a", "b", 1), ("b", "c", 1)] * 20) == pytest.approx({"a": 1, "b": 0, "c": 0}, abs=0.01)


def test_the_matrix_holds_each_rows_score_and_no_guess():
    scores = Scores.of([("a", "b", 1), ("b", "a", 0.5), ("b", "c", 1), ("c", "b", 0)])
    payoffs, _ = best_payoffs(scores, rate(scores))
    score, games = payoffs.matrix()
    order = np.ix_(*[np.argsort(payoffs.names)] * 2)
    np.testing.assert_equal(score[order], [[np.nan, 0.75, np.nan], [0.25, np.nan, 1], [np.nan, 0, np.nan]])
    assert games[order].tolist() == [[0, 2, 0], [2, 0, 2], [0, 2, 0]]


def test_the_worst_opponent_is_the_one_with_the_most_evidence():
    games = [("a", "once", 0)] + [("a", "often", 0)] * 18 + [("often", "a", 0)] * 2
    assert worst_opponents(Scores.of(games))["a"] == Matchup("often", 0.1, 20)


def test_a_few_games_won_make_no_opponent_the_worst():
    games = [("a", "swept", 1)] * 6 + [("a", "nearly", 1)] * 5 + [("a", "nearly", 0.5)]
    games += [("a", "often", 1)] * 45 + [("a", "often", 0)] * 5
    assert worst_opponents(Scores.of(games))["a"] == Matchup("often", 0.9, 50)
