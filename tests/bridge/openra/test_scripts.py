"""Maps with Lua scripts, on the real game."""

import re
import shutil
from contextlib import closing

import numpy as np
import pytest
from own_maps import as_archive, scripted
from table import Table

from openra_league.bridge.engine import Game, Rules
from openra_league.bridge.errors import InputError
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.openra.install import find_install

pytestmark = pytest.mark.openra
ACTIVE = np.ones(1, bool)


@pytest.fixture(scope="module")
def engine():
    with closing(OpenRAEngine(Rules(), 1)) as engine:
        yield engine


def table_for(engine, folder, script, rules=""):
    table = Table(engine, str(as_archive(folder / "a.oramap", scripted(script, rules))))
    table.start()
    return table


def test_a_script_that_speaks_draws_and_pays_runs_in_every_game(engine, tmp_path):
    script = """
    WorldLoaded = function()
        local player = Player.GetPlayer("Multi0")
        Media.PlayMusic()
        Media.PlaySpeechNotification(player, "ReinforcementsArrived")
        Media.DisplayMessage(UserInterface.GetFluentMessage("no-such-message"))
        Media.FloatingText("Hello", Map.CenterOfCell(player.HomeLocation))
        UserInterface.SetMissionText("Hold on", player.Color)
        Camera.Position = Map.CenterOfCell(player.HomeLocation)
        Beacon.New(player, Camera.Position)
        Radar.Ping(player, Camera.Position, player.Color)
        InitObjectives(player)
        print("loaded")
        Lighting.Ambient = 0.25
        Trigger.AfterDelay(50, function() player.Cash = player.Cash + 400 * Lighting.Ambient end)
    end
    """
    table = table_for(engine, tmp_path, script, "\t\tTintPostProcessEffect:\n")
    for _ in range(2):
        table.step(2)
        assert table.frames["cash"].tolist() == [5100, 5000]
        table.start()


def test_a_script_can_name_the_winner(engine, tmp_path):
    script = """
    Trigger.AfterDelay(50, function()
        local player = Player.GetPlayer("Multi1")
        player.MarkCompletedObjective(player.AddPrimaryObjective("Wait"))
    end)
    """
    table = table_for(engine, tmp_path, script, "\tPlayer:\n\t\t-ConquestVictoryConditions:\n")
    table.step(2)
    assert table.frames[["won", "lost"]].tolist() == [(False, True), (True, False)]
    assert table.frames[0]["tick"] < 60


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("Tick = function() if DateTime.GameTime > 60 then Missing() end end", "global 'Missing'"),
        ("Trigger.AfterDelay(60, function() Actor.Create('dragon', true, {}) end)", "dragon"),
        ("Trigger.AfterDelay(60, function() FatalError('stop') end)", "it called FatalError"),
    ],
)
def test_a_scripts_error_fails_the_game_at_once_and_the_next_game_plays(engine, tmp_path, script, cause):
    table_for(engine, tmp_path, script).step()
    (said,) = engine.step(ACTIVE).values()
    assert re.fullmatch(f"OpenRA failed: the map's script failed at tick (59|60): .*{cause}.*", said)
    engine.start(0, Game("singles", 0))
    assert engine.step(ACTIVE) == {}


def test_an_error_as_some_games_load_fails_only_those_games(command, workplace):
    script = (
        "WorldLoaded = function() if Player.GetPlayer('Multi0').Faction == 'russia' then Missing() end end"
    )
    as_archive(workplace / "a.oramap", scripted(script))
    flags = "--engine", "openra", "--map", "a.oramap", "--games", 4, "--max-ticks", 200, "--workers", 1
    games = command("match", "bot:idle", "bot:rush", *flags, "--json").json["results"]
    assert {game["outcome"] for game in games} == {"failed", "timeout"}


def test_a_script_that_does_not_load_is_refused_with_its_error(engine, tmp_path):
    with pytest.raises(InputError, match=r"cannot be played: the map's script failed at tick 0: .*<eof>"):
        table_for(engine, tmp_path, "Tick = function(")


def test_a_map_that_was_refused_for_a_missing_library_plays_once_that_is_installed(tmp_path, monkeypatch):
    real, root = find_install(), tmp_path / "openra"
    for name in ("mods/ra", "mods/common", "glsl"):
        shutil.copytree(real.engine / name, root / name)
    for library in real.binaries.glob("*.dll"):
        shutil.copy(library, root)
    (root / "lua51.dll").unlink(missing_ok=True)
    monkeypatch.setenv("OPENRA_DIR", str(root))
    path = as_archive(tmp_path / "a.oramap", scripted(f"-- {tmp_path.as_posix()}"))
    with closing(OpenRAEngine(Rules(), 1)) as engine:
        with pytest.raises(InputError, match="lua51"):
            engine.load_map(str(path))
        for library in real.binaries.glob("lua51.*"):
            shutil.copy(library, root)
        assert engine.load_map(str(path)).width > 0
