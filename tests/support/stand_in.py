"""A stand-in for a person's OpenRA, and made-up content for it."""

import hashlib
import json
import os
import re
import struct
import subprocess
import zlib
from functools import cache
from pathlib import Path

import pytest
from filelock import FileLock

from openra_league.bridge.openra.dotnet import find_sdk
from openra_league.bridge.openra.install import content_hash, find_install, openra_cache

SOURCES = sorted(Path(__file__).with_name("stock_client").glob("*.cs"))


@cache
def _built():
    """The folder of the compiled client, with the list of the pictures that it needs."""
    sdk, install = find_sdk(), find_install()
    key = hashlib.sha256(b"".join(map(Path.read_bytes, SOURCES)) + content_hash(install).encode())
    folder = openra_cache() / f"stand-in-{key.hexdigest()[:16]}-net{sdk.major}"
    with FileLock(f"{folder}.lock"):
        if not (folder / "needs.json").is_file():
            (folder / "empty").mkdir(parents=True, exist_ok=True)
            libraries = [*sdk.references.glob("*.dll"), *map(install.binaries.joinpath, _LIBRARIES)]
            options = ["-nologo", "-optimize", "-warnaserror", "-nowarn:1701,1702", "-out:client.dll"]
            references = [f"-reference:{path}" for path in libraries]
            subprocess.run([*sdk.compiler, *options, *references, *SOURCES], cwd=folder, check=True)
            framework = {"name": "Microsoft.NETCore.App", "version": f"{sdk.major}.0.0"}
            runtime = {"runtimeOptions": {"framework": framework, "configProperties": _NO_ICU}}
            (folder / "client.runtimeconfig.json").write_text(json.dumps(runtime))
            needs = subprocess.check_output(_command(folder, folder / "empty", "needs"))
            (folder / "needs.json").write_bytes(needs)
    return folder


_LIBRARIES = ("OpenRA.Game.dll", "Eluant.dll")
_NO_ICU = {"System.Globalization.Invariant": True, "System.Globalization.PredefinedCulturesOnly": False}


def _command(built, user, *arguments):
    install = find_install()
    words = find_sdk().compiler[0], built / "client.dll", install.binaries, install.engine, user, *arguments
    return list(map(str, words))


def client_command(user, *arguments):
    return _command(_built(), user, *arguments)


def watch(user, *replays):
    """What the client, with that OpenRA folder, makes of each replay."""
    lines = subprocess.check_output(client_command(user, "replay", *replays), timeout=300 * len(replays))
    return [json.loads(line) for line in lines.splitlines()]


def build_up_frames(name, edition=0):
    return 6 + (zlib.crc32(name.encode()) + 5 * edition) % 27


def write_content(user, edition=0, without=None):
    """All that OpenRA wants in `Content`, in its formats. Each edition has build-ups of other lengths."""
    ra = find_install().engine / "mods/ra"
    shipped = {path.name for path in (ra / "bits").rglob("*")}

    def named(pattern, *sources):
        texts = (path.read_text() for source in sources for path in ra.glob(source))
        return {name for text in texts for name in re.findall(pattern, text, re.MULTILINE)} - shipped

    files = {name: _shp(256) for name in named(r"Images: (\S+)", "tilesets/*")}
    files |= dict.fromkeys(named(r"Filename: (\S+\.pal)", "rules/palettes.yaml"), bytes(768))
    files |= {f"hole{number:04}.lut": bytes(3 * 64 * 64) for number in range(48)}
    for name, need in json.loads((_built() / "needs.json").read_text()).items():
        whole = build_up_frames(name, edition) if "make" in name else 60
        files[name] = _shp(max(need["frames"], whole * need["whole"]))
    files |= {name: _shp(256) for name in named(r"^\t(\S+\.shp):", "cursors.yaml")}
    files.pop(without, None)
    for name in named(r"^\t+content\|(\S+\.(?:mix|aud))", "mod.yaml"):
        path = user / "Content/ra/v2" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_mix(files if name == "conquer.mix" else {}) if name.endswith(".mix") else b"")
    return user


def _shp(frames):
    """Westwood's sprite format. Each frame is 2 × 2 pixels of one colour."""
    pixels, start = b"\x84\1\1\1\1\x80", 14 + 8 * (frames + 2)
    offsets = [struct.pack("<II", 0x80 << 24 | start + len(pixels) * each, 0) for each in range(frames)]
    end = struct.pack("<I12x", start + len(pixels) * frames)
    return struct.pack("<H4xHH4x", frames, 2, 2) + b"".join(offsets) + end + pixels * frames


def _mix(files):
    """Westwood's archive, which knows its files by a hash, with the list of their names that XCC adds."""
    names = b"".join(name.encode() + b"\0" for name in files)
    files = files | {"local mix database.dat": struct.pack("<48xI", len(files)) + names}
    index, offset = b"", 0
    for name, data in files.items():
        key = 0
        for (word,) in struct.iter_unpack("<I", name.upper().encode() + bytes(-len(name) % 4)):
            key = ((key << 1 | key >> 31) + word) % 2**32
        index += struct.pack("<III", key, offset, len(data))
        offset += len(data)
    return struct.pack("<HI", len(files), offset) + index + b"".join(files.values())


@pytest.fixture(scope="session")
def installed_content(tmp_path_factory):
    return write_content(tmp_path_factory.mktemp("Open RA ü"))


@pytest.fixture
def user(installed_content, monkeypatch):
    """An OpenRA folder with content, which the host and the stand-in both use."""
    monkeypatch.setitem(os.environ, "OPENRA_SUPPORT_DIR", str(installed_content))
    return installed_content
