import numpy as np
import pytest

from openra_league.bridge.sim import families


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr(families, "cache_dir", lambda: tmp_path)
    return tmp_path


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


@pytest.mark.parametrize(("name", "draw"), [("varied-7", "varied_map"), ("generated-7", "generate_map")])
def test_a_cached_map_is_the_drawn_one_and_a_damaged_file_is_drawn_again(cache, name, draw):
    drawn = vars(getattr(families, draw)(7))
    np.testing.assert_equal(vars(families.numbered_map(name)), drawn)
    (file,) = files(cache)
    whole, written = file.read_bytes(), file.stat().st_ino
    np.testing.assert_equal(vars(families.numbered_map(name)), drawn)
    assert file.stat().st_ino == written
    file.write_bytes(whole[:-9])
    np.testing.assert_equal(vars(families.numbered_map(name)), drawn)
    assert file.read_bytes() == whole


def test_the_families_do_not_share_a_file(cache):
    assert [families.numbered_map(name).name for name in ("varied-3", "generated-3")] == [
        "varied-3",
        "generated-3",
    ]


def test_high_seeds_do_not_fill_the_disk(cache):
    assert families.numbered_map("varied-123456").name == "varied-123456"
    assert not files(cache)


def test_a_cache_that_cannot_be_written_costs_only_time(cache):
    (cache / "drawn-maps").touch()
    assert families.numbered_map("varied-7").name == "varied-7"
