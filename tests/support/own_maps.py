"""Maps as a user would bring them, made from the install's own."""

import zipfile

from openra_league.bridge.openra.install import find_install
from openra_league.bridge.openra.map_files import read_map, stock_folder


def edited(title="My Arena", change=lambda text: text, stock="singles.oramap", **more):
    """The files of a stock map with another title, and with `change` made to its map.yaml."""
    original = read_map(stock_folder(find_install()) / stock)
    text = original.files["map.yaml"].decode().replace(f"Title: {original.title}", f"Title: {title}")
    return original.files | {"map.yaml": change(text).encode()} | more


def scripted(script, rules="", title="My Arena", stock="singles.oramap"):
    """The files of a stock map with a Lua script, which may use OpenRA's own scripts, and more rules."""
    section = f"\nRules:\n\tWorld:\n\t\tLuaScript:\n\t\t\tScripts: utils.lua, campaign.lua, own.lua\n{rules}"
    return edited(title, lambda text: text + section, stock, **{"own.lua": script.encode()})


def as_archive(path, files):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def as_folder(path, files):
    path.mkdir(parents=True)
    for name, data in files.items():
        (path / name).write_bytes(data)
    return path
