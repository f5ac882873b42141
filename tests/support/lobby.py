"""`openra-league play` and the stand-in client as processes that a test talks to, on loopback."""

import json
import os
import re
import subprocess
import sys
import threading
from contextlib import ExitStack
from queue import Queue

import pytest
from stand_in import client_command

PATIENCE = 300
"""Seconds for any one thing to happen. A whole game is one thing."""
SPEEDUP = 40


class _Process:
    def _listen(self, stream):
        self._lines = Queue()

        def read():
            for line in stream:
                self._lines.put(line)
            self._lines.put(None)

        threading.Thread(target=read, daemon=True).start()

    def _next(self, heard):
        line = self._lines.get(timeout=PATIENCE)
        assert line is not None, f"it ended after {heard}"
        return line

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


class Agent(_Process):
    def __init__(self, *arguments, speedup=SPEEDUP, environment=()):
        main = "from openra_league.league.cli.main import main; main()"
        self.process = subprocess.Popen(
            [sys.executable, "-c", main, "play", "--json", *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            env=os.environ | {"OPENRA_LEAGUE_TEST_SPEEDUP": str(speedup)} | dict(environment),
        )
        self.said = ""
        self._listen(self.process.stderr)

    def says(self, pattern):
        """Wait for a line that it has not said before."""
        while True:
            self.said += (line := self._next(self.said))
            if found := re.search(pattern, line):
                return found

    def port(self):
        return int(self.says(r"Waiting for you at \S+:(\d+)")[1])

    def result(self):
        """Its exit status and its JSON."""
        out = self.process.stdout.read()
        while (line := self._lines.get(timeout=PATIENCE)) is not None:
            self.said += line
        assert "Traceback" not in self.said
        return self.process.wait(), json.loads(out or "null")


class Person(_Process):
    def __init__(self, user, port, password="", hurry=True):
        command = client_command(user, "join", port, password, hurry)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"
        )
        self.seen = []
        self._listen(self.process.stdout)

    def does(self, *lines):
        print(*lines, sep="\n", file=self.process.stdin, flush=True)

    def sees(self, what, condition=lambda _: True):
        while True:
            self.seen.append(event := json.loads(self._next(self.seen[-5:])))
            if event["what"] == what and condition(event):
                return event

    def hears(self, text):
        return self.sees("chat", lambda line: text in line["text"])

    def finds_agent(self, state):
        return self.sees("lobby", lambda lobby: lobby["clients"][0]["state"] == state)

    def starts(self):
        self.finds_agent("Ready")
        self.does("state Ready")
        self.sees("started")


@pytest.fixture
def running(user, workplace):
    """Takes processes, and ends them with the test."""
    with ExitStack() as stack:
        yield stack.enter_context
