import sys
import time

import numpy as np
import pytest

from openra_league.bridge.engine import Game
from openra_league.bridge.frame import BLOCK
from openra_league.envs import red_alert_v1
from openra_league.envs.render import GEM_COLOUR, ORE_COLOUR, PIXELS, draw
from openra_league.envs.sb3 import MaskableVecEnv


@pytest.mark.parametrize(("ticks", "exact", "in_pettingzoo"), [(5, 5, 5), (40, 0.625, 1), (250, 0.1, 0.1)])
def test_a_video_with_a_picture_for_each_step_plays_at_the_games_speed(ticks, exact, in_pettingzoo):
    vector = red_alert_v1.vector_env(1, "self", decision_ticks=ticks)
    envs = red_alert_v1.gym_env(opponent="bot:raider", decision_ticks=ticks), vector, MaskableVecEnv(vector)
    assert [env.metadata["render_fps"] for env in envs] == [exact] * 3
    for make in (red_alert_v1.parallel_env, red_alert_v1.env):
        assert make(decision_ticks=ticks).metadata["render_fps"] == in_pettingzoo


def test_the_text_shows_each_mcv_and_then_the_yard_that_it_becomes():
    env = red_alert_v1.gym_env(opponent="bot:idle", render_mode="ansi")
    env.reset(seed=0)
    before = env.render()
    for _ in range(5):
        env.step(0)
    for text, clock, letters in ((before, "0:00", "ab"), (env.render(), "0:08", "AB")):
        *rows, legend = text.splitlines()
        assert legend.startswith(clock) and sorted(filter(str.isalpha, "".join(rows))) == list(letters)


@pytest.mark.parametrize("terminal", [False, True])
def test_the_human_mode_shows_each_step_by_itself_and_waits_only_in_a_terminal(terminal, capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    monkeypatch.setattr(time, "sleep", (pauses := []).append)
    for env, action in (
        (red_alert_v1.gym_env(opponent="bot:idle", render_mode="human", decision_ticks=25), 0),
        (red_alert_v1.vector_env(2, "bot:idle", render_mode="human", decision_ticks=25), [0, 0]),
    ):
        env.reset(seed=0)
        env.step(action)
        assert [line[:4] for line in capsys.readouterr().out.splitlines() if "ore" in line] == [
            "0:00",
            "0:01",
        ]
    assert pauses == [1] * 4 * terminal


def test_a_vector_env_draws_each_rows_game():
    envs = red_alert_v1.vector_env(2, "self", render_mode="rgb_array")
    envs.reset(seed=0)
    first, second, third, _ = envs.render()
    assert np.array_equal(first, second) and not np.array_equal(first, third)
    assert np.array_equal(MaskableVecEnv(envs).render()[:512, :512], first)


def test_ore_is_drawn_until_it_is_seen_to_be_gone():
    env = red_alert_v1.batch_env(1)
    env.start(0, Game("generated-0", 1))
    game_map, frames = env.engine.load_map("generated-0"), env.engine.frames[0].copy()
    frames["own_count"] = frames["explored"] = frames["ore"] = 0

    def cells_of_ore():
        image = draw(game_map, frames)
        return sum((image == colour).all(axis=2).sum() for colour in (ORE_COLOUR, GEM_COLOUR)) / PIXELS**2

    row, column = np.argwhere(game_map.ore)[0] // BLOCK
    frames["explored"][0, row, column] = 1
    assert cells_of_ore() == np.count_nonzero(game_map.ore)
    frames["explored"][0] = 1
    assert cells_of_ore() == 0
