import json

import numpy as np
import pytest
from seasons import outcome, play_tiny, watch_handicaps

from openra_league.agents.bots import BOTS
from openra_league.agents.rollouts.rollout import TrainingGame
from openra_league.agents.scripts import script_of
from openra_league.envs.results import Outcome
from openra_league.league.matchmaking import evolution
from openra_league.league.matchmaking.evolution import VARIED, Evolution
from openra_league.league.season.state import load_state
from openra_league.league.season.status import Observer

AIR = "evolving:air"
EVOLVING = {
    "steps": 1500,
    "env.max_ticks": 1000,
    "league.evolving": ["bot:air", "bot:armour"],
    "league.evolving_share": 0.8,
    "league.handicaps": [50],
    "league.evolving_handicaps": [0, 5],
}


def evolved(judge, generations=8):
    """The centre's numbers, if `judge` gives the learner's outcome and trade against each variant's."""
    own, rng = Evolution({AIR: script_of(BOTS["air"])}, (0,)), np.random.default_rng(0)
    for _ in range(generations):
        players = own.players(own.join({"self": 1}, 0.5))
        for name in rng.choice(list(players), 2 * evolution.GAMES).tolist():
            result, trade = judge(players[name].policy.script.numbers)
            own.count(TrainingGame(name, result, 1, (0, 0, 0, trade, 0)))
    return players[f"{AIR}#{generations - 1}#0"].policy.script.numbers


def test_a_lineage_moves_towards_what_beats_the_learner():
    assert BOTS["air"].strategy.arty == 0
    numbers = evolved(lambda numbers: (Outcome.LOSS if numbers["arty"] > 0.15 else Outcome.WIN, 0))
    assert numbers["arty"] > 0.1


def test_variants_that_all_lose_are_told_apart_by_the_damage_that_they_do():
    assert evolved(lambda numbers: (Outcome.WIN, 1 - numbers["arty"]))["arty"] > 0.5


def test_a_lineage_that_beats_the_learner_stays_as_it_is():
    numbers = evolved(lambda numbers: (Outcome.LOSS, 1 - numbers["arty"]))
    assert numbers == pytest.approx(script_of(BOTS["air"]).numbers)


def test_the_lineages_take_their_share_and_the_rest_keeps_its_proportions():
    own = Evolution({f"evolving:{name}": script_of(BOTS[name]) for name in ("air", "armour")}, (0,))
    chances = own.join({"self": 3, "bot:blitz": 1}, 0.6)
    assert (chances["self"], chances["bot:blitz"]) == pytest.approx((0.3, 0.1))
    assert sum(chance for name, chance in chances.items() if name.startswith(AIR)) == pytest.approx(0.3)
    assert Evolution({}, (0,)).join({"self": 3}, 0.6) == {"self": 3}


def test_a_failed_game_and_one_of_an_earlier_generation_are_not_counted():
    own = Evolution({AIR: script_of(BOTS["air"])}, (0,))
    own.restore({AIR: {"games": [], "distributions": [[1, []]]}})
    games = [
        TrainingGame(name, result, 1, (0,) * 5)
        for name, result in (
            (f"{AIR}#0#1", Outcome.WIN),
            (f"{AIR}#1#2", Outcome.FAILED),
            (f"{AIR}#1#0", Outcome.WIN),
            ("bot:air", Outcome.WIN),
            (f"{AIR}#1#3", Outcome.LOSS),
        )
    ]
    assert [own.count(game).opponent for game in games] == [VARIED, VARIED, AIR, "bot:air", VARIED]
    assert own.lineages[AIR]._games == [(3, 1, 0)]


def test_a_season_evolves_scripts_at_their_own_handicaps_and_resumes_to_the_same_weights(
    tmp_path, monkeypatch
):
    class CtrlC(Observer):
        def progress(self, status):
            if status.round == 7:
                raise KeyboardInterrupt

    met = watch_handicaps(monkeypatch)
    monkeypatch.setattr(evolution, "GAMES", 2)
    whole = play_tiny(tmp_path / "whole", EVOLVING)
    with pytest.raises(KeyboardInterrupt):
        play_tiny(tmp_path / "parts", EVOLVING, observer=CtrlC())
    parts = play_tiny(tmp_path / "parts", EVOLVING, workers=2)

    assert outcome(parts) == outcome(whole)
    first, second = (load_state(each, pytest.fail).learners["main"]["lineages"] for each in (whole, parts))
    assert first == second and all(each["distributions"][-1][0] > 1 for each in first.values())
    evolving, bots = (
        {percent for name in met if name.startswith(kind) for percent in met[name]}
        for kind in ("evolving:", "bot:")
    )
    assert evolving == {0, 5} and 50 in bots
    metrics = json.dumps([each.metrics for each in whole.rounds()])
    assert f"score/{AIR}" in metrics and f"score/{VARIED}" in metrics and "#" not in metrics
