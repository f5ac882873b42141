"""Seasons are killed, starved of disk and damaged, and must end as an undisturbed one does."""

import errno
import itertools
import multiprocessing
import os
import shutil
import signal
import sys
import threading
import time

import numpy as np
import pytest
from seasons import LEAGUE, Notes, outcome, play_tiny

from openra_league.bridge.errors import InputError
from openra_league.league.files.folder import SEASON_FORMAT, SeasonFolder
from openra_league.league.season.run import run_season
from openra_league.league.season.state import load_state
from openra_league.league.season.status import Observer

forks = pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has loaded torch")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    return play_tiny(tmp_path_factory.mktemp("undisturbed"), LEAGUE)


@pytest.fixture(scope="module")
def _halfway(tmp_path_factory):
    class CtrlC(Observer):
        def progress(self, status):
            if status.round == 3:
                raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        play_tiny(path := tmp_path_factory.mktemp("halfway"), LEAGUE, observer=CtrlC())
    return path


@pytest.fixture
def halfway(_halfway, tmp_path):
    return SeasonFolder(shutil.copytree(_halfway, tmp_path / "season"))


def in_a_child(out, prepare):
    """Play on in another process, after `prepare`. Returns its exit code, and checks what it left."""
    context = multiprocessing.get_context("fork")
    announced = context.RawValue("i", -1)

    class Announce(Observer):
        def round_saved(self, status):
            announced.value = status.round

    def play():
        prepare()
        try:
            play_tiny(out, LEAGUE, observer=Announce())
        except OSError:
            os._exit(errno.ENOSPC)

    child = context.Process(target=play)
    child.start()
    child.join()
    state = load_state(SeasonFolder(out), pytest.fail)
    assert (state.round if state else -1) >= announced.value
    return child.exitcode


def at_sync(number, trouble):
    """Make trouble in the middle of a write."""
    calls, fsync = itertools.count(), os.fsync
    return lambda file: trouble() if next(calls) == number else fsync(file)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class Hangs:
    def act(self, batch):
        os.kill(os.getpid(), signal.SIGINT)
        threading.Event().wait()


@forks
def test_one_ctrl_c_ends_a_season_whose_opponent_hangs(tmp_path):
    def play():
        try:
            play_tiny(
                tmp_path, {"league.opponents": [f"py:{__file__}:Hangs"], "evaluation.opponents": ["bot:idle"]}
            )
        except KeyboardInterrupt:
            sys.exit(130)

    child = multiprocessing.get_context("fork").Process(target=play)
    child.start()
    child.join(300)
    code = child.exitcode
    child.kill()
    assert code == 130


@forks
def test_a_season_killed_at_random_moments_ends_the_same(undisturbed, tmp_path):
    def after_cpu_seconds(seconds):
        def watch():
            while time.process_time() < seconds:
                time.sleep(0.002)
            die()

        return lambda: threading.Thread(target=watch, daemon=True).start()

    rng, kills = np.random.default_rng(0), 0
    while code := in_a_child(tmp_path, after_cpu_seconds(rng.uniform(0.02, 0.15) * 1.25**kills)):
        assert code == -signal.SIGKILL
        kills += 1
    assert kills >= 2 and outcome(SeasonFolder(tmp_path)) == outcome(undisturbed)


@forks
def test_a_season_killed_in_the_middle_of_its_writes_ends_the_same(undisturbed, tmp_path):
    for number in (0, 4, 8, 11, 15, 17, 13, 19):
        code = in_a_child(tmp_path, lambda: setattr(os, "fsync", at_sync(number, die)))  # noqa: B023
        assert code == -signal.SIGKILL
    assert outcome(play_tiny(tmp_path, LEAGUE)) == outcome(undisturbed)


@forks
def test_a_season_whose_disk_fills_ends_the_same(undisturbed, tmp_path):
    import resource

    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    def limit(size):
        """The kernel then cuts short any write that would make a file larger, SQLite's too."""
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    troubles = [
        lambda: limit(500),
        lambda: limit(10_000),
        lambda: limit(60_000),
        lambda: setattr(os, "fsync", at_sync(14, full)),
        lambda: setattr(os, "fsync", at_sync(16, lambda: limit(3_000))),
        lambda: setattr(os, "fsync", at_sync(17, lambda: limit(20_000))),
    ]
    assert [in_a_child(tmp_path, trouble) for trouble in troubles] == [errno.ENOSPC] * len(troubles)
    assert outcome(play_tiny(tmp_path, LEAGUE)) == outcome(undisturbed)


def flip(path):
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)


def cut(path):
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])


@pytest.mark.parametrize(
    ("damages", "told"),
    [
        ({"state.safetensors": flip, "season.json": cut, "games.sqlite": os.remove}, ["backup", "restored"]),
        (
            {"state.backup.safetensors": cut, "season.json": flip, "players/main-002.safetensors": flip},
            ["restored"],
        ),
        ({"state.safetensors": os.remove, "tensorboard": shutil.rmtree}, ["backup"]),
    ],
)
def test_damage_that_can_be_mended_loses_nothing(undisturbed, halfway, damages, told):
    for name, damage in damages.items():
        damage(halfway.path / name)
    run_season(halfway.path, observer=(notes := Notes()))
    assert outcome(halfway) == outcome(undisturbed) and all(word in notes.text for word in told)


def test_a_damaged_snapshot_or_metrics_line_is_left_out_and_kept(undisturbed, halfway):
    flip(snapshot := halfway.players()["main-001"])
    flip(halfway.metrics_path)
    damaged = snapshot.read_bytes()
    run_season(halfway.path, observer=(notes := Notes()))
    assert "Going on without main-001" in notes.text and snapshot.read_bytes() == damaged
    assert halfway.rounds()[-1].round >= 3 and len([each for each in halfway.rounds() if each.round < 3]) == 8


@pytest.mark.parametrize(
    ("damage", "names", "advice"),
    [
        (flip, ["state.safetensors", "state.backup.safetensors"], "--from"),
        (os.remove, ["state.safetensors", "state.backup.safetensors"], "--from"),
        (cut, ["games.sqlite"], "move it away"),
    ],
)
def test_damage_that_cannot_be_mended_is_named_and_nothing_is_touched(halfway, damage, names, advice):
    for name in names:
        damage(halfway.path / name)
    before = {path: path.read_bytes() for path in halfway.path.rglob("[!.]*.*")}
    with pytest.raises(InputError, match=f"(?s){names[0]}.*{advice}"):
        run_season(halfway.path)
    assert {path: path.read_bytes() for path in halfway.path.rglob("[!.]*.*")} == before


def test_a_season_from_a_newer_release_is_refused(halfway):
    newer = halfway.record_path.read_text().replace(f'"version": {SEASON_FORMAT}', '"version": 99')
    halfway.record_path.write_text(newer)
    with pytest.raises(InputError, match="upgrade"):
        run_season(halfway.path)
