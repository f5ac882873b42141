import re
import subprocess
import sys
from pathlib import Path

import pytest
from seasons_on_paper import checkpoint

from openra_league.envs.spec import find_spec
from openra_league.evaluation.replays import read_page

SHORT = ("--max-ticks", 800, "--map", "generated-0", "--workers", 1)
MAIN = "from openra_league.league.cli.main import main; main()"
TABLE = "player_a,player_b,result\n[bold]Zoë[/x],\x1b[31mred,1\n"
POLICIES = """
print("loading")

class Chatty:
    def act(self, batch):
        print("thinking")
        return [0] * len(batch)

class Interrupting:
    starts = 0

    def act(self, batch):
        self.starts += not batch.feature("tick").any()
        if self.starts > 1:
            raise KeyboardInterrupt
        return [0] * len(batch)
"""


def test_match_json_has_the_public_keys_and_nothing_else_is_printed(command):
    Path("mine.py").write_text(POLICIES)
    run = command("match", "py:mine:Chatty", "bot:blitz", "--games", 3, "--json", *SHORT)
    keys = ("engine", "games", "wins", "losses", "draws", "timeouts", "failed", "score")
    assert (run.status, [run.json[key] for key in keys]) == (0, ["sim", 4, 0, 0, 0, 4, 0, 0.5])
    assert run.json["interval"][0] < 0.5 < run.json["interval"][1]
    assert [game["seat"] for game in run.json["results"]] == [0, 1, 0, 1]
    assert run.json["results"][0].keys() >= {"seed", "map", "factions", "outcome", "ticks", "digest"}
    assert "thinking" in run.err and "4 are played" in run.err


def test_a_match_records_each_sides_own_commander_and_names_specs_only_if_they_differ(command):
    v0, v1 = find_spec("v0"), find_spec("v1")
    mixed = ("match", "bot:blitz", "bot:balanced", "--games", 2, *SHORT)
    found = command(*mixed, "--json").json
    assert found["specs"] == {"a": "v1", "b": "v0"}
    assert found["versions"]["commander"] == {"a": v1.label, "b": v0.label}
    assert found["versions"]["spaces"] == {"a": v1.spaces, "b": v0.spaces}
    assert command(*mixed).out.startswith("bot:blitz (v1) against bot:balanced (v0): 2 games")
    alike = command("match", "bot:blitz", "bot:steady", "--games", 2, *SHORT).out
    assert alike.startswith("bot:blitz against bot:steady: 2 games")


@pytest.mark.parametrize(("other", "spec"), [("bot:balanced", "v0"), ("bot:steady", "v1")])
def test_a_ranking_has_a_column_of_specs_only_if_they_differ(command, other, spec):
    Path("t.csv").write_text("player_a,player_b,result\nbot:blitz,ann,1\n")
    rank = ("rank", "bot:blitz", other, "t.csv", "--games", 0, *SHORT)
    players = command(*rank, "--json").json["players"]
    assert {each["name"]: each["spec"] for each in players} == {"bot:blitz": "v1", other: spec, "ann": None}
    printed = command(*rank, "--csv", "o.csv").out.splitlines()[0].split()
    saved = Path("o.csv").read_text(encoding="utf-8").splitlines()[0]
    assert ("spec" in printed) == saved.endswith(",spec") == (spec == "v0")


def test_latency_is_a_rule_of_its_own(command):
    bots = ("bot:blitz", "bot:idle", "--json", *SHORT)
    assert command("match", *bots, "--games", 2, "--latency", 7).json["config"]["latency"] == 7
    command("rank", *bots, "--games", 2, "--latency", 7)
    kept = [command("rank", *bots, "--games", 0, *more).json["games"] for more in ((), ("--latency", 7))]
    assert kept == [0, 2]


def test_match_saves_a_replay_of_each_game(command):
    run = command("match", "bot:blitz", "bot:idle", "--games", 2, "--replays", "new/pages", *SHORT)
    pages = [read_page(path).facts for path in sorted(Path("new/pages").glob("game-*"))]
    assert [page["seats"][0]["name"] for page in pages] == ["bot:blitz", "bot:idle"]
    assert "score 0.500, 95% interval" in run.out


def test_networks_sample_unless_told_to_be_greedy(command):
    checkpoint(0).save("a.safetensors")
    arguments = ("match", "a.safetensors", "bot:idle", "--games", 2, "--json", *SHORT)
    sampled, greedy = (command(*arguments, *more).json["action_mix"]["a"] for more in ((), ("--greedy",)))
    assert sampled != greedy


def test_an_interrupted_match_prints_what_was_played_and_exits_1(command):
    Path("mine.py").write_text(POLICIES)
    run = command("match", "py:mine:Interrupting", "bot:idle", "--games", 1000, "--json", *SHORT)
    assert (run.status, run.json["complete"], run.err.splitlines()[-1]) == (1, False, "interrupted")
    assert 0 < run.json["games"] == 1000 - run.json["missing"] < 1000


