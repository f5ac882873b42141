from dataclasses import replace

import pytest

from openra_league.bridge.engine import Game, Seat
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.v1.spec import SPEC

PROMPT = replace(SPEC, name="prompt", latency=0)


@pytest.mark.parametrize(
    ("setting", "asked", "expected"),
    [(None, 0, [0, 10]), (None, 3, [3, 3]), (0, 3, [0, 0]), (25, 0, [25, 25])],
)
def test_the_config_then_the_seat_then_its_spec_gives_the_latency(setting, asked, expected):
    seats = Seat("allies", latency=asked), Seat("soviet", latency=asked)
    with BatchEnv(EnvConfig(latency=setting), 1) as env:
        env.start(0, Game("generated-0", 0, seats), specs=(PROMPT, SPEC))
        assert env.engine.worlds["sides"]["latency"][0].tolist() == expected


def test_a_config_without_a_latency_is_stored_as_before_there_was_one():
    assert "latency" not in EnvConfig().model_dump() and EnvConfig(latency=0).digest() != EnvConfig().digest()
