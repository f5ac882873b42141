import gc

import numpy as np
import pytest
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Seat
from openra_league.bridge.errors import InputError
from openra_league.bridge.units import Faction
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import PolicyError
from openra_league.envs.policy import Observations
from openra_league.envs.spec import find_spec
from openra_league.envs.vector import VectorEnv
from openra_league.evaluation import Player


def played(seed, workers=1):
    env = VectorEnv(3, ["bot:blitz", Player.bot("armour"), BOTS["tycoon"]], workers, "v1", maps="generated-0")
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
    ("opponents", "message"),
    [
        ([], "at least one"),
        ("bot:blit", "did you mean 'blitz'"),
        (3, "is a Policy"),
        (["self", "bot:idle"], "mixed"),
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_bad_opponent_is_named_and_the_unfinished_env_goes_quietly(opponents, message):
    with pytest.raises(InputError, match=message):
        red_alert_v1.vector_env(2, opponents)
    gc.collect()


def test_a_step_needs_a_reset_and_one_integer_for_each_game():
    env = red_alert_v1.vector_env(2, "bot:idle")
    with pytest.raises(InputError, match="reset"):
        env.step([0, 0])
    env.reset(seed=0)
    for actions, message in (([0], "2 integers"), ([0.0, 1.0], "2 integers"), ([0, -1], "outside")):
        with pytest.raises(InputError, match=message):
            env.step(actions)


def ticks(observations):
    return find_spec("v1").feature(observations["observation"], "tick").tolist()


def idle(env):
    return env.step(np.zeros(env.num_envs, int))


def test_by_default_a_game_restarts_in_the_step_after_its_end():
    env = RecordEpisodeStatistics(red_alert_v1.vector_env(1, "bot:raider", max_ticks=80))
    env.reset(seed=0)
    steps = [idle(env) for _ in range(5)]
    assert [ticks(step[0]) for step in steps] == [[40], [80], [0], [40], [80]]
    assert [step[3][0] for step in steps] == ["final_info" in step[4] for step in steps] == [0, 1, 0, 0, 1]
    assert (steps[1][4]["final_info"]["outcome"][0], list(env.length_queue)) == ("timeout", [2, 2])


def test_the_step_that_restarts_a_game_has_no_reward():
    env = red_alert_v1.vector_env(1, "bot:raider", maps="generated-0")
    env.reset(seed=0)
    while not (step := idle(env))[2][0]:
        pass
    assert (step[1][0], *(part[0] for part in idle(env)[1:4])) == (-1, 0, False, False)


def test_without_autoreset_an_ended_game_waits_for_its_reset():
    env = red_alert_v1.vector_env(2, "bot:raider", max_ticks=80, autoreset_mode="Disabled")
    env.reset(seed=0)
    idle(env)
    env.reset(options={"reset_mask": np.array([False, True])})
    assert idle(env)[3].tolist() == [True, False]
    with pytest.raises(InputError, match="game 0 has ended"):
        idle(env)
    assert ticks(env.reset(options={"reset_mask": np.array([True, False])})[0]) == [0, 40]


@pytest.mark.parametrize("mode", AutoresetMode)
def test_a_reset_mask_leaves_the_other_games_on_their_course(mode):
    def second_game(mask):
        env = red_alert_v1.vector_env(2, "bot:raider", autoreset_mode=mode)
        env.reset(seed=1)
        for step in range(20):
            if step == 10:
                seen, _ = env.reset(options={"reset_mask": np.array(mask)})
                assert ticks(seen) == [0 if mask[0] else 400, 400]
            seen = env.step([1, 1])[0]
        return seen["observation"][1].tolist()

    assert second_game([True, False]) == second_game([False, False])


@pytest.mark.parametrize(
    ("mask", "message"),
    [
        ([True], "4 booleans"),
        ([1, 1, 0, 0], "4 booleans"),
        ([True, False] * 2, "both rows"),
        ([False] * 4, "first"),
    ],
)
def test_a_bad_reset_mask_is_refused(mask, message):
    with pytest.raises(InputError, match=message):
        red_alert_v1.vector_env(2, "self").reset(options={"reset_mask": np.array(mask)})


def test_a_list_of_seeds_gives_each_game_its_own():
    env = red_alert_v1.vector_env(3, "bot:raider")
    first, second, third = env.reset(seed=[5, 6, 5])[0]["observation"].tolist()
    assert first == third != second
    with pytest.raises(InputError, match="each of 3 rows"):
        env.reset(seed=[1])


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_in_self_play_each_seat_has_a_row_with_its_own_actions_and_result(mode):
    env, bot = red_alert_v1.vector_env(2, "self", maps="generated-0", autoreset_mode=mode), BOTS["raider"]
    (seen, _), memory, endings = env.reset(seed=0), np.ones((4, 1), np.float32), {}
    while len(endings) < 4:
        batch = Observations(seen["observation"], seen["action_mask"], np.zeros((4, 4)), memory, spec="v1")
        seen, rewards, terminated, _, info = env.step(bot.act(batch) * [1, 0, 0, 1])
        for row in np.flatnonzero(terminated):
            endings.setdefault(row, (rewards[row], info["final_info"]["outcome"][row]))
    assert [endings[row] for row in range(4)] == [(1, "win"), (-1, "loss"), (-1, "loss"), (1, "win")]


@pytest.mark.parametrize("entities", [False, True])
def test_a_flat_vector_env_has_the_same_numbers_with_the_masks_in_info(entities):
    envs = [
        red_alert_v1.vector_env(
            2, "self", max_ticks=200, entities=entities, flat=flat, autoreset_mode="SameStep"
        )
        for flat in (False, True)
    ]
    for env in envs:
        env.reset(seed=0)
    for _ in range(5):
        (parts, *_, ending), (flat, *_, info) = (env.step([1] * 4) for env in envs)
        assert np.array_equal(
            flat, np.hstack([parts["observation"], parts.get("entities", flat[:, :0]).reshape(4, -1)])
        )
        assert (
            info["action_mask"].tolist() == parts["action_mask"].tolist() == envs[1].action_masks().tolist()
        )
    assert info["final_obs"][3] in envs[1].single_observation_space
    assert info["final_obs"][3][0] == ending["final_obs"][3]["observation"][0] > 0


def test_numeric_info_leaves_out_the_outcomes_name():
    env = red_alert_v1.vector_env(1, "self", max_ticks=40, numeric_info=True)
    env.reset(seed=0)
    assert {part.dtype.kind for part in idle(env)[4]["final_info"].values()} == set("bif")


def test_an_opponents_fault_carries_its_name():
    class Broken:
        def act(self, batch):
            raise RuntimeError

    env = red_alert_v1.vector_env(1, Player("carol", Broken()))
    env.reset(seed=0)
    with pytest.raises(PolicyError, match="carol"):
        idle(env)


def test_a_seat_takes_its_faction_by_name():
    assert Seat("Soviet", 5) == Seat(Faction.SOVIET, 5) == Seat(1, 5)
    with pytest.raises(InputError, match="did you mean 'soviet'"):
        Seat("soviets")
