"""Maps of the largest size, whose rows fill three words and whose cells do not fit a signed byte."""

from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from table import Table

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Placement, Rules
from openra_league.bridge.maps import MAX_SIDE, Terrain
from openra_league.bridge.orders import Verb
from openra_league.bridge.sim import engine
from openra_league.bridge.sim.generator import generate_map
from openra_league.bridge.sim.setup import prepare
from openra_league.bridge.units import Kind
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.commander.geography import UNREACHABLE, survey_map
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play
from openra_league.envs.render import SEAT_COLOURS, draw

SMALL = generate_map(0)


def moved_to_the_far_corner():
    dx, dy = MAX_SIDE - SMALL.width, MAX_SIDE - SMALL.height
    grids = {key: np.pad(getattr(SMALL, key), ((dy, 0), (dx, 0))) for key in ("terrain", "ore", "gems")}
    places = {
        key: tuple((x + dx, y + dy, *rest) for x, y, *rest in getattr(SMALL, key))
        for key in ("mines", "spawns", "derricks")
    }
    return replace(SMALL, name="corner", **grids, **places)


def hairpin():
    """The spawns are near each other, but the way between them leads around the far end of a wall."""
    terrain = np.full((MAX_SIDE, MAX_SIDE), Terrain.CLEAR, np.uint8)
    terrain[170, :-1] = Terrain.BLOCKED
    bare = {"ore": 0 * terrain, "gems": terrain > 9, "mines": (), "derricks": ()}
    return replace(SMALL, name="hairpin", terrain=terrain, spawns=((5, 160), (5, 180)), **bare)


@pytest.fixture(autouse=True)
def maps(monkeypatch):
    grounds = {each.name: prepare(each) for each in (SMALL, moved_to_the_far_corner(), hairpin())}
    monkeypatch.setattr(engine, "_ground", grounds.__getitem__)


def test_a_game_in_the_far_corner_goes_as_on_a_small_map():
    games = [Fixture(Game(name, 0), (BOTS["armour"], BOTS["idle"])) for name in (SMALL.name, "corner")]
    with BatchEnv(EnvConfig(), 2) as env:
        small, large = (result for _, result in sorted(play(env, games), key=lambda each: each[0]))
        image = draw(env.engine.load_map("corner"), env.engine.frames[1])
    assert large.outcomes == small.outcomes and large.ticks == pytest.approx(small.ticks, rel=0.15)
    assert large.measures[0]["income"] == pytest.approx(small.measures[0]["income"], rel=0.15)
    assert image.shape == (512, 512, 3) and (image[200:, 200:] == SEAT_COLOURS[0]).all(axis=2).any()


def test_a_unit_finds_a_way_across_the_whole_map_and_back_and_sees_what_it_passes():
    with closing(engine.SimEngine(Rules(), 1)) as sim:
        table = Table(sim, "hairpin")
        table.start(Placement(0, Kind.RANGER, 9, 165))
        table.order(Verb.MOVE, actor=table.one(Kind.RANGER)["id"], x=30, y=175)
        table.until(lambda: table.one(Kind.RANGER)["x"] > 190)
        assert table.frames[0]["visible"][42] >> 47 == 1 and table.frames[0]["explored"][42, 47]
        table.until(lambda: table.one(Kind.RANGER)[["x", "y"]].tolist() == (30.5, 175.5))


def test_a_long_way_to_the_enemy_does_not_count_as_none():
    assert survey_map(hairpin())["length"].tolist() == [UNREACHABLE - 1] * 2
