import numpy as np
import pytest
from staging_v1 import RandomV1

from openra_league.agents.bots import BOTS, Scripted
from openra_league.agents.scripted.v1.presets import STRATEGIES
from openra_league.agents.scripted.v1.strategy import Strategy
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.results import Outcome
from openra_league.envs.v1.actions import Action


def results(first, second, games, watch=None, **settings):
    config, rng = EnvConfig(**settings), np.random.default_rng(0)
    with BatchEnv(config, games, spec="v1") as env:
        fixtures = [Fixture(config.draw_game(rng), (first, second)) for _ in range(games)]
        return [result for _, result in play(env, fixtures, watch)]


def test_random_legal_play_builds_an_economy_and_finishes_off_an_idle_player():
    games = results(RandomV1(), BOTS["idle"], 40)
    assert np.mean([game.outcomes[0] == Outcome.WIN for game in games]) >= 0.8
    assert min(game.measures[0]["income"] for game in games) > 300
    assert np.mean([game.measures[0]["low_power"] for game in games]) < 0.02


@pytest.mark.parametrize(("decision_ticks", "latency"), [(40, 0), (40, 10), (40, 40), (40, 130), (4, 10)])
def test_no_order_is_repeated_while_it_is_on_its_way(decision_ticks, latency):
    def no_queue_is_overfilled(_, slot, arena):
        assert (arena.env.engine.frames[slot]["queues"]["length"] <= (1, 1, 5, 2, 1)).all()

    settings = {"decision_ticks": decision_ticks, "latency": latency, "max_ticks": 8000}
    peaceful = Scripted(Strategy(attack_at=30_000, pounce_at=30_000, scout_ticks=45_000))
    for game in results(peaceful, BOTS["idle"], 2, no_queue_is_overfilled, **settings):
        assert game.measures[0]["orders_executed"] > 0.95
        assert game.measures[0]["income"] > 1000


def test_each_bot_beats_bunker_in_the_style_that_it_is_named_for():
    uses = {}
    for name in STRATEGIES:
        games = results(BOTS[name], BOTS["bunker"], 4)
        assert Outcome.WIN in [game.outcomes[0] for game in games]
        uses[name] = np.sum([game.actions[0] for game in games], axis=0)

    def leader(*actions):
        styles = [name for name in uses if name != "master"]  # master mixes the styles
        return max(styles, key=lambda name: uses[name][list(actions)].sum() / uses[name][1:].sum())

    assert leader(Action.STRIKE_ECONOMY) == "air" and uses["air"][[Action.TRAIN_MH60, Action.TRAIN_YAK]].all()
    assert leader(Action.TRAIN_ARTY, Action.TRAIN_V2RL) == "siege" and uses["siege"][Action.SIEGE]
    assert leader(Action.RAID_ECONOMY, Action.RAID_POWER) == "raider"
    assert uses["master"][Action.SCOUT_BASE] >= 4


def test_a_script_that_is_all_in_buys_artillery_and_no_more_defences():
    def bought(**numbers):
        script = Scripted(Strategy(anti_tank=8, defence_turn=6, pace=2500, attack_at=30_000, **numbers))
        uses = np.sum(
            [game.actions[0] for game in results(script, BOTS["idle"], 2, max_ticks=14_000)], axis=0
        )
        return bool(uses[[Action.TRAIN_ARTY, Action.TRAIN_V2RL]].any()), bool(uses[Action.BUILD_ANTI_TANK])

    assert bought(pounce_at=30_000) == (False, True)
    assert bought(pounce_at=30_000, all_in_at=5000) == (True, False)
