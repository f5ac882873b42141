"""What the minimap's planes show, and what they must not."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import sliding_window_view
from staging import ENGINES, Stage

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Placement
from openra_league.bridge.frame import BLOCK
from openra_league.bridge.maps import GameMap, Terrain
from openra_league.bridge.units import MODELLED, RANGE, Kind
from openra_league.envs.chart import chart_map
from openra_league.envs.planes import PLANE_NAMES, plane
from openra_league.envs.v1.actions import Action

SIZE = 40
HIDDEN = [kind for kind in Kind if MODELLED[kind] and kind < Kind.SPY_PLANE and kind != Kind.OIL_DERRICK]


@pytest.fixture(scope="module", params=ENGINES)
def stage(request):
    staged = Stage(request.param, minimap=True, minimap_size=SIZE, entities=True)
    yield staged
    staged.env.close()


def shown(stage, name, seat=0):
    return plane(stage.env.minimap[0, seat], name)


def resampled(stage, cells, seat):
    """The mean of a grid of cells under each pixel of a seat's minimap, worked out the slow way."""
    (height, width), side = cells.shape, max(cells.shape)
    x, y = np.meshgrid(*[(np.arange(SIZE * 20) + 0.5) / (SIZE * 20) * side - side / 2] * 2)
    x, y = np.tensordot(chart_map(stage.map, SIZE)[0][seat]["turn"].T, (x, y), 1)
    inside = (abs(x) < width / 2) & (abs(y) < height / 2)
    fine = cells[(y + height / 2).astype(int) % height, (x + width / 2).astype(int) % width] * inside
    return fine.reshape(SIZE, 20, SIZE, 20).mean(axis=(1, 3))


def test_terrain_ore_and_fog_are_the_frames_own_after_many_steps_and_an_earlier_game(stage):
    for bots in (("blitz", "pest"), ("pest", "blitz")):
        stage.start(policies=[BOTS[name] for name in bots])
        stage.wait(150 if stage.env.config.engine == "sim" else 40)
    for seat in range(2):
        frame, terrain = stage.frame(seat), stage.map.terrain
        visible = frame["visible"][:, None] >> np.arange(len(frame["visible"])) & 1
        blocks = {"ore": frame["ore"] / BLOCK**2, "explored": frame["explored"], "visible": visible}
        grids = {name: each.repeat(BLOCK, 0).repeat(BLOCK, 1) for name, each in blocks.items()}
        for name, cells in (grids | {"passable": terrain >= Terrain.CLEAR, "water": terrain == 1}).items():
            expected = resampled(stage, cells[: stage.map.height, : stage.map.width], seat)
            assert expected.any() or name == "water"
            np.testing.assert_allclose(shown(stage, name, seat), expected, atol=0.06 * cells.max())


def test_actors_are_drawn_at_their_worth_where_they_stand_and_buildings_are_remembered(stage):
    middle = (stage.spot("home") + stage.spot("enemy")) / 2
    site = stage.troops(1, [Kind.SAM_SITE], np.add(middle, (0, 9))) + stage.troops(1, [Kind.TURRET], middle)
    stage.start(site + stage.troops(0, [Kind.BLACK_HAWK], np.add(middle, (0, 4))))
    totals = {name: shown(stage, name).sum() for name in PLANE_NAMES}
    assert (totals["own_ground"], totals["own_air"], totals["own_buildings"]) == (2000, 1500, 0)
    assert (totals["enemy_buildings"], totals["remembered"], totals["enemy_ground"]) == (1500, 0, 0)
    assert totals["derricks"] == len(stage.map.derricks) and totals["enemy_anti_air"] > totals["enemy_reach"]
    pixels = RANGE[Kind.TURRET] * SIZE / max(stage.map.terrain.shape)
    assert totals["enemy_reach"] == pytest.approx(np.pi * pixels**2, rel=0.25)
    assert shown(stage, "own_reach", seat=1).sum() == totals["enemy_reach"]
    home = np.zeros(stage.map.terrain.shape)
    home[stage.map.spawns[0][::-1]] = 1
    assert resampled(stage, home, 0)[shown(stage, "own_ground") > 0].all()
    assert stage.until(lambda: np.array_equal(shown(stage, "remembered"), shown(stage, "enemy_buildings")))
    assert (
        shown(stage, "remembered").sum() > 1000 and shown(stage, "enemy_reach").sum() == totals["enemy_reach"]
    )


def test_nothing_under_fog_changes_the_minimap_or_the_entities(stage):
    def views(placements, action):
        stage.start(placements)
        for _ in range(3):
            stage.step(second=action)
        return stage.env.minimap[0].copy(), stage.env.entities[0, 0].copy()

    quiet, listed = views((), Action.NOOP)
    free = (stage.map.terrain == Terrain.CLEAR) & (stage.map.ore == 0)
    for x, y in stage.map.derricks:
        free[y : y + 2, x : x + 2] = False
    y, x = np.nonzero(sliding_window_view(free, (4, 3)).all(axis=(2, 3)))
    far = np.hypot(x - stage.spot("home")[0], y - stage.spot("home")[1]) > 45

    @settings(max_examples=40 if stage.env.config.engine == "sim" else 3, derandomize=True, deadline=None)
    @given(
        st.lists(st.tuples(st.sampled_from(HIDDEN), st.integers(0, far.sum() - 1)), min_size=1, max_size=6),
        st.sampled_from(Action),
    )
    def check(hidden, action):
        placed = [Placement(1, kind, int(x[far][at]), int(y[far][at])) for kind, at in hidden]
        cells = [stage.map.spawns[1], *((each.x, each.y) for each in placed)]
        assume(all(np.abs(np.subtract(a, b)).max() > 4 for at, a in enumerate(cells) for b in cells[:at]))
        busy, also_listed = views(tuple(placed), action)
        assert np.array_equal(busy[0], quiet[0]) and np.array_equal(also_listed, listed)
        assert not np.array_equal(busy[1], quiet[1])

    check()


@pytest.mark.parametrize("size", [7, 24])
@pytest.mark.parametrize(
    "symmetry", [np.fliplr, np.flipud, np.flip, np.transpose, lambda cells: np.flip(cells).T]
)
@pytest.mark.parametrize("home", [(3, 5), (4, 15), (15, 2), (25, 8)])
def test_both_seats_see_a_map_of_any_symmetry_alike_with_the_enemy_to_the_right(symmetry, home, size):
    terrain, spawns = np.random.default_rng(0).integers(3, size=(31, 31), dtype=np.uint8), np.zeros((31, 31))
    terrain, spawns[home[::-1]] = np.minimum(terrain, symmetry(terrain)), 1
    enemy = tuple(np.argwhere(symmetry(spawns))[0, ::-1])
    game_map = GameMap("drawn", terrain, terrain * 0, terrain > 9, (), (home, enemy))
    charts, pictures = chart_map(game_map, size)
    assert np.array_equal(pictures[0], pictures[1])
    first, second = charts["turn"] @ np.subtract(enemy, home)
    assert np.array_equal(first, -second) and first[0] >= first[1] >= 0


def test_both_seats_see_the_start_of_a_game_alike():
    stage = Stage("sim", minimap=True)
    for number in range(8):
        stage.map = stage.env.engine.load_map(f"varied-{number}")
        stage.start()
        for name in ("passable", "water", "own_ground"):
            assert np.array_equal(shown(stage, name), shown(stage, name, seat=1)), name
        assert np.abs(shown(stage, "visible") - shown(stage, "visible", seat=1)).mean() < 0.02
