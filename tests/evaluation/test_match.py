from collections import Counter

import pytest
from simulated import Dice, skilled

from openra_league.agents.player import Player
from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs.config import EnvConfig
from openra_league.envs.goals import GOALS
from openra_league.envs.results import Outcome
from openra_league.evaluation.matches.executor import LocalExecutor
from openra_league.evaluation.matches.match import Match
from openra_league.evaluation.matches.pairs import play_in_order

A, B = skilled("a", 4), skilled("b")


def pairings(**terms):
    dice = Dice()
    Match(A, B, **terms).play(dice)
    return dice.taken


def test_a_pair_is_one_game_with_the_players_swapped():
    taken = pairings(games=19)
    assert [each.names for each in taken] == [("a", "b"), ("b", "a")] * 10
    assert [each.game for each in taken[::2]] == [each.game for each in taken[1::2]]
    assert len({each.game.seed for each in taken}) == 10
    assert not {each.game.seed for each in taken} & {each.game.seed for each in pairings(seed=1)}


def test_maps_take_turns():
    match = Match(A, B, games=12).play(Dice(maps=["x", "y", "z"]))
    assert {name: split.games for name, split in match.splits()["map"].items()} == {"x": 4, "y": 4, "z": 4}


def test_handicap_faction_and_goal_follow_their_player():
    for each in pairings(games=8, handicap=20, faction="Soviet", opponent_faction="allies", goal="economy"):
        seats = zip(each.names, each.game.seats, each.goals, strict=True)
        assert {name: (seat.faction.name, seat.handicap, goal) for name, seat, goal in seats} == {
            "a": ("SOVIET", 20, GOALS["economy"]),
            "b": ("ALLIES", 0, None),
        }


def test_with_a_fixed_seat_no_game_is_repeated():
    taken = pairings(games=8, seat=1)
    assert {each.names for each in taken} == {("b", "a")}
    assert len({each.game.seed for each in taken}) == 8


def test_outcomes_are_counted_apart_from_as_side_and_a_failed_game_is_no_result():
    first_seats = [Outcome.WIN, Outcome.LOSS, Outcome.WIN, Outcome.WIN, Outcome.DRAW, Outcome.TIMEOUT]
    summary = (
        Match(A, B, games=8)
        .play(Dice(mishaps=enumerate([*first_seats, Outcome.FAILED, Outcome.LOSS])))
        .to_json()
    )
    assert [summary[key] for key in ("wins", "losses", "draws", "timeouts", "failed")] == [4, 1, 1, 1, 1]
    assert (summary["score"], summary["complete"]) == (5 / 7, False)
    assert summary["splits"]["seat"]["0"]["score"] == 2.5 / 3


def test_measures_and_actions_follow_the_player_not_the_seat():
    match = Match(A, B, games=6).play(Dice())
    assert (match.measures(0)["income"], match.measures(1)["income"]) == (4, 0)
    assert match.measures(0)["time_to_goal"] is None
    assert Match(A, B, seat=1).play(Dice()).action_mix(0)["build_power"] == 1


@pytest.mark.parametrize("terms", [{"games": 40}, {"games": 2000, "sprt": {}}])
def test_results_do_not_depend_on_the_order_in_which_games_end(terms):
    assert (
        Match(A, B, **terms).play(Dice(slots=1)).to_json()
        == Match(A, B, **terms).play(Dice(slots=33)).to_json()
    )


def test_the_sprt_stops_early_either_way_and_is_undecided_at_the_limit():
    ahead, behind = (Match(*players, games=2000, sprt={}).play(Dice()) for players in ((A, B), (B, A)))
    assert (ahead.verdict, behind.verdict) == ("H1", "H0")
    assert ahead.complete and len(ahead) < 200
    assert Match(A, B, games=4, sprt={}).play(Dice()).verdict is None


def test_a_match_that_the_sprt_stopped_gets_a_wider_interval_than_the_same_games_planned():
    stopped = Match(A, B, games=2000, sprt={}).play(Dice())
    planned = Match(A, B, games=len(stopped)).play(Dice())
    assert stopped.estimate.score == planned.estimate.score
    (low, high), (planned_low, planned_high) = stopped.estimate.interval, planned.estimate.interval
    assert (high - low) / (planned_high - planned_low) == pytest.approx(2.576 / 1.96, abs=0.06)


@pytest.mark.parametrize(
    ("mishap", "error"), [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(), OSError), (None, EngineError)]
)
def test_a_match_that_is_cut_short_is_incomplete_keeps_its_games_and_can_go_on(mishap, error):
    match = Match(A, B, games=20)
    with pytest.raises(error):
        match.play(Dice(slots=4, mishaps={9: mishap}))
    assert len(match) >= 10 and not match.complete
    with pytest.raises(InputError, match="another engine"):
        match.play(Dice(build="2"))
    assert match.play(Dice()).to_json() == Match(A, B, games=20).play(Dice()).to_json()


def test_a_lost_game_is_an_error_for_any_caller():
    with pytest.raises(EngineError, match="game 3 of 6"):
        list(play_in_order(Dice(mishaps={2: None}), pairings(games=6)))


def test_on_the_simulator_games_differ_and_workers_and_slots_change_nothing():
    config = EnvConfig(maps=("generated-0",), max_ticks=3000)
    summaries = []
    for workers, slots in ((1, 3), (2, 8)):
        with LocalExecutor(config, workers, slots) as executor:
            summaries.append(
                Match(Player.bot("random"), Player.bot("blitz"), games=8).play(executor).to_json()
            )
    assert summaries[0] == summaries[1]
    assert set(Counter(game["digest"] for game in summaries[0]["results"]).values()) == {1}
