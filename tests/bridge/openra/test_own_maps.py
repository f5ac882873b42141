"""Users' maps, as OpenRA reads them."""

from contextlib import closing

import numpy as np
import pytest
from own_maps import as_archive, as_folder, edited

from openra_league.bridge.engine import Game, Rules
from openra_league.bridge.errors import InputError
from openra_league.bridge.openra.catalog import load_map
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.units import Kind

pytestmark = pytest.mark.openra
SHORT = ("bot:rush", "bot:idle", "--games", 2, "--max-ticks", 800, "--workers", 1, "--json")


@pytest.mark.parametrize("engine", ["sim", "openra"])
def test_a_map_saved_on_windows_plays_under_its_content(command, workplace, engine):
    def moved(text):
        return "\ufeff" + text.replace("Location: 12,16", "Location: 13,17").replace("\n", "\r\n")

    as_folder(workplace / "Mine ü", edited(change=moved))
    run = command("match", *SHORT, "--engine", engine, "--map", "Mine ü")
    (name,) = {game["map"] for game in run.json["results"]}
    assert run.status == 0 and name.startswith("my-arena@")
    assert load_map(name).spawns[0] == tuple(np.add(load_map("singles").spawns[0], 1))


def test_a_maps_own_rules_hold_on_openra_and_the_simulator_says_why_not(command, tmp_path):
    rules = {"rules.yaml": b"MCV:\n\tValued:\n\t\tCost: 1234\n"}
    path = as_archive(
        tmp_path / "a.oramap", edited(change=lambda text: text + "\nRules: rules.yaml\n", **rules)
    )
    with closing(OpenRAEngine(Rules(), 1)) as engine:
        engine.start(0, Game(str(path), 0))
        assert engine.frames[0, 0]["own"][0][["kind", "value"]].tolist() == (Kind.MCV, 1234)
    run = command("match", *SHORT, "--map", path)
    assert run.status == 2 and "has rules of its own" in run.err and "openra engine" in run.err


def test_a_tint_is_no_rule_for_the_simulator(tmp_path):
    path = as_archive(tmp_path / "a.oramap", edited(stock="desert-rats"))
    assert np.array_equal(load_map(str(path)).terrain, load_map("desert-rats").terrain)


THIRD = "Players:\n\tPlayerReference@Multi2:\n\t\tName: Multi2\n\t\tPlayable: True\n"


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Players:\n", THIRD, "is for 3 players"),
        ("Name: Multi0\n", "Name: Multi0\n\t\tAllies: Multi1\n", "are allies"),
        ("Actor118: mpspawn", "Actor118: t01", "needs two spawn points, and has 1"),
        ("Actor188: tc05", "Actor188: dragon", "dragon"),
        ("RequiresMod: ra", "RequiresMod: d2k", "not for Red Alert"),
        ("MapSize: 112,54", "MapSize: 112,55", "cannot load it"),
        ("Actors:\n", "Rules:\n\tMCV:\n\t\tTeleports:\n\nActors:\n", "rules do not load.*Teleports"),
    ],
)
def test_a_map_that_cannot_be_played_is_refused_with_the_reason(tmp_path, old, new, reason):
    path = as_archive(tmp_path / "a.oramap", edited(change=lambda text: text.replace(old, new)))
    with pytest.raises(InputError, match=f"my-arena@.* cannot be played: .*{reason}"):
        load_map(str(path))
