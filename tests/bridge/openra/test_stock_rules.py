"""Taking a map's own rules out of it, which needs no OpenRA."""

from pathlib import Path

import pytest

from openra_league.bridge.openra.map_files import MapFile
from openra_league.bridge.openra.mini_yaml import Node, parse
from openra_league.bridge.openra.stock_rules import strip

STOCK = {"mpspawn": [], "mine": [], "e1": [], "^tree": [Node("Building")]}
MAP = """Title: The Very Long Title Of A Ladder Map, Season \\#9  # a comment
Players:
\tPlayerReference@Multi0:
\t\tName: Multi0
\t\tPlayable: True
Actors:
\tA: MINE
\t\tOwner: Neutral
\t\tLocation: 1,2
\tB: e1
\t\tOwner: Multi0
\tC: cliff
\t\tLocation: 10,20
\tD: shrub
\t\tLocation: 30, 40
\tE: puddle
\t\tLocation: 50,50

Rules: scenery.yaml, missing.yaml
\tShrub:
\t\tInherits@tree: ^Tree
\t\tInherits@itself: Shrub
Weapons: guns.yaml
Sequences:
"""
SCENERY = """CLIFF:
\tInherits: ^Tree
\tBuilding:
\t\tFootprint: x_= _xX
\t\tDimensions: 3,2
PUDDLE:
\tInherits: ^Tree
\t-Building:
"""


def stripped(saved=str):
    texts = {"map.yaml": MAP, "scenery.yaml": SCENERY, "guns.yaml": "Gun:", "own.lua": ""}
    files = {name: saved(text).encode() for name, text in texts.items()} | {"map.bin": b"tiles"}
    return strip(MapFile(Path("ladder.oramap"), files), STOCK)


def test_only_the_terrain_is_kept_and_trees_block_what_the_scenery_blocked():
    copy, _ = stripped()
    root = parse(copy.files["map.yaml"])
    actors = [(each.value, each.child("Location").value) for each in root.child("Actors").children]
    assert actors == [("MINE", "1,2"), *(("t08", cell) for cell in ("10,20", "11,21", "12,21", "30,40"))]
    assert [each.key for each in root.children] == ["Title", "Players", "Actors"]
    assert copy.files.keys() == {"map.yaml", "map.bin"} and copy.files["map.bin"] == b"tiles"
    assert copy.name.startswith("the-very-long-title-of-a-stock-rules@")


def test_what_is_left_out_is_named():
    assert stripped()[1].split("; ") == [
        "its own rules, weapons",
        "the players' starting forces (1)",
        "3 actors that the game lacks ('cliff', 'shrub', 'puddle'), with trees wherever they blocked the way",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\t", "    "),
        lambda text: text.replace("\n", " \n\n# A comment: here\n"),
    ],
)
def test_the_copy_is_the_same_however_the_map_was_saved(saved):
    assert stripped(saved) == stripped()
