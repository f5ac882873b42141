"""What only the real OpenRA can show. The rules that both engines share are in the contract suite."""

import hashlib
import os
import shutil
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest
from fake_launch import eventually, running
from table import Table

from openra_league.agents.bots import BOTS
from openra_league.bridge.engine import Game, Placement, Rules, Seat
from openra_league.bridge.maps import REPORTING_MAPS, TUNING_MAPS, Terrain
from openra_league.bridge.openra.catalog import installed_rules, load_map, map_names
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.openra.install import find_install
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Faction, Kind
from openra_league.envs.arena import Fixture
from openra_league.envs.batch import BatchEnv
from openra_league.envs.config import EnvConfig
from openra_league.envs.referee import play

pytestmark = pytest.mark.openra
linux = pytest.mark.skipif(sys.platform != "linux", reason="looks processes up in /proc")
ACTIVE = np.ones(1, bool)
STOCK = (Seat(Faction.ALLIES, 0, "normal"), Seat(Faction.SOVIET, 0, "rush"))
FIXTURES = [
    Fixture(Game("desert-rats", 1, (Seat(Faction.ALLIES), STOCK[1])), (BOTS["balanced"], None)),
    Fixture(Game("ore-lord", 2), (BOTS["rush"], BOTS["tanks"])),
    Fixture(Game("ore-lord", 3), (BOTS["rush"], BOTS["tanks"])),
]


@pytest.fixture(scope="module")
def engine():
    with closing(OpenRAEngine(Rules(), 1)) as engine:
        yield engine


def advance(engine, steps):
    digest = hashlib.sha256()
    for _ in range(steps):
        assert engine.step(ACTIVE) == {}
        digest.update(engine.frames.tobytes())
    return digest.hexdigest()


def digests(engine, fixtures=FIXTURES):
    env = BatchEnv(EnvConfig(engine="openra", max_ticks=8000), len(engine.frames), engine=engine)
    results = dict(play(env, fixtures))
    assert not any(result.error for result in results.values())
    return [results[index].digest for index in range(len(fixtures))]


@pytest.fixture(scope="module")
def expected(engine):
    return digests(engine)


def test_a_seed_fixes_the_game_whatever_the_worker_played_before(engine, expected):
    assert len(set(expected)) == len(FIXTURES)
    assert digests(engine, FIXTURES[::-1]) == expected[::-1]


def test_fresh_workers_side_by_side_play_the_same_games(expected):
    with closing(OpenRAEngine(Rules(), 3, workers=2)) as engine:
        assert digests(engine) == expected


def test_the_traits_that_only_draw_change_no_game(expected):
    with closing(OpenRAEngine(Rules(), 1, all_traits=True)) as engine:
        assert digests(engine) == expected


@linux
def test_a_game_goes_on_unchanged_after_its_worker_is_killed(engine):
    courses = []
    for kill in (False, True):
        engine.start(0, Game("singles", 4, STOCK))
        advance(engine, 30)
        if kill:
            os.kill(engine.pid(0), signal.SIGKILL)
        courses.append(advance(engine, 30))
    assert courses[0] == courses[1]


def test_stock_bots_build_a_base_on_each_of_the_21_maps(engine):
    assert len(map_names()) == 21
    assert {*TUNING_MAPS, *REPORTING_MAPS} <= set(map_names())
    for name in map_names():
        engine.start(0, Game(name, 0, STOCK))
        game_map = load_map(name)
        for frame, (x, y) in zip(engine.frames[0], game_map.spawns, strict=True):
            assert frame["own"][0][["x", "y"]].tolist() == (x + 0.5, y + 0.5), name
            assert game_map.terrain[y, x] >= Terrain.CLEAR, name
        advance(engine, 30)
        assert engine.frames["totals"]["placed"].min() > 0, name


