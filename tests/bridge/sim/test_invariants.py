"""Properties that hold at every step of any game, checked against the simulator's true state."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Seat
from openra_league.bridge.maps import Terrain
from openra_league.bridge.orders import ORDER
from openra_league.bridge.sim.figures import UNITS
from openra_league.bridge.sim.powers import CAMERA_RADIUS
from openra_league.bridge.sim.state import SOLID
from openra_league.bridge.units import ROLE, Faction, Role
from openra_league.envs.arena import Arena, Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig

seeded = settings(max_examples=8, derandomize=True, deadline=None, database=None)
fighters = st.sampled_from([bot for name, bot in BOTS.items() if name != "idle"])
seats = st.builds(Seat, st.sampled_from(Faction), st.sampled_from((0, 25)))
games = st.builds(
    Game, st.integers(0, 30).map("generated-{}".format), st.integers(0, 2**31 - 1), st.tuples(seats, seats)
)
fixtures = st.builds(Fixture, games, st.tuples(fighters, fighters))
ALLIES = (Seat(Faction.ALLIES, 25), Seat(Faction.ALLIES))


@pytest.fixture(scope="module")
def env():
    with BatchEnv(EnvConfig(max_ticks=16_000, randomisation=0.2), 1) as env:
        yield env


def moments(env, fixture, every=5):
    arena = Arena(env)
    arena.start(0, fixture)
    while env.running[0]:
        arena.step()
        if env.engine.worlds["tick"][0] // 40 % every == 0:
            yield env.engine.worlds[0], env.engine.frames[0]


def living(world, seat):
    side = world["sides"][seat]
    actors = world["actors"][side["roster"][: side["count"]]]
    return actors[actors["hp"] > 0]


def check_cash(world, frames):
    for side, frame in zip(world["sides"], frames, strict=True):
        totals = frame["totals"]
        assert frame["cash"] == 5000 + totals["earned"] - totals["spent"] - side["spilled"] >= 0
        waiting = frame["queues"]["length"].sum() - frame["queues"]["ready"].sum()
        assert (
            0
            <= totals["completed"] + totals["cancelled"] + waiting - totals["started"]
            <= totals["cancelled"]
        )
    assert (frames["totals"]["killed"] <= frames["totals"]["lost"][::-1]).all()


def check_ground(world, game_map):
    for seat in range(2):
        units = living(world, seat)
        units = units[np.isin(ROLE[units["kind"]], (Role.INFANTRY, Role.VEHICLE))]
        assert (game_map.terrain[units["row"], units["column"]] >= Terrain.CLEAR).all()
        assert (world["cells"]["crowd"][units["row"], units["column"]] != SOLID).all()


@seeded
@given(fixtures)
def test_cash_and_production_add_up(env, fixture):
    for world, frames in moments(env, fixture):
        check_cash(world, frames)
    assert frames["totals"]["spent"].all()


@seeded
@given(fixtures)
def test_nothing_stands_on_blocked_ground(env, fixture):
    for world, _ in moments(env, fixture):
        check_ground(world, env.engine.load_map(fixture.game.map))


def eyes(world, seat):
    """The cells from which a player sees, and how far. A building's centre may lie between two."""
    own, cameras = living(world, seat), world["sides"][seat]["powers"]
    fixed = UNITS["building"][own["kind"]]
    bases, units = own[fixed], own[~fixed]
    filming = (cameras["opens"] <= world["tick"]) & (world["tick"] < cameras["closes"])
    found = [(bases["x"] - back, bases["y"] - back, UNITS["sight"][bases["kind"]]) for back in (0, 0.25)]
    found.append((units["column"], units["row"], UNITS["sight"][units["kind"]]))
    found.append(np.array((cameras["column"], cameras["row"], CAMERA_RADIUS))[:, filming])
    return np.hstack(found).astype(int)


def cells(actor, tick):
    """Where an actor can be seen: in all of a building's cells, or in a unit's own and the one ahead."""
    figures = UNITS[actor["kind"]]
    if figures["building"]:
        across, down = np.indices((figures["width"], int(2 * figures["half_height"]))).reshape(2, -1)
        return actor["left"] + across, actor["top"] + down
    early = float(max(actor["arrival"] - tick, 0))
    x, y = (float(actor[axis]) - float(actor[f"v{axis}"]) * early for axis in "xy")
    return np.array(((x, actor["column"]), (y, actor["row"]))).astype(int)


@seeded
@given(fixtures)
@example(Fixture(Game("generated-4", 0, ALLIES), (BOTS["blitz"], BOTS["bunker"])))
def test_nothing_leaks_through_fog(env, fixture):
    seen = [{}, {}]
    for world, frames in moments(env, fixture, every=1):
        for seat, frame in enumerate(frames):
            shown = frame["enemies"][: frame["enemy_count"]]
            live, old = shown[~shown["remembered"]], shown[shown["remembered"]]
            enemies = {each["id"]: each for each in living(world, 1 - seat)}
            assert set(live["id"]) <= set(enemies)
            x, y, sight = eyes(world, seat)
            for each in live:
                columns, rows = cells(enemies[each["id"]], world["tick"])
                assert ((columns[:, None] - x) ** 2 + (rows[:, None] - y) ** 2 <= sight**2).any()
                assert np.maximum(abs(columns + 0.5 - each["x"]), abs(rows + 0.5 - each["y"])).min() < 0.501
            assert not (shown["idle"] | shown["repairing"]).any()
            seen[seat] |= dict(zip(live["id"].tolist(), live["health"].tolist(), strict=True))
            assert (ROLE[old["kind"]] <= Role.DEFENCE).all()
            assert [seen[seat][each] for each in old["id"].tolist()] == old["health"].tolist()


@seeded
@given(fixtures, st.integers(0, 2**32))
def test_no_order_however_senseless_breaks_the_world(env, fixture, seed):
    rng = np.random.default_rng(seed)
    for world, frames in moments(env, fixture, every=3):
        noise = np.zeros((2, 20), ORDER)
        for name, high in {
            "verb": 17,
            "kind": 53,
            "count": 4,
            "x": 135,
            "y": 135,
            "actor": 90,
            "target": 90,
        }.items():
            noise[name] = rng.integers(-3, high, noise.shape)
        env.engine.orders["items"][0, :, :20], env.engine.orders["length"] = noise, 20
        env.engine.step(env.running)
        check_cash(world, frames)
        check_ground(world, env.engine.load_map(fixture.game.map))
    assert frames["totals"]["rejected"].all()
