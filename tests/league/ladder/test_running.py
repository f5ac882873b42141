import os
import pickle
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from ladders import bot, fork_server, ladder_of, logged, players, write  # noqa: F401

from openra_league.agents import scripts
from openra_league.agents.isolation import policy as isolation
from openra_league.evaluation.matches import executor
from openra_league.evaluation.ratings.scores import Scores
from openra_league.league import Ladder
from openra_league.league.ladder import bench, running
from openra_league.league.ladder import ladder as commands
from openra_league.league.ladder.schedule import next_pairs

pytestmark = pytest.mark.usefixtures("workplace", "fork_server")


def even(a, b, pairs):
    return [(a, b, 1), (b, a, 1)] * pairs


def test_every_pair_has_a_newcomer_until_it_has_20_games_even_if_it_loses_them_all():
    old = even("a", "b", 10) + even("b", "c", 10)
    pairs = next_pairs(Scores.of([*old, *[("a", "new", 1)] * 14]), ["a", "b", "c", "new"], 200, 8)
    assert len(pairs) == 3 and all("new" in each for each in pairs)
    pairs = next_pairs(Scores.of([*old, *[("a", "new", 1)] * 20]), ["a", "b", "c", "new"], 200, 8)
    assert len(pairs) == 8 and not all("new" in each for each in pairs)


def test_without_a_number_of_games_a_run_rests_once_everyone_has_1000():
    scores = [Scores.of(even("a", "b", pairs)) for pairs in (499, 500)]
    assert [len(next_pairs(each, ["a", "b"], None, 8)) for each in scores] == [2, 0]


def test_bad_entrants_forfeit_or_sit_out_and_the_rest_play_on(capfd, monkeypatch):
    monkeypatch.setattr(isolation, "WARM_UP_SECONDS", 0)
    write(
        {
            "dies.py": bot("import os; print('noise'); os._exit(3)"),
            "hangs.py": bot("import time; time.sleep(600)"),
            "typo.py": "class Bot(:",
        }
    )
    notes = []
    ladder = ladder_of("bot:idle", "champion", "dies.py", "hangs.py", notes=notes, move_timeout=0.05)
    ladder.add("typo", "py:typo.py:Bot")
    Path("cup", ladder.folder.read().newest["champion"].file).write_text("damaged")
    table = players(ladder.run(8, workers=1))
    assert len(logged(ladder)) == 8 and table.pop("champion")["games"] == table.pop("idle")["forfeits"] == 0
    assert all(each["forfeits"] == each["games"] > 0 for each in table.values())
    assert "SyntaxError" in table["typo"]["first_forfeit"]["cause"] and "noise" not in str(capfd.readouterr())
    assert [any(words in each for each in notes) for words in ("will forfeit every", "sits out")] == [
        True
    ] * 2


def test_an_entrant_gets_the_views_that_it_needs():
    needs = (
        bot("assert batch.entities.any() and batch.minimap.any()")
        + "    needs_entities = needs_minimap = True\n"
    )
    write({"bot.py": needs})
    row = players(ladder_of("bot:idle", "bot.py").run(2, workers=1))["bot.py"]
    assert (row["games"], row["first_forfeit"]) == (2, None)


def test_only_a_few_entrants_have_a_process_at_one_time(monkeypatch):
    monkeypatch.setattr(bench, "MOST_PROCESSES", 2)
    write({"bot.py": bot(top=f"import os; open('{Path.cwd()}/pids', 'a').write(f'{{os.getpid()}} ')")})
    ladder, alive = ladder_of("bot.py"), []
    for name in "bcd":
        ladder.add(name, "bot.py")

    def count(played):
        alive.append(sum(map(psutil.pid_exists, map(int, Path("pids").read_text().split()))))

    ladder.run(6, workers=1, progress=count)
    count(None)
    assert alive == [2] * 6 + [0]


def test_a_kill_loses_no_finished_game():
    ladder = ladder_of("bot:idle", "bot:blitz")
    if not (child := os.fork()):
        try:
            ladder.run(
                20, workers=1, progress=lambda played: played == 3 and os.kill(os.getpid(), signal.SIGKILL)
            )
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == -signal.SIGKILL
    assert ladder.show().board.games == 3
    assert ladder.run(20, workers=1).board.games == 23


def test_two_runs_at_once_play_different_games_and_both_count():
    ladder = ladder_of("bot:idle", "bot:blitz", "bot:pest")
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda _: Ladder("cup").run(20, workers=1), range(2)))
    games = logged(ladder)
    assert (len(games), len({seed for *_, seed in games})) == (40, 20)


def test_watch_plays_again_after_each_change_and_ends_cleanly_at_ctrl_c(command, monkeypatch):
    ladder, pages = ladder_of("bot:idle", "bot:blitz"), []

    def rest(seconds):
        pages.append(ladder.folder.page_path.read_text())
        if len(pages) == 2:
            ladder.add("late", "bot:pest")
        if len(pages) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(running, "sleep", rest)
    run = command("ladder", "run", "cup", "--watch", "--games", 4, "--workers", 1, "--json")
    assert (run.status, run.json["played"]) == (0, 8)
    assert ["4 rated games" in page for page in pages] == [True, True, False] and "late" in pages[2]


def test_a_newcomer_does_not_wait_for_the_round_to_end(monkeypatch):
    monkeypatch.setattr(executor, "SIM_SLOTS", 2)
    ladder = ladder_of("bot:idle", "bot:blitz")
    ladder.run(8, workers=1, progress=lambda played: played == 1 and ladder.add("late", "bot:pest"))
    assert ["late v1" in game for game in logged(ladder)] == [False] * 2 + [True] * 6


def test_only_games_without_a_clock_are_sent_to_a_cluster(monkeypatch):
    sent = []

    class Cluster(executor.LocalExecutor):
        def play(self, pairings):
            return super().play(
                sent.append(pickle.loads(pickle.dumps(each)).names) or each for each in pairings
            )

    compute = SimpleNamespace(workers=1, executor=Cluster)
    monkeypatch.setattr(commands, "open_compute", lambda *_: nullcontext(compute))
    write({"bot.py": bot()})
    ladder = ladder_of("bot:idle", "bot:blitz", "bot.py")
    ladder.run(6, ray="head:6379")
    games = [names for *names, _ in logged(ladder)]
    assert 0 < len(sent) < len(games) == 6 and len(sent) == sum("bot.py v1" not in each for each in games)


def test_a_player_that_a_release_changes_goes_on_as_a_new_version(monkeypatch):
    write({"wall.toml": 'spec = "v1"\n[numbers]\n'})
    ladder = ladder_of("bot:idle", "wall.toml")
    ladder.run(2, workers=1)
    monkeypatch.setattr(scripts, "BOTS_VERSION", 99)
    versions = players(ladder.run(4, workers=1))["wall.toml"]["versions"]
    assert [(each["version"], each["games"]) for each in versions] == [(2, 4), (1, 2)]
