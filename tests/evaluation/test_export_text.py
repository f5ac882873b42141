import json
from pathlib import Path

import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs.config import EnvConfig
from openra_league.envs.text import INSTRUCTIONS, TextPolicy
from openra_league.evaluation import LocalExecutor, Match, Player, export_games

SAMPLE = Path(__file__).parents[1] / "samples" / "export-1.jsonl"
SHORT = EnvConfig(max_ticks=400)


def lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_a_model_that_repeats_the_exported_replies_is_asked_the_same_and_plays_the_same_game(tmp_path):
    teacher, rival, config = Player.bot("master"), Player.bot("blitz"), EnvConfig(max_ticks=8000)
    export_games(teacher, [rival], tmp_path / "games.JSONL", 2, config=config)
    chats = lines(tmp_path / "games.JSONL")
    replies = {each["messages"][0]["content"]: each["messages"][1]["content"] for each in chats}
    pupil = TextPolicy(replies.__getitem__)
    with LocalExecutor(config, 1, 2) as executor:
        taught, learnt = (
            Match(each, rival, games=2).play(executor).games for each in (teacher, Player("m", pupil))
        )
    assert [game.result.digest for game in learnt] == [game.result.digest for game in taught]
    assert pupil.counts == {"asked": len(chats)}
    assert [each["outcome"] for each in (chats[0], chats[-1])] == [game.outcome for game in taught]
    assert max(map(len, replies)) - len(INSTRUCTIONS) < 1800


def test_an_earlier_text_export_is_replaced_by_one_with_its_keys_but_no_other_file_is(tmp_path):
    path, players = tmp_path / "games.jsonl", (Player.bot("steady"), [Player.bot("idle")])
    path.write_text('{"messages": []}\n')
    with pytest.raises(InputError, match="not an earlier text export"):
        export_games(*players, path, 1, config=SHORT)
    path.write_bytes(SAMPLE.read_bytes())
    export_games(*players, path, 2, config=SHORT)
    assert lines(path)[-1]["game"] == 1 and lines(path)[0].keys() >= lines(SAMPLE)[0].keys()


def test_a_player_of_another_spec_is_refused_before_any_game(tmp_path):
    with pytest.raises(InputError, match="only v1 can be told as text, and bot:rush plays v0"):
        export_games(Player.bot("rush"), [Player.bot("idle")], tmp_path / "games.jsonl")
