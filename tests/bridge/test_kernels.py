import runpy

import numpy as np

from openra_league.bridge.kernels import kernel, source_hash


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

    def result_and_hits(install, factor):
        (file := tmp_path / install / "game" / "step.py").parent.mkdir(parents=True)
        file.write_text(
            f"from openra_league.bridge.kernels import kernel\n@kernel\ndef step(x): return {factor} * x\n"
        )
        step = runpy.run_path(str(file), run_name=__name__)["step"]
        result = step(5)
        assert list(file.parent.iterdir()) == [file]
        return result, sum(step.stats.cache_hits.values())

    assert result_and_hits("a", 2) == (10, 0)
    assert result_and_hits("b", 2) == (10, 1)
    assert result_and_hits("c", 3) == (15, 0)


def test_an_index_in_a_kernel_is_never_counted_from_the_end():
    @kernel
    def at(array, index):
        return array[index]

    assert at(np.arange(5)[2:], -1) == 1
