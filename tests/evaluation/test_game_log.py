import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
from simulated import Dice, decide, skilled

from openra_league.agents.player import Player
from openra_league.bridge.engine import Game
from openra_league.bridge.errors import InputError
from openra_league.envs.faults import Fault
from openra_league.envs.results import Outcome
from openra_league.envs.spec import find_spec
from openra_league.evaluation.analysis import Analysis
from openra_league.evaluation.game_log import FORMAT, GameLog
from openra_league.evaluation.logged import Logged
from openra_league.evaluation.matches.pairs import pair

SAMPLES = Path(__file__).parents[1] / "samples"


def pairings(seed=0):
    return pair(Game("generated-0", seed), skilled("a", 100), skilled("'); DROP TABLE games;--"))


def add(log, seed=0, purpose="evaluation", engine="sim", outcome=None):
    dice = Dice(engine=engine)
    games = [decide(pairing, engine, outcome) for pairing in pairings(seed)]
    return log.add(games, purpose, dice.config, dice.fingerprint())


@pytest.fixture
def log(tmp_path):
    with GameLog(tmp_path / "games.sqlite", write=True) as opened:
        yield opened


def test_a_game_cannot_be_logged_twice(log):
    assert [add(log), add(log), add(log, seed=1)] == [2, 0, 2]
    assert log.missing([*pairings(1), *pairings(2)]) == list(pairings(2))


def test_each_game_records_the_commander_of_each_seat_and_a_stock_bot_has_none(log):
    dice, game = Dice(engine="openra"), Game("generated-0", 0)
    blitz, others = Player.bot("blitz"), (Player.bot("balanced"), Player.stock("normal"))
    games = [decide(each, "openra") for other in others for each in pair(game, blitz, other)]
    log.add(games, "evaluation", dice.config, dice.fingerprint())
    v0, v1 = find_spec("v0").label, find_spec("v1").label
    rows = log._query(
        "SELECT versions FROM games JOIN conditions ON conditions.id = conditions ORDER BY games.id"
    )
    assert [json.loads(row)["commander"] for (row,) in rows] == [[v1, v0], [v0, v1], [v1, None], [None, v1]]
    assert log.scores().specs == {"bot:blitz": "v1", "bot:balanced": "v0"}


def test_training_games_and_failed_games_are_never_rated(log):
    add(log, purpose="training")
    add(log, seed=1, outcome=Outcome.FAILED)
    add(log, seed=2, outcome=Outcome.TIMEOUT)
    add(log, seed=3)
    assert (log.count("training"), log.count("evaluation")) == (2, 6)
    assert sorted(log.scores().score) == [0, 0.5, 0.5, 1]


def test_engines_are_kept_apart(log):
    add(log)
    add(log, engine="openra", outcome=Outcome.DRAW)
    assert log.scores("openra").score.tolist() == [0.5, 0.5]
    with pytest.raises(InputError, match="never rated together"):
        log.scores()


def test_a_transaction_keeps_games_and_state_together_or_not_at_all(log):
    with log.transaction():
        add(log)
        log.set_state("round", "1")
    with pytest.raises(KeyboardInterrupt), log.transaction():
        add(log, seed=1)
        log.set_state("round", "2")
        raise KeyboardInterrupt
    with GameLog(log.path) as reader:
        assert (reader.count("evaluation"), reader.state("round")) == (2, "1")


@pytest.mark.parametrize(
    ("change", "cause"),
    [(f"PRAGMA user_version = {FORMAT + 1}", "upgrade"), ("PRAGMA application_id = 0", "not a game log")],
)
def test_a_newer_or_foreign_database_is_refused(log, change, cause):
    with closing(sqlite3.connect(log.path)) as database:
        database.execute(change)
    with pytest.raises(InputError, match=cause):
        GameLog(log.path, write=True)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"text" * 999, lambda data: b""]
)
def test_a_damaged_log_is_refused(log, damage):
    add(log)
    log.path.write_bytes(damage(log.path.read_bytes()))
    with pytest.raises(InputError, match="damaged"):
        GameLog(log.path)


def test_a_log_of_format_1_still_opens(tmp_path):
    sample = shutil.copy(SAMPLES / "games-1.sqlite", tmp_path)
    with GameLog(Path(sample), write=True) as log:
        scores = log.scores()
        assert (scores.engine, scores.names, scores.score.tolist()) == (
            "sim",
            ("bot:rush", "bot:idle"),
            [1, 0],
        )
        assert add(log) == 2 and len(log.scores()) == 4


def test_a_log_of_format_1_tells_the_specs_by_its_keys_and_one_of_format_2_by_its_versions(tmp_path):
    for name in ("season-2/games.sqlite", "games-2.sqlite"):
        with GameLog(Path(shutil.copy(SAMPLES / name, tmp_path))) as log:
            specs = dict(log.scores().specs)
        assert specs.pop("bot:balanced") == "v0" and "v1" in specs.values()


def test_a_game_comes_back_from_the_log_with_its_course_and_forfeits(log):
    dice, fault = Dice(), Fault("overran", "it took 2 s", "a long traceback")
    games = [decide(pairing) for seed in range(3) for pairing in pairings(seed)]
    games[1] = replace(games[1], result=replace(games[1].result, course=b"\1\0", forfeits=(None, fault)))
    games[2] = decide(games[2].pairing, outcome=Outcome.FAILED)
    log.add(games, "evaluation", dice.config, dice.fingerprint())
    add(log, seed=9, purpose="training")
    expected = [Logged.of(game.result, game.pairing.names) for game in games if not game.result.error]
    expected[1] = expected[1]._replace(forfeits=(None, Fault("overran", "it took 2 s")))
    assert log.games("sim") == expected
    assert log.games_of("a", "sim", most=3) == expected[:1:-1]
    assert log.games_of("a", "openra") == log.games_of("nobody", "sim") == []


@pytest.mark.parametrize("version", [1, 2])
def test_an_older_log_is_read_untouched_and_is_upgraded_when_games_are_added(tmp_path, version):
    path = Path(shutil.copy(SAMPLES / f"games-{version}.sqlite", tmp_path))
    with GameLog(path, write=True) as log:
        before = log.games("sim")
        assert before and not any(game.course for game in before)
        assert path.read_bytes() == (SAMPLES / path.name).read_bytes()
        add(log)
    with GameLog(path) as log:
        assert log.games("sim")[:-2] == before and log._query("PRAGMA user_version") == [(FORMAT,)]


def test_a_log_of_format_3_still_tells_openings_and_kinds_of_loss(tmp_path):
    with GameLog(Path(shutil.copy(SAMPLES / "games-3.sqlite", tmp_path))) as log:
        found = Analysis("bot:tycoon", log.games_of("bot:tycoon", "sim"))
    assert list(found.breakdowns["opening"]) == ["double refinery, with few units"]
    assert list(found.breakdowns["opponent_opening"]) == ["double barracks, with infantry"]
    assert found.loss_kinds == {"early attack": 2}