def test_a_tech_centre_launches_its_satellite_which_explores_the_map(engine):
    (x, y), (far_x, far_y) = load_map("desert-rats").spawns
    kinds = (Kind.ADVANCED_POWER, Kind.ADVANCED_POWER, Kind.RADAR, Kind.ALLIED_TECH)
    own = [Placement(0, kind, x - 6 + 3 * index, y + 2) for index, kind in enumerate(kinds)]
    engine.start(0, Game("desert-rats", 0, placements=tuple(own)))
    frame = engine.frames[0, 0]
    advance(engine, 300)
    assert not frame["explored"][far_y // 4, far_x // 4]
    advance(engine, 15)
    assert frame["explored"][far_y // 4, far_x // 4]


def test_a_stock_bots_seat_ignores_orders_and_its_totals_add_up(engine):
    engine.start(0, Game("singles", 0, STOCK))
    engine.orders["length"] = 1
    advance(engine, 120)
    for frame in engine.frames[0]:
        totals = frame["totals"]
        assert totals["accepted"] == totals["rejected"] == 0
        assert totals["earned"] > 0
        assert frame["cash"] == Rules().cash + totals["earned"] - totals["spent"]


def test_installed_rules_have_inheritance_resolved():
    rules = installed_rules()
    traits = {trait["type"]: trait for trait in rules["actors"]["2tnk"]}
    assert traits["Valued"]["Cost"] == 850
    assert traits["Mobile"]["Locomotor"] == "tracked"
    assert rules["weapons"][traits["Armament"]["Weapon"]]["Warheads"][0]["Damage"] > 0


@linux
def test_a_worker_does_not_outlive_a_killed_parent(tmp_path):
    (tmp_path / "no_main_guard.py").write_text("""
import numpy as np
from openra_league.bridge.engine import Game, Rules
from openra_league.bridge.openra.engine import OpenRAEngine
engine = OpenRAEngine(Rules(decision_ticks=10**9), 1)
engine.start(0, Game("singles", 0))
print(engine.pid(0), flush=True)
engine.step(np.ones(1, bool))
""")
    with subprocess.Popen([sys.executable, tmp_path / "no_main_guard.py"], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert not eventually(lambda: not running(pid), seconds=1)
        parent.kill()
        assert eventually(lambda: not running(pid))


def snapshot(folder):
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in (folder, *folder.rglob("*"))}


@pytest.mark.parametrize(
    ("binaries", "resources"),
    [("usr/lib/openra", "usr/lib/openra"), ("Contents/MacOS/x86_64", "Contents/Resources")],
    ids=["appimage", "macos"],
)
def test_a_self_contained_install_is_set_up_and_played_without_touching_it_or_the_home_folder(
    tmp_path, binaries, resources
):
    real, root, home = find_install(), tmp_path / "Open RA, #1 ü", tmp_path / "home"
    for name in ("mods/ra", "mods/common", "glsl"):
        shutil.copytree(real.engine / name, root / resources / name)
    (root / binaries).mkdir(parents=True, exist_ok=True)
    for library in real.binaries.glob("*.dll"):
        shutil.copy(library, root / binaries)
    # In place of the bundled .NET 6: files that break whatever loads them.
    runtime = ("System.Private.CoreLib", "System.Runtime", "System.Linq", "System.Collections.Immutable")
    for name in (*(f"{each}.dll" for each in runtime), "libcoreclr.so", "libhostfxr.so", "libhostpolicy.so"):
        (root / binaries / name).write_bytes(b"not a library")
    (home / ".config/openra").mkdir(parents=True)
    (home / ".config/openra/settings.yaml").write_text("\t\tunreadable")
    before = snapshot(root), snapshot(home)
    environment = {
        name: value for name, value in os.environ.items() if name not in ("OPENRA_DIR", "XDG_CONFIG_HOME")
    }
    environment |= {"HOME": str(home), "OPENRA_LEAGUE_CACHE": str(tmp_path / "cache ü")}

    def python(code, *arguments):
        command = [sys.executable, "-c", code, *arguments]
        return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    at_once = [
        python("from openra_league.league.cli.main import main; main()", "engine", "setup", root)
        for _ in "ab"
    ]
    assert ["21 maps" in each.communicate()[0] for each in at_once] == [True, True]
    played = python("""
import numpy as np
from openra_league.bridge.engine import Game, Rules, Seat
from openra_league.bridge.openra.engine import OpenRAEngine
engine = OpenRAEngine(Rules(decision_ticks=1500), 1)
engine.start(0, Game("singles", 0, (Seat(0, 0, "normal"), Seat(1, 0, "rush"))))
print(engine.step(np.ones(1, bool)), engine.frames["totals"]["placed"].all())
""")
    assert played.communicate()[0] == "{} True\n"
    assert (snapshot(root), snapshot(home)) == before


def test_the_allied_barracks_has_the_shorter_build_up_that_ships_with_the_game():
    kinds = Kind.ALLIED_BARRACKS, Kind.SOVIET_BARRACKS
    with closing(OpenRAEngine(Rules(decision_ticks=1), 1)) as engine:
        table = Table(engine, "singles")
        table.start(*table.base(0, *kinds))
        for kind in kinds:
            table.order(Verb.SELL, actor=table.one(kind)["id"])
        table.until(lambda: not len(table.own(kinds[0])))
        assert table.until(lambda: not len(table.own(kinds[1]))) == 15 - 13
