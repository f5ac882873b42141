import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ladders import TINY, bot, fork_server, ladder_of, logged, players, write  # noqa: F401

from openra_league.agents.storage import seal
from openra_league.bridge.errors import InputError
from openra_league.envs import config
from openra_league.league import Ladder
from openra_league.league.files.bot_files import files_used_by, modules_used_by
from openra_league.league.ladder import code
from openra_league.league.players import CHAMPIONS

pytestmark = pytest.mark.usefixtures("workplace", "fork_server")
SAMPLES = Path(__file__).parents[2] / "samples"
TELLS = "raise ValueError(WORD)"
"""A bot's forfeit is how a test learns what it has read."""


def test_every_kind_of_player_plays_from_its_copy_after_the_source_is_gone_and_the_ladder_has_moved():
    write(
        {
            "in/a/bot.py": bot(TELLS, "from helper import WORD"),
            "in/a/helper.py": "import pathlib\nWORD = pathlib.Path(__file__).with_name('w.txt').read_text()",
            "in/a/w.txt": "a file",
            "in/b/bot.py": bot(TELLS, "import os\nWORD = open('d/' + os.listdir('d')[0]).read()"),
            "in/b/d/any": "a folder",
            "in/c/__init__.py": "WORD = 'a package'",
            "in/c/deep/__init__.py": "",
            "in/c/deep/bot.py": bot(TELLS, "from .. import WORD"),
            "in/wall.toml": 'spec = "v1"\n[numbers]\n',
        }
    )
    shutil.copy(CHAMPIONS["champion"], "in/net.safetensors")
    ladder = ladder_of("bot:idle", "champion", "in/wall.toml", "in/net.safetensors")
    sources = {"a file": "py:in/a/bot.py:Bot", "a folder": "in/b", "a package": "in/c/deep/bot.py"}
    for name, player in sources.items():
        ladder.add(name, player)
    shutil.rmtree("in")
    table = players(Ladder(Path("cup").rename("moved: here")).run(14, workers=1))
    assert len(table) == 7 and all(each["games"] for each in table.values())
    causes = {name: each["first_forfeit"]["cause"] for name, each in table.items() if each["forfeits"]}
    assert causes == {name: f"ValueError: {name}" for name in sources}


def test_a_file_is_copied_with_what_it_imports_or_names_and_with_nothing_else():
    source = """import numpy, lib.net, openra_league.envs, wandb, pack
from . import tools
from .. import outside
a, b, c = open("conf.json"), f"{here}/w{n}.npy", Path(__file__).with_suffix(".bin")
d, e, f = glob("maps/*.txt"), "../outside.txt", ("", ".", "/", "*", f"{n}", "x" * 5000, "\\0")
g, h = here + "/data/x", PPO.load("model")  # secret.txt
i, j, k = here / "nets" / "v2" / "best.pt", (here / "books").glob("*.pgn"), import_module("late")
words = "Documents", "other", ".env", ".ssh/key", f"{n}.txt", "*.txt", "**/*.txt", f"{a}/{b}/{c}.txt"
"""
    modules = ["bot.py", "lib/net.py", "tools.py", "late.py", "pack/__init__.py", "pack/part.py"]
    data = ["conf.json", "m.pt", "w1.npy", "bot.bin", "maps/a.txt", "data/x", "model.zip"]
    data += ["nets/v2/best.pt", "books/a.pgn"]
    others = ["openra_league/a.py", "data/y", "other.py", "secret.txt", "v1.npy", "maps/a.png", "other.zip"]
    others += ["../outside.txt", "../outside.py", "lib/.git/HEAD", "lib/unused.py", "wandb/run/a.py"]
    others += ["Documents/tax.pdf", ".env", ".ssh/key", "maps/.b.txt", "old/notes/a.txt", "nets/v1/best.pt"]
    files = {f"in/{name}": "" for name in modules + data + others}
    write(files | {"in/bot.py": source, "in/conf.json": '["m.pt"]'})
    for found, wanted in ((files_used_by, modules + data), (modules_used_by, modules)):
        assert sorted(found(Path("in/bot.py"))) == sorted(Path("in", name) for name in wanted)


