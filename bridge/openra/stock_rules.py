"""A map's terrain under the game's own rules: a copy of the map, without what its author added to them."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from ..maps import is_generated
from .catalog import read_catalog
from .install import Install, find_install
from .map_files import MapFile, has_stock_rules, map_path, read_map
from .mini_yaml import Node, parse, write

_SECTIONS = {
    "Rules": "rules",
    "Weapons": "weapons",
    "Sequences": "animations",
    "ModelSequences": "animations",
    "Voices": "sounds",
    "Music": "sounds",
    "Notifications": "sounds",
    "FluentMessages": "texts",
    "Translations": "texts",
}
"""The parts of map.yaml that change the game, and what users are told that they hold."""
_TREE = "t08"
"""A stock tree that blocks one cell, which is the cell of its Location."""
_NAMED = 5
Definitions = Mapping[str, list[Node]]
"""Each actor's traits, by its name in lower case."""


def with_stock_rules(name: str) -> str:
    """The name of that copy, for a map's canonical name. What it leaves out is logged as a warning."""
    if is_generated(name) or has_stock_rules(name):
        return name
    install = find_install()
    shipped = read_catalog(install).maps
    if name in shipped and not shipped[name].custom:
        return name
    copy, left_out = strip(read_map(map_path(name, install, shipped)), _stock_definitions(install))
    _tell(
        f"{name} plays as {copy.name}, " + (f"without {left_out}." if left_out else "with nothing left out.")
    )
    return copy.keep()


@cache
def _tell(message: str) -> None:
    """Say it once, however often a config is checked."""
    logging.getLogger(__name__).warning(message)


def strip(original: MapFile, stock: Definitions) -> tuple[MapFile, str]:
    """The copy, and what it leaves out, in words. Trees stand in for the scenery that the game lacks."""
    root = parse(original.files["map.yaml"])
    rules, actors = root.child("Rules"), root.child("Actors")
    files = [parse(original.files.get(file.strip(), b"")) for file in rules.value.split(",")]
    own = _definitions([*files, rules])
    known = {name: stock.get(name, []) + own.get(name, []) for name in {*stock, *own}}
    players = [each for each in root.child("Players").children if _is_playable(each)]
    seats = {each.child("Name").value for each in players}

    kept, strangers, forces = list[Node](), Counter[str](), 0
    for actor in actors.children:
        if actor.value.lower() not in stock:
            strangers[actor.value] += 1
            kept += _trees_for(actor, known)
        elif actor.child("Owner").value in seats and actor.value.lower() != "mpspawn":
            forces += 1
        else:
            kept.append(actor)
    actors.children = kept

    changes = [each.key for each in root.children if each.key in _SECTIONS and (each.value or each.children)]
    parts = [f"its own {', '.join(dict.fromkeys(map(_SECTIONS.__getitem__, changes)))}"] * bool(changes)
    parts += [f"the players' starting forces ({forces})"] * bool(forces)
    if strangers:
        kinds = [repr(kind) for kind, _ in strangers.most_common(_NAMED)] + ["…"] * (len(strangers) > _NAMED)
        parts.append(
            f"{strangers.total()} actors that the game lacks ({', '.join(kinds)}), "
            "with trees wherever they blocked the way"
        )
    root.children = [each for each in root.children if each.key not in _SECTIONS]
    # The title is cut short enough for the map's name to end in these words.
    root.child("Title").value = (root.child("Title").value[:24].strip() or "Map") + " (stock rules)"
    files_kept = {name: data for name, data in original.files.items() if name in ("map.bin", "map.png")}
    return MapFile(original.path, {"map.yaml": write(root)} | files_kept), "; ".join(parts)


def _is_playable(player: Node) -> bool:
    return player.child("Playable").value.lower() == "true"


def _definitions(files: Iterable[Node]) -> Definitions:
    traits = defaultdict[str, list[Node]](list)
    for file in files:
        for actor in file.children:
            traits[actor.key.lower()] += actor.children
    return dict(traits)


@cache
def _stock_definitions(install: Install) -> Definitions:
    mod = install.engine / "mods" / "ra"
    files = parse((mod / "mod.yaml").read_bytes()).child("Rules").children
    return _definitions(parse((mod / file.key.removeprefix("ra|")).read_bytes()) for file in files)


def _traits(name: str, known: Definitions, heirs: tuple[str, ...] = ()) -> Iterator[Node]:
    """An actor's traits with the inherited ones, in the order in which they override each other."""
    for trait in known.get(name, []) if name not in heirs else []:
        if trait.key.partition("@")[0] == "Inherits":
            yield from _traits(trait.value.lower(), known, (*heirs, name))
        else:
            yield trait


def _trees_for(actor: Node, known: Definitions) -> Iterator[Node]:
    """A tree for each cell that an actor's footprint blocks."""
    building: dict[str, str] = {}
    for trait in _traits(actor.value.lower(), known):
        if trait.key == "Building":
            building = {"Footprint": "x"} | building | {each.key: each.value for each in trait.children}
        elif trait.key == "-Building":
            building = {}
    corner = re.fullmatch(r"(-?\d+) *, *(-?\d+)", actor.child("Location").value)
    width = re.match(r"[1-9]\d*", building.get("Dimensions", "1"))
    for index, cell in enumerate("".join(building.get("Footprint", "").split())):
        if corner and width and cell in "xX":
            row, column = divmod(index, int(width[0]))
            location = Node("Location", f"{int(corner[1]) + column},{int(corner[2]) + row}")
            yield Node(f"{actor.key}-{index}", _TREE, [Node("Owner", "Neutral"), location])
