"""A program that names no Spec, as the manual of release 0.1.0 had it, goes on playing v0."""

from pathlib import Path

import numpy as np
from seasons import SMALL

from openra_league.bridge.engine import Game
from openra_league.envs.actions import Action
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.features import FEATURE_NAMES
from openra_league.envs.vector import VectorEnv
from openra_league.league import SeasonFolder, load_recipe, run_season

BOT = """
import numpy as np
from openra_league.envs.actions import Action

class Builder:
    def act(self, batch):
        assert batch.action_mask.shape[1] == len(Action)
        wanted = np.where(batch.feature("low_power") + (batch.feature("own_powr") == 0), 1, 3)
        return wanted * batch.action_mask[np.arange(len(batch)), wanted]
"""


def test_a_bot_with_no_spec_plays_v0_in_a_match_and_in_a_season_of_v1(workplace, command):
    Path("builder.py").write_text(BOT)
    match = command(
        "match", "py:builder:Builder", "bot:idle", "--games", 2, "--max-ticks", 4000, "--json"
    ).json
    assert match["measures"]["a"]["income"] > match["measures"]["b"]["income"] == 0
    Path("season.toml").write_text('[league]\nopponents = ["py:builder:Builder", "bot:rush"]\n')
    small = {key: value for key, value in SMALL.items() if key != "league.opponents"}
    assert run_season("run", load_recipe("season.toml", small))["py:builder:Builder"].games > 0
    assert SeasonFolder("run").recipe["spec"] == "v1"


def test_the_class_vector_env_plays_v0_and_restarts_in_the_same_step():
    env = VectorEnv(2, ["bot:idle", "bot:random"], max_ticks=80)
    first, _ = env.reset(seed=0)
    assert (
        first["observation"].shape == (2, len(FEATURE_NAMES))
        and env.single_action_space.n == len(Action) == 34
    )
    env.step(np.zeros(2, int))
    seen, _, _, truncated, info = env.step(np.zeros(2, int))
    env.close()
    tick = FEATURE_NAMES.index("tick")
    assert truncated.all() and np.array_equal(seen["observation"][:, tick], first["observation"][:, tick])
    assert all(last["observation"][tick] > seen["observation"][0, tick] for last in info["final_obs"])


def test_the_class_batch_env_plays_v0():
    with BatchEnv(EnvConfig(max_ticks=40), 1) as env:
        env.start(0, Game("generated-0", 0))
        assert env.action_mask.shape == (1, 2, len(Action))
        assert list(env.step([[Action.NOOP, Action.NOOP]])) == [0]
