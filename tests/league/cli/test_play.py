"""`play`, against itself and against a stand-in for a person's OpenRA. All of it is on loopback."""

import json
import re
import select
import signal
import socket
import struct
import sys
import threading
import time
from pathlib import Path

import protocol
import pytest
from fake_launch import eventually
from lobby import Agent, Person
from own_maps import as_archive, edited, scripted
from stand_in import watch, write_content

from openra_league.evaluation.results.tables import read_results

pytestmark = pytest.mark.openra
HOST = ("--port", 0)
UKRAINE = ("--faction", "Ukraine")


def test_the_agent_beats_a_person_in_sync_and_the_result_and_replay_are_kept(running, user, workplace):
    agent = running(Agent("bot:blitz", *HOST, "--map", "Ore Lord", "--results", "people.csv", *UKRAINE))
    person = running(Person(user, agent.port()))
    lobby = person.finds_agent("Ready")
    assert [(each["name"], each["admin"]) for each in lobby["clients"]] == [
        ("(bot) blitz", False),
        ("Ann", True),
    ]
    person.does("faction 1 france", "spawn 0 2", "option startingcash 10000", "option startingcash 5000")
    person.hears("5000")
    person.starts()
    over, (status, result) = person.sees("over"), agent.result()
    assert (over["in_sync"], over["state"]) == (True, "Lost")
    assert (status, result["outcome"], result["in_sync"], result["ticks"]) == (
        0,
        "win",
        True,
        over["defeat"] - 1,
    )

    (seen,) = watch(user, result["replay"])
    assert (seen["in_sync"], seen["defeat"], seen["browser"]["map"]) == (True, over["defeat"], "Ore Lord")
    assert seen["browser"]["players"][0] == {"name": "(bot) blitz", "state": "Won", "faction": "ukraine"}
    assert seen["players"][0]["spawn"] == 2 and {"powr", "barr", "tent"} <= set(seen["actors"])
    scores = read_results(workplace / "people.csv")
    assert (scores.names, scores.engine) == (("bot:blitz", "Ann"), "openra")


def test_two_agents_finish_a_game_behind_a_password_on_a_map_of_the_users(running, workplace):
    arena = as_archive(workplace / "arena.oramap", edited("Rare Arena", stock="ore-lord.oramap"))
    host = running(Agent("bot:idle", *HOST, "--map", arena, "--password", "sesame"))
    address = f"127.0.0.1:{host.port()}"
    for password, message in (("", "needs a password"), ("open", "is wrong")):
        refused = running(Agent("bot:blitz", "--join", address, "--password", password))
        assert refused.result() == (2, None) and message in refused.said

    stranger = running(Agent("bot:blitz", "--join", address, "--password", "sesame"))
    host.says("<.bot. blitz> Not ready: the map is not installed here")
    stranger.process.send_signal(signal.SIGINT)
    assert stranger.result() == (1, None)

    guest = running(Agent("bot:raider", "--join", address, "--password", "sesame", "--map", arena))
    (status, won), (_, lost) = guest.result(), host.result()
    assert (status, won["outcome"], lost["outcome"], won["map"]) == (0, "win", "loss", "Rare Arena")
    assert won["in_sync"] and lost["in_sync"] and won["ticks"] == lost["ticks"]


def test_the_agent_says_what_it_cannot_play_keeps_time_pauses_and_takes_a_surrender(running, user):
    agent = running(Agent("bot:steady", *HOST, speedup=1))
    person = running(Person(user, agent.port(), hurry=False))
    person.hears("I am a bot")
    person.does("map Doubles")
    person.hears("it is for 4 players, not two")
    person.does("map Sidestep", "team 0 1", "team 1 1")
    person.hears("same team")
    person.does("team 1 0", "chat " + json.dumps("\x1b[2J[red]\nerror: {name}"))
    agent.says(r"^<Ann> \\x1b\[2J\[red\]\\nerror: \{name\}$")
    began = time.monotonic()
    person.starts()

    person.sees("tick", lambda event: event["tick"] > 100)
    assert time.monotonic() - began > 3.5  # 100 ticks are 4 seconds; a busy machine can only add to that
    person.does("pause")
    agent.says("paused by Ann")
    person.does("resume", "surrender")
    status, result = agent.result()
    assert (status, result["outcome"], result["map"]) == (0, "win", "Sidestep")
    assert person.sees("over")["in_sync"]
    assert watch(user, result["replay"])[0]["in_sync"]


