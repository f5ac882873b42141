"""The champion, the bots and a season still play as they did when they were recorded."""

import json

import numpy as np
import pytest
import safetensors.numpy
from recorded import RECORDED, finish_season, play_games


@pytest.mark.parametrize("engine", ["sim", pytest.param("openra", marks=pytest.mark.openra)])
def test_games_go_as_recorded(engine):
    assert play_games(engine) == json.loads((RECORDED / f"{engine}.json").read_text())


def test_a_half_finished_season_ends_on_the_recorded_weights(tmp_path):
    recorded = safetensors.numpy.load_file(RECORDED / "season.safetensors")
    weights = finish_season(tmp_path / "season")
    assert weights.keys() == recorded.keys()
    for name, array in recorded.items():  # torch rounds differently from one processor to the next
        np.testing.assert_allclose(weights[name], array, atol=2e-5, err_msg=name)
