import itertools

import numpy as np
import pytest
from finding_accuracy import NOTHING_TO_FIND, WEAKNESSES, found, paired_games, planted

from openra_league.envs.results import Outcome
from openra_league.evaluation.analysis import Analysis
from openra_league.evaluation.analysis.significance import level_p_values

MAP, OPENING = ("map", "map-1"), ("opening", "double refinery, with few units")
UNFAIR, _ = NOTHING_TO_FIND["equal, in an unfair game"]


@pytest.mark.parametrize("weakness", WEAKNESSES, ids=lambda each: each[0])
def test_a_planted_weakness_is_found_once_with_a_loss_that_shows_it(weakness):
    analysis = Analysis("a", paired_games(0, 300, planted(weakness, 2)))
    (finding,) = analysis.findings
    assert (finding.factor, finding.level) == weakness
    assert analysis.side.scores[finding.game] == 0
    assert analysis.levels[finding.factor].labels()[finding.game] == finding.level


def test_a_finding_is_a_plain_sentence_with_the_scores_of_its_breakdown():
    weakness = planted(("faction", "soviet"), 1.3)
    analysis = Analysis("a", paired_games(0, 300, lambda side: weakness(side) + 0.7 * (side.name == "a")))
    soviet, allies = (analysis.breakdowns["faction"][each].score for each in ("soviet", "allies"))
    assert [each.text for each in analysis.findings] == [
        f"As the Soviets it scores {soviet:.2f}, against {allies:.2f} as the Allies."
    ]


def test_two_weaknesses_are_both_found():
    games = paired_games(0, 600, lambda side: planted(MAP, 2)(side) + planted(OPENING, 2)(side))
    assert found(games) == [MAP, OPENING]


def test_what_is_worse_for_anyone_is_no_finding_about_the_player():
    analysis = Analysis("a", paired_games(0, 300, UNFAIR))
    assert analysis.findings == [] and analysis.shared_findings


@pytest.mark.parametrize("case", NOTHING_TO_FIND)
def test_at_most_one_match_in_twenty_has_a_false_finding(case):
    assert sum(bool(found(paired_games(seed, 60, *NOTHING_TO_FIND[case], maps=6))) for seed in range(40)) <= 2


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
    games = paired_games(1, 100, planted(("map_size", "large"), 1.2))
    assert Analysis("a", games).findings and not Analysis("a", games, among=10**6).findings


def test_breakdowns_cover_every_game_but_failed_ones_and_need_no_course():
    games = [each._replace(course=b"") for each in paired_games(0, 40, UNFAIR, maps=12)]
    games[0] = games[0]._replace(outcome=Outcome.FAILED)
    breakdowns = Analysis("a", games).breakdowns
    counts = {factor: sum(each.games for each in levels.values()) for factor, levels in breakdowns.items()}
    assert [counts[each] for each in ("map", "matchup", "seat", "opening", "map_size")] == [39, 39, 39, 0, 0]
    assert list(breakdowns["map"]) == [f"map-{number}" for number in range(12)]
