"""Copies and pickles of the envs that hold many games. Those of single games are in test_adapters.py."""

import copy
import pickle

import cloudpickle
import numpy as np
import pytest
import tiny_spec

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game
from openra_league.bridge.errors import InputError
from openra_league.bridge.sim import engine
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import Arena, Fixture
from openra_league.envs.config import EnvConfig
from openra_league.envs.copying import pack, unpack
from openra_league.evaluation import LocalExecutor, Match, Player


def as_ray_does(env):
    """The arrays travel apart from the pickle, and arrive read-only."""
    buffers = []
    data = pickle.dumps(env, 5, buffer_callback=buffers.append)
    return pickle.loads(data, buffers=[bytes(buffer.raw()) for buffer in buffers])


COPIES = {
    "copy": copy.copy,
    "deepcopy": copy.deepcopy,
    "pickle": lambda env: pickle.loads(pickle.dumps(env)),
    "cloudpickle": lambda env: pickle.loads(cloudpickle.dumps(env)),
    "ray": as_ray_does,
}
VECTOR_ENVS = {
    "mixed": lambda: red_alert_v1.vector_env(
        3, ["bot:raider", "bot:rush", "champion:v1"], max_ticks=1200, workers=2
    ),
    "self": lambda: red_alert_v1.vector_env(
        1, "self", max_ticks=1200, entities=True, shaping={"lead": 1}, flat=True
    ),
    "own spec": lambda: red_alert_v1.vector_env(1, "bot:raider", spec=tiny_spec.SPEC, max_ticks=1200),
}


def play(env, steps):
    trace = []
    for _ in range(steps):
        actions = (env.action_masks() * env.np_random.random(env.action_masks().shape)).argmax(axis=1)
        seen, *rest, _ = env.step(actions)
        trace.append(
            [part.tobytes() for part in (*(seen.values() if isinstance(seen, dict) else [seen]), *rest)]
        )
    return trace


@pytest.mark.parametrize("how", COPIES)
@pytest.mark.parametrize("kind", VECTOR_ENVS)
def test_a_copied_vector_env_plays_on_as_the_original_and_apart_from_it(kind, how):
    env = VECTOR_ENVS[kind]()
    env.reset(seed=1)
    play(env, 20)
    twin = COPIES[how](env)
    twins = twin, COPIES[how](twin)
    expected = play(env, 25)
    env.close()
    assert [play(each, 25) for each in twins] == [expected, expected]


@pytest.mark.parametrize("how", COPIES)
def test_a_copied_arena_ends_its_games_as_the_original_even_after_many_steps_in_one_kernel(how):
    def advance(arena, steps):
        arena.left[0] = steps
        arena.advance(np.array([0]))

    arena = Arena(red_alert_v1.batch_env(1, max_ticks=4000))
    arena.start(0, Fixture(Game("generated-0", 1), (BOTS["raider"], BOTS["blitz"])))
    advance(arena, 50)
    twin = unpack(COPIES[how](pack(arena, None)))
    for each in (twin, arena):
        advance(each, 25)
        while each.env.running[0]:
            each.step()
    assert twin.env.result(0) == arena.env.result(0) and arena.env.result(0).ticks == 4000
    assert np.array_equal(twin.env.observation, arena.env.observation)


def test_a_reward_of_a_local_class_that_holds_its_env_is_copied_with_it():
    class Clock:
        def potential(self, standing):
            return standing.feature("tick") * self.env.running[:, None]

    env = red_alert_v1.batch_env(1, reward=(clock := Clock()), shaping={"discount": 1})
    clock.env = env
    env.start(0, Game("generated-0", 1))
    twin = copy.deepcopy(env)
    env.running[0] = False
    twin.step([[0, 0]])
    assert twin.reward.tolist() == [[40, 40]]


def test_a_pickle_from_another_build_of_the_simulator_is_refused(monkeypatch):
    data = pickle.dumps(red_alert_v1.batch_env(1))
    monkeypatch.setattr(engine, "VERSION", engine.VERSION + 1)
    with pytest.raises(InputError, match="pickled by another version"):
        pickle.loads(data)


@pytest.mark.parametrize("how", ["deepcopy", "pickle"])
def test_a_copy_of_an_executor_that_has_played_gives_the_same_games(how):
    def digests(executor):
        match = Match(Player.bot("raider"), Player.bot("air"), games=2).play(executor)
        return [game.result.digest for game in match.games]

    with LocalExecutor(EnvConfig(max_ticks=2000), workers=1, slots=2) as executor:
        expected = digests(executor)
        with COPIES[how](executor) as twin:
            assert digests(twin) == expected


@pytest.mark.openra
@pytest.mark.parametrize("how", COPIES)
def test_openras_games_are_refused(how):
    for env in (
        red_alert_v1.batch_env(1, engine="openra"),
        red_alert_v1.vector_env(1, "self", engine="openra"),
    ):
        with pytest.raises(InputError, match="cannot be copied or pickled"):
            COPIES[how](env)
        env.close()