def test_the_next_guest_is_admin_after_one_has_left_and_may_watch_a_stock_bot_play(running, user):
    agent = running(Agent("bot:blitz", *HOST, "--map", "ore-lord"))
    first = running(Person(user, port := agent.port()))
    first.finds_agent("Ready")
    first.does("quit")
    agent.says("Ann has left")
    second = running(Person(user, port))
    me = second.finds_agent("Ready")["me"]
    second.does("spectate", f"slot_bot Multi1 {me} turtle", f"handicap {me + 1} 90", "state Ready")
    status, result = agent.result()
    assert (status, result["opponent"], result["handicaps"]) == (0, "openra:turtle", [0, 90])
    assert second.sees("over")["defeat"] == result["ticks"] + 1 and result["in_sync"]


def test_a_game_under_other_rules_is_not_rated_and_both_sides_are_told_why(running, user, workplace):
    agent = running(Agent("bot:idle", *HOST, "--results", "people.csv", "--faction", "allies"))
    person = running(Person(user, agent.port()))
    person.finds_agent("Ready")
    person.does("map Sidestep", "option gamespeed fastest", "handicap 1 10", "option fog False")
    person.hears("Fog of War")
    person.starts()
    told = person.hears("counts for no rating")["text"]
    person.sees("tick")
    person.does("surrender")
    status, result = agent.result()
    assert (status, result["outcome"]) == (0, "win") and result["country"] in ("england", "france", "germany")
    assert result["departures"] == [
        "Fog of War is Disabled, not Enabled",
        "Game Speed is Fastest, not Normal",
        "Ann has a handicap of 10%",
    ]
    assert all(each in told and each in agent.said for each in result["departures"])
    assert "not rated" in agent.said and not (workplace / "people.csv").exists()


def test_the_agent_is_not_ready_if_the_map_gives_it_another_faction(running, workplace):
    def locked(text):
        return text.replace("Faction: Random", "Faction: russia\n\t\tLockFaction: True")

    arena = as_archive(workplace / "arena.oramap", edited(change=locked))
    agent = running(Agent("bot:idle", *HOST, "--map", arena, "--faction", "allies"))
    agent.says("Not ready: my slot does not have the faction")


def test_a_script_plays_in_sync_and_its_error_fails_the_game(running, user, tmp_path):
    script = """
    WorldLoaded = function()
        UserInterface.SetMissionText("Hold on")
        Trigger.AfterDelay(50, function()
            local player = Player.GetPlayer("Multi0")
            Actor.Create("e1", true, { Owner = player, Location = Map.RandomCell() })
        end)
        Trigger.AfterDelay(300, function() Missing() end)
    end
    """
    arena = as_archive(user / "maps/ra/release-20250330/scripted.oramap", scripted(script))
    try:
        agent = running(Agent("bot:idle", *HOST, "--map", arena))
        person = running(Person(user, agent.port()))
        person.starts()
        status, result = agent.result()
    finally:
        arena.unlink()
    assert (status, result["outcome"], result["in_sync"]) == (1, "failed", True)
    assert re.match("the map's script failed at tick .*'Missing'", result["error"]) and result["ticks"] > 250
    assert result["departures"] == ["the map has rules of its own"]


def test_a_person_who_leaves_loses_and_is_rated(running, user, workplace):
    agent = running(Agent("bot:idle", *HOST, "--results", "people.csv"))
    person = running(Person(user, agent.port()))
    person.starts()
    person.sees("tick", lambda event: event["tick"] > 200)
    person.process.kill()
    status, result = agent.result()
    assert (status, result["outcome"], result["forfeit"], result["departures"]) == (0, "win", True, [])
    assert (workplace / "people.csv").read_text().splitlines()[1:] == ["bot:idle,Ann,1,openra"]
    assert [str(path) for path in workplace.glob("*.orarep")] == [result["replay"]]


@pytest.mark.skipif(sys.platform == "win32", reason="freezes a process")
def test_a_person_who_freezes_as_the_game_begins_is_dropped_and_does_not_lose(running, user):
    agent = running(Agent("bot:idle", *HOST, speedup=1))
    person = running(Person(user, agent.port(), hurry=False))
    person.starts()
    person.sees("tick")
    person.process.send_signal(signal.SIGSTOP)
    status, result = agent.result()
    assert (status, result["outcome"]) == (1, "failed")
    assert re.search(r"Ann will be dropped in \d+ seconds", agent.said) and "opponent left" in agent.said


def test_other_build_ups_lose_sync_and_both_sides_say_so(running, tmp_path):
    agent = running(Agent("bot:blitz", *HOST))
    person = running(Person(write_content(tmp_path / "other", edition=1), agent.port()))
    person.starts()
    status, result = agent.result()
    assert (status, result["outcome"], result["in_sync"]) == (1, "failed", False)
    assert "lost sync" in agent.said and not person.sees("over")["in_sync"]


