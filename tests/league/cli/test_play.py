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
from lobby import Agent, Person
from own_maps import as_archive, edited
from stand_in import watch, write_content

from openra_league.evaluation.results.tables import read_results

pytestmark = pytest.mark.openra
HOST = ("--port", 0)


def test_the_agent_beats_a_person_in_sync_and_the_result_and_replay_are_kept(running, user, workplace):
    agent = running(Agent("bot:rush", *HOST, "--map", "Ore Lord", "--results", "people.csv"))
    person = running(Person(user, agent.port()))
    lobby = person.finds_agent("Ready")
    assert [(each["name"], each["admin"]) for each in lobby["clients"]] == [
        ("(bot) rush", False),
        ("Ann", True),
    ]
    person.does("faction 0 ukraine", "faction 1 france", "spawn 0 2", "option startingcash 10000")
    person.hears("Starting Cash")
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
    assert seen["browser"]["players"][0] == {"name": "(bot) rush", "state": "Won", "faction": "ukraine"}
    assert seen["players"][0]["spawn"] == 2 and {"powr", "barr", "tent"} <= set(seen["actors"])
    scores = read_results(workplace / "people.csv")
    assert (scores.names, scores.engine) == (("bot:rush", "Ann"), "openra")


def test_two_agents_finish_a_game_behind_a_password_on_a_map_of_the_users(running, workplace):
    arena = as_archive(workplace / "arena.oramap", edited("Rare Arena", stock="ore-lord.oramap"))
    host = running(Agent("bot:idle", *HOST, "--map", arena, "--password", "sesame"))
    address = f"127.0.0.1:{host.port()}"
    for password, message in (("", "needs a password"), ("open", "is wrong")):
        refused = running(Agent("bot:rush", "--join", address, "--password", password))
        assert refused.result() == (2, None) and message in refused.said

    stranger = running(Agent("bot:rush", "--join", address, "--password", "sesame"))
    host.says("<.bot. rush> Not ready: the map is not installed here")
    stranger.process.send_signal(signal.SIGINT)
    assert stranger.result() == (1, None)

    guest = running(Agent("bot:raider", "--join", address, "--password", "sesame", "--map", arena))
    (status, won), (_, lost) = guest.result(), host.result()
    assert (status, won["outcome"], lost["outcome"], won["map"]) == (0, "win", "loss", "Rare Arena")
    assert won["in_sync"] and lost["in_sync"] and won["ticks"] == lost["ticks"]


def test_the_agent_says_what_it_cannot_play_keeps_time_pauses_and_takes_a_surrender(running, user):
    agent = running(Agent("bot:balanced", *HOST, speedup=1))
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
    agent = running(Agent("bot:rush", *HOST, "--map", "ore-lord"))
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


def test_a_person_who_leaves_gives_no_result_but_a_replay(running, user, workplace):
    agent = running(Agent("bot:idle", *HOST, "--results", "people.csv"))
    person = running(Person(user, agent.port()))
    person.starts()
    person.sees("tick", lambda event: event["tick"] > 200)
    person.process.kill()
    status, result = agent.result()
    assert (status, result["outcome"], result["in_sync"]) == (1, "failed", True)
    assert "opponent left" in agent.said and not (workplace / "people.csv").exists()
    assert [str(path) for path in workplace.glob("*.orarep")] == [result["replay"]]


@pytest.mark.skipif(sys.platform == "win32", reason="freezes a process")
def test_a_person_who_freezes_is_counted_down_and_dropped(running, user):
    agent = running(Agent("bot:idle", *HOST, speedup=1))
    person = running(Person(user, agent.port(), hurry=False))
    person.starts()
    person.sees("tick")
    person.process.send_signal(signal.SIGSTOP)
    status, result = agent.result()
    assert (status, result["outcome"]) == (1, "failed")
    assert re.search(r"Ann will be dropped in \d+ seconds", agent.said) and "opponent left" in agent.said


def test_other_build_ups_lose_sync_and_both_sides_say_so(running, tmp_path):
    agent = running(Agent("bot:rush", *HOST))
    person = running(Person(write_content(tmp_path / "other", edition=1), agent.port()))
    person.starts()
    status, result = agent.result()
    assert (status, result["outcome"], result["in_sync"]) == (1, "failed", False)
    assert "lost sync" in agent.said and not person.sees("over")["in_sync"]


def test_a_guest_is_told_when_the_host_is_stopped_and_both_keep_their_replays(running, user):
    host = running(Agent("bot:idle", *HOST))
    guest = running(Agent("bot:idle", "--join", f"127.0.0.1:{host.port()}"))
    host.says("game has started")
    time.sleep(1)
    host.process.send_signal(signal.SIGINT)
    results = [each.result() for each in (host, guest)]
    assert [(status, result["outcome"]) for status, result in results] == [(1, "failed")] * 2
    assert "I am leaving" in guest.said
    assert [seen["in_sync"] for seen in watch(user, *(result["replay"] for _, result in results))] == [
        True
    ] * 2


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
