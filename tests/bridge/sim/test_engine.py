from contextlib import closing

import numpy as np
import pytest
from scipy import ndimage

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Rules, Seat
from openra_league.bridge.errors import InputError
from openra_league.bridge.maps import Terrain
from openra_league.bridge.sim.engine import SimEngine
from openra_league.bridge.sim.generator import generate_map
from openra_league.bridge.units import Faction
from openra_league.envs.arena import Arena, Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play

FIXTURES = [
    Fixture(Game(f"generated-{seed % 3}", seed), (BOTS["blitz"], BOTS["armour"])) for seed in range(6)
]


def results(slots=1, workers=1, fixtures=FIXTURES, **settings):
    with BatchEnv(EnvConfig(max_ticks=9000, **settings), slots, workers) as env:
        return [result for _, result in sorted(play(env, fixtures), key=lambda each: each[0])]


def test_a_seed_gives_the_same_game_whatever_the_batch_or_the_threads():
    alone = results()
    assert results(slots=4, workers=3) == results(slots=6, workers=2) == alone
    assert len({result.digest for result in alone}) == len(FIXTURES)


def test_randomisation_varies_income_from_game_to_game_and_repeats_from_a_seed():
    peace = [Fixture(Game("generated-0", seed), (BOTS["tycoon"], BOTS["idle"])) for seed in range(8)]
    plain, varied = (results(8, fixtures=peace, randomisation=each) for each in (0, 0.3))
    spreads = [np.std([result.measures[0]["income"] for result in games]) for games in (plain, varied)]
    assert spreads[1] > 2 * spreads[0] and results(fixtures=peace, randomisation=0.3) == varied


def test_a_saved_game_goes_on_alike_in_another_slot_of_another_engine():
    with BatchEnv(EnvConfig(), 1) as env, closing(SimEngine(Rules(), 2)) as other:
        arena = Arena(env)
        arena.start(0, FIXTURES[0])
        for _ in range(100):
            arena.step()
        other.restore(1, saved := env.engine.save(0))
        for _ in range(30):
            env.engine.step(np.array([True]))
            other.step(np.array([False, True]))
        assert other.save(1) == env.engine.save(0) != saved
    with closing(SimEngine(Rules(fog=False), 1)) as engine, pytest.raises(InputError, match="other rules"):
        engine.restore(0, saved)


def test_what_only_openra_has_is_refused():
    with pytest.raises(InputError, match="no crates"):
        SimEngine(Rules(crates=True), 1)
    with pytest.raises(InputError, match="needs the openra engine"):
        SimEngine(Rules(), 1).start(
            0, Game("generated-0", 0, (Seat(Faction.ALLIES), Seat(Faction.SOVIET, 0, "rush")))
        )


def test_generated_maps_are_fair_connected_and_varied():
    maps = [generate_map(seed) for seed in range(30)]
    for each in maps:
        (x, y), (far_x, far_y) = each.spawns
        flip = (
            slice(None, None, 1 if y == far_y and (each.terrain == each.terrain[:, ::-1]).all() else -1),
            slice(None, None, -1),
        )
        assert far_x == each.width - 1 - x
        assert all(np.array_equal(grid, grid[flip]) for grid in (each.terrain, each.ore, each.gems))
        regions = ndimage.label(each.terrain >= Terrain.CLEAR, np.ones((3, 3)))[0]
        assert regions[y, x] == regions[far_y, far_x]
        sites = np.zeros_like(each.gems)
        for left, top in each.derricks:
            sites[top : top + 2, left : left + 2] = True
        assert sites.sum() in (8, 16) and np.array_equal(sites, sites[flip])
        assert (regions[sites] == regions[y, x]).all()
        assert each.ore[regions == regions[y, x]].sum() > 0.95 * each.ore.sum()
    ore, blocked = np.array([(each.ore.sum(), (each.terrain < Terrain.CLEAR).mean()) for each in maps]).T
    assert (
        len({each.width for each in maps}) > 4
        and ore.max() > 2 * ore.min()
        and blocked.max() > 3 * blocked.min()
    )
    assert np.array_equal(generate_map(3).terrain, maps[3].terrain)


def test_a_mine_puts_two_bales_on_a_bare_cell_and_one_on_any_other():
    with closing(SimEngine(Rules(), 1)) as engine:
        engine.start(0, Game("generated-1", 0))
        bales, grown = engine.worlds["cells"]["bales"][0], []
        for before in (0, 1):
            bales[:] = before
            while (bales == before).all():
                engine.step(np.ones(1, bool))
            grown.append(int(bales[bales != before].min()) - before)
    assert grown == [2, 1]