def test_rank_plays_then_only_reads_and_exports(command):
    bots = ("bot:blitz", "bot:idle", "bot:balanced")
    played = command("rank", *bots, "--games", 6, "--json", *SHORT).json
    read = command("rank", *bots, "--games", 0, "--json", "--csv", "out.csv", *SHORT).json
    assert (played["played"], read["played"], read["games"]) == (6, 0, 6)
    assert read["players"][0].keys() >= {"name", "mu", "sigma", "rating", "games"}
    assert len(Path("out.csv").read_text().splitlines()) == 4


def test_tables_are_ranked_by_named_columns_on_a_foreign_engine_and_whatever_their_case(command):
    Path("a.csv").write_text("p,q,pts,engine\nann,Bob,1,Unity\nann,Bob,0,godot\nBob,ann,0,unity\n")
    Path("b.csv").write_text("player_a,player_b,result\nbob,cy,1\n")
    run = command("rank", "a.csv", "b.csv", "--columns", "a=p,b=q,result=pts", "--engine", "unity", "--json")
    assert [each["name"] for each in run.json["players"]] == ["ann", "Bob", "cy"]
    assert (run.json["games"], run.json["groups"], run.json["engine"]) == (3, 1, "unity")


def test_a_tables_name_in_another_case_is_the_entrant(command):
    Path("t.csv").write_text("player_a,player_b,result\nBot:Blitz,ann,1\n")
    players = command("rank", "t.csv", "bot:blitz", "--json").json["players"]
    assert [(each["name"], each["games"]) for each in players] == [("bot:blitz", 1), ("ann", 1)]


@pytest.mark.parametrize("terminal", [False, True])
def test_names_are_printed_as_text(command, monkeypatch, terminal):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    Path("t.csv").write_text(TABLE, encoding="utf-8")
    out = command("rank", "t.csv").out
    assert "[bold]Zoë[/x]" in out and r"\x1b[31mred" in out and "\x1b[31m" not in out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("match bot:blitz bot:nobody", "unknown bot"),
        ("match bot:blitz openra:rush", "--engine openra"),
        ("match bot:blitz bot:idle --engine simm", "did you mean 'sim'"),
        ("match bot:blitz bot:idle --handicap 7", "multiple of 5"),
        ("match bot:blitz bot:idle --goal econmy", "did you mean 'economy'"),
        ("match bot:blitz bot:idle --faction sovjet", "did you mean 'soviet'"),
        ("match bot:blitz bot:idle --games 0", "games"),
        ("match bot:blitz bot:idle --elo1 20", "--sprt"),
        ("match bot:blitz bot:idle --replays t.csv", "needs a folder"),
        ("match bot:blitz bot:idle --set fgo=false", "did you mean 'fog'"),
        ("match bot:blitz bot:idle --set cash=-1", "cash"),
        ("match bot:blitz bot:idle --set max_ticks=80 --max-ticks 90", "given twice"),
        ("match bot:blitz bot:idle --move-timeout nan", "above 0"),
        ("rank bot:blitz bot:idle --move-timeout 1 --ray 127.0.0.1:1", "this machine only"),
        ("rank bot:blitz bot:idle --round-robin 2 --games 4", "neither --games"),
        ("rank bot:blitz bot:idle --round-robin 99999999999", "10,000,000"),
        ("rank bot:blitz bot:idle --columns a=x,b=y,result=z", "no target is one"),
        ("rank bot:blitz t.csv --engine unity", "unity"),
        ("rank gone.csv", "gone.csv"),
        ("rank .", "holds no .safetensors"),
        ("rank t.csv --csv t.csv", "both name t.csv"),
        ("rank t.csv --csv gone/out.csv", "folder that exists"),
        ("report .", "not a season"),
    ],
)
def test_bad_input_exits_2_with_the_cause(command, arguments, cause):
    Path("t.csv").write_text(TABLE, encoding="utf-8")
    run = command(*arguments.split())
    assert (run.status, run.out) == (2, "")
    assert cause in run.err


@pytest.mark.parametrize(
    "name",
    [
        *("", "season", "match", "play", "rank", "report", "exploit", "ablate", "export"),
        *("engine", "engine setup", "engine status", "engine maps"),
    ],
)
def test_help_names_values_in_words_and_shows_no_python_type_and_nothing_of_v0(command, name):
    run = command(*name.split(), "--help")
    assert run.status == 0 and "Usage" in run.out
    assert not re.findall(r"<[a-z][^>]*>|[{}]|\.{4}|INTEGER|FLOAT|v0|bot:(?:rush|balanced)", run.out)


def test_help_imports_nothing_heavy():
    report = "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
    words = subprocess.check_output([sys.executable, "-c", report + MAIN, "--help"], text=True).split()
    assert {"season", "match", "rank", "report", "engine"} <= set(words)
    assert not {"numpy", "torch", "numba", "pydantic"} & set(words)


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "t.csv").write_text(TABLE, encoding="utf-8")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", MAIN, "rank", tmp_path / "t.csv"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 1)
