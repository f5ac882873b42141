import itertools
from dataclasses import replace

import numpy as np
import pytest
from networks import observations

from openra_league.agents.bots import BOTS
from openra_league.agents.scripted.v0.strategies import SPARRING, STRATEGIES
from openra_league.agents.scripted.v1.presets import STYLES
from openra_league.agents.scripts import Script
from openra_league.bridge.errors import InputError
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.results import Outcome
from openra_league.envs.v0.actions import Action
from openra_league.envs.v1.actions import ACTION_NAMES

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
def styles():
    return results_against("steady", STYLES)


def test_every_style_finishes_off_an_idle_player():
    games = itertools.chain(*results_against("idle", STYLES).values())
    assert {game.outcomes[0] for game in games} == {Outcome.WIN}


def test_every_style_keeps_to_the_mask(styles):
    assert {game.measures[0]["masked_actions"] for game in itertools.chain(*styles.values())} == {0}


@pytest.mark.parametrize(
    ("style", "actions"),
    [
        ("blitz", ["train_e1", "train_e2", "train_e3"]),
        ("armour", ["train_2tnk", "train_3tnk"]),
        ("bunker", ["build_anti_infantry", "build_anti_tank"]),
        ("tycoon", ["train_harv", "build_refinery", "expand_near", "expand_far"]),
        ("pest", ["raid_economy", "raid_power"]),
    ],
)
def test_each_style_leads_in_what_it_is_named_for(styles, style, actions):
    def share(name):
        counts = np.sum([game.actions[0] for game in styles[name]], axis=0)
        return sum(counts[ACTION_NAMES.index(action)] for action in actions) / counts[1:].sum()

    assert share(style) > max(share(other) for other in styles if other != style)


@pytest.mark.parametrize("policy", [BOTS["blitz"], Script(spec="v1", numbers={}).player("").policy])
@pytest.mark.parametrize("part", ["observation", "action_mask"])
def test_a_batch_of_another_width_is_refused_before_the_kernel_reads_it(policy, part):
    batch = observations(3, memory=2)
    with pytest.raises(InputError, match="a Policy for 239 features, 63 actions"):
        policy.act(replace(batch, **{part: getattr(batch, part)[:, :-1]}))


@pytest.fixture(scope="module")
def games():
    return results_against("balanced")


def test_every_fighting_bot_of_v0_finishes_off_an_idle_player():
    assert {game.outcomes[0] for games in results_against("idle").values() for game in games} == {Outcome.WIN}


def test_v0s_bots_respect_the_mask_and_their_orders_are_taken(games):
    for game in itertools.chain(*games.values()):
        assert game.measures[0]["masked_actions"] == 0
        assert game.measures[0]["orders_rejected"] < 0.01


def test_each_bot_of_v0_leads_in_what_it_is_named_for(games):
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
