from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from openra_league.bridge.errors import InputError
from openra_league.league.matchmaking import Payoffs, Pool
from openra_league.league.matchmaking.matchmaker import ask_chances, draw_lineup
from openra_league.league.matchmaking.mixtures import Fictitious, Nash, SelfPlay
from openra_league.league.matchmaking.prioritised import (
    LeagueExploiter,
    MainExploiter,
    Prioritised,
    priorities,
    troublesome,
)
from openra_league.league.matchmaking.snapshots import snapshot_due
from openra_league.league.recipes.recipe import LeagueSettings

SETTINGS = LeagueSettings(
    scripted_share=0.3, self_play_share=0.3, forgotten_share=0.1, snapshot_min_steps=10, snapshot_steps=100
)
POOL = Pool("me", ["bot:a", "bot:b"], {"main-0": "main", "main-1": "main", "x-0": "x"}, ["main"], "main")
EVERYONE = [*POOL.scripted, *POOL.frozen]


def mixture(role, pool, table, settings):
    roles = {
        "main": Prioritised(settings),
        "main_exploiter": MainExploiter(),
        "league_exploiter": LeagueExploiter(),
    }
    return ask_chances(roles[role], pool, table)


def payoffs(scores, table=None, round=1):
    table = table or Payoffs(0.9)
    for name, score in scores.items():
        for _ in range(60):
            table.add("me", name, score, round)
    return table


@pytest.mark.parametrize(
    ("weighting", "weights"),
    [("squared", [0.64, 0.25, 0.01]), ("variance", [0.16, 0.25, 0.09]), ("capped", [0.5, 0.5, 0.1])],
)
def test_each_weighting_follows_its_formula_and_is_even_when_all_are_zero(weighting, weights):
    assert priorities(np.array([0.2, 0.5, 0.9]), weighting) == pytest.approx(np.divide(weights, sum(weights)))
    assert priorities(np.ones(4), weighting) == pytest.approx([0.25] * 4)


def test_payoffs_start_even_and_forget_old_games():
    table = payoffs({"a": 0}, payoffs({"a": 1}))
    assert (
        table.scores("me", ["stranger"]) == 0.5
        and table.scores("me", ["a"]) < 0.06
        and table.peaks("me", ["a"]) > 0.8
    )
    table.set_row("copy", table.row("me"))
    assert table.scores("copy", ["a"]) == table.scores("me", ["a"])


def test_scripted_bots_keep_their_share_however_well_they_are_beaten():
    table = payoffs(dict.fromkeys(POOL.frozen, 0) | {"bot:a": 1, "bot:b": 0.8})
    chances = mixture("main", POOL, table, SETTINGS)
    assert (chances["bot:a"] + chances["bot:b"], chances["self"]) == pytest.approx((0.3, 0.3))
    assert 0.015 <= chances["bot:a"] < chances["bot:b"] and sum(chances.values()) == pytest.approx(1)


def test_a_share_with_nobody_to_take_it_goes_to_self_play():
    assert mixture("main", Pool("me", [], {}), Payoffs(0.9), SETTINGS) == pytest.approx({"self": 1})


def test_the_forgotten_share_goes_to_exploiters_to_the_forgotten_and_to_the_longest_unmet():
    only = LeagueSettings(scripted_share=0, self_play_share=0, forgotten_share=1)
    table = payoffs({"main-0": 1, "x-0": 0.1}, payoffs({"main-1": 1}), round=2)
    assert mixture("main", POOL, table, only).keys() == {"x-0", "main-1"}
    table = payoffs({"x-0": 1, "main-0": 0.5}, table, round=3)
    assert mixture("main", POOL, table, only).keys() == {"main-0", "main-1"}


@pytest.mark.parametrize(("scripted", "own"), [(0.25, 0.65), (0.7, 0.2), (0.95, 0)])
def test_self_play_takes_by_default_what_the_bots_and_the_frozen_leave(scripted, own):
    chances = mixture("main", POOL, Payoffs(0.9), LeagueSettings(scripted_share=scripted))
    assert chances.get("self", 0) == pytest.approx(own)
    assert chances["bot:a"] + chances["bot:b"] == pytest.approx(scripted)
    assert sum(chances.values()) == pytest.approx(1)


def test_a_main_exploiter_plays_its_target_and_practises_on_its_past_when_hopeless():
    assert mixture("main_exploiter", POOL, Payoffs(0.9), SETTINGS) == {"main": 1}
    chances = mixture("main_exploiter", POOL, payoffs({"main": 0, "main-0": 0.5, "main-1": 0}), SETTINGS)
    assert chances.keys() == {"main", "main-0", "main-1"} and chances["main-0"] > chances["main-1"]


def test_a_league_exploiter_plays_the_whole_league():
    assert mixture("league_exploiter", POOL, Payoffs(0.9), SETTINGS) == pytest.approx(
        dict.fromkeys(EVERYONE, 0.2)
    )