def copied(folder):
    """The names of the files in it, but for the bytecode that Python writes when it loads them."""
    return [path.name for path in Path(folder).rglob("*") if path.is_file() and path.suffix != ".pyc"]


def test_a_home_folder_is_never_copied_whole(monkeypatch):
    write({"me/bot.py": bot(), "me/__init__.py": "", "me/diary": "", "team/bot.py": bot(), "team/.env": ""})
    monkeypatch.setattr(Path, "home", Path("me").absolute)
    Path("team/home").symlink_to(Path.home())
    ladder = ladder_of("me/bot.py", "team")
    assert copied("cup/entrants") == ["bot.py"] * 2
    with pytest.raises(InputError, match="holds your home folder"):
        ladder.add("all", "me")


@pytest.mark.parametrize(
    "player", ["team", "team/main.py", "py:team:Mine", "py:team.main:Mine", "py:team/main:Mine"]
)
def test_a_bot_is_found_however_it_is_named(player):
    heir = (
        "from .base import Base\nclass Mine(Base):\n    pass\n"
        if "py" not in player[-2:]
        else bot(name="Mine")
    )
    write({"team/base.py": bot(name="Base"), "team/main.py": heir, "team/__init__.py": ""})
    version = ladder_of().add("team", player, **TINY)
    assert (version.code.name, version.spec) == ("py:team.main:Mine", "v1")


def test_a_package_may_name_its_bot_by_an_import():
    write({"crew/impl.py": bot(), "crew/__init__.py": "from .impl import Bot as Mine"})
    assert ladder_of().add("crew", "py:crew:Mine", **TINY).spec == "v1"


def test_a_folder_that_holds_the_ladder_is_copied_without_it():
    write({"bot.py": bot(), ".venv/big": "", "env/pyvenv.cfg": ""})
    ladder_of("bot:idle").add("here", ".")
    assert copied("cup/entrants/0002") == ["bot.py"]


OWN_SPEC = "import dataclasses\nfrom openra_league.envs.spec import find_spec\n" + bot().replace(
    "'v1'", "dataclasses.replace(find_spec('v1'), name='mine')"
)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x", ""], "name is empty"),
        (["x", "nobody"], "there is no player"),
        (["x", "py:two.py:Three"], "choose from One, Two"),
        (["x", "py:lone:Three"], "no valid Python in .*lone defines Three"),
        (["x", "py:no_such_module:Bot"], "No module named 'no_such_module'"),
        (["x", "two.py"], "several bots: py:two.py:One and py:two.py:Two"),
        (["x", "own.py"], "Spec of its own"),
        (["x", "big"], "a bot may have 2 files"),
        (["x", "openra:rush"], "only on OpenRA"),
        (["x", "bot:idle", "--map", "generated-x"], "unknown map"),
        (["x", "bot:idle", "--set", "crates=true"], "no crates"),
        (["x", "bot:idle", "--move-timeout", 0], "move_timeout: .* greater than 0"),
        ([" ", "bot:idle"], "from 1 to 100 characters"),
        (["x" * 101, "bot:idle"], "from 1 to 100 characters"),
        (["\x1b[2J", "bot:idle"], "control characters"),
    ],
)
def test_an_entry_that_is_refused_makes_no_ladder(command, monkeypatch, arguments, message):
    monkeypatch.setattr(code, "MAX_FILES", 2)
    write({"two.py": bot(name="One") + bot(name="Two"), "own.py": OWN_SPEC, "lone/bot.py": bot()})
    write({"big/bot.py": bot(), "big/a": "", "big/b": ""})
    run = command("ladder", "add", "cup", *arguments)
    assert run.status == 2 and re.search(message, run.err) and not Path("cup").exists()


def test_a_ladder_is_never_made_over_the_users_files():
    write({"cup/index.html": "mine"})
    with pytest.raises(InputError, match=r"already holds index\.html"):
        ladder_of("bot:idle")


