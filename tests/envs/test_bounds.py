"""Indices and arrays from users, which must not reach a kernel unchecked."""

import numpy as np
import pytest

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Placement
from openra_league.bridge.errors import InputError
from openra_league.bridge.sim.game import place_actor, step_games
from openra_league.bridge.units import Kind
from openra_league.envs import red_alert_v1
from openra_league.envs.batch import BatchEnv
from openra_league.envs.bookkeeping import read_frames, take_actions
from openra_league.envs.policy import Observations

GAME = Game("generated-0", 1)
USES = {
    "start": lambda env, slot: env.start(slot, GAME),
    "result": lambda env, slot: env.result(slot),
    "spec_at": lambda env, slot: env.spec_at(slot, 0),
    "engine.start": lambda env, slot: env.engine.start(slot, GAME),
    "engine.save": lambda env, slot: env.engine.save(slot),
    "engine.restore": lambda env, slot: env.engine.restore(slot, env.engine.save(0)),
}


@pytest.mark.parametrize("use", USES)
def test_a_slot_that_does_not_exist_is_refused(use):
    env = red_alert_v1.batch_env(2)
    for slot in (-1, -2, -3, 2, 2**70, 0.0, "0", None, np.array([0, 1])):
        with pytest.raises(InputError, match="a slot must be a whole number from 0 to 1"):
            USES[use](env, slot)


@pytest.mark.parametrize("kind", [np.int32, np.uint8, np.uint64])
def test_numpys_integers_play_the_same_game_and_compile_nothing_more(kind):
    def end(number, seed):
        env = red_alert_v1.batch_env(number(2), workers=number(1), max_ticks=number(80))
        env.start(number(1), Game("generated-0", seed, placements=(Placement(number(1), Kind.MIG, 9, 9),)))
        env.step(np.ones((2, 2), number))
        env.engine.step(np.zeros(4, number)[::2])
        env.step(np.ones((2, 2), number))
        return env.result(number(1)).digest, env.random.tolist()

    kernels = (place_actor, step_games, take_actions, read_frames)
    expected = end(int, 2**31 - 1), [len(kernel.signatures) for kernel in kernels]
    assert (end(kind, np.int32(2**31 - 1)), [len(kernel.signatures) for kernel in kernels]) == expected


@pytest.mark.parametrize("seed", [-1, 2**63, 1.5, None])
def test_a_bad_seed_is_refused_and_the_slots_game_goes_on(seed):
    env = red_alert_v1.batch_env(1, max_ticks=40)
    env.start(0, GAME)
    with pytest.raises(InputError, match="a game's seed must be"):
        env.start(0, Game("generated-1", seed))
    assert (env.step([[0, 0]]), env.result(0).game) == ([0], GAME)


def test_a_game_that_is_refused_when_half_set_up_leaves_its_slot_empty():
    env = red_alert_v1.batch_env(1)
    env.start(0, GAME)
    with pytest.raises(InputError, match="no room"):
        env.start(0, Game("generated-1", 1, placements=(Placement(0, Kind.RIFLE, -5, 900),)))
    assert not env.running[0]
    with pytest.raises(InputError, match="no game has ended"):
        env.result(0)


def test_an_env_needs_whole_numbers_and_an_engine_of_its_own_size():
    for slots in (0, -1, 2.0, 10**9):
        with pytest.raises(InputError, match="the number of slots"):
            red_alert_v1.batch_env(slots)
    small = red_alert_v1.batch_env(1)
    with pytest.raises(InputError, match="2 slots, but its engine has 1"):
        BatchEnv(small.config, 2, engine=small.engine)


def test_a_bot_takes_a_batch_of_other_types_and_refuses_one_of_unequal_rows():
    env = red_alert_v1.batch_env(1)
    env.start(0, GAME)
    for _ in range(10):
        env.step([[0, 0]])
    features, mask, rest = (
        env.observation[0],
        env.action_mask[0],
        (env.random[0], np.ones((2, 1), np.float32)),
    )
    expected = BOTS["raider"].act(Observations(features, mask, *rest))
    assert expected.all()
    assert np.array_equal(
        BOTS["raider"].act(Observations(features.astype(float), mask.astype(int), *rest)), expected
    )
    with pytest.raises(InputError, match=r"equal rows, not \[2, 1, 2, 2\]"):
        Observations(features, mask[:1], *rest)
