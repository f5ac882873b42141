import numpy as np
import pytest
import trueskill
from scipy.stats import norm

from openra_league.bridge.errors import InputError
from openra_league.evaluation.ratings.leaderboard import Rating, rate
from openra_league.evaluation.ratings.scores import Scores
from openra_league.evaluation.ratings.skill import MODEL, expected_score, information


def figures(games):
    return {each.name: (each.mu, each.sigma) for each in rate(Scores.of(games))}


def random_log(players, games, seed=0):
    rng = np.random.default_rng(seed)
    pairs = [sorted(rng.choice(players, 2, replace=False)) for _ in range(games)]
    return [(f"p{a}", f"p{b}", rng.choice([1, 0.5, 0], p=[0.7, 0.1, 0.2])) for a, b in pairs]


@pytest.mark.parametrize(("score", "ranks"), [(1, (0, 1)), (0, (1, 0)), (0.5, (0, 0))])
def test_a_single_game_agrees_with_the_trueskill_package(score, ranks):
    ours = figures([("a", "b", score)])
    (a,), (b,) = trueskill.rate([(trueskill.Rating(),), (trueskill.Rating(),)], ranks)
    assert [*ours["a"], *ours["b"]] == pytest.approx([a.mu, a.sigma, b.mu, b.sigma], abs=1e-3)


def test_ratings_are_where_repeating_the_packages_own_update_ends():
    games = random_log(6, 30)
    belief = {
        name: np.array([MODEL.sigma**-2, MODEL.mu * MODEL.sigma**-2]) for name in Scores.of(games).names
    }
    absorbed = np.zeros((len(games), 2, 2))
    for _ in range(80):
        for (*names, score), messages in zip(games, absorbed, strict=True):
            rest = np.array([belief[name] for name in names]) - messages
            teams = [(MODEL.create_rating(tau / pi, pi**-0.5),) for pi, tau in rest]
            after = np.array([(each.pi, each.tau) for (each,) in MODEL.rate(teams, (1 - score, score))])
            messages[:] = after - rest
            belief.update(zip(names, after, strict=True))
    for name, ours in figures(games).items():
        pi, tau = belief[name]
        assert ours == pytest.approx((tau / pi, pi**-0.5), abs=0.005)


def test_shuffling_a_log_changes_no_rating():
    games = random_log(30, 600)
    shuffled = [games[index] for index in np.random.default_rng(1).permutation(len(games))]
    before, after = figures(games), figures([(b, a, 1 - score) for a, b, score in shuffled])
    assert max(abs(np.subtract(before[name], after[name])).max() for name in before) < 1e-4


def test_fifty_wins_then_fifty_losses_rate_both_players_equal():
    both = figures([("a", "b", 1)] * 50 + [("a", "b", 0)] * 50)
    assert both["a"] == pytest.approx(both["b"])


def test_a_longer_perfect_record_rates_higher_and_stays_finite():
    leads = [figures([("a", "b", 1)] * wins)["a"][0] for wins in (1, 10, 1000, 100_000)]
    assert leads == sorted(leads)
    assert leads[-1] < 45


@pytest.mark.parametrize("upset", [1, 0.5])
def test_a_huge_upset_stays_finite_and_narrows_the_gap(upset):
    ladder = [(f"p{rung}", f"p{rung + 1}", 1) for rung in range(60)] * 500
    before, after = figures(ladder), figures([*ladder, ("p60", "p0", upset)])
    assert np.isfinite(list(after.values())).all()
    assert 300 < after["p0"][0] - after["p60"][0] < before["p0"][0] - before["p60"][0]


def test_the_anchor_is_at_25_and_moves_only_its_own_group():
    games = [("a", "bot:balanced", 1)] * 5 + [("x", "y", 1), ("y", "z", 1)]
    board, free = rate(Scores.of(games, names=["absent"])), rate(Scores.of(games), anchor="nobody")
    assert (board.anchor, board["bot:balanced"].mu) == ("bot:balanced", pytest.approx(25))
    assert board["a"].mu - 25 == pytest.approx(free["a"].mu - free["bot:balanced"].mu, abs=1e-4)
    assert board["x"].mu == pytest.approx(free["x"].mu, abs=1e-4)
    assert [board[name].group for name in ("a", "x", "absent")] == [1, 2, 3]
    assert "3 groups never met" in board.caption()
    assert "not anchored" in free.caption()


def test_players_come_best_first_by_mu_less_three_sigma():
    board = rate(Scores.of([("lucky", "b", 1)] + [("a", "b", 1), ("a", "b", 0)] * 40))
    assert board["lucky"].mu > board["a"].mu
    assert [(each.name, each.games) for each in board][-1] == ("lucky", 1)


def test_a_game_against_oneself_counts_for_nothing():
    assert figures([("a", "a", 1), ("a", "b", 1)]) == figures([("a", "b", 1)])


def test_results_of_different_engines_are_never_joined():
    with pytest.raises(InputError, match="never rated together"):
        Scores.join([Scores.of([("a", "b", 1)], engine=engine) for engine in ("sim", "openra")])


@pytest.mark.parametrize(("lead", "variance"), [(0.0, 0.0), (4.0, 30.0), (-9.0, 5.0)])
def test_the_expected_score_and_the_information_of_a_game_follow_the_model(lead, variance):
    spread = (variance + 2 * MODEL.beta**2) ** 0.5
    margin = trueskill.calc_draw_margin(MODEL.draw_probability, 2, MODEL)
    wins, losses = norm.sf(margin, lead, spread), norm.cdf(-margin, lead, spread)
    assert expected_score(np.array(lead), np.array(variance)) == pytest.approx(wins + (1 - wins - losses) / 2)
    chance, slope = norm.cdf(lead / spread), norm.pdf(lead / spread) / spread
    assert information(np.array(lead), np.array(variance)) == pytest.approx(slope**2 / chance / (1 - chance))


def test_a_rating_is_three_sigmas_below_the_mean():
    assert Rating("a", mu=30, sigma=2, games=1, group=1).to_json()["rating"] == 24
