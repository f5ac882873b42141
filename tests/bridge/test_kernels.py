import importlib
import os
import runpy
import subprocess
import sys

import numba
import numpy as np
import pytest

from openra_league.bridge.kernel_cache import source_hash
from openra_league.bridge.kernels import kernel
from openra_league.league.cli import compiling

GAME = """
import numpy as np
from openra_league.bridge.kernels import helper, kernel

@helper
def at(array, index):
    return max(array[index], 0)

@kernel
def step(array, index):
    return at(array, index) + 1
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENRA_LEAGUE_CACHE", str(tmp_path / "cache"))
    (file := tmp_path / "game.py").write_text(GAME)
    return file


def result_and_hits(file):
    step = runpy.run_path(str(file), run_name=__name__)["step"]
    return step(np.arange(5), 2), sum(step.stats.cache_hits.values())


def step_past_the_end(file, **variables):
    code = "import game; print(game.step(game.np.arange(9)[:5], 6))"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    return subprocess.run(
        [sys.executable, "-c", code],
        cwd=file.parent,
        env=environment | variables,
        capture_output=True,
        text=True,
    )


def test_source_hash_follows_imports_and_their_tables(tmp_path):
    def hash_of(folder, table, unrelated):
        (tmp_path / folder / "game").mkdir(parents=True)
        (tmp_path / folder / "game" / "step.py").write_text("from ..figures import SPEED\n")
        (tmp_path / folder / "figures.py").write_text("SPEED = 1\n")
        (tmp_path / folder / "figures.csv").write_text(table)
        (tmp_path / folder / "unrelated.py").write_text(unrelated)
        return source_hash(tmp_path / folder / "game" / "step.py")

    assert hash_of("a", "1", "") == hash_of("b", "1", "x = 2") != hash_of("c", "2", "")


def test_installs_of_the_same_source_share_a_kernel_and_nothing_is_written_into_them(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENRA_LEAGUE_CACHE", str(tmp_path / "cache"))

    def play(install, factor):
        (file := tmp_path / install / "game" / "step.py").parent.mkdir(parents=True)
        file.write_text(
            f"from openra_league.bridge.kernels import kernel\n@kernel\ndef step(x): return {factor} * x\n"
        )
        step = runpy.run_path(str(file), run_name=__name__)["step"]
        result = step(5)
        assert list(file.parent.iterdir()) == [file]
        return result, sum(step.stats.cache_hits.values())

    assert play("a", 2) == (10, 0)
    assert play("b", 2) == (10, 1)
    assert play("c", 3) == (15, 0)


def test_an_index_in_a_kernel_is_never_counted_from_the_end():
    @kernel
    def at(array, index):
        return array[index]

    assert at(np.arange(5)[2:], -1) == 1


@pytest.mark.parametrize(
    "damaged",
    [
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: data[: len(data) // 2], id="halved"),
        pytest.param(lambda data: data[:999] + bytes([data[999] ^ 1]) + data[1000:], id="one bit"),
    ],
)
def test_a_damaged_kernel_is_compiled_again_and_replaced(game, damaged):
    assert result_and_hits(game) == (3, 0)
    (file,) = game.parent.rglob("*.nbc")
    file.write_bytes(damaged(file.read_bytes()))
    assert [result_and_hits(game), result_and_hits(game)] == [(3, 0), (3, 1)]


def test_kernels_run_where_the_cache_cannot_be_written(game, monkeypatch):
    monkeypatch.setenv("OPENRA_LEAGUE_CACHE", str(game / "under a file"))
    assert [result_and_hits(game), result_and_hits(game)] == [(3, 0), (3, 0)]
    assert list(game.parent.iterdir()) == [game]


def test_bounds_are_checked_when_asked_although_the_cache_is_warm(game):
    assert step_past_the_end(game).stdout == "7\n"
    assert "IndexError" in step_past_the_end(game, NUMBA_BOUNDSCHECK="1").stderr


def test_kernels_are_compiled_although_the_users_jit_is_disabled(game):
    assert step_past_the_end(game, NUMBA_DISABLE_JIT="1").stdout == "7\n"


def test_a_kernel_that_another_process_compiles_ahead_is_only_loaded(game, monkeypatch):
    monkeypatch.syspath_prepend(game.parent)
    monkeypatch.delitem(sys.modules, "game", raising=False)
    step = importlib.import_module("game").step
    step.compile_ahead(tuple(map(numba.typeof, (np.arange(5), 2))))
    assert step(np.arange(5), 2) == 3 and sum(step.stats.cache_hits.values()) == 1


def test_the_command_says_when_it_compiles_and_not_when_it_loads(game, monkeypatch, capsys):
    monkeypatch.setattr(compiling, "_FIRST_SECONDS", 0)
    for said in (True, False):
        with compiling.showing_compilation():
            result_and_hits(game)
        assert ("Compiling" in capsys.readouterr().err) == said