def test_the_terms_are_those_of_the_first_add_whatever_the_defaults_become(command, monkeypatch):
    command("ladder", "add", "cup", "a", "bot:idle", "--max-ticks", 120, "--set", "fog=false")
    maps = config.DEFAULT_MAPS["varied"]
    monkeypatch.setitem(config.DEFAULT_MAPS, "varied", ("generated-7",))
    assert command("ladder", "add", "cup", "b", "bot:idle", "--max-ticks", 120).status == 0
    for change, fixed in (("--max-ticks", "max_ticks=120"), ("--move-timeout", "move_timeout=1.0")):
        run = command("ladder", "add", "cup", "c", "bot:idle", change, 400)
        assert run.status == 2 and f"was made with {fixed}, and that is fixed" in run.err
    shown = command("ladder", "show", "cup", "--json").json
    assert (len(shown["players"]), shown["rules"]["fog"], tuple(shown["rules"]["maps"])) == (2, False, maps)
    assert shown["rules"]["cash"] == 5000, "a default is stored too"


def test_the_table_shows_the_newest_version_and_a_retired_entrant_keeps_its_games(command):
    ladder = ladder_of("bot:idle", "bot:blitz", "bot:pest")
    before = players(ladder.run(6, workers=1))
    assert ladder.add(" idle ", "bot:steady").number == 2
    assert command("ladder", "retire", "cup", "pest").status == 0
    shown = ladder.run(2, workers=1).to_json()
    table = {each["name"]: each for each in shown["players"]}
    assert (sorted(table), table["idle"]["version"], shown["games"]) == (["blitz", "idle"], 2, 8)
    assert [each["games"] for each in table["idle"]["versions"]] == [2, before["idle"]["games"]]
    assert shown["retired"][0]["versions"][0]["games"] == before["pest"]["games"]
    assert {name for *names, _ in logged(ladder)[6:] for name in names} == {"idle v2", "blitz v1"}
    assert (ladder.add("pest", "bot:pest").number, len(ladder.show().board)) == (2, 3)
    assert "did you mean 'blitz'" in command("ladder", "retire", "cup", "blits").err


def test_adds_at_the_same_time_all_count():
    with ThreadPoolExecutor(4) as threads:
        added = threads.map(lambda name: Ladder("cup").add(name, "bot:idle", **TINY), "aaab")
    assert sorted(each.label for each in added) == ["a v1", "a v2", "a v3", "b v1"]
    assert len(Ladder("cup").folder.read().versions) == 4


def test_a_seasons_later_snapshots_become_versions_and_a_named_snapshot_stays():
    shutil.copytree(SAMPLES / "season-2", "season")
    Path("season/players/main-001.safetensors").rename("later")
    ladder = ladder_of("season", "season@last", "season@main-000")
    Path("later").rename("season/players/main-001.safetensors")
    table = players(ladder.run(2, workers=1))
    assert {name: each["version"] for name, each in table.items()} == {
        "season": 2,
        "season@last": 2,
        "season@main-000": 1,
    }
    copy = Path("cup", ladder.folder.read().newest["season"].file)
    assert copy.read_bytes() == Path("season/players/main-001.safetensors").read_bytes()
    shutil.rmtree("season")
    assert players(ladder.run(2, workers=1))["season"]["version"] == 2


def test_a_ladder_of_format_1_opens_whole_and_plays_on():
    ladder = Ladder(shutil.copytree(SAMPLES / "ladder-1", "cup"))
    shown = ladder.show().to_json()
    table = {each["name"]: each for each in shown["players"]}
    assert (shown["games"], [each["name"] for each in shown["retired"]]) == (12, ["gone"])
    assert {name: each["version"] for name, each in table.items()} == {"net": 1, "wall": 2, "coder": 1}
    assert table["coder"]["first_forfeit"]["cause"] == "ValueError: from its data"
    assert ladder.run(2, workers=1).board.games == 14


def test_a_newer_or_damaged_ladder_is_refused_with_the_cause(command):
    record = ladder_of("bot:idle").folder.record_path
    record.write_text(record.read_text().replace("120", "121"))
    assert "was edited" in command("ladder", "show", "cup").err
    record.write_text(json.dumps(seal("ladder", 2, {})))
    assert "upgrade openra-league" in command("ladder", "run", "cup").err
    assert (command("ladder", "run", "other").status, Path("other").exists()) == (2, False)
