"""Naming users' maps, which needs no OpenRA."""

import pytest
from own_maps import as_archive, as_folder

from openra_league.bridge.errors import InputError
from openra_league.bridge.openra import map_files
from openra_league.bridge.openra.install import Install
from openra_league.bridge.openra.map_files import canonical_map, kept_copy, read_map
from openra_league.envs.config import EnvConfig
from openra_league.league.recipes.recipe import Recipe


def files(title="My Arena", tiles=b"tiles"):
    return {"map.yaml": f"MapFormat: 12\n\nTitle: {title}\n".encode(), "map.bin": tiles}


@pytest.fixture(autouse=True)
def install(tmp_path, monkeypatch):
    found = Install(tmp_path, tmp_path, tmp_path / "game")
    as_archive(map_files.stock_folder(found) / "ore_lord.oramap", files("Lord of the Ore"))
    monkeypatch.setattr(map_files, "find_install", lambda: found)
    monkeypatch.setattr(map_files, "openra_cache", lambda: tmp_path)
    monkeypatch.setenv("OPENRA_SUPPORT_DIR", str(tmp_path / "user"))
    monkeypatch.chdir(tmp_path)
    return found


def test_a_map_is_named_for_its_content_whatever_its_file_is_called(tmp_path):
    backwards = dict(reversed(files().items()))
    paths = [
        as_archive(tmp_path / "One Name.oramap", files()),
        as_archive(tmp_path / "singles.ORAMAP", backwards),
        as_folder(tmp_path / "folder", files() | {".DS_Store": b"x"}),
    ]
    spellings = [*paths, "One Name.oramap", "folder", "folder/", "./folder/map.yaml"]
    (name,) = set(EnvConfig(maps=spellings).maps)
    assert name.startswith("my-arena@") and EnvConfig(maps=name).maps == (name,)


def test_an_edited_map_is_another_map_and_the_old_one_is_kept(tmp_path, install):
    before = EnvConfig(maps=as_archive(tmp_path / "a.oramap", files()))
    after = EnvConfig(maps=as_archive(tmp_path / "a.oramap", files(tiles=b"other tiles")))
    assert before.digest() != after.digest()
    assert read_map(kept_copy(before.maps[0], install)).files == files()


def test_a_stored_recipe_keeps_its_maps_once_their_files_are_gone(tmp_path):
    name = read_map(path := as_archive(tmp_path / "a.oramap", files())).name
    own = {"maps": ["a.oramap"]}
    stored = Recipe.parse({"env": own, "evaluation": own, "learners": {"main": {}}}).model_dump(mode="json")
    path.unlink()
    recipe = Recipe.parse(stored)
    assert recipe.training_env().maps == recipe.evaluation_env().maps == (name,)


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("\ufeffTitle: Two Rivers\r", "two-rivers"),
        ("Title: Map \\#2 # a comment", "map-2"),
        ("Title: ../Überfall <b>", "überfall-b"),
        ("Title: Generated 7", "map-generated-7"),
        ("Author: nobody", "map"),
    ],
)
def test_any_title_gives_a_name_that_is_safe_and_stays_as_it_is(tmp_path, line, name):
    found = canonical_map(str(as_archive(tmp_path / "a.oramap", files() | {"map.yaml": f"{line}\n"})))
    assert found.partition("@")[0] == name and canonical_map(found) == found


def test_maps_in_the_users_folder_are_found_by_title_and_stock_maps_come_first(tmp_path, install):
    folder = tmp_path / "user/maps/ra/release-20250330"
    own = read_map(as_archive(folder / "download.oramap", files()))
    as_archive(folder / "copy.oramap", files("Ore Lord"))
    (folder / "notes.txt").write_text("no map")
    assert read_map(kept_copy(own.name, install)).files == own.files
    assert EnvConfig(maps=["my arena", "download"]).maps == (own.name, own.name)
    assert EnvConfig(maps=["Ore Lord", "ore_lord.oramap", "Lord of the Ore"]).maps == ("ore-lord",) * 3
    as_folder(folder / "second", files(tiles=b"other tiles"))
    with pytest.raises(InputError, match=r"2 maps are called .*download\.oramap.*second"):
        canonical_map("My Arena")


def test_what_is_no_map_is_refused_with_the_reason(tmp_path, monkeypatch, install):
    whole = as_archive(tmp_path / "whole.oramap", files())
    (tmp_path / "cut.oramap").write_bytes(whole.read_bytes()[:-30])
    as_archive(tmp_path / "nested.oramap", {f"arena/{name}": data for name, data in files().items()})
    as_folder(tmp_path / "half", {"map.yaml": b""})
    for text, reason in {
        "cut.oramap": "damaged",
        "nested.oramap": "no map.yaml at its top level",
        "half": "no map.bin",
        "maps/gone.oramap": "No such file",
    }.items():
        with pytest.raises(InputError, match=reason):
            EnvConfig.parse({"maps": text})
    with pytest.raises(InputError, match="not on this machine"):
        kept_copy("my-arena@0123456789ab", install)
    monkeypatch.setattr(map_files, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="the limit for a map"):
        read_map(whole)
