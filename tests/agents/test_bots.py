import itertools

import numpy as np
import pytest

from openra_league.agents.bots import BOTS
from openra_league.agents.scripted.v0.strategies import SPARRING, STRATEGIES
from openra_league.envs.arena import Fixture, play
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.results import Outcome
from openra_league.envs.v0.actions import Action

GAMES = 6


def results_against(opponent, names=tuple(STRATEGIES)):
    config, rng = EnvConfig(maps=("generated-1", "generated-2")), np.random.default_rng(0)
    fixtures = [
        Fixture(config.draw_game(rng), (BOTS[name], BOTS[opponent])) for name in names for _ in range(GAMES)
    ]
    with BatchEnv(config, len(fixtures)) as env:
        results = dict(play(env, fixtures))
    return {name: [results[row * GAMES + game] for game in range(GAMES)] for row, name in enumerate(names)}


@pytest.fixture(scope="module")
def games():
    return results_against("balanced")


def test_every_fighting_bot_finishes_off_an_idle_player():
    assert {game.outcomes[0] for games in results_against("idle").values() for game in games} == {Outcome.WIN}


def test_bots_respect_the_mask_and_their_orders_are_taken(games):
    for game in itertools.chain(*games.values()):
        assert game.measures[0]["masked_actions"] == 0
        assert game.measures[0]["orders_rejected"] < 0.01


def test_each_bot_leads_in_what_it_is_named_for(games):
    def leader(*actions):
        counts = {name: np.sum([game.actions[0] for game in games[name]], axis=0)[1:] for name in games}
        return max(games, key=lambda name: counts[name][np.array(actions) - 1].sum() / counts[name].sum())

    assert leader(Action.TRAIN_E1, Action.TRAIN_E2, Action.TRAIN_E3) == "rush"
    assert leader(Action.TRAIN_2TNK, Action.TRAIN_3TNK) == "tanks"
    assert leader(Action.BUILD_ANTI_INFANTRY, Action.BUILD_ANTI_TANK) == "turtle"
    assert leader(Action.TRAIN_HARV, Action.BUILD_REFINERY, Action.EXPAND) == "boom"
    assert leader(Action.HARASS) == "harass"


def test_the_sparring_bots_field_every_arm_and_attack_one_later_than_the_other():
    games = results_against("idle", SPARRING)
    counts = np.sum([game.actions[0] for game in games["hoard"]], axis=0)
    assert counts[Action.TRAIN_E1 : Action.EXPAND].all()
    waves, hoard, fort = (sorted(game.ticks for game in games[name]) for name in ("waves", "hoard", "fort"))
    assert waves[-1] < hoard[0] and hoard[-1] < fort[0]
    assert {game.outcomes[0] for game in games["waves"] + games["hoard"]} == {Outcome.WIN}


def test_the_poor_sparring_bots_never_beat_the_rich_one_and_still_attack():
    for opponent, wins in (("waves", {False}), ("idle", {True})):
        games = results_against(opponent, ("trickle", "dawdle"))
        assert {game.outcomes[0] is Outcome.WIN for game in games["trickle"] + games["dawdle"]} == wins
    assert max(game.ticks for game in games["trickle"]) < min(game.ticks for game in games["dawdle"])
