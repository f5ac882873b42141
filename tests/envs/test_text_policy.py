import asyncio
import gc
import re
import threading

import cloudpickle
import numpy as np
import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs.adapters.text_replies import LONGEST_WAIT
from openra_league.envs.policy import Observations
from openra_league.envs.text import INSTRUCTIONS, TextPolicy, describe
from openra_league.envs.v1.actions import ACTION_NAMES, Action
from openra_league.envs.v1.features import FEATURE_NAMES, UNITS


def games(rows=1, legal=("build_power", "defend")):
    """A game's cash is its row."""
    observation = np.zeros((rows, len(UNITS)), np.float32)
    observation[:, FEATURE_NAMES.index("cash")] = np.arange(rows) / UNITS[FEATURE_NAMES.index("cash")]
    masks = np.tile(np.isin(ACTION_NAMES, ("noop", *legal)), (rows, 1))
    memory = np.zeros((rows, TextPolicy.memory_size), np.float32)
    return Observations(observation, masks, np.zeros((rows, 4), np.float32), memory, spec="v1")


def row_of(prompt):
    return int(re.search(r"Cash (\d+)", prompt)[1])


def steps_asked(reply, steps, change=lambda step, batch: None):
    policy, batch, asked = TextPolicy(lambda prompt: asked.append(step) or reply), games(), []
    for step in range(steps):
        change(step, batch)
        assert (policy.act(batch)[0] == Action.DEFEND) == (asked[-1:] == [step] and "defend" in reply)
    return asked


def test_only_games_with_a_choice_are_asked_about():
    prompts, batch = [], games(2)
    batch.action_mask[0, 1:] = False
    assert TextPolicy(lambda prompt: prompts.append(prompt) or "defend").act(batch).tolist() == [
        0,
        Action.DEFEND,
    ]
    assert prompts == [f"{INSTRUCTIONS}\n\n{describe(batch.observation[1], batch.action_mask[1])}"]


def test_a_wait_lasts_its_steps_and_one_for_an_event_does_not_last_for_ever():
    assert steps_asked("defend", 3) == [0, 1, 2]
    assert steps_asked("defend wait 3", 8) == [0, 3, 6]
    assert steps_asked("wait", LONGEST_WAIT + 5) == [0, LONGEST_WAIT]


@pytest.mark.parametrize("event", ["threat", "enemy_army_visible", "lost_lately", "build_refinery"])
def test_an_event_ends_an_open_wait_once_and_no_counted_wait(event):
    def change(step, batch):
        if event in ACTION_NAMES:
            batch.action_mask[0, ACTION_NAMES.index(event)] = step >= 2
        else:
            batch.observation[0, FEATURE_NAMES.index(event)] = step >= 2

    assert steps_asked("wait", 6, change) == [0, 2]
    assert steps_asked("wait 4", 6, change) == [0, 4]


@pytest.mark.parametrize("asynchronous", [False, True])
def test_as_many_games_as_allowed_are_asked_about_at_once(asynchronous):
    barrier, inside, crowds = (asyncio if asynchronous else threading).Barrier(3), set(), []

    def enter(prompt):
        inside.add(prompt)
        crowds.append(len(inside))
        return barrier.wait()

    def leave(prompt):
        inside.remove(prompt)
        return ("build_power", "defend")[row_of(prompt) % 2]

    def plain(prompt):
        enter(prompt)
        return leave(prompt)

    async def later(prompt):
        await enter(prompt)
        return leave(prompt)

    policy = TextPolicy(later if asynchronous else plain, concurrency=3)
    assert policy.act(games(6)).tolist() == [Action.BUILD_POWER, Action.DEFEND] * 3
    assert max(crowds) == 3


def test_an_asynchronous_function_keeps_one_loop_even_if_the_caller_has_its_own():
    async def reply(prompt):
        loops.add(asyncio.get_running_loop())
        return "defend"

    async def notebook():
        return policy.act(games()).tolist()

    policy, loops = TextPolicy(reply), set()
    assert asyncio.run(notebook()) == policy.act(games()).tolist() == [Action.DEFEND]
    assert len(loops) == 1


def test_a_bad_reply_is_noop_and_is_counted_and_reported(caplog):
    def reply(prompt):
        if row_of(prompt) == 4:
            raise TimeoutError
        return ("defend", "nuke", "Hello!", None)[row_of(prompt)]

    policy = TextPolicy(reply)
    assert policy.act(games(5)).tolist() == [Action.DEFEND, 0, 0, 0, 0]
    assert policy.counts == {"asked": 5, "illegal": 1, "unreadable": 2, "late": 1}
    assert "so far: 1 illegal, of 2" in caplog.text
    del policy
    gc.collect()
    assert "became noop: 1 late, 2 unreadable, 1 illegal, of 5" in caplog.text


def test_a_call_that_hangs_is_late_and_still_keeps_its_place():
    release, calls = threading.Event(), []
    policy = TextPolicy(lambda prompt: calls.append(prompt) or release.wait(), timeout=0.05, concurrency=1)
    never = TextPolicy(lambda prompt: asyncio.Event().wait(), timeout=0.05)
    try:
        assert policy.act(games(3)).tolist() == never.act(games(3)).tolist() == [0, 0, 0]
        assert policy.counts == never.counts == {"asked": 3, "late": 3} and len(calls) <= 1
    finally:
        release.set()


@pytest.mark.parametrize("error", [ConnectionError, StopIteration, SystemExit])
def test_the_functions_own_error_is_raised(error):
    def reply(prompt):
        raise error

    with pytest.raises(error):
        TextPolicy(reply).act(games())


def test_a_function_that_returns_no_text_and_bad_settings_are_refused():
    with pytest.raises(TypeError, match="must return text, not a dict"):
        TextPolicy(lambda prompt: {}).act(games())
    for settings in ({"function": "gpt"}, {"timeout": 0}, {"concurrency": 0}):
        with pytest.raises(InputError, match=min(settings)):
            TextPolicy(**{"function": str} | settings)


def test_a_policy_that_has_played_can_be_sent_to_a_worker():
    (policy := TextPolicy(lambda prompt: "defend")).act(games())
    assert cloudpickle.loads(cloudpickle.dumps(policy)).act(games()).tolist() == [Action.DEFEND]
