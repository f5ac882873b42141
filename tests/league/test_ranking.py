from dataclasses import replace
from pathlib import Path

import pytest
from seasons_on_paper import SKILLS, checkpoint, write_season
from simulated import Dice, skilled

from openra_league.bridge.errors import EngineError, InputError
from openra_league.envs.results import Outcome
from openra_league.envs.spec import find_spec
from openra_league.evaluation.ratings.leaderboard import rate
from openra_league.league.players import season_scores
from openra_league.league.studies.ranking import Ranking

pytestmark = pytest.mark.usefixtures("workplace")
FIELD = [skilled("weak", -8), skilled("strong", 8), skilled("middling", 0)]


def kept(field=FIELD, **dice):
    return Ranking(field).play(0, Dice(**dice)).leaderboard().games


def test_up_to_that_many_games_are_played_and_find_the_order():
    board = Ranking(FIELD).play(101, Dice()).leaderboard()
    assert ([each.name for each in board], board.games) == (["strong", "middling", "weak"], 100)


def test_a_round_robin_brings_every_two_players_up_to_that_many_games():
    dice = Dice()
    Ranking(FIELD[:2]).play(4, dice)
    ranking = Ranking(FIELD).round_robin(5, dice)
    assert (ranking.played, ranking.to_json()["payoffs"]["games"]) == (14, [[0, 6, 6], [6, 0, 6], [6, 6, 0]])
    assert len({(each.game, each.names) for each in dice.taken}) == 18
    assert Ranking(FIELD).round_robin(6, dice).played == 0


def test_games_are_kept_and_never_played_again():
    dice = Dice()
    first = Ranking(FIELD).play(40, dice).leaderboard()
    assert Ranking(FIELD).play(0, dice).leaderboard() == first
    assert Ranking(FIELD[::-1]).play(40, dice).leaderboard().games == 80
    assert len({(each.game, each.names) for each in dice.taken}) == len(dice.taken) == kept() == 80


def test_kept_games_go_by_content_config_and_versions_but_not_by_name():
    a, b = FIELD[:2]
    Ranking([a, b]).play(10, Dice())
    assert kept([replace(a, name="renamed"), b]) == kept([a, b], entities=True) == 10
    assert kept([replace(a, key="retrained"), b]) == 0
    assert kept(cash=1) == kept(build="2") == kept(engine="openra") == 0


def test_a_season_of_another_version_of_v1s_commander_is_noted(tmp_path, monkeypatch):
    write_season(tmp_path / "a", pairs=1)
    assert Ranking(["a"]).play(0, Dice()).notes == []
    monkeypatch.setitem(vars(find_spec("v1")), "version", 99)
    assert "another version of the engine or commander" in Ranking(["a"]).play(0, Dice()).notes[0]


def test_games_of_a_player_without_a_key_count_but_are_not_kept():
    field = [replace(FIELD[0], key=None), FIELD[1]]
    ranking = Ranking(field).play(10, Dice())
    assert (ranking.leaderboard().games, kept(field)) == (10, 0)
    assert "not kept" in ranking.notes[0]


def test_an_interrupted_ranking_keeps_its_whole_pairs():
    ranking = Ranking(FIELD)
    with pytest.raises(KeyboardInterrupt):
        ranking.play(100, Dice(mishaps={21: KeyboardInterrupt()}))
    assert ranking.leaderboard().games == kept() == 20


def test_failed_games_are_reported_and_not_rated_and_a_dead_engine_ends_the_ranking():
    ranking = Ranking(FIELD).play(10, Dice(mishaps={3: Outcome.FAILED}))
    assert (ranking.leaderboard().games, len(ranking.errors), kept()) == (9, 1, 9)
    with pytest.raises(EngineError, match="16 games in a row"):
        Ranking(FIELD).play(100, Dice(mishaps=dict.fromkeys(range(100), Outcome.FAILED)))


def test_play_stops_once_every_sigma_is_small_enough():
    ranking = Ranking(FIELD).play(10_000, Dice(), sigma=1.5)
    assert 1.2 < ranking.largest_sigma() < 1.5


def test_a_season_is_read_as_it_rated_itself_and_only_once(tmp_path):
    season = write_season(tmp_path / "a", max_ticks=999)
    ranking = Ranking(["a", tmp_path / "a", "bot:blitz"])
    own = rate(season_scores(season))
    assert [(each.name, each.games) for each in ranking.leaderboard()] == [
        (each.name, each.games) for each in own
    ]
    assert (set(ranking.players), ranking.config.max_ticks) == (set(SKILLS), 999)


def test_a_table_may_name_a_seasons_player_as_match_does(tmp_path):
    write_season(tmp_path / "a")
    (tmp_path / "t.csv").write_text("player_a,player_b,result\nhuman,a@main-001,1\n")
    board = Ranking(["a", "t.csv"]).leaderboard()
    assert (board.groups, board["main-001"].games) == (1, 41)


def test_seasons_share_their_bots_and_keep_their_own_snapshots(tmp_path):
    write_season(tmp_path / "a")
    write_season(tmp_path / "b", seed=1)
    board = Ranking(["a", "b"]).leaderboard()
    assert (len(board), board.groups, board["bot:blitz"].games, board["b@main-001"].games) == (8, 1, 80, 40)


def test_seasons_of_different_engines_are_never_rated_together(tmp_path):
    write_season(tmp_path / "a")
    write_season(tmp_path / "b", seed=1, engine="openra")
    with pytest.raises(InputError, match="never rated together"):
        Ranking(["a", "b"])
    ranking = Ranking(["a", "b"], engine="openra")
    board = ranking.leaderboard()
    assert (board.engine, board["a@main-001"].games, board["b@main-001"].games) == ("openra", 0, 40)
    assert "games of a are left out" in ranking.notes[0]


def test_folders_files_and_tables_make_one_field(tmp_path):
    for seed, path in enumerate(("many/x", "many/y", "other/x")):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        checkpoint(seed).save(f"{path}.safetensors")
    checkpoint(0).save("copy.safetensors")
    (tmp_path / "results.txt").write_text("player_a,player_b,result\nx,human,1\n")
    ranking = Ranking(["many", "other/x.safetensors", "copy.safetensors", "results.txt"]).play(20, Dice())
    assert list(ranking.players) == ["x", "y", "other/x.safetensors"]
    assert (ranking.leaderboard().games, ranking.leaderboard()["human"].games) == (21, 1)
    assert ranking.notes[0] == "copy.safetensors is the same player as x."
    assert "results.txt name no engine" in ranking.notes[1]


def test_a_script_and_a_checkpoint_of_any_name_are_players_as_in_a_match(tmp_path):
    script = Path(__file__).parents[1] / "samples/exploit-1/script.toml"
    checkpoint(0).save(tmp_path / "best.ckpt")
    assert list(Ranking([script, "best.ckpt"]).players) == ["script", "best"]


@pytest.mark.parametrize(("source", "name"), [("class Bot:\n    pass", "Bot"), ("bot = 1", "NAME")])
def test_a_python_file_is_refused_with_what_to_type(tmp_path, source, name):
    (tmp_path / "bot.py").write_text(source)
    with pytest.raises(InputError, match=f"py:bot.py:{name}$"):
        Ranking(["bot.py"])
