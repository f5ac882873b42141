"""The user's OpenRA folder on each platform, as the game's `Platform.cs` chooses it."""

from types import SimpleNamespace

import pytest

from openra_league.bridge.openra import user_folder as module
from openra_league.bridge.openra.install import Install

FLATPAK = "flatpak/app/net.openra.OpenRA/current/active/files/lib/openra"
SANDBOX = ".var/app/net.openra.OpenRA"


@pytest.mark.parametrize(
    ("platform", "engine", "xdg", "existing", "expected"),
    [
        ("linux", "game", "", [], ".config/openra"),
        ("linux", "game", "xdg", [".config/openra"], "xdg/openra"),
        ("linux", "game", "", [".openra"], ".openra"),
        ("linux", "game", "", [".openra", ".config/openra"], ".config/openra"),
        ("linux", "game", "", [".config/openra", "game/Support"], "game/Support"),
        ("linux", FLATPAK, "xdg", ["xdg/openra"], f"{SANDBOX}/config/openra"),
        ("linux", FLATPAK, "", [".config/openra", f"{SANDBOX}/.openra"], f"{SANDBOX}/.openra"),
        ("freebsd14", "game", "", [], ".config/openra"),
        ("darwin", "game", "xdg", ["xdg/OpenRA", "Documents/OpenRA"], "Library/Application Support/OpenRA"),
        ("win32", "game", "xdg", [], "Roaming/OpenRA"),
        ("win32", "game", "", ["Documents/OpenRA"], "Documents/OpenRA"),
    ],
)
def test_the_user_folder_is_the_games_own(tmp_path, monkeypatch, platform, engine, xdg, existing, expected):
    monkeypatch.delenv("OPENRA_SUPPORT_DIR")
    monkeypatch.setenv("XDG_CONFIG_HOME", xdg and str(tmp_path / xdg))
    monkeypatch.setattr(module.Path, "home", lambda: tmp_path)
    monkeypatch.setattr(module, "sys", SimpleNamespace(platform=platform))
    # Windows is asked for these two folders.
    monkeypatch.setattr(module, "user_config_path", lambda name, **_: tmp_path / "Roaming" / name)
    monkeypatch.setattr(module, "user_documents_path", lambda: tmp_path / "Documents")
    for folder in existing:
        (tmp_path / folder).mkdir(parents=True)
    assert module.user_folder(Install(*[tmp_path / engine] * 3)) == tmp_path / expected
