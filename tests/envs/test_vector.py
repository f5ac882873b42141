import gc

import numpy as np
import pytest

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Seat
from openra_league.bridge.errors import InputError
from openra_league.bridge.units import Faction
from openra_league.envs.vector import VectorEnv
from openra_league.evaluation import Player


def played(seed, workers=1):
    env = VectorEnv(3, ["bot:rush", Player.bot("tanks"), BOTS["boom"]], workers, maps="generated-0")
    observations, _ = env.reset(seed=seed)
    endings = []
    while len(endings) < 9:
        assert observations in env.observation_space
        observations, rewards, terminated, truncated, info = env.step(np.zeros(3, int))
        for slot in np.flatnonzero(terminated | truncated):
            ending = {key: info["final_info"][key][slot] for key in ("outcome", "score", "opponent", "ticks")}
            assert info["final_obs"][slot]["observation"][0] > 0 == observations["observation"][slot, 0]
            endings.append((*ending.values(), rewards[slot]))
    env.close()
    return endings


def test_games_restart_by_themselves_against_each_opponent_and_repeat_by_the_seed():
    endings = played(1)
    assert {(outcome, score, reward) for outcome, score, _, _, reward in endings} == {("loss", 0, -1)}
    assert {opponent for _, _, opponent, _, _ in endings} == {0, 1, 2}
    assert endings == played(1, workers=2) != played(2)


@pytest.mark.parametrize(
    ("opponents", "message"), [([], "at least one"), ("bot:rsh", "did you mean 'rush'"), (3, "is a Policy")]
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_bad_opponent_is_named_and_the_unfinished_env_goes_quietly(opponents, message):
    with pytest.raises(InputError, match=message):
        VectorEnv(2, opponents)
    gc.collect()


def test_a_step_needs_a_reset_and_one_integer_for_each_game():
    env = VectorEnv(2, "bot:idle")
    with pytest.raises(InputError, match="reset"):
        env.step([0, 0])
    env.reset(seed=0)
    for actions, message in (([0], "2 integers"), ([0.0, 1.0], "2 integers"), ([0, -1], "outside")):
        with pytest.raises(InputError, match=message):
            env.step(actions)


def test_a_seat_takes_its_faction_by_name():
    assert Seat("Soviet", 5) == Seat(Faction.SOVIET, 5) == Seat(1, 5)
    with pytest.raises(InputError, match="did you mean 'soviet'"):
        Seat("soviets")
