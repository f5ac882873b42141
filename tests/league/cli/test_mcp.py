"""`openra-league mcp`, through the SDK's own client."""

import asyncio
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from ray_nodes import COMMAND

from openra_league.envs.config import EnvConfig
from openra_league.evaluation import Player
from openra_league.evaluation.replays import read_page
from openra_league.league.mcp.seat import ModelSeat

mcp = pytest.importorskip("mcp")

NOISY = """
import os
print("loading")
class Bot:
    spec = "v1"
    def act(self, batch):
        print("thinking")
        os.write(1, b"thinking aloud")
        return [0] * len(batch)
"""


def session(server, *calls):
    """Each call's text, with `!` before an error's."""

    async def hear(message):
        if isinstance(message, Exception):
            strays.append(message)

    async def talk():
        async with mcp.Client(server, message_handler=hear) as client:
            tools = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}
            assert {
                name: (list(each["properties"]), each.get("required")) for name, each in tools.items()
            } == {
                "new_game": (["opponent", "map", "faction", "seed"], None),
                "observe": ([], None),
                "act": (["action"], ["action"]),
            }
            results = [await client.call_tool(*call) for call in calls]
        return ["!" * result.is_error + result.content[0].text for result in results]

    strays = []
    texts = asyncio.run(talk())
    assert not strays, "only the protocol may reach standard output"
    return texts


def started(*options):
    arguments = [*COMMAND[1:], "mcp", "--replays", "replays", *options]
    return mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))


def in_process(folder, opponent=None):
    from openra_league.league.mcp.server import make_server

    opponent = opponent or Player.bot("idle")
    seat = ModelSeat("model", opponent, EnvConfig(max_ticks=2000), folder, None, print)
    return make_server(seat, ThreadPoolExecutor(1))


def act(action):
    return "act", {"action": action}


def test_games_over_standard_input_leave_replays_and_results_that_rank_reads(command):
    Path("noisy.py").write_text(NOISY)
    options = (
        "--opponent",
        "py:noisy:Bot",
        "--name",
        "tiny",
        "--results",
        "games.csv",
        "--max-ticks",
        "2000",
    )
    first, bought, drawn, _, _, second, _ = session(
        started(*options),
        ("new_game", {"map": "generated-3", "faction": "Soviet", "seed": 5}),
        act("build_power"),
        act("wait 99"),
        ("new_game", {"opponent": "bot:blitz"}),
        act("noop"),
        ("new_game", {"opponent": "bot:pest"}),
        act("noop"),
    )
    assert first.startswith("You play py:noisy:Bot on generated-3, with seed 5.") and "are Soviets" in first
    assert "1 power" not in first and "1 power" in bought
    assert "You drew at the time limit against py:noisy:Bot after 1:20" in drawn
    assert "You lost against bot:blitz" in second
    seats = [read_page(page).facts["seats"] for page in Path("replays").glob("game-*.html")]
    assert sorted(seat["outcome"] for both in seats for seat in both if seat["name"] == "tiny") == [
        "loss",
        "loss",
        "timeout",
    ]
    assert Path(re.search("The replay is (.*)", drawn)[1]).is_file()
    assert Path("games.csv").read_text("utf-8-sig").splitlines()[1:] == [
        "tiny,py:noisy:Bot,0.5,sim",
        "tiny,bot:blitz,0,sim",
        "tiny,bot:pest,0,sim",
    ]
    assert {each["name"]: each["games"] for each in command("rank", "games.csv", "--json").json["players"]}[
        "tiny"
    ] == 3


def test_wrong_calls_are_answered_with_their_cause_and_the_game_stays_as_it_was(tmp_path):
    wrong = ({"opponent": "bot:blits"}, {"opponent": " PY:os:getcwd"}, {"opponent": "openra:rush"})
    wrong += ({"map": "no/where.oramap"}, {"faction": "gdi"}, {"seed": -1})
    early, begun, illegal, unread, *refusals, after, again = session(
        in_process(tmp_path),
        act("noop"),
        ("new_game", {"seed": 1}),
        act("nuke"),
        act("make tea"),
        *(("new_game", each) for each in wrong),
        ("observe",),
        ("new_game", {"seed": 1}),
    )
    assert early.startswith("!") and "Call new_game" in early
    assert re.fullmatch("!.*nuke is not legal now; the legal actions are: noop, build_power", illegal)
    assert re.fullmatch("!.*'make tea' is not one action; the legal actions are: noop, build_power", unread)
    causes = ("'blitz'", "--opponent", "--engine openra", "where.oramap", "allies", "seed")
    assert all(text[0] == "!" and cause in text for text, cause in zip(refusals, causes, strict=True))
    assert after == begun.partition("\n")[2] and again == begun
    assert not list(tmp_path.iterdir()), "the model never acted"


def test_a_game_whose_opponent_fails_has_no_result(tmp_path):
    class Frail:
        spec = "v1"

        def act(self, batch):
            assert batch.feature("tick")[0] < 1000
            return [0]

    *_, end = session(in_process(tmp_path, Player("frail", Frail())), ("new_game",), act("wait 99"))
    assert "You have no result against frail" in end and "AssertionError" in end


def test_a_signal_ends_a_server_that_is_waiting_for_input(tmp_path):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "mcp", "--replays", tmp_path], bufsize=0, **pipes) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert b'"id":1' in server.stdout.readline()
        server.terminate()
        assert (server.wait(60), server.stdout.read(), server.stderr.read()) == (1, b"", b"interrupted\n")


def test_without_the_sdk_one_line_says_what_to_install(command, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    run = command("mcp")
    assert (run.status, run.out) == (2, "") and re.fullmatch(r"error: .*pip install mcp\n", run.err)


@pytest.mark.openra
@pytest.mark.usefixtures("workplace")
def test_a_game_on_openra_is_played_and_recorded():
    server = started("--engine", "openra", "--max-ticks", "800")
    _, bought, end = session(
        server, ("new_game", {"opponent": "openra:rush"}), act("build_power"), act("wait 99")
    )
    assert "1 power" in bought and "You drew at the time limit against openra:rush" in end
    assert [read_page(page).facts["engine"] for page in Path("replays").glob("game-*.html")] == ["openra"]
