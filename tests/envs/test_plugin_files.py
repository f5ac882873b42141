import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from openra_league.bridge.errors import InputError
from openra_league.envs import plugins

BOT = """
import json, pickle, pathlib, utils
import lib.deep
from utils import NAME

class Bot:
    def __init__(self):
        self.saved = pickle.loads(b"cutils\\nwho\\n.")

    def act(self):
        import late
        return [utils.NAME, NAME, lib.deep.NAME, late.NAME, self.saved(), json.loads('"json"')]
"""


@pytest.fixture(autouse=True)
def own_modules(workplace):
    known = set(sys.modules)
    yield
    # All are found before any is removed, since a namespace package's repr looks up its parent.
    for name in [name for name in set(sys.modules) - known if str(workplace) in repr(sys.modules[name])]:
        del sys.modules[name]


def entrant(folder, name, file="bot.py"):
    Path(folder, "lib").mkdir(parents=True)
    files = {file: BOT, "utils.py": f"NAME = {name!r}\ndef who(): return NAME", "json.py": "1 / 0"}
    for each, text in (files | dict.fromkeys(("late.py", "lib/deep.py"), "from utils import NAME")).items():
        Path(folder, each).write_text(text)


def test_each_entrant_finds_its_own_files_however_its_path_is_written(workplace):
    places = ["carol/bot.py", "./all/dave/bot.py", f"{workplace}/eve/bot.py", "v1.2/my-bot.v2.py"]
    places += ["random/bot.py", f"../{workplace.name}/a b/bot.py"]
    for place in places:
        entrant(Path(place).parent, place, Path(place).name)
    bots = [plugins.make(f"py:{place}:Bot", "act") for place in places]
    assert [bot.act() for bot in bots] == [[*[place] * 5, "json"] for place in places]
    assert not {"utils", "late", "lib"} & sys.modules.keys()
    assert pickle.loads(pickle.dumps(type(bots[2]))) is type(bots[2])


def test_a_file_in_a_package_is_still_that_packages_module():
    Path("pack").mkdir()
    files = {
        "__init__": "",
        "numpy": "1 / 0",
        "part": "X = 3",
        "bot": "import numpy\nfrom .part import X\nY = []",
    }
    for name, text in files.items():
        Path(f"pack/{name}.py").write_text(text)
    assert plugins.load("py:pack/bot.py:Y") is plugins.load("py:pack.bot:Y")
    assert plugins.load("py:pack/bot:X") == 3


def test_a_file_is_meant_even_if_a_standard_module_has_its_name():
    Path("string.py").write_text("digits = 'mine'")
    assert plugins.load("py:string.py:digits") == "mine"


def test_naming_a_file_in_a_checkpoint_does_not_run_it(workplace):
    Path("theirs").mkdir()
    Path("theirs/net.py").write_text("open('ran', 'w').close(); Net = 1")
    with pytest.raises(plugins.MissingCodeError, match="--trust"):
        plugins.load_for("a checkpoint", f"py:{workplace}/theirs/net.py:Net")
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("text", "cause", "broken"),
    [
        (None, "there is no file x/bot.py", False),
        ("bot = 1", "did you mean 'bot'", False),
        ("raise SystemExit(0)", "SystemExit: 0", True),
        ("import absent", "No module named 'absent'", True),
        ("class Bot:\n  act = print\n  def __init__(self): raise SystemExit", "cannot make", True),
    ],
)
def test_broken_code_is_told_from_a_wrong_name(text, cause, broken):
    Path("x").mkdir()
    if text:
        Path("x/bot.py").write_text(text)
    with pytest.raises(InputError, match=cause) as caught:
        plugins.make("py:x/bot.py:Bot", "act")
    assert isinstance(caught.value, plugins.BrokenCodeError) == broken


def test_the_files_that_an_entrant_has_imported_travel_with_it_to_a_worker(workplace):
    pytest.importorskip("ray")
    from openra_league.league.compute.launchers.cluster import RayLauncher

    entrant("far", "far")
    Path("far/bot.py").write_text("import utils\nclass Bot:\n    def act(self): return utils.who()")
    bot = plugins.make(f"py:{workplace}/far/bot.py:Bot", "act")
    code = "import pickle, sys; print(pickle.load(sys.stdin.buffer).act())"
    shown = subprocess.check_output(
        [sys.executable, "-c", code], input=RayLauncher.pack(bot, [type(bot).__module__])
    )
    assert shown.strip() == b"far"
