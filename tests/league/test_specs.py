"""A seat of another Spec meets the champion, in every way that players meet."""

import numpy as np
import pytest
import tiny_spec
from seasons import outcome, play_small, play_tiny

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game
from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.seat_commander import Order, seat_spec
from openra_league.evaluation import LocalExecutor, Match, export_games
from openra_league.league import Observer, Ranking, load_player, run_season

ENGINES = ["sim", pytest.param("openra", marks=pytest.mark.openra)]
MAPS = {"sim": "generated-3", "openra": "singles"}
SETTLER = "py:tiny_spec:Settler"


def season_of(engine):
    changes = {"spec": "py:tiny_spec:SPEC", "league.opponents": ["champion"], "league.self_play_share": 0}
    changes |= {"league.scripted_share": 0, "league.forgotten_share": 0, "env.max_ticks": 400, "steps": 96}
    changes |= {"env.engine": engine, "evaluation.maps": [MAPS[engine]], "ppo.envs": 1, "evaluation.games": 6}
    changes |= {"cloning.steps": 0}
    return changes | {"evaluation.roster_games": 0, "evaluation.final_games": 0}


@pytest.mark.parametrize("engine", ENGINES)
def test_it_meets_the_champion_in_a_match_and_a_ranking(engine, workplace):
    config = EnvConfig(engine=engine, maps=MAPS[engine], max_ticks=20_000)
    with LocalExecutor(config, 2) as executor:
        match = Match(load_player(SETTLER), load_player("champion"), games=2).play(executor).to_json()
        Ranking([SETTLER, "champion"], **config.model_dump()).play(2, executor)
    assert (match["losses"], match["measures"]["a"]["masked_actions"]) == (2, 0)
    assert {name for name, share in match["action_mix"]["a"].items() if share} == {
        "wait",
        "drive_289",
        "unpack",
    }
    assert match["action_mix"]["b"]["build_power"] > 0 and match["measures"]["a"]["orders_executed"] > 0
    board = Ranking([SETTLER, "champion"], **config.model_dump()).play(0).leaderboard()
    assert [(each.name, each.games) for each in board] == [("champion", 2), (SETTLER, 2)]


@pytest.mark.parametrize("engine", ENGINES)
def test_it_trains_against_the_champion_alone_in_a_season(engine, tmp_path):
    with pytest.raises(InputError, match="bot:steady plays v1, so it cannot teach main, which plays tiny"):
        play_tiny(tmp_path, season_of(engine) | {"cloning.steps": 120})
    folder = play_small(tmp_path, season_of(engine))
    assert folder.checkpoint("main-001").weights["policy.weight"].shape == (300, 16)
    assert {tag for each in folder.rounds() for tag in each.metrics if "score/" in tag} == {
        "score/import.champion"
    }
    assert list(folder.rounds()[-1].actions) == tiny_spec.ACTIONS
    assert run_season(tmp_path)["import.champion"].games >= 2


def test_its_games_under_way_resume_exactly(tmp_path):
    class Stop(Observer):
        def round_saved(self, status):
            if status.round == 1:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_small(tmp_path / "a", season_of("sim"), observer=Stop())
    assert outcome(play_small(tmp_path / "a", season_of("sim"))) == outcome(
        play_small(tmp_path / "b", season_of("sim"))
    )


def test_a_slot_changes_spec_between_games_and_other_slots_play_as_they_would_alone():
    blitz, settler = BOTS["blitz"], tiny_spec.Settler()
    seatings = [(blitz, settler), (blitz, blitz), (settler, blitz), (settler, settler), (blitz, blitz)]
    fixtures = [Fixture(Game("generated-3", seed), each) for seed, each in enumerate(seatings)]

    def digests(chosen, slots, workers=1):
        with BatchEnv(EnvConfig(max_ticks=3000), slots, workers) as env:
            return [result.digest for _, result in sorted(play(env, chosen), key=lambda each: each[0])]

    assert digests(fixtures, 2, 2) == [digests([each], 1)[0] for each in fixtures]


def test_it_is_a_pettingzoo_env_and_its_games_export(tmp_path):
    env = red_alert_v1.parallel_env(spec=tiny_spec.SPEC, policies={"player_1": BOTS["blitz"]})
    observations, _ = env.reset(seed=0)
    assert observations["player_0"]["observation"].shape == (2,) and env.action_space("player_0").n == 300
    assert not env.step({"player_0": 299})[4]["player_0"]["masked"]
    config = EnvConfig(max_ticks=400)
    export_games(load_player(SETTLER), [load_player("champion")], tmp_path / "a.npz", 2, config=config)
    with np.load(tmp_path / "a.npz") as games:
        assert games["feature_names"].tolist() == ["east", "south"] and games["action"][0] == 290


def commanded(observe=lambda frame: ([0], [True]), orders=()):
    def commander(game_map, seat):
        return type("Mine", (), {"observe": lambda _, frame: observe(frame), "command": lambda *_: orders})()

    env = BatchEnv(EnvConfig(), 1, spec=seat_spec("mine", 1, ["noop"], {"one": 1}, commander))
    env.start(0, Game("generated-3", 0))
    env.step([[0, 0]])
    return env


@pytest.mark.parametrize(
    ("parts", "message"),
    [
        ({"observe": lambda frame: ([0, 0], [True])}, "must return 1 features"),
        ({"observe": lambda frame: ([np.nan], [True])}, "NaN"),
        ({"orders": [Order(0, x=10**9)]}, "no Order"),
        ({"orders": ["attack"]}, "no Order"),
        ({"orders": [Order(0)] * 1000}, "more than the"),
    ],
)
def test_a_commanders_nonsense_is_named(parts, message):
    with pytest.raises(InputError, match=message):
        commanded(**parts)


def test_orders_out_of_every_range_are_rejected_by_the_simulator():
    rng = np.random.default_rng(0)
    rows = zip(
        np.arange(300) % 20,
        *rng.integers(100, 256, (2, 300)),
        *rng.integers(-30_000, 30_000, (4, 300)),
        strict=True,
    )
    env = commanded(orders=[Order(*row) for row in rows])
    assert env.engine.frames["totals"]["rejected"][0].tolist() == [300, 300]
