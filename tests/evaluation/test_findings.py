import itertools

import numpy as np
import pytest
from made_up_games import paired_games

from openra_league.envs.results import Outcome
from openra_league.evaluation.analysis import Analysis
from openra_league.evaluation.analysis.significance import level_p_values

WEAKNESSES = {
    ("faction", "soviet"): lambda side: side.faction == "soviet",
    ("map", "map-1"): lambda side: side.map == "map-1",
    ("map_size", "large"): lambda side: side.large,
    ("seat", "1"): lambda side: side.seat == 1,
    ("opening", "double refinery, with few units"): lambda side: side.build == "greedy",
}


def analysed(edge, games=300, seed=0, **options):
    return Analysis("a", paired_games(np.random.default_rng(seed), games, edge, **options))


def named(findings):
    return [(each.factor, each.level) for each in findings]


def unfair(side):
    return (side.faction == "allies") + 0.5 * side.seat


@pytest.mark.parametrize("weakness", WEAKNESSES, ids=lambda each: each[0])
def test_a_planted_weakness_is_found_once_with_a_loss_that_shows_it(weakness):
    found = analysed(lambda side: -2 * (side.name == "a" and WEAKNESSES[weakness](side)))
    assert named(found.findings) == [weakness]
    game = found.findings[0].game
    assert found.side.scores[game] == 0 and found.levels[weakness[0]].labels()[game] == weakness[1]


def test_a_finding_is_a_plain_sentence_with_the_scores_of_its_breakdown():
    found = analysed(lambda side: (side.name == "a") * (0.7 - 1.3 * (side.faction == "soviet")))
    soviet, allies = (found.breakdowns["faction"][each].score for each in ("soviet", "allies"))
    assert [each.text for each in found.findings] == [
        f"As the Soviets it scores {soviet:.2f}, against {allies:.2f} as the Allies."
    ]


def test_two_weaknesses_are_both_found():
    found = analysed(lambda it: -2 * (it.name == "a") * ((it.map == "map-1") + (it.build == "greedy")), 600)
    assert named(found.findings) == [("map", "map-1"), ("opening", "double refinery, with few units")]


def test_what_is_worse_for_anyone_is_no_finding_about_the_player():
    found = analysed(unfair)
    assert found.findings == [] and found.shared_findings


@pytest.mark.parametrize(
    ("edge", "luck"),
    [(lambda side: 0, 1), (unfair, 0.1), (lambda side: 1.5 * (side.name == "a"), 0.5)],
    ids=["equal", "equal in an unfair game", "stronger everywhere"],
)
def test_at_most_one_match_in_twenty_has_a_false_finding(edge, luck):
    matches = [analysed(edge, 60, seed, maps=6, luck=luck) for seed in range(60)]
    assert sum(bool(each.findings) for each in matches) <= 3


def test_the_games_of_a_pair_count_as_one_where_they_always_agree():
    members, scores = np.repeat([[True, False]], 20, 1), np.repeat([1.0, 0, 1, 0], [16, 4, 4, 16])
    paired, apart = (level_p_values(members, scores, np.arange(40) // size)[0] for size in (2, 1))
    assert apart < 0.001 and paired > 0.005


@pytest.mark.parametrize(("inside", "outside"), [([0, 0, 0, 0], [0] + [1] * 9), ([0, 0, 0, 1], [1] * 10)])
def test_p_is_near_the_exact_mid_p_in_a_lopsided_match(inside, outside):
    scores, members = np.array(inside + outside, float), np.arange(14) < 4
    draws = np.array(list(itertools.product((0, 1), repeat=14)))
    chances = np.where(draws, scores.mean(), 1 - scores.mean()).prod(1)
    weights = members - members.mean()
    gaps = (draws @ weights - scores @ weights).round(9)
    exact = 2 * chances[gaps < 0].sum() + chances[gaps == 0].sum()
    assert level_p_values(members[None], scores, np.arange(14))[0] == pytest.approx(exact, rel=0.3)


def test_players_that_are_analysed_together_share_the_risk():
    games = paired_games(np.random.default_rng(1), 100, lambda it: -1.2 * (it.name == "a" and it.large))
    assert Analysis("a", games).findings and not Analysis("a", games, among=10**6).findings


def test_breakdowns_cover_every_game_but_failed_ones_and_need_no_course():
    games = [
        each._replace(course=b"") for each in paired_games(np.random.default_rng(0), 40, unfair, maps=12)
    ]
    games[0] = games[0]._replace(outcome=Outcome.FAILED)
    breakdowns = Analysis("a", games).breakdowns
    counts = {factor: sum(each.games for each in levels.values()) for factor, levels in breakdowns.items()}
    assert [counts[each] for each in ("map", "matchup", "seat", "opening", "map_size")] == [39, 39, 39, 0, 0]
    assert list(breakdowns["map"]) == [f"map-{number}" for number in range(12)]
