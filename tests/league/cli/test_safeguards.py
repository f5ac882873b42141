"""Nothing is silently wrong, and nothing is lost."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from seasons_on_paper import checkpoint, write_season
from simulated import Dice, decide, skilled

from openra_league.bridge.errors import InputError
from openra_league.evaluation import GameLog, export_games
from openra_league.evaluation.matches.pairs import pair
from openra_league.league.files.version import code_version
from openra_league.league.players import load_player
from openra_league.league.studies.ranking import Ranking

SHORT = ("--games", 2, "--map", "generated-0", "--workers", 1, "--json")
MAIN = "from openra_league.league.cli.main import main; main()"
pytestmark = pytest.mark.usefixtures("workplace")


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize("rule", [{"fog": False}, {"decision_ticks": 120}, {"cash": 1}, {"max_ticks": 900}])
def test_seasons_under_different_rules_are_never_pooled(rule):
    write_season(Path("a"), pairs=1)
    write_season(Path("b"), pairs=1, seed=1, **rule)
    first, chosen = Ranking(["a", "b"]), Ranking(["a", "b"], **rule)
    games = [[each.leaderboard()[f"{name}@main-001"].games for name in "ab"] for each in (first, chosen)]
    assert games == [[8, 0], [0, 8]]
    assert f"--set {next(iter(rule))}=" in first.notes[0] and "games of b are left out" in first.notes[0]
    with pytest.raises(InputError, match="never rated with"):
        first.play(2, Dice(**rule))


def test_seasons_on_different_maps_are_pooled_and_keep_their_rules():
    write_season(Path("a"), pairs=1, fog=False, maps="generated-1")
    write_season(Path("b"), pairs=1, seed=1, fog=False, maps="generated-2")
    ranking = Ranking(["a", "b"])
    assert (ranking.leaderboard().games, ranking.config.fog, ranking.config.maps) == (40, False, ())


def test_games_under_other_rules_within_one_log_are_left_out():
    season, dice = write_season(Path("a"), pairs=1), Dice(fog=False)
    game = dice.config.draw_game(np.random.default_rng(0))
    with GameLog(season.log_path, write=True) as log:
        games = map(decide, pair(game, skilled("main-000"), skilled("main-001")))
        log.add(games, "evaluation", dice.config, dice.fingerprint())
    ranking = Ranking(["a"])
    assert (ranking.leaderboard().games, ranking.notes) == (
        2,
        ["20 games of a are left out for their rules."],
    )


@pytest.mark.parametrize("verb", ["match", "rank"])
def test_a_checkpoint_under_other_rules_than_its_trainings_is_warned_of_until_they_are_set(command, verb):
    checkpoint(0, rules={"fog": False, "cash": 20000, "randomisation": 0.1}, decision_ticks=120).save(
        "a.safetensors"
    )
    arguments = (verb, "a.safetensors", "bot:idle", "--max-ticks", 240, *SHORT)
    flags = "--set cash=20000 --set fog=false --set decision_ticks=120"
    run = command(*arguments)
    assert flags in run.err and flags in run.json["notes"][0]
    run = command(*arguments, *flags.replace("fog", "env.fog").split())
    assert (run.status, run.err, run.json["notes"]) == (0, "", [])


def test_a_seasons_recipe_gives_the_rules_that_its_snapshots_lack():
    write_season(Path("a"), pairs=1, fog=False)
    for name in ("a", "a@last", "a/players/main-000.safetensors"):
        assert load_player(name).rules["fog"] is False


def test_no_output_replaces_or_joins_a_seasons_files(command):
    season = write_season(Path("a"), pairs=1)
    Path("link.csv").symlink_to("a/games.sqlite")
    checkpoint(0).save("own.safetensors")
    named = [path for each in vars(season).values() for path in (each if type(each) is tuple else [each])]
    own = [path for path in named if isinstance(path, Path) and path != season.path]
    before = contents(".")
    for path in (*own, "link.csv", "a/players/new.csv", "a/players/../GAMES.sqlite", "own.safetensors"):
        run = command("rank", "a", "--games", 0, "--csv", path)
        assert (run.status, str(path) in run.err) == (2, True)
        with pytest.raises(InputError, match="an export"):
            export_games(load_player("bot:idle"), [load_player("bot:idle")], path)
    assert command("match", "a", "bot:idle", "--replays", "a/players").status == 2
    assert len(own) >= 9 and contents(".") == before
    assert command("rank", "a", "--games", 0, "--csv", "a/board.csv").status == 0


def test_a_truncated_snapshot_is_passed_over_with_a_note(command):
    season = write_season(Path("a"), max_ticks=80)
    os.truncate(season.players()["main-001"], 500)
    match, rank = command("match", "a", "bot:idle", "--max-ticks", 80, *SHORT), command("rank", "a", *SHORT)
    assert (match.status, match.json["a"], "main-001 is passed over" in match.err) == (0, "a@main-002", True)
    assert (rank.status, rank.json["played"], "main-001 cannot play" in rank.err) == (0, 2, True)
    assert command("match", "a@main-001", "bot:idle").status == 2
    for path in season.players().values():
        os.truncate(path, 0)
    assert "every snapshot" in command("match", "a", "bot:idle").err


def test_last_is_the_newest_sound_snapshot_of_a_main_learner():
    season = write_season(Path("a"), pairs=1)
    checkpoint(9, role="main_exploiter", steps=10**6).save(season.players_path / "x-000.safetensors")
    assert load_player("a@last").name == "a@main-002"
    os.truncate(season.players()["main-002"], 9)
    assert load_player("a@last").name == "a@main-001"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"loss", b"lost"),
        (b"loss", b"lo\xffs"),
        (b"main-001", b"main-0O1"),
        (b'"fog"', b'"fig"'),
        (b"evaluation", b"evaluatiom"),
    ],
)
def test_a_changed_letter_in_the_game_log_is_an_error_that_names_the_file(command, old, new):
    path = write_season(Path("a"), pairs=1).log_path
    head, _, tail = path.read_bytes().rpartition(old)
    path.write_bytes(head + new + tail)
    for arguments in (("rank", "a", "--games", 0), ("match", "a", "bot:idle")):
        run = command(*arguments)
        assert (run.status, f"{path} is damaged" in run.err) == (2, True)


@pytest.mark.parametrize(
    "change",
    [
        "games SET first = 99 WHERE id = 1",
        "games SET conditions = 99 WHERE id = 1",
        "games SET ticks = 'x'",
        "games SET measures = '[{'",
        "conditions SET engine = 'sin'",
        "conditions SET config = '[]'",
        "conditions SET versions = '{}' WHERE id = 1",
        "conditions SET versions = json_set(versions, '$.commander', json('[1, 2]')) WHERE id = 1",
    ],
)
def test_an_edited_cell_is_damage_too(change):
    path = write_season(Path("a"), pairs=1).log_path
    with closing(sqlite3.connect(path)) as log, log:
        log.execute(f"UPDATE {change}")
    with pytest.raises(InputError, match="is damaged"):
        GameLog(path)


def test_the_version_is_printed(command):
    run = command("--version")
    assert (run.status, run.out) == (0, f"openra-league {code_version()}\n")


def test_an_ascii_terminal_gets_words_for_symbols_in_straight_columns():
    Path("t.csv").write_text("player_a,player_b,result\nZoë,bob,1\n", encoding="utf-8")
    ascii_only = os.environ | {"PYTHONIOENCODING": "ascii"}
    out = subprocess.check_output([sys.executable, "-c", MAIN, "rank", "t.csv"], env=ascii_only, text=True)
    header, best = out.splitlines()[:2]
    assert header.split()[2:5] == ["mu", "sigma", "mu-3sigma"] and "\\u" not in out
    assert (best.split()[1], header.index("worst")) == ("Zo\\xeb", best.index("bob"))