@pytest.mark.parametrize("killed", [False, True], ids=["ctrl-c", "kill"])
def test_a_host_that_is_stopped_loses_and_nothing_that_is_left_holds_the_password(
    running, user, workplace, killed
):
    password = "sesame-4711"
    (scratch := workplace / "scratch").mkdir()
    environment = {"OPENRA_LEAGUE_PASSWORD": f"{password}\r\n", "TMPDIR": str(scratch)}
    host = running(Agent("bot:idle", *HOST, environment=environment))
    guest = running(Agent("bot:idle", "--join", f"127.0.0.1:{host.port()}", environment=environment))
    host.says("game has started")
    # OpenRA writes a replay as the game goes on, so its size shows that the opening seconds are over.
    assert eventually(
        lambda: sum(path.stat().st_size > 30_000 for path in scratch.rglob("*.orarep")) == 2, 120
    )
    host.process.kill() if killed else host.process.send_signal(signal.SIGINT)
    (_, stopped), (status, won) = host.result(), guest.result()
    assert (status, won["outcome"], won["forfeit"]) == (0, "win", True)

    files = [path for path in workplace.rglob("*") if path.is_file()]
    assert sum(path.suffix == ".orarep" for path in files) == 2
    assert not [path for path in files if password.encode() in path.read_bytes()]
    assert password not in f"{host.said}{guest.said}{stopped}{won}"
    if not killed:
        assert stopped["outcome"] == "failed" and "I am leaving" in guest.said
        assert [seen["in_sync"] for seen in watch(user, stopped["replay"], won["replay"])] == [True, True]


def test_a_port_in_use_and_a_port_with_no_server_are_refused(command, user):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        run = command("play", "bot:idle", "--port", port)
        assert run.status == 2 and f"127.0.0.1:{port}: the port is in use" in run.err
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        run = command("play", "bot:idle", "--join", f"127.0.0.1:{silent.getsockname()[1]}")
        assert run.status == 2 and "cannot connect" in run.err


def test_a_server_of_another_version_and_one_of_another_protocol_are_refused(command, user):
    greeting = struct.pack("<ii", protocol.HANDSHAKE, 1)
    request = protocol.request(Mod="ra", Version="release-20231010")
    refusal = protocol.order("ServerError", "notification-incompatible-version")

    def serve(listener, answers):
        with listener.accept()[0] as client:
            client.sendall(answers[0])
            client.recv(65536)
            for answer in answers[1:]:
                client.sendall(answer)

    for answers, message in (
        ([greeting + protocol.from_server(request), protocol.from_server(refusal)], "incompatible version"),
        ([b"SSH-2.0-mock\r\n"], "is not a server of this OpenRA"),
    ):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=serve, args=(listener, answers), daemon=True).start()
            run = command("play", "bot:idle", "--join", f"127.0.0.1:{listener.getsockname()[1]}")
        assert run.status == 2 and message in run.err


def sockets_of(pid):
    """The protocol and local address of each socket of a process's children."""
    children = [
        child
        for task in Path(f"/proc/{pid}/task").iterdir()
        for child in (task / "children").read_text().split()
    ]
    links = {str(path.readlink()) for child in children for path in Path(f"/proc/{child}/fd").iterdir()}
    return {
        (kind, row[1].partition(":")[0])
        for kind in ("tcp", "tcp6", "udp", "udp6")
        if Path(f"/proc/net/{kind}").exists()
        for row in map(str.split, Path(f"/proc/net/{kind}").read_text().splitlines()[1:])
        if f"socket:[{row[9]}]" in links
    }


@pytest.mark.skipif(sys.platform != "linux", reason="looks sockets up in /proc")
def test_the_host_is_on_loopback_alone_and_looks_up_no_profile_and_no_map(running):
    # Whatever it asked of the web would arrive at this proxy, which passes nothing on.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        web = dict.fromkeys(("http_proxy", "https_proxy"), address) | {"no_proxy": "", "NO_PROXY": ""}
        agent = running(Agent("bot:idle", *HOST, environment=web))
        with socket.create_connection(("127.0.0.1", agent.port())) as guest:
            logged_in = {"Fingerprint": "0123abcd", "AuthSignature": "c2lnbmVk"}
            version = {"Mod": "ra", "Version": "release-20250330", "OrdersProtocol": protocol.ORDERS}
            guest.sendall(protocol.from_client(protocol.response("Bea", **version, **logged_in)))
            agent.says("Bea has joined")
            guest.sendall(protocol.from_client(protocol.order("Command", "map " + "0" * 40)))
            heard = b""
            while b"notification-unknown-map" not in heard:
                heard += guest.recv(65536)
            assert sockets_of(agent.process.pid) == {("tcp", "0100007F")}
        assert not select.select([proxy], [], [], 0)[0]


def test_without_content_play_says_so(command):
    run = command("play", "bot:idle", *HOST)
    assert run.status == 2 and "original game's content is not in" in run.err
