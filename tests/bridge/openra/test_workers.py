"""The worker protocol, with a fake worker in place of OpenRA."""

import gc
import multiprocessing
import os
import signal
import subprocess
import sys
from pathlib import Path

import fake_launch as support
import numpy as np
import pytest
from fake_launch import eventually, fake_launch, running

from openra_league.bridge.engine import Game, Placement, Rules, Seat
from openra_league.bridge.errors import EngineError, InputError
from openra_league.bridge.maps import GameMap
from openra_league.bridge.openra import engine as module
from openra_league.bridge.openra.art import Art
from openra_league.bridge.openra.catalog import Catalog, InstalledMap
from openra_league.bridge.openra.install import Install
from openra_league.bridge.openra.map_files import stock_folder
from openra_league.bridge.units import Faction, Kind

linux = pytest.mark.skipif(sys.platform != "linux", reason="looks processes up in /proc")
GAME = Game("field", 100)


@pytest.fixture
def open_engine(monkeypatch, tmp_path):
    cells = np.zeros((8, 8), np.uint8)
    field = InstalledMap(
        "field.oramap", "Field", GameMap("field", cells, cells, cells > 0, (), ((1, 1), (6, 6)))
    )
    install = Install(tmp_path, tmp_path, tmp_path)
    stock_folder(install).mkdir(parents=True)
    monkeypatch.setattr(module, "find_install", lambda: install)
    monkeypatch.setattr(module, "content_hash", lambda install: "fake")
    monkeypatch.setattr(module, "read_catalog", lambda install: Catalog(install, {"field": field}, {}))
    monkeypatch.setattr(module, "read_art", lambda _: Art(Path(), {}))

    def open_engine(slots=1, workers=1, **behaviour):
        monkeypatch.setattr(module, "openra_launch", lambda install: fake_launch(**behaviour))
        return module.OpenRAEngine(Rules(), slots, workers)

    return open_engine


def step(engine, *xs, active=None):
    """Give each seat of every slot one order for each x."""
    engine.orders["length"] = len(xs)
    engine.orders["items"]["x"][..., : len(xs)] = xs
    return engine.step(np.array(active or [True] * len(engine.frames)))


def state(engine, slot=0):
    return engine.frames[["tick", "cash"]][slot, 0].tolist()


@pytest.mark.parametrize("workers", [1, 3])
def test_a_step_carries_orders_in_and_frames_out_for_the_active_slots(open_engine, workers):
    engine = open_engine(3, workers)
    for slot in range(3):
        engine.start(slot, Game("field", 100 * slot))
    assert step(engine, 1, 2, active=[True, False, True]) == {}
    assert [state(engine, slot) for slot in range(3)] == [(40, 6), (0, 100), (40, 206)]
    assert engine.orders["length"][:, 0].tolist() == [0, 2, 0]


@pytest.mark.parametrize("fault", ["crash", "hang"])
def test_a_lost_worker_is_replaced_and_its_game_played_again(open_engine, tmp_path, fault):
    engine = open_engine(fault=fault, at=120, once=str(tmp_path / "once"), patience=2)
    engine.start(0, GAME)
    first = engine.pid(0)
    assert [step(engine, x) for x in (1, 2, 3, 4)] == [{}] * 4
    assert state(engine) == (160, 120)
    assert engine.pid(0) != first


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("crash", "exit status 7:\n.*\nlast words"), ("hang", "hung"), ("raise", "ZeroDivisionError: a bug")],
)
def test_a_game_that_fails_every_time_is_reported_and_the_slot_plays_on(open_engine, fault, cause):
    engine = open_engine(2, 2, fault=fault, at=80, patience=2)
    engine.start(0, GAME)
    step(engine, active=[True, False])
    engine.start(1, GAME)
    failed = step(engine)
    assert list(failed) == [0]
    with pytest.raises(EngineError, match=cause):
        raise EngineError(failed[0])
    assert state(engine, 1) == (40, 100)
    assert step(engine, active=[True, False]) == {0: "the slot holds no game"}
    engine.start(0, GAME)
    assert step(engine, 5, active=[True, False]) == {}
    assert state(engine) == (40, 110)


