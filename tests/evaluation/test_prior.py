import numpy as np
import pytest
from rating_accuracy import play_pairs, round_robin

from openra_league.evaluation import Scores, rate
from openra_league.evaluation.ratings import skill


def chain(players, wins=14, games=20):
    return [(f"v{n}", f"v{n - 1}", float(game < wins)) for n in range(1, players) for game in range(games)]


def span(games, players):
    board = rate(Scores.of(games))
    return board[f"v{players - 1}"].mu - board["v0"].mu


@pytest.mark.parametrize(
    ("players", "wins", "games"), [(20, 14, 20), (400, 14, 20), (80, 3, 4), (40, 20, 20)]
)
def test_the_gaps_along_a_chain_add_up(players, wins, games):
    summed = (players - 1) * span(chain(2, wins, games), 2)
    assert span(chain(players, wins, games), players) == pytest.approx(summed, rel=0.1)


def test_a_bot_that_every_snapshot_beats_does_not_flatten_their_chain():
    beaten = [(f"v{n}", "bot:idle", 1) for n in range(100)] * 4
    assert span(chain(100) + beaten, 100) == pytest.approx(99 * span(chain(2), 2), rel=0.05)


def test_a_perfect_record_stays_near_its_opponent_in_a_wide_field():
    board = rate(Scores.of([*chain(200), ("lucky", "v199", 1), ("unlucky", "v150", 0)]))
    assert 0 < board["lucky"].mu - board["v199"].mu < 15
    assert 0 < board["v150"].mu - board["unlucky"].mu < 15


def test_a_chain_leaves_the_ratings_of_another_group_alone():
    others = [("x", "y", 1), ("y", "z", 1), ("x", "z", 0.5)]
    alone, beside = rate(Scores.of(others)), rate(Scores.of(chain(60) + others))
    assert [beside[each.name].mu for each in alone] == pytest.approx([each.mu for each in alone], abs=1e-3)


@pytest.mark.parametrize(("players", "pairs"), [(5, 6), (30, 30), (30, 300), (12, None)])
def test_ordinary_tables_are_rated_under_the_usual_prior(monkeypatch, players, pairs):
    rng, tables = np.random.default_rng(0), []
    for skills in rng.normal(skill.MU, skill.SIGMA, (5, players)):
        drawn = rng.integers(players, size=(pairs or 0, 2))
        tables.append(play_pairs(skills, drawn, rng) if pairs else round_robin(skills, rng))
    boards = [rate(table) for table in tables]
    monkeypatch.setattr(skill, "_FLATTENED", 1e12)
    assert boards == [rate(table) for table in tables]
