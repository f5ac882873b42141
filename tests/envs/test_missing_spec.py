"""A bot that states no `spec` plays v0, so one that was written for v1 must be told."""

import re
from itertools import count

import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs import red_alert_v1
from openra_league.envs.arena import PolicyError
from openra_league.evaluation import Player
from openra_league.league import load_player

ADVICE = re.escape('add `spec = "v1"`')
V1 = "from openra_league.envs.v1.actions import Action"
V0 = "from openra_league.envs.actions import Action as Old"
ENV = "from openra_league.envs import red_alert_v1"
BOTS = "from openra_league.agents.bots import BOTS"
NEW = "class New:\n    spec = 'v1'\n    def act(self, batch): return [Action.NUKE] * len(batch)"
numbers = count()


@pytest.fixture
def bot(tmp_path):
    def write(head, action):
        """The name of a bot whose module begins with `head`, and which takes `action` in every game."""
        file = tmp_path / f"bot_{next(numbers)}.py"
        act = f"    def act(self, batch):\n        return np.zeros(len(batch), int) + {action}"
        file.write_text(f"import numpy as np\n{head}\nclass Bot:\n{act}\n")
        return f"py:{file}:Bot"

    return write


def step(opponent):
    with red_alert_v1.gym_env(opponent=opponent, maps="generated-0") as env:
        env.reset(seed=0)
        env.step(0)


@pytest.mark.parametrize(
    ("head", "action"),
    [
        (V1, "Action.TRAIN_E1"),
        (f"{V1}\n{V0}\n{NEW}", "Action.TRAIN_E1"),
        (
            f"{V1}\n{NEW}\nPLAN = {{'first': [Action.TRAIN_E1]}}\ndef pick(): return PLAN['first'][0]",
            "pick()",
        ),
        (f"{NEW}\ndef pick():\n    {V1}\n    return Action.TRAIN_E1", "pick()"),
        (f"import openra_league.envs.v1.actions\n{NEW}", "openra_league.envs.v1.actions.Action.TRAIN_E1"),
        ("from openra_league.envs.v1.actions import ACTION_NAMES", "ACTION_NAMES.index('train_e1')"),
        ("from openra_league.envs.v1.features import FEATURE_NAMES", "0 * FEATURE_NAMES.index('cash')"),
        (f"{V1}\nRIFLES = int(Action.TRAIN_E1)", "RIFLES"),
        (ENV, "14"),
        ("from openra_league.envs.red_alert_v1 import gym_env", "(batch.observation[:, 7] > 0)"),
        (f"{BOTS}\ninner = BOTS['raider']", "inner.act(batch)"),
        (
            "from openra_league.league import load_player\np = load_player('bot:raider')",
            "p.policy.act(batch)",
        ),
    ],
)
def test_a_bot_that_is_written_for_v1_is_refused_before_it_plays(bot, head, action):
    with pytest.raises(InputError, match=ADVICE):
        load_player(bot(head, action))


@pytest.mark.parametrize(
    "action",
    ["54", "batch.action_mask[:, 54]", "batch.feature('squad_value_army')", "batch.observation @ np.ones(3)"],
)
def test_a_bot_that_only_fails_on_v0_gets_the_advice_with_its_fault(bot, action):
    with pytest.raises(PolicyError, match=ADVICE):
        step(bot("", action))


@pytest.mark.parametrize("action", ["99", "1 // 0", "batch.feature('csah')"])
def test_a_fault_that_v1_would_not_mend_gets_no_such_advice(bot, action):
    with pytest.raises(PolicyError) as caught:
        step(bot("", action))
    assert "spec =" not in str(caught.value)


@pytest.mark.parametrize(
    ("head", "action"),
    [
        ("", "12"),
        (ENV, "batch.action_mask.argmax(axis=1)"),
        (ENV, "12 * (batch.feature('army_position') < 1)"),
        (f"{ENV}\n{V0}", "Old.TRAIN_E1"),
        (f"{V1}\n{V0}\n{NEW}", "Old.TRAIN_E1"),
        (f"{V1}\n{NEW}", "12"),
        (f"{V1}\n{V0}", "Old[Action.TRAIN_E1.name]"),
        (f"from openra_league.envs.v1 import actions\n{NEW}", "batch.spec.actions.index('train_e1')"),
        (BOTS, "BOTS['idle'].act(batch)"),
    ],
)
def test_a_correct_v0_bot_plays_v0_whatever_else_its_module_holds(bot, head, action):
    player = load_player(bot(head, action))
    step(player)
    assert player.spec.name == "v0"


def test_an_object_is_refused_by_an_env_and_as_a_player():
    from openra_league.envs.v1.actions import Action

    class Planned:
        def __init__(self, plan):
            self.plan = plan

        def act(self, batch):
            return self.plan[:1] * len(batch)

    assert Player("fine", Planned([0])).spec.name == "v0"
    policy = Planned([Action.TRAIN_E1])
    for enter in (step, lambda each: red_alert_v1.vector_env(1, each), lambda each: Player("mine", each)):
        with pytest.raises(InputError, match=ADVICE):
            enter(policy)


def test_under_a_clock_the_advice_is_the_cause_of_the_forfeit(bot):
    player = load_player(bot(V1, "Action.TRAIN_E1"), move_timeout=5)
    assert re.search(ADVICE, player.policy.broken.cause)
