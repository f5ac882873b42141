"""What a game records of its course, and what is read from that."""

from dataclasses import replace

import numpy as np
import pytest

from openra_league.bridge.engine import Game
from openra_league.bridge.units import Kind
from openra_league.envs.config import EnvConfig
from openra_league.envs.course import COURSE, CREDITS, FIRST_PERIOD, read_courses
from openra_league.envs.faults import Fault
from openra_league.envs.results import Outcome
from openra_league.evaluation import LocalExecutor, Match, Player
from openra_league.evaluation.analysis import Analysis
from openra_league.evaluation.analysis.analysis import TRAITS
from openra_league.evaluation.logged import Logged
from openra_league.evaluation.matches.encores import record_again
from openra_league.evaluation.matches.pairs import play_in_order, seat_players


def course(first=(), second=(), **fields):
    """`first` and `second` give each seat's samples, in credits, as `{"earned": [0, 500, …]}`."""
    record = np.zeros((), COURSE)
    for name, value in {"period": FIRST_PERIOD, **fields}.items():
        record[name] = value
    for seat, samples in enumerate(map(dict, (first, second))):
        for name, values in samples.items():
            record["samples"][name][: len(values), seat] = np.array(values) // CREDITS
            record["last"] = len(values) - 1
    return record.tobytes()


def lost(own, other=(), ticks=20_000, **fields):
    """A game that "a" lost in the first seat."""
    return Logged(("a", "b"), Game("map", 0), Outcome.LOSS, ticks, "", course(own, other, **fields))


def check_against_the_replay(config, names):
    pairing = seat_players(Game(config.map_pool[0], 1), tuple(map(Player.bot, names)))
    with LocalExecutor(config, 1, 2 if config.engine == "sim" else 1) as executor:
        (watched,) = play_in_order(executor, [replace(pairing, record=True)])
        if config.engine == "sim":
            assert [each.result for each in play_in_order(executor, [pairing] * 3)] == [watched.result] * 3
    (record,), facts = read_courses([watched.result.course]), watched.replay.facts
    times = np.arange(record["last"] + 1) * record["period"]
    steps = np.searchsorted(facts["ticks"], times, "right") - 1
    for seat, curves in enumerate(facts["seats"]):
        for name in ("earned", "cash", "army", "lost"):
            expected = np.array(curves[name])[steps] // CREDITS
            assert record["samples"][name][: len(times), seat].tolist() == expected.tolist()
    return record, Analysis(pairing.names[0], [Logged.of(watched.result, pairing.names)])


def test_a_long_games_samples_thin_out_and_agree_with_its_replay_however_it_is_played():
    config = EnvConfig(max_ticks=26_000, decision_ticks=200)
    record, _ = check_against_the_replay(config, ("master", "master"))
    assert record["period"] == 1500 and record["samples"]["expansions"].max() > 0


@pytest.mark.openra
def test_a_game_on_openra_has_a_course_too():
    config = EnvConfig(engine="openra", maps=("keep-off-the-grass-2",), max_ticks=4600)
    record, found = check_against_the_replay(config, ("tycoon", "blitz"))
    assert (record["cells"], record["ore_fields"]) == (58 * 58, 4)
    assert found.levels["opening"].names == ("double refinery, with few units",)
    assert found.levels["opponent_opening"].names == ("double barracks, with infantry",)


@pytest.mark.parametrize(
    ("a", "b", "opening", "kind"),
    [
        ("tycoon", "blitz", "double refinery, with few units", "early attack"),
        ("blitz", "bunker", "double barracks, with infantry", "army thrown away"),
        ("idle", "steady", "nothing built", "starved"),
    ],
)
def test_the_bots_open_and_lose_as_their_styles_say(a, b, opening, kind):
    found = Match(Player.bot(a), Player.bot(b), games=4).play().analysis()
    assert found.levels["opening"].names == (opening,) and next(iter(found.loss_kinds)) == kind


