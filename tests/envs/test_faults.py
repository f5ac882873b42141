import pickle

import numpy as np
import pytest

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game
from openra_league.envs.arena import Arena, Fixture, PolicyError
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.faults import ask
from openra_league.envs.referee import play


class Acting:
    spec, memory_size = "v1", 1

    def __init__(self, act):
        self.act = act


def arena_of(policy, games=3, **config):
    arena = Arena(BatchEnv(EnvConfig(max_ticks=200, **config), games, spec="v1"))
    for slot in range(games):
        game = Game("generated-0", 100 + slot)
        arena.start(slot, Fixture(game, (BOTS["idle"], policy), names=("bot:idle", "carol")))
    return arena


@pytest.mark.parametrize(
    ("error", "kind"),
    [(SystemExit(0), "exited"), (BrokenPipeError("gone"), "raised"), (GeneratorExit(), "raised")],
)
def test_a_fault_names_the_player_the_line_and_the_one_game_that_causes_it(error, kind):
    def act(batch):
        if (batch.memory == 1).any():
            raise error
        return [0] * len(batch)

    arena = arena_of(Acting(act))
    arena.memory(3)[:] = 1
    with pytest.raises(
        PolicyError, match=r"(?s)^carol failed on generated-0 with seed 101: .*raise error"
    ) as e:
        arena.step()
    details = pickle.loads(pickle.dumps(e.value)).details
    assert [details[key] for key in ("player", "kind", "map", "seed")] == ["carol", kind, "generated-0", 101]
    assert details["cause"].startswith(type(error).__name__)


def test_a_fault_that_no_single_game_causes_is_not_pinned_on_one():
    with pytest.raises(PolicyError, match="seed 100 or in one of 2 other games"):
        arena_of(Acting(lambda batch: [0])).step()


def test_ctrl_c_is_no_fault():
    def act(batch):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        arena_of(Acting(act)).step()


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (True, "not True"),
        (None, "not None"),
        ([True, 0], "not True or False"),
        (np.ones(2, bool), "not bool"),
        ([[0], [0, 1]], "is no array"),
        ([0, -1], "returned -1"),
        (np.array([0, 2**64 - 1], np.uint64), f"returned {2**64 - 1}"),
        ([0, 2**70], "not object"),
        ([0, float("nan")], "not float64"),
    ],
)
def test_only_integers_of_the_space_are_actions(actions, cause):
    batch = arena_of(BOTS["idle"]).observations(np.arange(2))
    with pytest.raises(PolicyError, match=f"Acting.act .*{cause}") as caught:
        ask(Acting(lambda batch: actions), batch)
    assert caught.value.details["kind"] == "illegal"


def scribble(batch):
    for array in (batch.observation, batch.action_mask, batch.random, batch.entities, batch.memory):
        array[:] = 1
    return np.zeros(len(batch), np.uint8)


def test_a_policy_may_write_on_its_inputs_and_only_its_memory_changes():
    arena = arena_of(BOTS["idle"], entities=True)
    batch, before = (arena.observations(np.arange(4)) for _ in range(2))
    object.__setattr__(batch, "memory", np.zeros((4, 1), np.float32))
    assert ask(Acting(scribble), batch).tolist() == [0] * 4
    for name in ("observation", "action_mask", "random", "entities"):
        assert np.array_equal(getattr(batch, name), getattr(before, name)), name
    assert batch.memory.all()


def test_a_policy_that_writes_on_its_inputs_does_not_move_its_opponent():
    env = BatchEnv(EnvConfig(max_ticks=2000, entities=True), 1, spec="v1")
    results = [
        dict(play(env, [Fixture(Game("generated-0", 1), (policy, BOTS["blitz"]))]))
        for policy in (Acting(scribble), Acting(lambda batch: [0] * len(batch)))
    ]
    assert results[0] == results[1]
