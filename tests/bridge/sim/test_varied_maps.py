import hashlib

import numpy as np
import pytest
from scipy import ndimage

from openra_league.bridge.engine import Rules
from openra_league.bridge.errors import InputError
from openra_league.bridge.maps import Terrain
from openra_league.bridge.sim.engine import SimEngine

load_map = SimEngine(Rules(), 1).load_map
TRANSFORMS = {
    "turned": lambda grid: grid[::-1, ::-1],
    "mirrored": np.fliplr,
    "flipped": np.flipud,
    "diagonal": np.transpose,
    "antidiagonal": lambda grid: grid[::-1, ::-1].T,
}


@pytest.fixture(scope="module")
def maps():
    return [load_map(f"varied-{seed}") for seed in range(60)]


def marks(each, cells):
    grid = np.zeros_like(each.gems)
    for x, y, *_ in cells:
        grid[y, x] = True
    return grid


def footprints(each):
    return marks(each, [(x + dx, y + dy) for x, y in each.derricks for dx, dy in np.ndindex(2, 2)])


def test_each_map_is_the_same_from_either_spawn_under_one_of_five_symmetries(maps):
    found = set()
    for each in maps:
        grids = each.terrain, each.ore, each.gems, marks(each, each.mines), footprints(each)
        first, second = (marks(each, [spawn]) for spawn in each.spawns)
        (name,) = (
            name
            for name, twin in TRANSFORMS.items()
            if np.array_equal(twin(first), second) and all(np.array_equal(twin(grid), grid) for grid in grids)
        )
        found.add(name)
    assert found == TRANSFORMS.keys()


def test_the_enemy_every_mine_and_every_derrick_can_be_reached_and_the_mcv_can_deploy(maps):
    for each in maps:
        x, y = each.spawns[0]
        regions = ndimage.label(each.terrain >= Terrain.CLEAR)[0]
        beside = ndimage.binary_dilation(regions == regions[y, x], np.ones((3, 3)))
        assert beside[marks(each, [*each.spawns, *each.mines]) | footprints(each)].all()
        yard = np.s_[y - 2 : y + 3, x - 2 : x + 3]
        assert np.isin(each.terrain[yard], (Terrain.CLEAR, Terrain.ROAD)).all() and not each.ore[yard].any()
        assert np.isin(each.terrain[each.ore > 0], (Terrain.CLEAR, Terrain.ROAD)).all()
        assert (
            min(np.hypot(column - x, row - y) for column, row, _ in each.mines) < 17
            and np.hypot(*np.subtract(*each.spawns)) >= 45
        )


def test_the_maps_hold_about_as_much_ore_as_real_ones_and_vary_more(maps):
    credits = [np.sum(each.ore * np.where(each.gems, 50, 25)) for each in maps]
    assert 65_000 < np.median(credits) < 90_000 and max(credits) > 2.5 * min(credits)
    mines, derricks = ([len(getattr(each, key)) for each in maps] for key in ("mines", "derricks"))
    assert min(mines) <= 10 and max(mines) >= 26 and min(derricks) == 0 and max(derricks) >= 8


@pytest.mark.parametrize(
    ("family", "digest"), [("generated", "6260b27c6ba357fd"), ("varied", "24b178ca8c953df6")]
)
def test_a_name_stands_for_the_same_map_in_every_release(family, digest):
    whole = hashlib.sha256()
    for each in (load_map(f"{family}-{seed}") for seed in (*range(30), 500, 1000)):
        whole.update(each.terrain.tobytes() + each.ore.tobytes() + each.gems.tobytes())
        whole.update(repr((each.mines, each.spawns, each.derricks)).encode())
    assert whole.hexdigest()[:16] == digest


@pytest.mark.parametrize("name", ["varied", "varied-", "varied--1", "varied-x"])
def test_a_varied_map_needs_a_number(name):
    with pytest.raises(InputError, match="numbered, as in 'varied-7'"):
        load_map(name)