@pytest.mark.parametrize(
    ("buildings", "infantry", "vehicles", "name"),
    [
        ([Kind.REFINERY, Kind.WAR_FACTORY], 300, 1700, "fast factory, with vehicles"),
        ([Kind.REFINERY, Kind.RADAR], 900, 0, "fast radar, with few units"),
        ([Kind.ALLIED_BARRACKS, Kind.REFINERY, Kind.PILLBOX], 2000, 0, "barracks first, with defences"),
        (
            [Kind.REFINERY, Kind.SOVIET_BARRACKS, Kind.REFINERY, Kind.FLAME_TOWER],
            2000,
            0,
            "refinery first, with infantry",
        ),
    ],
)
def test_an_opening_is_named_from_its_first_buildings_and_units(buildings, infantry, vehicles, name):
    built = [*buildings, *[0] * 8][:8]
    game = lost({}, buildings=built, infantry=infantry // CREDITS, vehicles=vehicles // CREDITS)
    assert Analysis("a", [game]).levels["opening"].names == (name,)


@pytest.mark.parametrize(
    ("minute", "cause", "kind"),
    [
        (3, ["lost"], "early attack"),
        (8, ["lost"], "overrun"),
        (8, ["lost", "lost_away"], "army thrown away"),
        (8, ["lost", "cash"], "money unspent"),
        (8, ["earned"], "starved"),
    ],
)
def test_a_loss_is_named_by_what_opened_the_gap_that_never_closed(minute, cause, kind):
    after = 4000 * (np.arange(24) >= 2 * minute)
    own, other = {"worth": 10_000 - after}, {"worth": np.full(24, 10_000)}
    own["worth"][2] = 5000  # a setback from which it recovered
    for name in cause:
        (other if name == "earned" else own)[name] = after
    own["worth"] -= own.get("cash", 0)
    found = Analysis("a", [lost(own, other)])
    assert (found.loss_kinds, found.decided.tolist()) == ({kind: 1}, [minute])
    winner = Analysis("b", found.games)
    assert (winner.loss_kinds, winner.to_json()["decided_minutes"]) == ({}, {"wins": minute})


def test_a_forfeit_is_a_kind_of_loss_with_no_opening_and_no_replay():
    game = lost({"worth": [1000] * 3})._replace(forfeits=(Fault("raised", "KeyError"), None))
    found = Analysis("a", [game])
    assert (found.loss_kinds, found.breakdowns["opening"], found.examples) == ({"forfeit": 1}, {}, [])


def test_curves_are_means_over_the_games_still_running_whatever_their_periods():
    games = [
        *[lost({"earned": 1000 * np.arange(4), "army": [2000] * 4})] * 2,
        *[lost({"earned": 1000 * np.arange(6), "army": [2000] * 6})] * 2,
        *[lost({"earned": 8000 * np.arange(5), "army": [5000] * 5}, period=1500)] * 2,
    ]
    curves = Analysis("a", games).curves
    assert list(curves["army"]) == ["losses", "opponents_in_losses"]
    assert curves["army"]["opponents_in_losses"].mean.tolist() == [0] * 5
    assert curves["army"]["losses"].minutes.tolist() == [0, 0.5, 1, 1.5, 2]
    assert curves["army"]["losses"].mean.tolist() == [3000, 3000, 3000, 3500, 3500]
    assert curves["income"]["losses"].mean.tolist() == [0, 4000, 4000, 5000, 5000]


def test_a_damaged_course_counts_as_none():
    games = [lost({}, last=999), lost({}, buildings=255), lost({}, period=-5)]
    assert Analysis("a", games).to_json()["loss_kinds"] == {}


def test_a_game_is_recorded_again_only_if_it_still_shows_the_same():
    pairing = seat_players(Game("generated-0", 1), (Player.bot("idle"), Player.bot("blitz")))
    with LocalExecutor(workers=1, slots=4) as executor:
        (played,) = play_in_order(executor, [pairing])
        game = Logged.of(played.result, pairing.names)
        other = game._replace(digest="other")
        games = game, other, other._replace(outcome=Outcome.WIN), *[other._replace(course=course())] * 2
        replays = record_again(games, [pairing] * 5, executor, [*[TRAITS] * 4, ()])
    assert [replay is not None for replay in replays] == [True, True, False, False, True]
    assert replays[0].facts["digest"] == game.digest
