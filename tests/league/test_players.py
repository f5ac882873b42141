import sys

import pytest
from seasons_on_paper import checkpoint, write_season

from openra_league.bridge.errors import InputError
from openra_league.league import players
from openra_league.league.players import load_player

pytestmark = pytest.mark.usefixtures("workplace")
BOT = """
class Bot:
    def act(self, batch):
        return [0] * len(batch)

class Greedy(Bot):
    memory_size = 10**12

class Aimless(Bot):
    goal = "economy"

class Quits(Bot):
    def __init__(self):
        raise SystemExit(0)

bot, number = Bot(), 3
def make():
    return bot
"""


def test_a_season_stands_for_its_best_rated_learned_player_not_its_last(tmp_path):
    season = write_season(tmp_path / "a@b", {"main-000": -9, "main-001": 9, "main-002": 0, "bot:rush": 30})
    assert load_player("a@b").name == "a@b@main-001"
    assert load_player("a@b@main-002").key == f"{season.checkpoint('main-002').sha256}:v1-1"
    with pytest.raises(InputError, match="did you mean 'main-002'"):
        load_player("a@b@main-2")


def test_a_checkpoints_key_is_its_content_and_whether_it_is_greedy():
    for name, seed in (("a", 0), ("copy", 0), ("other", 1)):
        checkpoint(seed).save(f"{name}.safetensors")
    a, copy, other = (load_player(f"{name}.safetensors") for name in ("a", "copy", "other"))
    assert a.key == copy.key != other.key
    assert load_player("a.safetensors", greedy=True).key != a.key


@pytest.mark.parametrize("name", ["Bot", "bot", "make"])
def test_a_policy_class_or_function_is_found_in_the_current_folder(tmp_path, name):
    (tmp_path / "mine.py").write_text(BOT)
    player = load_player(f"py:mine:{name}")
    assert (type(player.policy).__name__, player.key) == ("Bot", None)


def test_a_versioned_policys_key_follows_its_version_and_source(tmp_path):
    keys = []
    for ending in ("Bot.version = 1", "Bot.version = 1", "Bot.version = 2", "Bot.version = 1  # edited"):
        (tmp_path / "mine.py").write_text(BOT + ending)
        sys.modules.pop("mine", None)
        keys.append(load_player("py:mine:bot").key)
    assert keys[0] == keys[1]
    assert len(set(keys)) == 3


def test_champion_is_the_newest_and_a_versioned_name_keeps_its_weights():
    keys = {name: load_player(name).key[:12] for name in players.CHAMPIONS}
    assert keys.pop("champion") == keys["champion:v1.1"]
    assert keys == {
        "champion:v0": "0b8a3cbafc56",
        "champion:v1": "dc99c9c9ee84",
        "champion:v1.1": "4fdafcc83de0",
    }


def test_the_champion_of_v0_is_small_and_beats_a_scripted_bot(command):
    assert players.CHAMPIONS["champion:v0"].stat().st_size < 3e6
    assert command("match", "champion:v0", "bot:balanced", "--games", 10, "--json").json["wins"] >= 8


def test_its_successor_is_small_and_beats_the_players_that_it_never_met(command):
    player, path = load_player(" Champion:V1"), players.CHAMPIONS["champion:v1"]
    assert (player.name, player.spec.name) == ("champion:v1", "v1") and path.stat().st_size < 5e6
    for opponent in ("champion:v0", "bot:master"):
        assert command("match", "champion:v1", opponent, "--games", 20, "--json").json["wins"] >= 15


@pytest.mark.parametrize("opponent", ["bot:swarm", "bot:patient"])
def test_its_successor_withstands_both_an_early_attack_and_a_late_one(command, opponent):
    match = ("match", "champion:v1", opponent, "--games", 20, "--set", "map_family=generated", "--json")
    assert command(*match).json["wins"] >= 15


@pytest.mark.parametrize("opponent", ["bot:master", "bot:swarm", "bot:patient"])
def test_the_newest_champion_beats_the_hardest_bots(command, opponent):
    assert command("match", "champion", opponent, "--games", 20, "--json").json["wins"] >= 14


def test_the_newest_champion_beats_the_last(command):
    lowest, _ = command("match", "champion", "champion:v1", "--games", 100, "--json").json["interval"]
    assert lowest > 0.5


@pytest.mark.parametrize("name", ["champion:v0", "champion:v1", "champion:v1.1"])
def test_a_champion_attacks_an_opponent_that_never_shows_itself(command, name):
    assert command("match", name, "bot:idle", "--games", 20, "--json").json["wins"] == 20


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("bot:blits", "did you mean 'blitz'"),
        ("openra:norml", "did you mean 'normal'"),
        ("champion:v2", "did you mean 'champion:v1'"),
        ("armour", "did you mean 'bot:armour'"),
        ("gone.safetensors", "no player, file or folder"),
        ("", "no player, file or folder"),
        (".", "not a season"),
        ("mine.py", "mine.py"),
        ("py:mine", "write py:module:name"),
        ("py:gone:bot", "No module named 'gone'"),
        ("py:mine:bott", "did you mean 'bot'"),
        ("py:mine:number", "not a Policy"),
        ("py:mine:Greedy", "memory_size must be"),
        ("py:mine:Aimless", "goal must be"),
        ("py:mine:Quits", "SystemExit: 0"),
        ("py:broken:bot", r"ZeroDivisionError.*broken.py, line 1"),
    ],
)
def test_a_bad_name_is_refused_with_the_cause(tmp_path, name, cause):
    (tmp_path / "mine.py").write_text(BOT)
    (tmp_path / "broken.py").write_text("1 / 0")
    with pytest.raises(InputError, match=cause):
        load_player(name)
