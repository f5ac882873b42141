"""Users' maps, as OpenRA reads them."""

import re
import struct
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from own_maps import as_archive, as_folder, edited
from table import Table

from openra_league.bridge.engine import Game, Placement, Rules
from openra_league.bridge.errors import InputError
from openra_league.bridge.openra.catalog import load_map
from openra_league.bridge.openra.engine import OpenRAEngine
from openra_league.bridge.orders import Verb
from openra_league.bridge.units import Kind
from openra_league.envs.config import EnvConfig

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
    assert run.status == 2 and "has rules of its own" in run.err
    assert "openra engine" in run.err and "--stock-rules" in run.err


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


PATCH = b"""MCV:
\tValued:
\t\tCost: 1234
\tTeleports:
BOULDER:
\tInherits: TC05
"""


@pytest.mark.parametrize("engine", ["sim", "openra"])
def test_stock_rules_play_the_terrain_of_a_map_whose_patch_does_not_load(command, tmp_path, caplog, engine):
    def patched(text):
        return text.replace("Actor188: tc05", "Actor188: boulder") + "\nRules: patch.yaml\n"

    path = as_archive(tmp_path / "a.oramap", edited(f"On {engine}", patched, **{"patch.yaml": PATCH}))
    refused = command("match", *SHORT, "--engine", engine, "--map", path)
    assert refused.status == 2 and "--stock-rules" in refused.err
    run = command("match", *SHORT, "--engine", engine, "--map", path, "--stock-rules")
    (name,) = {game["map"] for game in run.json["results"]}
    assert run.status == 0 and name.startswith(f"on-{engine}-stock-rules@")
    assert len(caplog.messages) == 1 and "its own rules" in caplog.text and "'boulder'" in caplog.text
    assert np.array_equal(load_map(name).terrain, load_map("singles").terrain)
    assert EnvConfig(maps=[path, name, "singles"], stock_rules=True).maps == (name, name, "singles")


def test_exploit_and_mcp_take_the_flag_that_the_refusal_names(command, tmp_path, monkeypatch):
    path = as_archive(
        tmp_path / "a.oramap",
        edited("Studied", lambda text: text + "\nRules: patch.yaml\n", **{"patch.yaml": PATCH}),
    )
    short = ("--steps", 4000, "--games", 2, "--set", "max_ticks=800", "--workers", 1, "--json")
    study = ("exploit", "bot:idle", "--method", "scripts", "--map", path, "--out", tmp_path / "study", *short)
    refused = command(*study)
    assert refused.status == 2 and "--stock-rules" in refused.err and not (tmp_path / "study").exists()
    run = command(*study, "--stock-rules")
    assert run.status == 0 and "studied-stock-rules@" in Path(run.json["report"]).read_text()

    pytest.importorskip("mcp")
    seats = []
    monkeypatch.setattr("openra_league.league.mcp.server.serve", seats.append)
    assert command("mcp", "--map", path, "--stock-rules", "--replays", tmp_path).status == 0
    assert seats[0]._config.maps == EnvConfig(maps=path, stock_rules=True).maps


def empty_map(side):
    """Level ground, with the spawns in opposite corners."""

    def resized(text):
        head = text.partition("Actors:")[0].replace("MapSize: 112,54", f"MapSize: {side + 2},{side + 2}")
        head = re.sub("Bounds: .*", f"Bounds: 1,1,{side},{side}", head)
        spawns = (f"\tAt{at}: mpspawn\n\t\tOwner: Neutral\n\t\tLocation: {at},{at}\n" for at in (8, side - 5))
        return f"{head}Actors:\n{''.join(spawns)}"

    cells = (side + 2) ** 2
    tiles = struct.pack("<BHH", 1, side + 2, side + 2) + b"\xff\0\0" * cells + bytes(2 * cells)
    return edited(change=resized, **{"map.bin": tiles})


def test_the_far_corner_of_the_largest_map_is_seen_and_a_larger_map_is_refused(tmp_path):
    with closing(OpenRAEngine(Rules(), 1)) as engine:
        table = Table(engine, str(as_archive(tmp_path / "a.oramap", empty_map(192))))
        table.start(Placement(0, Kind.RANGER, 150, 188))
        table.order(Verb.MOVE, actor=table.one(Kind.RANGER)["id"], x=189, y=188)
        table.until(lambda: table.one(Kind.RANGER)["x"] > 189)
        assert table.frames[0]["visible"][47] >> 47 == 1 and table.frames[0]["explored"][47, 47]
        assert table.enemies()["kind"].tolist() == [Kind.MCV]
    with pytest.raises(InputError, match="193 by 193 cells, and the limit is 192"):
        load_map(str(as_archive(tmp_path / "b.oramap", empty_map(193))))
