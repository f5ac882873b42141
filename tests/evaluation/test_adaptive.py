import numpy as np
import rating_accuracy as simulation

from openra_league.evaluation.ratings.adaptive import choose_pairs
from openra_league.evaluation.ratings.scores import Scores


def even(a, b, pairs=20):
    return [(a, b, 1), (a, b, 0)] * pairs


def test_half_a_round_robins_games_order_a_wide_field_of_50_as_well():
    rng = np.random.default_rng(0)
    adaptive, round_robin = [], []
    for skills in rng.normal(25, 12.5, (16, simulation.PLAYERS)):
        adaptive.append(
            simulation.errors(simulation.adaptive(skills, simulation.ROUND_ROBIN // 2, rng), skills)
        )
        round_robin += [simulation.errors(simulation.round_robin(skills, rng), skills) for _ in range(3)]
    assert np.mean(adaptive, axis=0)[0] <= np.mean(round_robin, axis=0)[0]


def test_a_newcomer_plays_first():
    assert "new" in choose_pairs(Scores.of(even("a", "b") + even("b", "c")), 1, ["a", "b", "c", "new"])[0]


def test_groups_that_never_met_are_joined_first():
    ((first, second),) = choose_pairs(Scores.of(even("a1", "a2") + even("b1", "b2")), 1)
    assert first[0] != second[0]


def test_no_game_is_spent_on_a_foregone_conclusion():
    ladder = [(a, b, score) for a, b in ("ab", "bc", "cd") for score in [1] * 19 + [0]]
    assert ("a", "d") not in choose_pairs(Scores.of(ladder), 30)


def test_only_those_who_can_play_are_chosen():
    scores = Scores.of([*even("a", "b"), ("a", "retired", 1)])
    assert choose_pairs(scores, 3, ["a", "b"]) == [("a", "b")] * 3
    assert choose_pairs(scores, 3, ["a"]) == []