def test_a_replay_that_takes_another_course_is_a_failure(open_engine, tmp_path):
    engine = open_engine(fault="crash", at=80, once=str(tmp_path / "once"), erratic=True)
    engine.start(0, GAME)
    step(engine)
    assert "another course" in step(engine)[0]


def test_a_worker_that_cannot_start_is_an_error_with_its_output(open_engine):
    with pytest.raises(EngineError, match="last words"):
        open_engine(fault="crash", at="hello").start(0, GAME)


@pytest.mark.parametrize("lies", [{"config": {"cash": 1}}, {"layout": "other"}, {"reply_bytes": 12}])
def test_a_worker_with_another_config_or_layout_is_an_error(open_engine, lies):
    with pytest.raises(EngineError, match=f"mismatch in a worker's {next(iter(lies))}"):
        open_engine(lies=lies).start(0, GAME)


@pytest.mark.parametrize(
    ("game", "message"),
    [
        (Game("feild", 0), "did you mean 'field'"),
        (Game("generated-1", 0), "only in the simulator"),
        (Game("field", 2**31), "seed"),
        (Game("field", 0, (Seat(Faction.ALLIES, 7), Seat(Faction.SOVIET))), "handicap"),
        (Game("field", 0, (Seat(Faction.ALLIES, 0, "hard"), Seat(Faction.SOVIET))), "unknown OpenRA bot"),
        (Game("field", 0, placements=(Placement(0, Kind.RIFLE, 8, 0),)), "is off field"),
        (Game("field", 0, placements=(Placement(0, Kind.SHIP, 1, 1),)), "roster"),
    ],
)
def test_a_game_that_cannot_be_played_is_refused_by_name(open_engine, game, message):
    with pytest.raises(InputError, match=message):
        open_engine().start(0, game)


@linux
def test_workers_end_with_their_own_engine_whether_it_is_closed_or_dropped(open_engine):
    closed, dropped, kept = engines = [open_engine() for _ in range(3)]
    for engine in engines:
        engine.start(0, GAME)
    pids = [engine.pid(0) for engine in engines]
    closed.close()
    del engines, dropped
    gc.collect()
    assert [running(pid) for pid in pids] == [False, False, True]
    assert step(kept) == {}


@linux
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_daemonic_fork_has_workers_of_its_own_and_spares_its_parents(open_engine):
    def child():
        engine.close()
        own = open_engine()
        own.start(0, GAME)
        sys.exit(0 if step(own) == {} else 1)

    engine = open_engine()
    engine.start(0, GAME)
    pid = engine.pid(0)
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join()
    assert process.exitcode == 0
    assert step(engine) == {}
    assert engine.pid(0) == pid


@linux
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
@pytest.mark.parametrize("workers", [1, 2])
def test_a_fork_cannot_play_its_parents_games(open_engine, workers):
    def child():
        for play in (lambda: step(engine, 7), lambda: engine.start(0, GAME), lambda: engine.census(0)):
            with pytest.raises(InputError, match="forked"):
                play()
        engine.close()

    engine = open_engine(2, workers)
    for slot in range(2):
        engine.start(slot, GAME)
    step(engine)
    pid, (tick, cash) = engine.pid(0), state(engine)
    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
    assert step(engine) == {}
    assert (engine.pid(0), state(engine)) == (pid, (2 * tick, cash))


@linux
def test_a_hung_worker_does_not_outlive_a_killed_parent(tmp_path):
    hanging, script = tmp_path / "hanging", tmp_path / "no_main_guard.py"
    script.write_text(f"""
import sys
sys.path.insert(0, {str(Path(support.__file__).parent)!r})
from fake_launch import fake_launch
from openra_league.bridge.openra.process import Message, Worker
worker = Worker(fake_launch(fault="hang", at=0, once={str(hanging)!r}), {{}})
print(worker.pid, flush=True)
worker.call(Message.START, b'{{"seed": 0}}')
""")
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        assert eventually(hanging.exists)
        assert running(pid)
        os.kill(parent.pid, signal.SIGKILL)
        assert eventually(lambda: not running(pid))
