import re
from html import unescape
from pathlib import Path

import pytest

from openra_league.evaluation.replays import index_link, read_page, write_index, write_page

NAME = "<b>a & b</b>"


@pytest.fixture
def replay():
    stored = read_page(Path(__file__).parents[1] / "samples" / "replay-2.html")
    for seat, outcome in zip(stored.facts["seats"], ("loss", "win"), strict=True):
        seat |= {"name": NAME, "outcome": outcome}
    return stored


def test_an_index_lists_every_whole_replay_with_its_winner_and_keeps_names_as_text(replay, tmp_path):
    for name in ("first.html", "game #2.html"):
        write_page(replay, tmp_path / name, index_link(tmp_path / name))
        (tmp_path / "cut.html").write_bytes((tmp_path / name).read_bytes()[:9000])
        write_index(tmp_path)
    index = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert re.findall('href="(.*?)"', index) == ["first.html", "game%20%232.html"]
    assert "<b>" not in index and unescape(index).count(f"{NAME} (red) won at ") == 2


def test_a_users_own_index_is_neither_replaced_nor_linked_to(replay, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    write_page(replay, tmp_path / "game.html", index_link(tmp_path / "game.html"))
    write_index(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"
    assert 'class="back"' not in (tmp_path / "game.html").read_text(encoding="utf-8")


def test_a_report_in_the_folder_above_is_not_taken_for_a_seasons(replay, tmp_path):
    (tmp_path / "report.html").touch()
    (tmp_path / "replays").mkdir()
    write_page(replay, page := tmp_path / "replays" / "game.html")
    assert "report.html" not in page.read_text(encoding="utf-8")
