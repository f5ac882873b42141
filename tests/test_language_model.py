"""Runs the example that asks an OpenAI-compatible server, against a stand-in on loopback."""

import json
import re
import shutil
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "language_model.py"
PLAYER, KEY = "py:language_model:player", "sk-made-up-0123456789"
SHORT = ("--games", 2, "--max-ticks", 2000)


class Model(BaseHTTPRequestHandler):
    """Buys the first thing on offer, after it has answered with each of the server's `statuses`."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((self.path, self.headers["Authorization"], body["model"]))
        offer = re.search(r"^(\w+_\w+) \d", body["messages"][-1]["content"], re.MULTILINE)
        reply = {"choices": [{"message": {"content": f"{offer[1]}, wait" if offer else "wait"}}]}
        status = next(self.server.statuses, 200)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply if status == 200 else {"error": f"no use for {KEY}"}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(workplace, monkeypatch):
    shutil.copy(EXAMPLE, workplace)
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.statuses = [], iter(())
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}/v1/")
        monkeypatch.setenv("OPENAI_MODEL", "tiny")
        monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(time, "sleep", lambda seconds: None)
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_model_enters_a_match_and_a_ranking_though_its_server_is_busy_at_first(server, command):
    server.statuses = iter((429, 503))
    match = command("match", PLAYER, "bot:idle", *SHORT, "--json", "--replays", "replays")
    assert match.json["complete"] and match.json["action_mix"]["a"]["build_refinery"] > 0
    assert set(server.requests) == {("/v1/chat/completions", f"Bearer {KEY}", "tiny")}
    assert len(server.requests) < 50, "of 100 steps, most are waited out"
    written = [match.out, match.err, *(page.read_text("utf-8") for page in Path("replays").glob("game-*"))]
    assert len(written) == 4 and not any(KEY in text for text in written)
    players = command("rank", PLAYER, "bot:idle", *SHORT, "--json").json["players"]
    assert {each["name"]: each["games"] for each in players} == {PLAYER: 2, "bot:idle": 2}


@pytest.mark.parametrize(("status", "cause"), [(401, "check OPENAI_API_KEY"), (500, "no use for [key]")])
def test_a_refusal_ends_the_match_with_its_cause_and_without_the_key(server, command, status, cause):
    server.statuses = iter([status] * 100)
    match = command("match", PLAYER, "bot:idle", *SHORT, "--json")
    assert match.status == 1 and cause in match.err and KEY not in match.out + match.err
