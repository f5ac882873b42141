"""Finding OpenRA and the SDK, on folders arranged as their packages arrange them."""

import json
import os
import shutil

import pytest

from openra_league.bridge.errors import InputError
from openra_league.bridge.openra import dotnet
from openra_league.bridge.openra.install import ASSEMBLIES, RELEASE, find_install, locate, remember
from openra_league.league.cli.main import main

posix = pytest.mark.skipif(os.name != "posix", reason="the stand-in AppImage is a shell script")
LAYOUTS = {
    "windows": (".", "."),
    "appimage": ("usr/lib/openra", "usr/lib/openra"),
    "macos-intel": ("Contents/MacOS/x86_64", "Contents/Resources"),
    "macos-arm": ("Contents/MacOS/arm64", "Contents/Resources"),
    "flatpak": ("files/lib/openra", "files/lib/openra"),
    "source": ("bin", "."),
}


@pytest.fixture(autouse=True)
def bare_machine(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENRA_LEAGUE_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("OPENRA_DIR", raising=False)
    monkeypatch.setattr(dotnet, "_roots", lambda: [tmp_path / "dotnet"])


def arrange(root, binaries=".", engine=".", version=RELEASE):
    (root / binaries).mkdir(parents=True, exist_ok=True)
    for name in ASSEMBLIES:
        (root / binaries / name).touch()
    (root / engine / "mods/ra").mkdir(parents=True)
    manifest = f"\ufeffMetadata:\r\n\tTitle: x\r\n\tVersion: {version}\r\n"
    (root / engine / "mods/ra/mod.yaml").write_bytes(manifest.encode())
    return root


def add_sdk(root, version):
    (root / "sdk" / version / "Roslyn/bincore").mkdir(parents=True)
    (root / "sdk" / version / "Roslyn/bincore/csc.dll").touch()
    (root / f"packs/Microsoft.NETCore.App.Ref/{version}/ref/net{version.split('.')[0]}.0").mkdir(parents=True)


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as stop:
        main(["engine", *map(str, arguments)])
    return stop.value.code or 0, *capsys.readouterr()


@pytest.mark.parametrize(("binaries", "engine"), LAYOUTS.values(), ids=LAYOUTS)
def test_every_layout_is_found_from_its_root_and_from_its_binaries(tmp_path, binaries, engine):
    root = arrange(tmp_path / "Open RA", binaries, engine)
    for named in (root, root / binaries):
        install = locate(named)
        assert (install.binaries, install.engine) == (root / binaries, root / engine)


@posix
def test_an_appimage_is_unpacked_once_into_the_cache_and_left_as_it_was(tmp_path):
    contents = arrange(tmp_path / "contents", *LAYOUTS["appimage"])
    image = tmp_path / "downloads" / "OpenRA-Red-Alert-x86_64.AppImage"
    image.parent.mkdir()
    image.write_text(f'#!/bin/sh\n[ "$1" = --appimage-extract ] && cp -r "{contents}" squashfs-root\n')
    install = locate(image)
    shutil.rmtree(contents)
    assert locate(image) == install
    assert install.binaries.is_relative_to(tmp_path / "cache")
    assert list(image.parent.iterdir()) == [image]
    assert not os.access(image, os.X_OK)


@pytest.mark.parametrize(
    ("name", "message"), [("cut-short.AppImage", "download it again"), ("setup.exe", "not an AppImage")]
)
def test_a_file_that_is_no_working_appimage_is_refused(tmp_path, name, message):
    (tmp_path / name).write_bytes(b"\x7fELF")
    with pytest.raises(InputError, match=message):
        locate(tmp_path / name)


@pytest.mark.parametrize(
    ("prepare", "message"),
    [
        (lambda root: None, "does not exist"),
        (lambda root: root.mkdir(), "not an OpenRA install"),
        (lambda root: shutil.rmtree(arrange(root) / "mods/ra"), "Red Alert package"),
        (lambda root: (arrange(root) / ASSEMBLIES[1]).unlink(), f"lacks {ASSEMBLIES[1]}"),
        (lambda root: arrange(root, version="release-20231010"), f"not supported; get OpenRA {RELEASE}"),
        (lambda root: arrange(root, version="{DEV_VERSION}"), "make version"),
        (arrange, "no .NET SDK was found; install SDK 8"),
    ],
)
def test_setup_says_what_is_wrong_and_remembers_nothing(tmp_path, capsys, prepare, message):
    prepare(tmp_path / "openra")
    status, _, error = run(capsys, "setup", tmp_path / "openra")
    assert status == 2
    assert message in error
    with pytest.raises(InputError, match="engine setup PATH"):
        find_install()


def test_openra_dir_goes_before_the_remembered_install(tmp_path, monkeypatch):
    remember(locate(arrange(tmp_path / "remembered")))
    assert find_install().root.name == "remembered"
    monkeypatch.setenv("OPENRA_DIR", str(arrange(tmp_path / "named")))
    assert find_install().root.name == "named"
    monkeypatch.setenv("OPENRA_DIR", str(tmp_path / "gone"))
    with pytest.raises(InputError, match=r"OPENRA_DIR: .* does not exist"):
        find_install()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"version": 1, "path": "/no/such/openra"}', "no longer at"),
        ('{"version": 2, "path": "."}', "newer openra-league"),
        ('{"vers', "damaged"),
    ],
)
def test_a_remembered_install_that_cannot_be_used_says_why(tmp_path, text, message):
    (tmp_path / "cache/openra").mkdir(parents=True)
    (tmp_path / "cache/openra/install.json").write_text(text)
    with pytest.raises(InputError, match=message):
        find_install()


def test_the_newest_sdk_is_used_and_an_old_one_is_named(tmp_path):
    add_sdk(tmp_path / "dotnet", "6.0.428")
    with pytest.raises(InputError, match=r"6\.0\.428 is too old"):
        dotnet.find_sdk()
    for version in ("8.0.408", "10.0.100"):
        add_sdk(tmp_path / "dotnet", version)
    assert dotnet.find_sdk().version == "10.0.100"


def test_status_lists_all_that_is_missing_and_then_what_it_found(tmp_path, capsys):
    missing = json.loads(run(capsys, "status", "--json")[1])
    assert (missing["ready"], len(missing["problems"])) == (False, 2)
    remember(locate(arrange(tmp_path / "openra")))
    add_sdk(tmp_path / "dotnet", "8.0.408")
    found = json.loads(run(capsys, "status", "--json")[1])
    assert (found["ready"], found["version"], found["sdk"], found["host"]) == (True, RELEASE, "8.0.408", None)
    assert "compiled on first use" in run(capsys, "status")[1]