def test_a_lineup_is_small_and_keeps_the_chances_on_average():
    rng, pool = np.random.default_rng(0), Pool("me", ["bot:a"], {f"main-{n}": "main" for n in range(30)})
    chances = dict(zip(["bot:a", *pool.frozen], rng.dirichlet(np.ones(31)), strict=True))
    totals = Counter()
    for _ in range(2000):
        drawn = draw_lineup(chances, pool, 4, rng)
        assert len(drawn) <= 5 and drawn["bot:a"] == chances["bot:a"]
        totals.update(drawn)
    assert {name: totals[name] / 2000 for name in chances} == pytest.approx(chances, abs=0.01)


def test_snapshots_come_on_strength_or_on_elapsed_steps():
    strong = payoffs(dict.fromkeys(EVERYONE, 0.9))
    beaten = payoffs(dict.fromkeys(EVERYONE, 0.9) | {"bot:b": 0.5, "main": 0.9})
    assert [snapshot_due("main", steps, POOL, strong, SETTINGS) for steps in (9, 10)] == [False, True]
    assert [snapshot_due("main", steps, POOL, beaten, SETTINGS) for steps in (99, 100)] == [False, True]
    assert [snapshot_due("main_exploiter", 10, POOL, each, SETTINGS) for each in (strong, beaten)] == [
        False,
        True,
    ]


def test_on_rock_paper_scissors_matchmaking_keeps_returning_to_whoever_beats_the_learner():
    """The learner turns into the answer to each opponent, and so loses to the next, among 40 bystanders."""
    hands, rng = ["rock", "paper", "scissors"], np.random.default_rng(0)
    pool = Pool("me", [], dict.fromkeys([*hands, *(f"weak-{n}" for n in range(40))], "main"))
    settings = LeagueSettings(weighting="squared", scripted_share=0.7, self_play_share=0.1)
    table = Payoffs(settings.payoff_decay)
    round, waits = 0, []
    for turn in range(9):
        nemesis = hands[(turn + 1) % 3]
        truth = {hands[turn % 3]: 0.5, nemesis: 0.05}
        for wait in range(100):  # noqa: B007
            round += 1
            chances = mixture("main", pool, table, settings)
            if chances[nemesis] > 10 * (1 - chances["self"]) / len(pool.frozen):
                break
            drawn = draw_lineup(chances, pool, settings.lineup, rng)
            for name in rng.choice(list(drawn), 300, p=list(drawn.values())):
                table.add("me", name, float(rng.random() < truth.get(name, 0.95)), round)
        waits.append(wait)
    assert 0 < min(waits) <= max(waits) < 25, "rounds until the nemesis has ten times an even share"


@pytest.mark.parametrize("strength", [0.6, 0.7, 0.85])
def test_noise_alone_makes_nobody_forgotten_but_a_real_fall_does(strength):
    rng, names = np.random.default_rng(0), [f"main-{number}" for number in range(200)]
    pool, table = Pool("me", [], dict.fromkeys(names, "me")), Payoffs(LeagueSettings().payoff_decay)

    def forgotten_after(games, chance):
        for name in names:
            for won in rng.random(games) < chance:
                table.add("me", name, float(won))
        return (table.peaks("me", names) - table.scores("me", names) > 0.3).mean()

    assert forgotten_after(150, strength) < 0.02
    assert forgotten_after(150, strength - 0.45) > 0.8 and len(troublesome(pool, table)) > 160


@pytest.mark.parametrize("named", [(["bot:a"], {}), ([], {"import.a": ""})])
def test_with_no_shares_a_learner_meets_the_named_opponents_alone(named):
    settings = LeagueSettings(scripted_share=0, self_play_share=0, forgotten_share=0)
    pool = Pool("me", named[0], named[1] | {"me-000": "me"})
    assert mixture("main", pool, Payoffs(), settings) == {pool.opponents[0]: 1}


def test_self_play_meets_itself_and_fictitious_play_everyone_equally():
    table = payoffs({"bot:a": 1, "main-0": 0})
    assert ask_chances(SelfPlay(), POOL, table) == {"self": 1}
    assert ask_chances(Fictitious(), POOL, table) == dict.fromkeys(EVERYONE, 0.2)
    assert [ask_chances(each, Pool("me", [], {}), table) for each in (Fictitious(), Nash())] == [
        {"self": 1}
    ] * 2


def test_the_nash_matchmaker_mixes_a_cycle_from_one_sides_games_and_barely_meets_a_loser():
    table, names = Payoffs(), ["weak", "rock", "paper", "scissors"]
    for _ in range(100):
        for later, earlier, score in [
            ("paper", "rock", 1),
            ("scissors", "paper", 1),
            ("scissors", "rock", 0),
        ]:
            table.add(later, earlier, score)
            table.add(earlier, "weak", 1)
            table.add(later, "weak", 1)
    chances = ask_chances(Nash(), Pool("me", [], dict.fromkeys(names, "me")), table)
    assert list(chances.values()) == pytest.approx([0.025, 0.325, 0.325, 0.325], abs=1e-3)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (["self"], "a weight for each"),
        ({"nobody": 1}, "not in the pool"),
        ({"self": -1}, "0 or more"),
        ({"self": np.nan}, "finite"),
        ({"self": 0}, "nobody a chance"),
    ],
)
def test_a_matchmakers_nonsense_is_named(answer, message):
    with pytest.raises(InputError, match=message):
        ask_chances(SimpleNamespace(chances=lambda *_: answer), POOL, Payoffs())
